"""Rebuild the tuned judge. With no step named, all four run in order."""

import argparse
import hashlib
import shutil
from dataclasses import replace
from importlib.util import find_spec
from pathlib import Path

from indexer.lexicon import COMPILED_WORDNET, Lexicon
from scorer.encoders import TUNED_JUDGE, TunedJudge
from scorer.encoders.tuning import tuning_path
from tools.gold import Gold
from tools.judge.course import TUNED
from tools.judge.figures import Figures
from tools.judge.lessons import checks, lessons
from tools.judge.preparing import prepare

_STEPS = ("prepare", "tune", "install", "measure")


def install(weights: Path) -> str:
    """Copy the weights into the package, under the revision that names them."""
    revision = hashlib.sha256(weights.read_bytes()).hexdigest()[:12]
    shutil.copyfile(weights, tuning_path(revision))
    return revision


def main() -> None:
    parser = argparse.ArgumentParser(
        "scripts/train-judge",
        description=__doc__,
    )
    parser.add_argument("--only", nargs="+", choices=_STEPS, default=_STEPS, help="steps to run")
    parser.add_argument("--folder", type=Path, default=Path(__file__).parents[3] / "build/judge")
    parser.add_argument("--most", type=int, default=600, help="pairs of a test set to measure")
    parser.add_argument("--leave-out", default="", help="sources to measure on, and not learn from")
    options = parser.parse_args()
    gold, spec = Gold(), TUNED_JUDGE
    if "tune" in options.only and not find_spec("torch"):
        parser.error("tuning needs torch. Install it with: .venv/bin/python -m pip install torch")

    if "prepare" in options.only:
        lexicon = Lexicon.from_bytes(COMPILED_WORDNET.read_bytes())
        course = prepare(lessons(gold, lexicon) | checks(gold), options.folder)
        print(f"Wrote {len(course.pairs):,} pairs to {options.folder}.")
    if "tune" in options.only:
        from tools.judge.tuning import tune

        tune(options.folder, options.leave_out)
    if "install" in options.only:
        spec = replace(spec, revision=install(options.folder / TUNED))
        print(f"To ship these weights, give TUNED_JUDGE the revision {spec.revision}.")
    if "measure" in options.only:
        print("| Data | Measure | Pairs | Cosine | Judge |\n|---|---|---:|---:|---:|")
        for figure in Figures(gold, TunedJudge(spec), options.most):
            print(figure, flush=True)


if __name__ == "__main__":
    main()
