"""A job's output folders, which appear only when they are whole."""

import json
import secrets
import shutil
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow
from pyarrow.parquet import read_metadata, write_table

from indexer.arrays import Array
from indexer.disk import check_writable, local_path, replacing
from indexer.errors import InputError, SamesenseError
from indexer.stores import Address
from scorer.files.formats.parquet import arrow_tables
from scorer.files.table import OutputTable, format_of
from scorer.files.writing import is_standard_output

_UNFINISHED = "UNFINISHED.txt"


@contextmanager
def new_folders(outputs: Sequence[Address], inputs: Iterable[Path]) -> Iterator[list[Path]]:
    """A hidden folder for each output. They take their places in order, if the block succeeds."""
    taken = list(inputs)
    for output in outputs:
        taken.append(_checked(output, taken))
    targets = taken[-len(outputs) :]
    with ExitStack() as stack:
        # A folder that exists may be a mount point, and no file can be renamed into one.
        places = [target / "part" if target.exists() else target for target in targets]
        folders = []
        for place in places:
            folders.append(_new_hidden_folder(place))
            stack.callback(shutil.rmtree, folders[-1], ignore_errors=True)
        yield folders
        stack.pop_all()  # finished work is never deleted
    waiting = dict(zip(folders, targets, strict=True))
    try:
        for folder, target in waiting.items():
            for unfinished in folder.rglob(".*"):  # of a worker that was killed
                unfinished.unlink(missing_ok=True)
            if any(_parquet_files(target)):
                raise FileExistsError(f"Parquet files have appeared in {target} during the job")
        for folder, target in list(waiting.items()):
            _move(folder, target)
            del waiting[folder]
    except OSError as error:
        moves = ", and ".join(f"those in {old} to {new}" for old, new in waiting.items())
        raise SamesenseError(
            f"The job is done, but its files could not be put in place ({error}). Move {moves}."
        ) from None


@contextmanager
def hidden_beside(path: Path) -> Iterator[Path]:
    folder = _new_hidden_folder(path)
    try:
        yield folder
    finally:
        shutil.rmtree(folder, ignore_errors=True)


def write_part(folder: Path, number: int, table: Any) -> None:
    with replacing(folder / f"part-{number:06}.parquet") as scratch:
        write_table(table, scratch)


def rows_at(table: Any, rows: Array) -> Any:
    """Arrow's own `take` and `filter` lack some types, such as `string_view`. Slices have all."""
    runs = np.split(rows, np.flatnonzero(np.diff(rows) != 1) + 1)
    parts = [table.slice(run[0] if len(run) else 0, len(run)) for run in runs]
    return pyarrow.concat_tables(parts).combine_chunks()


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


def _new_hidden_folder(beside: Path) -> Path:
    folder = beside.with_name(f".samesense-{secrets.token_hex(4)}.partial")
    folder.mkdir()
    return folder


def _move(folder: Path, target: Path) -> None:
    """A folder that exists is filled and not replaced, so it keeps its owner and permissions."""
    if not target.exists():
        folder.rename(target)
        return
    # Until every part is there, this file makes readers of Parquet refuse the folder.
    (target / _UNFINISHED).write_text(f"The rest of the files are in {folder}.\n", "utf-8")
    for part in sorted(folder.iterdir()):
        part.rename(target / part.name)
    folder.rmdir()
    (target / _UNFINISHED).unlink()


def _parquet_files(folder: Path) -> Iterator[Path]:
    files = folder.rglob("*.parquet")
    return (file for file in files if not file.relative_to(folder).parts[0].startswith("."))


def _is_empty(folder: Path) -> bool:
    """Systems leave hidden files in any folder, and a new volume has `lost+found`."""
    return all(its.name.startswith(".") or its.name == "lost+found" for its in folder.iterdir())


def _checked(output: Address, taken: Sequence[Path]) -> Path:
    path = local_path(output).resolve()
    if is_standard_output(output) or format_of(path) not in (None, "parquet"):
        raise InputError(
            f"With a scheduler, an output is a folder of Parquet files, which {output} cannot "
            "be. Give a name such as results or results.parquet."
        )
    for other in taken:
        if path.is_relative_to(other) or other.is_relative_to(path):
            raise InputError(f"{path} would be mixed up with {other}. Choose another place.")
    if path.exists() and not (path.is_dir() and _is_empty(path)):
        raise InputError(f"{path} already exists. Remove it, or choose another name.")
    check_writable((path if path.exists() else path.parent) / ".samesense")
    return path
