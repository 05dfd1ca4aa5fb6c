"""The last step of a command that was given `--write-back`."""

from typing import Any

from scorer.cli.output import note
from scorer.cli.progress import progress_bars
from scorer.matching.deduplication import Deduplication
from scorer.themes.rows import RowResults


def written_back(result: Deduplication | RowResults, field: str | None) -> dict[str, Any]:
    """Write to the field, if one was named, and return what a JSON summary says of that."""
    if field is None:
        return {}
    with progress_bars() as progress:
        written = result.write_back(progress=progress)
    note(
        f"Documents written to '{field}': {written.documents:,}. Skipped: {len(written.skipped):,}."
    )
    return {"written": written.documents, "skipped": written.skipped}
