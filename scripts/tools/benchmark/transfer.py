"""Accuracy on domains that a model has not seen, and what each part of the recipe adds to it."""

from collections.abc import Callable, Collection, Iterator
from dataclasses import replace

import numpy as np

from indexer.arrays import Array
from scorer.evaluation.metrics import auc, pearson
from scorer.systems import LearnerSpec, Model
from scorer.training.fitting import Examples, fit
from tools.benchmark.context import Context
from tools.gold import pair_key, source_of, text_key
from tools.markdown import markdown

FEW_LABELS = 300
_FOLDS = 3
_ABLATION_STEP = 3
_PAPERS_GROUPS = ("strings", "baseline", "mihalcea", "composition", "paraphrases", "wordsim")
"""Those that need no parser, which alone would take longer than the peer."""
_PAPERS_LEARNERS = ("m5", "svr")


def left_out_sources(context: Context) -> Iterator[str]:
    """Sources left out of training.

    For each SemEval source, a model is fitted as by `train --from-scratch`, which reads the untuned
    judge. It learns from the shipped model's training data, less every year of that source and
    every pair that shares a text with it. The figure is Pearson's correlation over the source's
    pairs, weighted by file. The peer is the cosine of two all-MiniLM-L6-v2 vectors from
    sentence-transformers, at its defaults.

    These sources also guided the choice of settings, SMTeuroparl most of all, so the gains are
    somewhat optimistic. answer-answer lies wholly in STS Benchmark test, and played no part.
    """
    rows, gains = [], []
    context.peer_cosines(context.semeval.pairs)  # in one process, not one for each source
    for source in _sources(context):
        tested = of_sources(context.semeval, [source])
        model = fit(context.system, without(context.training, tested))
        peer, own = (
            _weighted(tested, s) for s in (context.peer_cosines(tested.pairs), tested.scores(model))
        )
        gains.append(own - peer)
        figures = f"{peer:.3f}", f"{own:.3f}", f"{own - peer:+.3f}"
        rows.append([source, f"{len(tested.pairs):,}", *figures])
    rows += [["**mean**", "", "", "", f"**{np.mean(gains):+.3f}**"]]
    rows += [["**worst**", "", "", "", f"**{min(gains):+.4f}**"]]
    yield markdown(["Source left out", "Pairs", "Peer", "samesense", "Gain"], rows)


def few_labels(context: Context) -> Iterator[str]:
    """Training on a few labels.

    A model that has never seen the domain is trained further on 300 of its pairs, and tested on the
    others. The last column learns from those 300 alone. All these models read the untuned judge.
    """
    gold, rows = context.gold, []
    by_name = {data.name: data for data in gold.semeval}
    for data in (gold.quora[1], gold.paws[1], by_name["sts/2014/tweet-news.test.tsv"]):
        examples = context.examples([replace(data, labels=data.labels / data.labels.max() * 5)])
        base = fit(context.system, without(context.training, examples))
        shuffled = np.random.default_rng(0).permutation(len(data.pairs))
        taught, tested = map(examples.take, np.split(shuffled, [FEW_LABELS]))
        metric = auc if len(set(data.labels)) == 2 else pearson
        models = base, fit(base, taught), fit(context.system, taught)
        figures = (f"{metric(tested.scores(model), tested.labels):.3f}" for model in models)
        rows.append([source_of(data), metric.__name__, *figures])
    yield markdown(
        ["Domain", "Measure", "Before", f"After {FEW_LABELS} labels", "From scratch"], rows
    )


def ablation(context: Context) -> Iterator[str]:
    """What each group of features is worth.

    The first stage of `default` is fitted again without each of its groups, and with each of the
    papers' groups and learners. The judge's stage reads several groups, so it is left out. So are
    the groups that need spaCy, since parsing alone takes as long as embedding cosine does.

    Each fit uses every third training pair, and leaves out a third of the SemEval sources at once.
    So the figures cannot be compared with those of other pages. They are Pearson's correlation, and
    its gain over the cosine of all-MiniLM-L6-v2.
    """
    groups = tuple(g for g in context.system.features if g not in ("edits", "judgement"))
    own = replace(context.system, features=groups, judge=None)
    wide = replace(own, features=groups + _PAPERS_GROUPS)
    labelled, semeval = (
        context.tables.examples(
            wide,
            [
                replace(d, pairs=d.pairs[::_ABLATION_STEP], labels=d.labels[::_ABLATION_STEP])
                for d in data_sets
            ],
        )
        for data_sets in (context.labelled, context.gold.semeval)
    )
    dev = context.tables.examples(wide, context.gold.held_out[:1])
    variants = {"The first stage": own}
    for group in (group for group in groups if group != "cores"):
        variants[f"without `{group}`"] = replace(
            own, features=tuple(g for g in groups if g != group)
        )
    variants |= {f"with `{g}`": replace(own, features=(*groups, g)) for g in _PAPERS_GROUPS}
    measures = tuple(group for group in groups if group != "difference")
    for learner in _PAPERS_LEARNERS:
        variants[f"learner `{learner}`, without `difference`"] = replace(
            own, features=measures, learner=LearnerSpec(learner)
        )
    rows = []
    for name, system in variants.items():
        training = labelled.keeping(_in_groups(system.features))
        gains: list[float] = []
        for tested in (of_sources(semeval, fold) for fold in folds(context)):
            model = fit(system, without(training, tested))
            gains += gains_over_peer(context, tested, model).values()
        on_dev = pearson(dev.scores(fit(system, training)), dev.labels)
        rows.append([name, len(training.names), f"{on_dev:.4f}", f"{np.mean(gains):+.4f}"])
    yield markdown(["", "Features", "STS Benchmark dev", "Mean gain on unseen sources"], rows)


def _sources(context: Context) -> list[str]:
    return sorted(set(map(source_of, context.gold.semeval)), key=str.lower)


def folds(context: Context) -> list[list[str]]:
    return [_sources(context)[start::_FOLDS] for start in range(_FOLDS)]


def _row_sources(examples: Examples) -> Array:
    sources: Array = np.array(list(map(source_of, examples.set_names)))[examples.data_sets]
    return sources


def of_sources(examples: Examples, sources: Collection[str]) -> Examples:
    return examples.take(np.flatnonzero(np.isin(_row_sources(examples), list(sources))))


def without(training: Examples, tested: Examples) -> Examples:
    """The training pairs of other sources that share no text with the tested pairs."""
    is_other = ~np.isin(_row_sources(training), np.unique(_row_sources(tested)))
    texts = {text_key(text) for pair in tested.pairs for text in pair}
    is_new = [texts.isdisjoint(pair_key(pair)) for pair in training.pairs]
    return training.take(np.flatnonzero(is_other & is_new))


def _in_groups(groups: Collection[str]) -> Callable[[str], bool]:
    return lambda name: name.partition(".")[0] in groups


def gains_over_peer(context: Context, tested: Examples, model: Model) -> dict[str, float]:
    """By source."""
    context.peer_cosines(tested.pairs)
    parts = {source: of_sources(tested, [source]) for source in np.unique(_row_sources(tested))}
    return {
        source: _weighted(its, its.scores(model)) - _weighted(its, context.peer_cosines(its.pairs))
        for source, its in parts.items()
    }


def _weighted(tested: Examples, scores: Array) -> float:
    """Pearson on each file, weighted by its size."""
    files = list(tested.by_data_set())
    figures = [pearson(scores[rows], part.labels) for rows, part in files]
    return float(np.average(figures, weights=[len(rows) for rows, _ in files]))
