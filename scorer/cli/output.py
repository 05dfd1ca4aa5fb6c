"""Results to standard output; progress and warnings to standard error."""

import json
import math
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from indexer.progress import Progress, silent


def warn(message: str) -> None:
    print(f"warning: {message}", file=sys.stderr)


def print_json(value: Any) -> None:
    print(json.dumps(_without_nan(value), ensure_ascii=False))


def _without_nan(value: Any) -> Any:
    """JSON has no NaN, so an undefined figure is null."""
    if isinstance(value, dict):
        return {key: _without_nan(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [_without_nan(item) for item in value]
    return None if isinstance(value, float) and math.isnan(value) else value


@contextmanager
def progress_bars(*, wanted: bool = True) -> Iterator[Progress]:
    """A bar for each stage, shown only on a terminal and cleared at the end."""
    if not (wanted and sys.stderr.isatty()):
        yield silent
        return
    from rich import progress as bars
    from rich.console import Console

    display = bars.Progress(
        bars.TextColumn("{task.description}", markup=False),
        bars.BarColumn(),
        bars.TaskProgressColumn(text_format_no_percentage="{task.completed:,}"),
        bars.TimeElapsedColumn(),
        bars.TimeRemainingColumn(),
        console=Console(stderr=True),
        transient=True,
        redirect_stdout=False,
        refresh_per_second=4,
    )
    tasks: dict[str, bars.TaskID] = {}

    def report(stage: str, done: int, total: int | None) -> None:
        if stage not in tasks:
            tasks[stage] = display.add_task(stage, total=total)
        display.update(tasks[stage], completed=done)

    with display:
        yield report


def rows_go_to_terminal(output: object) -> bool:
    """Whether a progress bar would be drawn among the results."""
    return str(output or "-") == "-" and sys.stdout.isatty()
