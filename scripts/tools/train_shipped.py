"""Train `precise` on the starter, then `default`, which also learns from pairs that it labels."""

from dataclasses import replace
from typing import Annotated

import numpy as np
import typer

from scorer.cli.progress import progress_bars
from scorer.systems import Model, System
from scorer.systems.calibration import Calibration
from scorer.systems.model import SHIPPED
from scorer.training.fitting import Examples, fit
from tools.gold import Gold, pair_key
from tools.tables import FRESH, Tables, forget_tables
from tools.teaching.lessons import labelled_by, made_sets, unlabelled_sets

_CALIBRATION_PAIRS = 2500


def main(fresh: Annotated[bool, FRESH] = False) -> None:
    if fresh:
        forget_tables()
    gold, precise, default = Gold(), System.named("precise"), System.named("default")
    with progress_bars() as progress:
        tables = Tables(progress=progress)
        labelled = [*gold.training, *made_sets(gold, tables.knowledge.lexicon)]
        teacher = ship(precise, tables.examples(precise, labelled), gold)
        unlabelled = unlabelled_sets(gold, tables.knowledge.lexicon)
        taught = labelled_by(teacher, unlabelled, tables)
        ship(default, tables.examples(default, [*labelled, *taught]), gold)


def ship(system: System, examples: Examples, gold: Gold) -> Model:
    gold.refuse_held_out(examples.pairs)
    model = replace(fit(system, examples), calibration=calibration_of(system, examples))
    model.save(SHIPPED[system.name])
    print(f"Trained {system.name}@{model.fingerprint} on {len(examples.pairs):,} pairs.")
    return model


def calibration_of(system: System, examples: Examples) -> Calibration:
    """From a second fit's errors on SemEval pairs. No pair made from those is in that fit."""
    is_graded = np.char.startswith(examples.set_names, "sts/")[examples.data_sets]
    is_gold = np.char.endswith(examples.set_names, ".tsv")[examples.data_sets]
    rows = np.random.default_rng(0).permutation(np.flatnonzero(is_graded))[:_CALIBRATION_PAIRS]
    tested = examples.take(rows)
    keys = set(map(pair_key, tested.pairs))
    texts = set[str]().union(*keys)
    is_apart = [
        pair_key(pair) not in keys if is_own else texts.isdisjoint(pair_key(pair))
        for pair, is_own in zip(examples.pairs, is_gold, strict=True)
    ]
    scores = tested.scores(fit(system, examples.take(np.flatnonzero(is_apart))))
    return Calibration.fit(tested.names, tested.table, scores, tested.labels)


if __name__ == "__main__":
    typer.run(main)
