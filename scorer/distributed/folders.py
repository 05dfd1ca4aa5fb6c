"""A job's output folders, which appear only when they are whole."""

import json
import secrets
import shutil
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any

import pyarrow
from pyarrow.parquet import read_metadata, write_table

from indexer.disk import check_writable, replacing
from indexer.errors import InputError, SamesenseError
from indexer.stores import Address
from scorer.files.formats.parquet import arrow_tables
from scorer.files.table import OutputTable, format_of
from scorer.files.writing import is_standard_output


@contextmanager
def new_folders(outputs: Sequence[Address], inputs: Iterable[Path]) -> Iterator[list[Path]]:
    """A hidden folder for each output. They take their names in order, if the block succeeds."""
    taken = list(inputs)
    for output in outputs:
        taken.append(_checked(output, taken))
    targets = taken[-len(outputs) :]
    with ExitStack() as stack:
        folders = [stack.enter_context(hidden_beside(target)) for target in targets]
        yield folders
        for folder, target in zip(folders, targets, strict=True):
            for unfinished in folder.rglob(".*"):  # of a worker that was killed
                unfinished.unlink(missing_ok=True)
            folder.replace(target)


@contextmanager
def hidden_beside(path: Path) -> Iterator[Path]:
    folder = path.with_name(f".samesense-{secrets.token_hex(4)}.partial")
    folder.mkdir()
    try:
        yield folder
    finally:
        shutil.rmtree(folder, ignore_errors=True)


def write_part(folder: Path, number: int, table: Any) -> None:
    with replacing(folder / f"part-{number:06}.parquet") as scratch:
        write_table(table, scratch)


def as_arrow(table: OutputTable) -> Any:
    return pyarrow.concat_tables(arrow_tables(table))


def beside(ours: Any, theirs: Any, carried: Mapping[str, str]) -> Any:
    """Our columns, and then theirs under new names, with the notes that pandas has on them."""
    notes = ours.schema.pandas_metadata
    described = (theirs.schema.pandas_metadata or {}).get("columns", ())
    known = {note.get("field_name"): note for note in described}
    for name, own in carried.items():
        ours = ours.append_column(name, theirs[own])
        if own in known:
            notes["columns"].append(known[own] | {"name": name, "field_name": name})
    return ours.replace_schema_metadata({"pandas": json.dumps(notes)})


def check_rows(folder: Path, expected: int) -> None:
    """Count what is really on the disk."""
    found = sum(read_metadata(part).num_rows for part in folder.rglob("part-*.parquet"))
    if found != expected:
        raise SamesenseError(
            f"The workers' files hold {found:,} rows in place of {expected:,}, so no output is "
            "kept. Check that every worker writes to the same file system."
        )


def _checked(output: Address, taken: Sequence[Path]) -> Path:
    path = Path(output).expanduser().resolve()
    if is_standard_output(output) or format_of(path) not in (None, "parquet"):
        raise InputError(
            f"With a scheduler, an output is a folder of Parquet files, which {output} cannot "
            "be. Give a name such as results or results.parquet."
        )
    for other in taken:
        if path.is_relative_to(other) or other.is_relative_to(path):
            raise InputError(f"{path} would be mixed up with {other}. Choose another place.")
    if path.exists() and (not path.is_dir() or any(path.iterdir())):
        raise InputError(f"{path} already exists. Remove it, or choose another name.")
    check_writable(path.with_name(".samesense"))
    return path
