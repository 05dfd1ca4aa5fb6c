"""Joining texts whose vectors are near into clusters, between which no match is looked for."""

from collections.abc import Sequence

import numpy as np
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from indexer.arrays import Array
from scorer.decision import THRESHOLD
from scorer.distributed.cells import Cell, vectors_in
from scorer.distributed.exchange import Delivery
from scorer.distributed.lists import Lists
from scorer.distributed.running import Job, Workspace
from scorer.matching.neighbours import nearest_vectors

_ASKS_IN = 2
"""A text looks for neighbours in this many of its cells, and can be found in all."""
_ROOM = 50
_STATIC, _SHIPPED, _ANY = (0.75, 0.6), (0.5, 0.4), (0.4, 0.3)
"""By kind of model: the cosine that joins two texts, and the one that joins a text to its nearest.

A user's labels may make matches of texts that look less alike than those of the shipped models.
"""
_COSINE_FOR_A_POINT = 0.2


def clusters_of(
    job: Job, lists: Lists, cells: Sequence[Cell], deliveries: Sequence[Delivery], threshold: float
) -> Array:
    """For each row, the first row of its cluster."""
    model = job.space.recipe.model()
    usual = _SHIPPED if model.address() in ("default", "precise") else _ANY
    reach = np.array(_STATIC if model.system.is_static else usual)
    reach += _COSINE_FOR_A_POINT * min(threshold - THRESHOLD, 0)
    tasks = (
        (delivery, (cell.homes == cell.number).argmax(axis=1).astype(np.int8), lists.second, *reach)
        for cell, delivery in zip(cells, deliveries, strict=True)
    )
    return _firsts(job.map("Finding clusters", _join, tasks), len(lists))


def _join(
    _: Workspace, delivery: Delivery, ranks: Array, second: int | None, near: float, least: float
) -> Array:
    """(pair, side) rows that join one cell's clusters, and are fewer than its texts."""
    table, every = delivery.read(), np.arange(len(ranks))
    rows, vectors = table["row"].to_numpy(), vectors_in(table)
    sides = [every] if second is None else [every[rows < second], every[rows >= second]]
    pairs, crowd = [], []
    for side, asked in zip(sides, sides[::-1], strict=True):
        if not (len(asking := side[ranks[side] < _ASKS_IN]) and len(asked)):
            continue
        for some, cosines, others in nearest_vectors(vectors, asking, asked, _ROOM, least):
            # In one list a text finds itself first.
            is_nearest = (ranks[some, None] == 0) & (np.arange(others.shape[1]) <= (second is None))
            at, place = np.nonzero(cosines >= np.where(is_nearest, least, near))
            pairs.append(np.column_stack([some[at], others[at, place]]))
            crowd += some[(cosines[:, _ROOM - 1 :] >= near).any(axis=1)].tolist()
    # Texts that had no room for all their neighbours may be near each other unseen.
    firsts = _firsts([*pairs, np.array([crowd[:-1], crowd[1:]], int).T], len(rows))
    joining: Array = np.column_stack([rows[firsts], rows])[firsts != every]
    return joining


def _firsts(pairs: Sequence[Array], count: int) -> Array:
    """For each number under `count`, the lowest that the (pair, side) arrays connect it to."""
    first, second = np.concatenate([np.empty((0, 2), int), *pairs]).T
    graph = coo_array((np.ones(len(first), bool), (first, second)), shape=(count, count))
    groups = connected_components(graph, directed=False)[1]
    firsts: Array = np.unique(groups, return_index=True)[1][groups]
    return firsts
