"""`score`, `pairs` and `dedupe` with `--scheduler`."""

from collections.abc import Callable, Mapping
from inspect import signature
from pathlib import Path
from typing import Any

import typer

from indexer.errors import InputError
from scorer.cli.options import Matching
from scorer.cli.output import note, print_json, warn
from scorer.cli.progress import progress_bars
from scorer.decision import THRESHOLD
from scorer.distributed import BLOCK_SIZE
from scorer.distributed.jobs import DaskScorer, record_folder
from scorer.distributed.summaries import DedupeSummary, PairsSummary
from scorer.files.columns import Columns, Names
from scorer.scoring import Scorer

_ALWAYS = ("scheduler", "block_size", "model", "store", "debug")
_COLUMNS = ("text", "id_column", "all_columns", "ignore", "must_agree", "may_differ")
"""The options of `matching` that are read from it."""


def run(command: Callable[..., None], context: typer.Context, given: Mapping[str, Any]) -> None:
    """Any option that `command` does not take is refused, so that none is silently passed over."""
    if given["scheduler"] is None:
        raise InputError("--block-size goes with --scheduler. Give both, or neither.")
    taken = list(signature(command).parameters)[1:]
    allowed = (*taken, *_ALWAYS, *_COLUMNS)
    for option in context.command.params:
        name = option.name or ""
        if name not in allowed and given[name] not in (option.default, None, [], ()):
            flag = option.opts[0] if option.opts[0].startswith("-") else "A pair of texts"
            raise InputError(
                f"{flag} cannot be used with --scheduler. Leave it out, or run on one machine."
            )
    if given["output"] is None:
        raise InputError("With --scheduler, the workers write the results. Give --output FOLDER.")
    size = BLOCK_SIZE if given["block_size"] is None else given["block_size"]
    dask = Scorer.load(given["model"], given["store"]).on_dask(given["scheduler"], block_size=size)
    command(dask, *(given[name] for name in taken))


def score(
    dask: DaskScorer, source: Path | None, output: Path, explain: bool, text1: Names, text2: Names
) -> None:
    if source is None:
        raise InputError("With --scheduler, give a folder of Parquet files with --input.")
    with progress_bars() as progress:
        columns = Columns(text1, text2)
        rows = dask.score(source, output, explain=explain, columns=columns, progress=progress)
    note(f"Rows scored: {rows:,}.")


def pairs(
    dask: DaskScorer,
    file: Path,
    other: Path | None,
    output: Path,
    unmatched: Path | None,
    threshold: float | None,
    one_to_one: bool,
    neighbours: int,
    exhaustive: bool,
    matching: Matching,
    other_text: Names,
    other_id: str | None,
) -> None:
    with progress_bars() as progress:
        found = dask.pairs(
            file,
            other,
            output=output,
            unmatched=unmatched,
            threshold=threshold,
            one_to_one=one_to_one,
            neighbours=neighbours,
            exhaustive=exhaustive,
            columns=matching.columns(),
            other_text=other_text,
            other_id=other_id,
            progress=progress,
        )
    least = _reported(found, threshold)
    note(
        f"Pairs that score at least {least:g}: {found.pairs:,}. Rows with no match: "
        f"{found.unmatched:,} of {found.rows:,}."
    )


def dedupe(
    dask: DaskScorer,
    file: Path,
    output: Path,
    record: Path | None,
    threshold: float | None,
    merge_conflicts: bool,
    strict: bool,
    neighbours: int,
    exhaustive: bool,
    matching: Matching,
    as_json: bool,
) -> None:
    record = record or record_folder(output)
    with progress_bars() as progress:
        done = dask.dedupe(
            file,
            output,
            record,
            threshold=threshold,
            merge_conflicts=merge_conflicts,
            strict=strict,
            neighbours=neighbours,
            exhaustive=exhaustive,
            columns=matching.columns(),
            progress=progress,
        )
    least = _reported(done, threshold)
    if as_json:
        said = {"threshold": least, "output": output, "record": record}
        print_json(vars(done) | said)
    else:
        print(f"Rows kept: {done.kept:,}. Dropped: {done.dropped:,}, listed in {record}.")


def _reported(summary: PairsSummary | DedupeSummary, threshold: float | None) -> float:
    """Print the warnings and how any records were compared, and give the threshold in force."""
    warn(*summary.warnings)
    if summary.cut:
        note(summary.cut.message)
        return summary.cut.threshold
    return THRESHOLD if threshold is None else threshold
