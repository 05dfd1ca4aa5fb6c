"""The pairs above a threshold: found in blocks, and then spread over the texts' copies."""

from collections import defaultdict
from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from indexer.arrays import Array
from indexer.progress import silent
from scorer.distributed.blocks import search_blocks
from scorer.distributed.exchange import Delivery, gather
from scorer.distributed.folders import as_arrow, check_rows, write_part
from scorer.distributed.links import (
    LINK,
    as_pairs,
    described,
    ends,
    identical,
    in_parts,
    joined,
    link,
    scored,
)
from scorer.distributed.lists import Lists
from scorer.distributed.pieces import Piece
from scorer.distributed.running import Job, Workspace
from scorer.distributed.summaries import PairsSummary
from scorer.files.columns import USUAL_COLUMNS
from scorer.files.lists import TextList
from scorer.files.result_tables import results_table
from scorer.matching.assignment import one_partner_each
from scorer.matching.copies import across, left_out_warning, within
from scorer.matching.matches import Match
from scorer.matching.options import SearchOptions
from scorer.matching.pairing import find_pairs


def pairs(
    job: Job,
    lists: Lists,
    options: SearchOptions,
    one_to_one: bool,
    output: Path,
    unmatched: Path | None,
) -> PairsSummary:
    offset = len(lists.sides[0].table) if lists.sides[1:] else None
    found, warnings = search_blocks(job, lists, partial(_search, offset), options)
    links, left_out = _with_copies(job, lists, joined(found), options)
    if one_to_one:
        edges = [(a, b - (offset or 0), score) for a, b, score, _ in links.tolist()]
        chosen = one_partner_each(edges, None, offset is None)
        links = links[np.array([edge[:2] in chosen for edge in edges], bool)]
    elif left_out:
        warnings += (left_out_warning(left_out),)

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
    return PairsSummary(len(lists), len(links), int(is_unmatched.sum()), lists.warnings + warnings)


def _search(
    offset: int | None, space: Workspace, block: Any, options: SearchOptions
) -> tuple[Array, Sequence[str]]:
    rows, texts = block["row"].to_pylist(), block["text"].to_pylist()
    middle = 0 if offset is None else int(np.searchsorted(rows, offset))
    sides = [texts] if offset is None else [texts[:middle], texts[middle:]]
    lists = [TextList.read(side, USUAL_COLUMNS) for side in sides]
    found = find_pairs(space.engine(), lists, options, silent)
    links = [link(rows[a], rows[middle + b], result) for (a, b), result in found.results.items()]
    return np.array(links, LINK), found.warnings


def _with_copies(job: Job, lists: Lists, links: Array, options: SearchOptions) -> tuple[Array, int]:
    """The links between all rows, and how many pairs of copies were too many to list."""
    later, copies = defaultdict(list), lists.copies()
    for row, first in zip(copies.tolist(), lists.firsts[copies].tolist(), strict=True):
        later[first].append(row)
    repeated = [] if lists.sides[1:] else [[first, *rows] for first, rows in later.items()]
    same = as_pairs(pair for rows in repeated for pair in within(rows))
    has_copies = np.isin(ends(links), list(later)).any(axis=1)
    groups = [[[row, *later[row]] for row in pair] for pair in ends(links[has_copies]).tolist()]
    spread = np.sort(as_pairs(pair for ours, theirs in groups for pair in across(ours, theirs)))
    every = sum(len(rows) * (len(rows) - 1) // 2 for rows in repeated)
    every += sum(len(ours) * len(theirs) for ours, theirs in groups)
    found = [links[~has_copies], identical(same), scored(job, lists, spread, options)]
    return joined(found), every - len(same) - len(spread)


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
    write_part(folder, at, piece.read().filter(is_wanted))
