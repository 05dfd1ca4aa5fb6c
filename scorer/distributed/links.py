"""Scoring and describing links on the workers, since the coordinator holds no texts."""

import json
from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from indexer.arrays import Array
from scorer.distributed.exchange import Delivery, gather
from scorer.distributed.lists import Lists
from scorer.distributed.running import Job, Workspace
from scorer.engine.results import Result
from scorer.matching.links import RELATIONS, ends, links_of, united
from scorer.matching.matches import Match
from scorer.matching.mining import rescored
from scorer.matching.options import SearchOptions


def in_parts(job: Job, pairs: Array) -> list[Array]:
    """As many pairs in each as one task can hold the texts of."""
    size = job.block_size // 2
    return [pairs[start : start + size] for start in range(0, len(pairs), size)]


def scored(job: Job, lists: Lists, options: SearchOptions, pairs: Array) -> Array:
    """The links among these pairs of rows. A copy is scored in its own spelling."""
    parts = in_parts(job, pairs)
    deliveries = gather(job, "Sending copies", lists.texts, map(np.unique, parts))
    tasks = ((*its, options) for its in zip(deliveries, parts, strict=True))
    return united(job.map("Scoring copies", _score, tasks))


def renumbered(links: Array, left: Array, right: Array) -> Array:
    """A block's links, with the rows that its texts have in the whole lists."""
    links["a"], links["b"] = left[links["a"]], right[links["b"]]
    return links


def described(space: Workspace, delivery: Delivery, links: Array, least: float) -> Iterator[Match]:
    """The links with their ids and texts. Only those with doubts are scored again, for reasons."""
    if not len(links):
        return
    table = delivery.read()
    rows = {row["row"]: row for row in table.to_pylist()}
    doubted = [(rows[a]["text"], rows[b]["text"]) for a, b in ends(links[links["has_doubts"]])]
    results = rescored(space.engine_for(table), doubted) if doubted else {}
    for a, b, score, relation in links[["a", "b", "score", "relation"]].tolist():
        left, right = (json.loads(rows[row]["id"]) for row in (a, b))
        texts = rows[a]["text"], rows[b]["text"]
        plain = Result(score, (score, score), (), (), relation=RELATIONS[relation])
        its = results.get(texts, plain)
        match = Match(left, right, score, *texts, its.conflicts, its.warnings, its.decide(least))
        yield replace(match, relation=its.relation, reasons=its.reasons_at(least))


def _score(space: Workspace, delivery: Delivery, pairs: Array, options: SearchOptions) -> Array:
    table = delivery.read()
    text_of = {row["row"]: row["text"] for row in table.to_pylist()}
    spelt = {(a, b): (text_of[a], text_of[b]) for a, b in pairs.tolist()}
    results = rescored(space.engine_for(table), spelt.values())
    found = ((pair, results[texts]) for pair, texts in spelt.items())
    return links_of(found, options.threshold, options.with_doubts, options.is_strict)
