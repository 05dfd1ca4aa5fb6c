"""Measures of the papers' parts: the hard aligners, the spaces, and what stacking costs."""

import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from indexer.text.tokens import term_of
from scorer.aligners import jacana, sultan
from scorer.evaluation.metrics import spearman
from tools.aligners.links import agreement, prepared
from tools.benchmark.processes import cost_of
from tools.markdown import markdown
from tools.reproduce.context import Context


def aligners(context: Context) -> Iterator[str]:
    rows = []
    for corpus in ("msr-rte.test", "edinburgh.test"):
        pairs = context.gold.alignments(corpus)
        texts = prepared(pairs)
        for name, align in {"Sultan": sultan.align, "Jacana": jacana.align}.items():
            figures = agreement((align(*pair) for pair in texts), pairs)
            rows.append([f"{name}, {corpus}", *(f"{figure:.3f}" for figure in figures)])
    yield markdown(["", "Precision", "Recall", "F1"], rows)


def spaces(context: Context) -> Iterator[str]:
    lines = (context.gold.folder / "words" / "wordsim353.tsv").read_text("utf-8").splitlines()
    first, second, labels = zip(*map(str.split, lines), strict=True)
    names, figures = list(context.knowledge.manifest.spaces), []
    for space in names:
        a, b = (context.knowledge.vectors(space, list(map(term_of, w))) for w in (first, second))
        figures.append(f"{spearman((a * b).sum(axis=1), np.array(labels, float)):.3f}")
    yield markdown(["", *names], [["WordSim-353", *figures]])


def stacking_cost(context: Context) -> Iterator[str]:
    files = [str(context.gold.folder / data.name) for data in context.gold.semeval]

    def measure() -> np.ndarray:
        with tempfile.TemporaryDirectory() as folder:
            command = [sys.executable, "-m", "scorer", "train", *files, "--scale", "0", "5"]
            command += ["--system", "uniba-stacking", "--store", context.store]
            return np.array(cost_of([*command, "--output", str(Path(folder, "model"))], 0.1))

    seconds, megabytes = context.cached("stacking cost", measure)[:2]
    pairs = sum(len(data.pairs) for data in context.gold.semeval)
    yield f"`train` on {pairs:,} pairs took {seconds:.0f} s and at most {megabytes:,.0f} MB."
