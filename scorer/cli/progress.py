"""Showing a job's progress on standard error: bars on a terminal, and else a line now and then."""

import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import timedelta

from indexer.progress import READING, RESUMING, Progress, silent

_SECONDS_BETWEEN_LINES = 30


class _Pace:
    """Measured from a stage's first report, so that resumed work does not count as speed."""

    def __init__(self) -> None:
        self._starts: dict[str, tuple[float, int]] = {}

    def __call__(self, stage: str, done: int, total: int | None) -> str:
        if not done or stage not in self._starts:  # a stage may come round again
            self._starts[stage] = time.monotonic(), done
        started, first = self._starts[stage]
        if done <= first or done == total:
            return ""
        rate = (done - first) / max(time.monotonic() - started, 1e-3)
        speed = f"{rate / 1e6:.2f} MB/s" if stage == READING else f"{rate:,.1f}/s"
        return (
            f"{speed}, {timedelta(seconds=round((total - done) / rate))} left" if total else speed
        )


@contextmanager
def progress_bars(*, wanted: bool = True) -> Iterator[Progress]:
    if not wanted:
        yield silent
    elif sys.stderr.isatty():
        with _bars() as report:
            yield report
    else:
        yield _lines()


def rows_go_to_terminal(output: object) -> bool:
    """Whether a progress bar would be drawn among the results."""
    return str(output or "-") == "-" and sys.stdout.isatty()


@contextmanager
def _bars() -> Iterator[Progress]:
    from rich import progress as bars
    from rich.console import Console

    display = bars.Progress(
        bars.TextColumn("{task.description}", markup=False),
        bars.BarColumn(),
        bars.TaskProgressColumn(text_format_no_percentage="{task.completed:,}"),
        bars.TimeElapsedColumn(),
        bars.TextColumn("{task.fields[pace]}"),
        console=Console(stderr=True),
        transient=True,
        redirect_stdout=False,
        refresh_per_second=4,
    )
    tasks: dict[str, bars.TaskID] = {}
    pace = _Pace()

    def report(stage: str, done: int, total: int | None) -> None:
        if stage == RESUMING:
            display.console.print(f"{stage}.")
            return
        if stage not in tasks:
            tasks[stage] = display.add_task(stage, total=total, pace="")
        display.update(tasks[stage], completed=done, total=total, pace=pace(stage, done, total))

    with display:
        yield report


def _lines() -> Progress:
    pace, last = _Pace(), time.monotonic()

    def report(stage: str, done: int, total: int | None) -> None:
        nonlocal last
        speed = pace(stage, done, total)
        if stage == RESUMING:
            print(f"{stage}.", file=sys.stderr)
        elif time.monotonic() - last >= _SECONDS_BETWEEN_LINES:
            last = time.monotonic()
            share = f"{done / total:.0%}" if total else f"{done:,}"
            print(f"{stage}: {share} {speed}".rstrip(), file=sys.stderr)

    return report
