"""Folders whose Parquet files are not the table: a log beside them says which ones count."""

from pathlib import Path

from indexer.errors import InputError

_LOGS = {
    "a Delta table": "_delta_log",
    "an Iceberg table": "metadata/*.metadata.json*",
    "a Hudi table": ".hoodie",
    "a Paimon table": "snapshot/snapshot-[0-9]*",
    "the output of a Spark stream": "_spark_metadata",
}


def refuse_versioned_table(folder: Path) -> None:
    """Read as plain files, such a folder, or any inside it, would bring deleted rows back."""
    for root in (folder.resolve(), *folder.resolve().parents):
        for kind, log in _LOGS.items():
            if any(root.glob(log)):
                raise InputError(
                    f"{root} is {kind}, so its files may hold rows that were deleted or replaced. "
                    "Export its current rows as plain Parquet to another folder, and give that."
                )
