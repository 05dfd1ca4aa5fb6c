"""What the tuned judge and the neighbourhood do on kinds of text that no model learnt from."""

from collections.abc import Iterator, Sequence

import numpy as np

from indexer.arrays import Array
from scorer.encoders import MINILM, embeddings, open_encoder
from scorer.evaluation.metrics import auc
from scorer.matching.resolving import keepers_among
from scorer.text import Pair
from tools.benchmark.context import Context
from tools.judge.held_out import fields
from tools.markdown import markdown

_CUTS = np.arange(0.99, 0.74, -0.005)
_STEP = 3
"""Every third request is used, since the whole list is slow to search."""


def ranking(context: Context) -> Iterator[str]:
    """Ranking edits and news paraphrases.

    The figure is the area under the ROC curve (AUC), for `default`'s score and for the cosine of
    all-MiniLM-L6-v2. The pairs are the test files of arXivEdits and MRPC. The judge learnt from the
    training files of both.
    """
    folder, sets = context.gold.folder, {}
    edits = [row for row in fields(folder / "rewrites/arxiv.test.tsv") if row[0] != "other"]
    sets["Authors' edits: only the wording?"] = _labelled(edits, "wording")
    news = fields(folder / "formats/msr-para-test.tsv")[1:]
    sets["News paraphrases"] = _labelled([(row[0], *row[3:5]) for row in news], "1")
    rows = []
    for name, (pairs, labels) in sets.items():
        first, second = (_vectors(texts) for texts in zip(*pairs, strict=True))
        own = np.array([result.score for result in context.scorer.score_pairs(pairs)])
        areas = (auc(scores, labels) for scores in ((first * second).sum(axis=1), own))
        rows.append([name, f"{len(pairs):,}", *(f"{area:.3f}" for area in areas)])
    yield markdown(["AUC", "Pairs", "Cosine", "`default`"], rows)


def intents(context: Context) -> Iterator[str]:
    """Wrong merges in an unseen list of requests.

    `dedupe` cleans every third request of hwu64, on which nothing was trained or tuned. Each
    request has an intent, and a merge across two intents is wrong. The peer drops each row for its
    nearest kept one by the cosine of all-MiniLM-L6-v2, at the cut that makes as many merges.

    `--threshold 4` turns off the test of [matches in a crowd](../matching.md#what-is-a-duplicate),
    whose limits were chosen on the validation file of another list, clinc150.
    """
    labels, texts = zip(*fields(context.gold.folder / "lists/hwu64.tsv")[::_STEP], strict=True)
    intent, vectors = np.array(labels), _vectors(texts)
    cosines = np.triu(vectors @ vectors.T, 1)

    def counts(keepers: Array) -> tuple[int, int]:
        return int((keepers != np.arange(len(texts))).sum()), int((intent[keepers] != intent).sum())

    def at(cut: float) -> tuple[int, int]:
        links = {(a, b): float(cosines[a, b]) for a, b in np.argwhere(cosines >= cut).tolist()}
        return counts(keepers_among(len(texts), links))

    curve, rows = np.array(list(map(at, _CUTS))).T, []
    for name, threshold in (("`dedupe`", None), ("`dedupe --threshold 4`", 4.0)):
        keepers = np.arange(len(texts))
        for row in context.scorer.dedupe(list(texts), threshold=threshold).dropped:
            keepers[int(row.id) - 1] = int(row.kept) - 1
        merges, crossing = counts(keepers)
        peer = np.interp(merges, *curve)
        rows.append([name, f"{merges:,}", crossing, f"{peer:.0f}", f"{crossing / peer:.2f}"])
    heads = ["Merges", "Across intents", "By cosine, with as many", "Ratio"]
    yield markdown([f"hwu64, {len(texts):,} requests", *heads], rows)


def _labelled(rows: Sequence[Sequence[str]], positive: str) -> tuple[list[Pair], Array]:
    return [(row[1], row[2]) for row in rows], np.array([row[0] == positive for row in rows])


def _vectors(texts: Sequence[str]) -> Array:
    return embeddings(open_encoder(MINILM), texts)
