"""Train the shipped models on the starter. `default` also learns from what `precise` labels."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Annotated

import numpy as np
import typer

from indexer.progress import Progress
from indexer.stores import STARTER
from scorer.cli.progress import progress_bars
from scorer.engine.extraction import Extractor
from scorer.files.sources import DataSet
from scorer.systems import Model, System
from scorer.systems.calibration import Calibration
from scorer.systems.model import SHIPPED
from scorer.training.fitting import (
    Examples,
    deciding_stage,
    first_scores,
    first_stage,
    fit,
    unseen_first_scores,
    with_document_stage,
)
from tools.gold import Gold, pair_key, source_of
from tools.tables import FRESH, Tables, forget_tables
from tools.teaching.lessons import labelled_by, made_sets, unlabelled_sets

_FOLDS, _PAIRS_A_SOURCE = 3, 400
_ALSO_CALIBRATING = ("everyday", "paws-wiki")
"""SemEval has few short rewordings, and few pairs with the same words in another order."""


def main(
    only_fast: Annotated[bool, typer.Option("--only-fast", help="Train no other model.")] = False,
    fresh: Annotated[bool, FRESH] = False,
) -> None:
    if fresh:
        forget_tables()
    gold, precise, default = Gold(), System.named("precise"), System.named("default")
    with progress_bars() as progress:
        tables = Tables(progress=progress)
        labelled = [*gold.training, *made_sets(gold, tables.knowledge.lexicon)]
        ship_fast(labelled, gold, progress)
        if only_fast:
            return
        teacher = ship(precise, labelled, gold, tables)
        unlabelled = unlabelled_sets(gold, tables.knowledge.lexicon)
        taught = labelled_by(teacher, unlabelled, tables)
        ship(default, [*labelled, *taught], gold, tables)


def ship(system: System, data_sets: Sequence[DataSet], gold: Gold, tables: Tables) -> Model:
    examples = tables.examples(system, data_sets)
    paragraphs = tables.examples(system, [gold.paragraphs])
    gold.refuse_held_out([*examples.pairs, *paragraphs.pairs])
    model = with_document_stage(fit(system, examples), paragraphs)
    model = replace(model, calibration=calibration_of(model, examples))
    model.save(SHIPPED[system.name])
    print(f"Trained {system.name}@{model.fingerprint} on {len(examples.pairs):,} pairs.")
    return model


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
    model = replace(model, calibration=calibration_of(model, graded))
    model.save(SHIPPED[system.name])
    print(f"Trained {system.name}@{model.fingerprint} on {len(examples.pairs):,} pairs.")


def calibration_of(
    model: Model, examples: Examples, is_read: Callable[[str], bool] = bool
) -> Calibration:
    """From the errors on whole sources, each scored by a first stage that has seen none of it.

    Users' text is as new to the model as those sources are to such a stage.
    """
    sources = np.array(list(map(source_of, examples.set_names)))[examples.data_sets]
    is_graded = np.char.startswith(examples.set_names, "sts/")[examples.data_sets]
    graded = np.unique(sources[is_graded | np.isin(sources, _ALSO_CALIBRATING)])
    random, rows, scores = np.random.default_rng(0), [], []
    for fold in (graded[start::_FOLDS] for start in range(_FOLDS)):
        left_out = examples.take(np.flatnonzero(np.isin(sources, fold)))
        texts = set[str]().union(*map(pair_key, left_out.pairs))
        is_apart = [texts.isdisjoint(pair_key(pair)) for pair in examples.pairs]
        stage = first_stage(model.system, examples.take(np.flatnonzero(is_apart)))
        samples = (random.permutation(np.flatnonzero(sources == name)) for name in fold)
        rows.append(np.concatenate([sample[:_PAIRS_A_SOURCE] for sample in samples]))
        scores.append(
            examples.take(rows[-1]).scores(replace(model, stages=(stage, *model.stages[1:])))
        )
    tested = examples.take(np.concatenate(rows)).keeping(is_read)
    return Calibration.fit(tested.names, tested.table, np.concatenate(scores), tested.labels)


if __name__ == "__main__":
    typer.run(main)
