"""Train `multilingual` on the English sets, XQuAD and some of JSTS. It never sees `stsb-mt`."""

from dataclasses import replace

import typer

from scorer.cli.progress import progress_bars
from scorer.systems import Model, System
from scorer.systems.model import SHIPPED
from scorer.training.fitting import fit
from tools.gold import Gold, keep, pair_key, sample, source_of
from tools.tables import Tables
from tools.teaching.translations import across_languages
from tools.train_shipped import calibration_of, left_out_stages

_QUORA_PAIRS, _JAPANESE_PAIRS = 1500, 3000


def main() -> None:
    with progress_bars() as progress:
        model = trained(Gold(), Tables(progress=progress))
    model.save(SHIPPED["multilingual"])
    print(f"Trained multilingual@{model.fingerprint} on {model.stages[0].pairs:,} pairs.")


def trained(gold: Gold, tables: Tables, *, with_japanese: bool = True) -> Model:
    """Without Japanese it is only for the benchmark, and has no intervals."""
    system = System.named("multilingual")
    data_sets = [sample(d, _QUORA_PAIRS) if source_of(d) == "quora" else d for d in gold.training]
    data_sets.append(across_languages(gold, Model.load("default"), tables))
    if with_japanese:
        japanese = sample(gold.read("languages/jsts.train.tsv"), _JAPANESE_PAIRS)
        data_sets.append(keep(japanese, lambda pair: pair_key(pair) not in gold.forbidden))
    examples = tables.examples(system, data_sets)
    gold.refuse_held_out(examples.pairs)
    model = fit(system, examples)
    if not with_japanese:
        return model
    # The intervals, too, must not depend on the features that the learner ignores.
    first = model.stages[0]
    used = {
        n for n, its in zip(first.features, first.arrays["deviation"], strict=True) if its < 1e9
    }
    left_out = left_out_stages(system, examples)
    return replace(model, calibration=calibration_of(model, examples, left_out, used.__contains__))


if __name__ == "__main__":
    typer.run(main)
