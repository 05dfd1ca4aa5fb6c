"""Train the shipped `default` model, as `train --from-scratch` would, on the starter."""

import typer

from indexer.stores import STARTER
from scorer.cli.progress import progress_bars
from scorer.extraction import Extractor
from scorer.systems import System
from scorer.systems.model import SHIPPED
from scorer.training.fitting import Examples, fit
from tools.gold import Gold


def main() -> None:
    gold, system = Gold(), System.named("default")
    extractor = Extractor.open(system, STARTER)
    with progress_bars() as progress:
        examples = Examples.compute(gold.training, extractor, progress)
    gold.refuse_held_out(examples.pairs)
    model = fit(system, examples)
    model.save(SHIPPED["default"])
    print(f"Trained {model.fingerprint} on {len(examples.pairs):,} pairs.")


if __name__ == "__main__":
    typer.run(main)
