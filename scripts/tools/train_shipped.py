"""Train the shipped English models on the starter."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Annotated

import numpy as np
import typer

from indexer.arrays import Array
from indexer.progress import Progress
from indexer.stores import STARTER
from scorer.cli.progress import progress_bars
from scorer.engine.extraction import Extractor
from scorer.features import GROUPS, Needs
from scorer.files.sources import DataSet
from scorer.systems import Model, Stage, System
from scorer.systems.calibration import Calibration
from scorer.systems.model import SHIPPED
from scorer.training.fitting import (
    Examples,
    deciding_stage,
    first_scores,
    first_stage,
    unseen_first_scores,
    with_document_stage,
)
from tools.gold import Gold, keep, pair_key, source_of
from tools.judge.held_out import is_reserved
from tools.judge.reserved import reserved_sets
from tools.tables import FRESH, Tables, forget_tables
from tools.teaching.lessons import made_sets

LeftOut = list[tuple[Array, Stage]]

_IN_RESERVED_SETS = ("quora", "paws-wiki")
_FOLDS, _PAIRS_A_SOURCE = 3, 400
_ALSO_CALIBRATING = ("everyday", "paws-wiki")
"""SemEval has few short rewordings, and few pairs with the same words in another order."""


def main(
    only: Annotated[str, typer.Option(help="fast, or judged for default and precise.")] = "",
    fresh: Annotated[bool, FRESH] = False,
) -> None:
    if fresh:
        forget_tables()
    gold = Gold()
    with progress_bars() as progress:
        tables = Tables(progress=progress)
        labelled = [*gold.training, *made_sets(gold, tables.knowledge.lexicon)]
        if only != "judged":
            ship_fast(labelled, gold, progress)
        if only != "fast":
            ship_judged(labelled, gold, tables)


def ship_judged(labelled: Sequence[DataSet], gold: Gold, tables: Tables) -> None:
    """`default` and `precise`. They share a first stage, and differ in which pairs are judged.

    Their second stages learn from reserved pairs, which are new to both the judge and the features.
    """
    systems = System.named("default"), System.named("precise")
    unjudged = replace(
        systems[0], features=tuple(g for g in systems[0].features if Needs.JUDGE not in GROUPS[g])
    )
    examples = tables.examples(unjudged, labelled)
    first = first_stage(unjudged, examples)
    others = examples.take(np.flatnonzero([not is_reserved(*pair) for pair in examples.pairs]))
    unseen = first_stage(unjudged, others)
    left_out = left_out_stages(unjudged, examples)
    more = reserved_sets(gold)
    graded = [keep(data, lambda pair: is_reserved(*pair)) for data in labelled]
    reserved = [data for data in graded if source_of(data) not in _IN_RESERVED_SETS] + more
    for system in systems:
        stacked = tables.examples(system, reserved)
        paragraphs = tables.examples(system, [gold.paragraphs])
        gold.refuse_held_out([*examples.pairs, *stacked.pairs, *paragraphs.pairs])
        second = deciding_stage(system, stacked, first_scores(system, unseen, stacked))
        model = with_document_stage(
            Model(system, (first, second), stacked.knowledge_base), paragraphs
        )
        save(replace(model, calibration=calibration_of(model, stacked, left_out)))


def save(model: Model) -> None:
    model.save(SHIPPED[model.system.name])
    print(f"Trained {model.system.name}@{model.fingerprint} on {model.stages[0].pairs:,} pairs.")


def ship_fast(labelled: Sequence[DataSet], gold: Gold, progress: Progress) -> None:
    """With no judge, its second stage learns from refutations too. People have not graded them."""
    system = System.named("fast")
    data_sets = [*labelled, gold.paragraphs, gold.refutations]
    examples = Examples.compute(data_sets, Extractor.open(system, STARTER), progress)
    gold.refuse_held_out(examples.pairs)
    is_graded = examples.data_sets < len(data_sets) - 1
    graded, refuted = (examples.take(np.flatnonzero(rows)) for rows in (is_graded, ~is_graded))
    first = first_stage(system, graded)
    earlier = np.append(unseen_first_scores(system, graded), first_scores(system, first, refuted))
    stages = first, deciding_stage(system, examples, earlier)
    model = Model(system, stages, examples.knowledge_base)
    save(replace(model, calibration=calibration_of(model, graded, left_out_stages(system, graded))))


def left_out_stages(system: System, examples: Examples) -> LeftOut:
    """Some whole sources at a time, with a first stage that has seen none of their texts."""
    sources = _sources(examples)
    is_graded = np.char.startswith(examples.set_names, "sts/")[examples.data_sets]
    graded = np.unique(sources[is_graded | np.isin(sources, _ALSO_CALIBRATING)])
    stages = []
    for fold in (graded[start::_FOLDS] for start in range(_FOLDS)):
        left_out = examples.take(np.flatnonzero(np.isin(sources, fold)))
        texts = set[str]().union(*map(pair_key, left_out.pairs))
        is_apart = [texts.isdisjoint(pair_key(pair)) for pair in examples.pairs]
        stages.append((fold, first_stage(system, examples.take(np.flatnonzero(is_apart)))))
    return stages


def calibration_of(
    model: Model, examples: Examples, left_out: LeftOut, is_read: Callable[[str], bool] = bool
) -> Calibration:
    """From the errors on left-out sources, since users' text is as new to the model."""
    sources, random, rows, scores = _sources(examples), np.random.default_rng(0), [], []
    for fold, stage in left_out:
        samples = (random.permutation(np.flatnonzero(sources == name)) for name in fold)
        rows.append(np.concatenate([sample[:_PAIRS_A_SOURCE] for sample in samples]))
        scores.append(
            examples.take(rows[-1]).scores(replace(model, stages=(stage, *model.stages[1:])))
        )
    tested = examples.take(np.concatenate(rows)).keeping(is_read)
    return Calibration.fit(tested.names, tested.table, np.concatenate(scores), tested.labels)


def _sources(examples: Examples) -> Array:
    sources: Array = np.array(list(map(source_of, examples.set_names)))[examples.data_sets]
    return sources


if __name__ == "__main__":
    typer.run(main)
