"""Removing duplicates: each block proposes links, and one machine's rule chooses among them all."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from indexer.arrays import Array
from indexer.progress import silent
from scorer.distributed.blocks import search_blocks
from scorer.distributed.exchange import Delivery, gather
from scorer.distributed.folders import as_arrow, beside, check_rows, write_part
from scorer.distributed.links import (
    LINK,
    as_pairs,
    described,
    ends,
    identical,
    in_parts,
    joined,
    scored,
)
from scorer.distributed.lists import Lists, Side
from scorer.distributed.pieces import Piece
from scorer.distributed.running import Job, Workspace
from scorer.distributed.summaries import DedupeSummary
from scorer.engine.results import swapped_conflicts
from scorer.files.columns import USUAL_COLUMNS
from scorer.files.lists import TextList
from scorer.files.result_tables import results_table
from scorer.matching.deduplication import Deduplication, Duplicate, carried_columns
from scorer.matching.merging import deduplicate, keepers_among
from scorer.matching.options import SearchOptions


class Proposal(NamedTuple):
    links: Array
    held: Array
    """(pair, side): rows that reach the threshold, and were kept apart for a doubt."""


def dedupe(
    job: Job, lists: Lists, options: SearchOptions, output: Path, record: Path
) -> DedupeSummary:
    proposals, warnings = search_blocks(job, lists, _search, options)
    keepers, links, held = _settle(job, lists, proposals, options)
    links = joined([links, *_copies(job, lists, keepers, options)])
    _write(job, lists, links[np.argsort(links["b"])], output, record)
    check_rows(output, len(lists) - len(links))
    check_rows(record, len(links))
    warnings = lists.warnings + warnings + Deduplication.held_warnings(held)
    return DedupeSummary(len(lists) - len(links), len(links), warnings)


def _search(space: Workspace, block: Any, options: SearchOptions) -> tuple[Proposal, Sequence[str]]:
    texts = TextList.read(block["text"].to_pylist(), USUAL_COLUMNS)
    row_of = dict(zip(texts.ids, block["row"].to_pylist(), strict=True))
    found = deduplicate(space.engine(), texts, options, silent)
    links = [(row_of[d.kept], row_of[d.id], d.score, bool(d.conflicts)) for d in found.dropped]
    held = as_pairs((row_of[match.left], row_of[match.right]) for match in found.held)
    return Proposal(np.array(links, LINK), held), found.warnings


def _search_again(space: Workspace, delivery: Delivery, options: SearchOptions) -> Proposal:
    return _search(space, delivery.read(), options)[0]


def _settle(
    job: Job, lists: Lists, proposals: list[Proposal], options: SearchOptions
) -> tuple[Array, Array, int]:
    """Each row's keeper, the links to them, and how many rows are kept only for a doubt.

    One block may drop a text for a second, which another block drops for a third. Nothing merges
    by a chain, so the first is then searched again beside the third.
    """
    tried: set[tuple[int, int]] = set()
    while True:
        links = joined(proposal.links for proposal in proposals)
        keepers = keepers_among(len(lists), {(a, b): score for a, b, score, _ in links.tolist()})
        loose = links[keepers[links["b"]] == links["b"]]
        asked = set(zip(keepers[loose["a"]].tolist(), loose["b"].tolist(), strict=True)) - tried
        if not asked:
            break
        tried |= asked
        groups = map(np.unique, in_parts(job, as_pairs(sorted(asked))))
        deliveries = gather(job, "Sending chains", lists.texts, groups)
        proposals += job.map("Settling chains", _search_again, ((d, options) for d in deliveries))
    held = np.concatenate([as_pairs(()), *(proposal.held for proposal in proposals)])
    held = held[(keepers[held] == held).all(axis=1)]
    return keepers, links[keepers[links["b"]] == links["a"]], len(np.unique(held[:, 1]))


def _copies(job: Job, lists: Lists, keepers: Array, options: SearchOptions) -> list[Array]:
    """A copy follows its text if its own spelling matches too. Of the rest, the first is kept."""
    copies, firsts = lists.copies(), lists.firsts
    wanted = np.column_stack([keepers[firsts[copies]], copies])
    follows = wanted[:, 0] != firsts[copies]
    asked = wanted[follows]
    followers = scored(job, lists, asked[np.argsort(asked[:, 0], kind="stable")], options)
    rest = np.setdiff1d(asked[:, 1], followers["b"])
    _, leaders, groups = np.unique(firsts[rest], return_index=True, return_inverse=True)
    among_rest = np.column_stack([rest[leaders[groups]], rest])
    return [followers, identical(wanted[~follows]), identical(np.delete(among_rest, leaders, 0))]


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
    write_part(output, at, table.take(np.delete(np.arange(len(piece)), dropped)))
    if record:
        duplicates = [
            Duplicate(m.right, m.left, m.score, m.text2, m.text1, swapped_conflicts(m.conflicts))
            for m in described(space, delivery, links, 0)
        ]
        ours = as_arrow(results_table(Duplicate, duplicates, is_flat=True))
        write_part(record, at, beside(ours, table.take(dropped), carried))
