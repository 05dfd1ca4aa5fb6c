"""Parquet with `text` and usually `title` columns, as on the Hugging Face Hub."""

from collections.abc import Iterator
from typing import BinaryIO

from pyarrow import ArrowException
from pyarrow.parquet import ParquetFile

from indexer.corpus.page import Page
from indexer.errors import InputError


def read(stream: BinaryIO, name: str) -> Iterator[Page]:
    try:
        file = ParquetFile(stream, buffer_size=1 << 20, pre_buffer=False)
        present = file.schema_arrow.names
        if "text" not in present:
            raise InputError(f"{name} has no 'text' column, only {', '.join(present)}. Rename one.")
        for batch in file.iter_batches(256, columns=[c for c in ("title", "text") if c in present]):
            for row in batch.to_pylist():
                yield Page(str(row.get("title") or ""), str(row["text"] or ""))
    except ArrowException as error:
        raise InputError(f"{name} is truncated or damaged ({error}). Fetch it again.") from error
