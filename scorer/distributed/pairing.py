"""The pairs above a threshold: found in blocks, and then spread over the texts' copies."""

from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from indexer.arrays import Array
from indexer.progress import silent
from scorer.distributed.blocks import Searched, search_blocks
from scorer.distributed.exchange import Delivery, gather
from scorer.distributed.folders import as_arrow, check_rows, rows_at, write_part
from scorer.distributed.links import described, in_parts, renumbered, scored
from scorer.distributed.lists import Lists
from scorer.distributed.pieces import Piece
from scorer.distributed.running import Job, Workspace
from scorer.distributed.summaries import PairsSummary
from scorer.files.result_tables import results_table
from scorer.matching.links import BLANK, Links, ends, links_of
from scorer.matching.matches import Match
from scorer.matching.options import SearchOptions
from scorer.matching.pairing import find_pairs
from scorer.matching.resolving import pairs_of


def pairs(
    job: Job,
    lists: Lists,
    options: SearchOptions,
    one_to_one: bool,
    output: Path,
    unmatched: Path | None,
) -> PairsSummary:
    offset = lists.second
    found, warnings = search_blocks(job, lists, partial(_search, offset), options)
    start = offset or 0  # the table of links numbers the rows of each list from 0

    def recheck(rows: Array) -> Array:
        return _moved(
            scored(job, lists, replace(options, with_doubts=False), rows + np.array([0, start])),
            -start,
        )

    later = np.where(lists.firsts[start:] == BLANK, BLANK, lists.firsts[start:] - start)
    firsts = [later] if offset is None else [lists.firsts[:start], later]
    every = Links(_moved(found, -start), firsts, recheck=recheck)
    links, left_out = pairs_of(every, one_to_one=one_to_one)
    links = _moved(links, start)

    parts = in_parts(job, links[np.argsort(-links["score"].round(4), kind="stable")]) or [links]
    deliveries = gather(job, "Sending results", lists.texts, (np.unique(ends(p)) for p in parts))
    tasks = (
        (*its, options.threshold, output, at)
        for at, its in enumerate(zip(deliveries, parts, strict=True))
    )
    job.map("Writing", _write, tasks)
    check_rows(output, len(links))
    is_unmatched = np.ones(len(lists), bool)
    is_unmatched[ends(links[~links["has_doubts"]])] = False
    if unmatched:
        _write_unmatched(job, lists, is_unmatched, unmatched)
    warnings = lists.warnings + warnings + left_out
    return PairsSummary(len(lists), len(links), int(is_unmatched.sum()), warnings)


def _search(offset: int | None, space: Workspace, block: Any, options: SearchOptions) -> Searched:
    rows, texts = block["row"].to_numpy(), block["text"].to_pylist()
    middle = 0 if offset is None else int(np.searchsorted(rows, offset))
    sides = [texts] if offset is None else [texts[:middle], texts[middle:]]
    found = find_pairs(space.engine_for(block), sides, options, silent)
    table = links_of(found.results.items(), options.threshold)
    return renumbered(table, rows, rows[middle:]), found.warnings


def _moved(links: Array, rows: int) -> Array:
    links["b"] += rows
    return links


def _write(
    space: Workspace, delivery: Delivery, links: Array, threshold: float, output: Path, at: int
) -> None:
    matches = list(described(space, delivery, links, threshold))
    write_part(output, at, as_arrow(results_table(Match, matches, is_flat=True)))


def _write_unmatched(job: Job, lists: Lists, is_unmatched: Array, folder: Path) -> None:
    """Two lists have a folder each, since their columns may differ."""
    folders = [folder / "left", folder / "right"] if lists.sides[1:] else [folder]
    masks, tasks = iter(np.split(is_unmatched, lists.texts.starts[1:-1])), []
    for side, its in zip(lists.sides, folders, strict=True):
        its.mkdir(exist_ok=True)
        tasks += [(piece, next(masks), its, at) for at, piece in enumerate(side.table.pieces)]
    job.map("Writing unmatched rows", _write_rows, tasks)
    check_rows(folder, int(is_unmatched.sum()))


def _write_rows(_: Workspace, piece: Piece, is_wanted: Array, folder: Path, at: int) -> None:
    write_part(folder, at, rows_at(piece.read(), np.flatnonzero(is_wanted)))
