"""Pairs of rows that reach the threshold, as numbers that the coordinator can hold."""

import json
from collections.abc import Iterable, Iterator

import numpy as np

from indexer.arrays import Array
from scorer.distributed.exchange import Delivery, gather
from scorer.distributed.lists import Lists
from scorer.distributed.running import Job, Workspace
from scorer.engine.results import Result
from scorer.limits import MAX_SCORE
from scorer.matching.matches import Match
from scorer.matching.mining import rescored
from scorer.matching.options import SearchOptions

LINK = np.dtype([("a", np.int64), ("b", np.int64), ("score", float), ("has_doubts", bool)])
"""The earlier row, the later one, and whether their result has a conflict or a warning."""


def link(a: int, b: int, result: Result) -> tuple[int, int, float, bool]:
    return a, b, result.score, bool(result.conflicts or result.warnings)


def identical(pairs: Array) -> Array:
    links = np.zeros(len(pairs), LINK)
    links["a"], links["b"], links["score"] = *pairs.T, MAX_SCORE
    return links


def joined(parts: Iterable[Array]) -> Array:
    """One link for each pair of rows, in their order."""
    links = np.concatenate([np.empty(0, LINK), *parts])
    links = links[np.lexsort((links["b"], links["a"]))]
    return np.compress(np.diff(ends(links), axis=0, prepend=-1).any(axis=1), links)


def ends(links: Array) -> Array:
    """(link, side): rows."""
    return np.column_stack([links["a"], links["b"]])


def as_pairs(pairs: Iterable[tuple[int, int]]) -> Array:
    return np.fromiter(pairs, (np.int64, 2))


def in_parts(job: Job, pairs: Array) -> list[Array]:
    """As many pairs in each as one task can hold the texts of."""
    size = job.block_size // 2
    return [pairs[start : start + size] for start in range(0, len(pairs), size)]


def scored(job: Job, lists: Lists, pairs: Array, options: SearchOptions) -> Array:
    """The links among these pairs of rows. A copy is scored in its own spelling."""
    parts = in_parts(job, pairs)
    deliveries = gather(job, "Sending copies", lists.texts, map(np.unique, parts))
    tasks = ((*its, options) for its in zip(deliveries, parts, strict=True))
    return joined(job.map("Scoring copies", _score, tasks))


def described(space: Workspace, delivery: Delivery, links: Array, least: float) -> Iterator[Match]:
    """The links with their ids and texts. Those with doubts are scored again, to name them."""
    rows = {row["row"]: row for row in delivery.read().to_pylist()} if len(links) else {}
    doubted = [(rows[a]["text"], rows[b]["text"]) for a, b in ends(links[links["has_doubts"]])]
    results = rescored(space.engine(), doubted) if doubted else {}
    for a, b, score, _ in links.tolist():
        left, right = (json.loads(rows[row]["id"]) for row in (a, b))
        texts = rows[a]["text"], rows[b]["text"]
        its = results.get(texts) or Result(score, (score, score), (), ())
        yield Match(left, right, score, *texts, its.conflicts, its.warnings, its.decide(least))


def _score(space: Workspace, delivery: Delivery, pairs: Array, options: SearchOptions) -> Array:
    text_of = {row["row"]: row["text"] for row in delivery.read().to_pylist()}
    spelt = {(a, b): (text_of[a], text_of[b]) for a, b in pairs.tolist()}
    results = rescored(space.engine(), spelt.values())
    found = ((pair, results[texts]) for pair, texts in spelt.items())
    return np.array([link(*pair, its) for pair, its in found if options.counts(its)], LINK)
