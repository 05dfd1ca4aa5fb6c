"""Removing duplicates: each block proposes links, and one machine's rule chooses among them all."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from indexer.arrays import Array
from indexer.progress import silent
from scorer.distributed.blocks import Searched, search_blocks
from scorer.distributed.exchange import Delivery, gather
from scorer.distributed.folders import as_arrow, beside, check_rows, rows_at, write_part
from scorer.distributed.links import described, in_parts, renumbered, scored
from scorer.distributed.lists import Lists, Side
from scorer.distributed.pieces import Piece
from scorer.distributed.running import Job, Workspace
from scorer.distributed.summaries import DedupeSummary
from scorer.engine.results import swapped_spans
from scorer.files.result_tables import results_table
from scorer.matching.deduplication import Deduplication, Duplicate, carried_columns
from scorer.matching.links import Links, as_pairs, ends, links_of, united
from scorer.matching.merging import find_duplicates
from scorer.matching.options import SearchOptions
from scorer.matching.resolving import groups_of


def dedupe(
    job: Job, lists: Lists, options: SearchOptions, output: Path, record: Path
) -> DedupeSummary:
    proposals, warnings = search_blocks(job, lists, _search, options)
    recheck = partial(scored, job, lists, options)
    settled = _settle(job, lists, proposals, options)
    _, links, held = groups_of(
        Links(settled, [lists.firsts], recheck=recheck, points=_points(job.space))
    )
    _write(job, lists, links[np.argsort(links["b"])], output, record)
    check_rows(output, len(lists) - len(links))
    check_rows(record, len(links))
    warnings = lists.warnings + warnings + Deduplication.held_warnings(len(held), options.is_strict)
    return DedupeSummary(len(lists) - len(links), len(links), warnings)


def _search(space: Workspace, block: Any, options: SearchOptions) -> Searched:
    """The links by which this block alone would drop its texts, or hold them back."""
    rows = block["row"].to_numpy()
    found = find_duplicates(space.engine_for(block), block["text"].to_pylist(), options, silent)
    table = links_of(
        found.results.items(), options.threshold, options.with_doubts, options.is_strict
    )
    _, merged, held = groups_of(Links(table, [np.arange(len(rows))], points=_points(space, block)))
    return renumbered(united([merged, held]), rows, rows), found.warnings


def _points(space: Workspace, block: Any = None) -> Callable[[Array], Array] | None:
    return its.points if (its := space.neighbourhoods(block)) else None


def _search_again(space: Workspace, delivery: Delivery, options: SearchOptions) -> Array:
    return _search(space, delivery.read(), options)[0]


def _settle(job: Job, lists: Lists, links: Array, options: SearchOptions) -> Array:
    """The blocks' links, and those that the chains between blocks call for.

    One block may drop a text for a second, which another block drops for a third. Nothing merges
    by a chain, so the first is then searched again beside the third.
    """
    tried: set[tuple[int, int]] = set()
    while True:
        keepers = groups_of(Links(links, [np.arange(len(lists))])).keepers
        loose = links[~links["is_held"] & (keepers[links["b"]] == links["b"])]
        asked = set(zip(keepers[loose["a"]].tolist(), loose["b"].tolist(), strict=True)) - tried
        if not asked:
            return links
        tried |= asked
        groups = map(np.unique, in_parts(job, as_pairs(sorted(asked))))
        deliveries = gather(job, "Sending chains", lists.texts, groups)
        tasks = ((delivery, options) for delivery in deliveries)
        links = united([links, *job.map("Settling chains", _search_again, tasks)])


def _write(job: Job, lists: Lists, links: Array, output: Path, record: Path) -> None:
    (side,), starts = lists.sides, lists.texts.starts
    parts = np.split(links, np.searchsorted(links["b"], starts[1:-1]))
    deliveries = gather(job, "Sending results", lists.texts, (np.unique(ends(p)) for p in parts))
    carried = _carried(side)
    tasks = []
    for at, (piece, part, its) in enumerate(zip(side.table.pieces, parts, deliveries, strict=True)):
        # A part with no rows would not know its columns' types, so it is written only if alone.
        is_recorded = len(part) or not (len(links) or at)
        folders = output, record if is_recorded else None
        tasks.append((piece, part["b"] - starts[at], part, its, carried, *folders, at))
    job.map("Writing", _write_piece, tasks)


def _carried(side: Side) -> dict[str, str]:
    columns = side.table.pieces[0].schema.names
    return carried_columns(Duplicate, columns, side.id_column, side.text_column, is_flat=True)


def _write_piece(
    space: Workspace,
    piece: Piece,
    dropped: Array,
    links: Array,
    delivery: Delivery,
    carried: dict[str, str],
    output: Path,
    record: Path | None,
    at: int,
) -> None:
    table = piece.read()
    write_part(output, at, rows_at(table, np.delete(np.arange(len(piece)), dropped)))
    if record:
        duplicates = [
            Duplicate(
                m.right,
                m.left,
                m.score,
                m.text2,
                m.text1,
                swapped_spans(m.conflicts),
                relation=m.relation.converse,
            )
            for m in described(space, delivery, links, 0)
        ]
        ours = as_arrow(results_table(Duplicate, duplicates, is_flat=True))
        write_part(record, at, beside(ours, rows_at(table, dropped), carried))
