"""NUIG-UNLP's two tables, its domain classifier, and its learner beside Weka's."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from scorer.evaluation.metrics import pearson
from scorer.features.sparsity import WEIGHTINGS
from scorer.files.sources import DataSet
from scorer.learners.m5 import M5PrimeRegressor
from scorer.systems import System
from scorer.systems.domains import Domain, nearest, top_words
from scorer.training.fitting import Examples
from tools.gold import source_of
from tools.markdown import markdown
from tools.reproduce import weka
from tools.reproduce.context import Context, folds
from tools.reproduce.published import NUIG_2014, NUIG_2016

_EARLIER_YEARS = (2012, 2013, 2014, 2015)
_EVERYTHING = replace(System.named("nuig-m5dom2"), weightings=WEIGHTINGS)


def _variant(groups: str, weighting: str = "df", training: str = "macro") -> System:
    features, weightings = ("baseline", *groups.split()), tuple(weighting.split())
    return replace(_EVERYTHING, features=features, weightings=weightings, training=training)


_ALL_ALIGNERS = "keypairs sultan jacana wordsim bilstm"
_CONFIGURATIONS = {
    "Sultan, no DF": _variant("sultan", weighting=""),
    "Sultan": _variant("sultan"),
    "Sultan, Jacana": _variant("sultan jacana"),
    "Sultan, WordSim": _variant("sultan wordsim"),
    "Sultan, WordSim, keypairs": _variant("sultan wordsim keypairs"),
    "All aligners": _variant(_ALL_ALIGNERS),
    "All aligners, ESA": _variant(f"{_ALL_ALIGNERS} esa"),
    "All aligners, ESA; micro": _variant(f"{_ALL_ALIGNERS} esa", training="micro"),
    "Sultan, WordSim; micro": _variant("sultan wordsim", training="micro"),
    "Sultan, IDF for DF": _variant("sultan", weighting="idf"),
    "All aligners, ESA, IDF for DF": _variant(f"{_ALL_ALIGNERS} esa", weighting="idf"),
}


def on_2014(context: Context) -> Iterator[str]:
    data_sets = NUIG_2014.in_order(context.gold.years(2014))
    rows = {
        name: context.cross_validated(system, _examples(context, system, data_sets))
        for name, system in (_CONFIGURATIONS | {"default": System.named("default")}).items()
    }
    yield NUIG_2014.beside(rows, data_sets)


def on_2016(context: Context) -> Iterator[str]:
    taught = context.gold.years(*_EARLIER_YEARS)
    tested, rows = NUIG_2016.in_order(context.gold.years(2016)), {}
    for system in map(System.named, [*NUIG_2016.rows, "default"]):
        both = (_examples(context, system, data_sets) for data_sets in (taught, tested))
        rows[system.name] = context.tested(system, *both)
    yield NUIG_2016.beside(rows, tested)
    domains = [Domain(data.name, top_words(data.pairs)) for data in taught]
    choices = [[source_of(d), domains[nearest(domains, top_words(d.pairs))].name] for d in tested]
    yield markdown(["2016 set", "Training set chosen"], choices)


def domain_classifier(context: Context) -> Iterator[str]:
    """How often held-out pairs of a 2014 set are traced to it: a whole fold, or its first few."""
    data_sets = context.gold.years(2014)
    pairs = [pair for data in data_sets for pair in data.pairs]
    numbers = np.repeat(range(len(data_sets)), [len(data.pairs) for data in data_sets])
    is_right: dict[int | None, list[bool]] = {size: [] for size in (1, 3, 10, 30, None)}
    random = np.random.default_rng(0)
    for taught, tested in folds(numbers):
        domains = [
            Domain(data.name, top_words(pairs[row] for row in taught[numbers[taught] == number]))
            for number, data in enumerate(data_sets)
        ]
        for number in range(len(data_sets)):
            unseen = [pairs[row] for row in random.permutation(tested[numbers[tested] == number])]
            for size, outcomes in is_right.items():
                outcomes.append(nearest(domains, top_words(unseen[:size])) == number)
    yield markdown(
        ["Pairs given", *(str(size or "A whole fold") for size in is_right)],
        [["Accuracy", *(f"{np.mean(outcomes):.0%}" for outcomes in is_right.values())]],
    )


def beside_weka(context: Context) -> Iterator[str]:
    if not weka.JAR.exists():
        yield f"Skipped: there is no {weka.JAR}. Install Debian's weka, or set WEKA_JAR."
        return
    system = System.named("nuig-m5all3")
    taught, tested = (_examples(context, system, context.gold.years(y)) for y in (2014, 2015))
    ours = M5PrimeRegressor().fit(taught.table, taught.labels).predict(tested.table)
    theirs = weka.m5p_predictions(taught.table, taught.labels, tested.table)
    ours, theirs = np.clip([ours, theirs], 0, 5)
    rows = [
        [name, f"{pearson(a, b):.3f}", f"{np.sqrt(np.mean((a - b) ** 2)):.3f}"]
        for name, a, b in [
            ("Our M5' and the labels", ours, tested.labels),
            ("Weka's M5P and the labels", theirs, tested.labels),
            ("Our M5' and Weka's M5P", ours, theirs),
        ]
    ]
    yield markdown(["Between", "Pearson", "RMS difference"], rows)


def _examples(context: Context, system: System, data_sets: Sequence[DataSet]) -> Examples:
    """The paper's systems take their columns from one table, so each text is parsed once."""
    if system.encoder:
        return context.examples(system, data_sets)
    unused = set(WEIGHTINGS) - set(system.weightings)

    def is_wanted(name: str) -> bool:
        group, _, feature = name.partition(".")
        return group in system.features and unused.isdisjoint(feature.split("_"))

    return context.examples(_EVERYTHING, data_sets).keeping(is_wanted)
