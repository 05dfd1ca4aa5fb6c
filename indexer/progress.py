"""How long jobs report on themselves without printing."""

from collections.abc import Callable, Iterable, Iterator
from typing import TypeVar

Item = TypeVar("Item")

Progress = Callable[[str, int, int | None], None]
"""Called with the stage's name, the work done, and the stage's total work if it is known."""

READING = "Reading articles"
"""The one stage whose work is counted in bytes."""
RESUMING = "Resuming where an earlier run stopped"
"""Not a stage, but a notice, which is reported once."""


def silent(stage: str, done: int, total: int | None) -> None:
    """The `Progress` that reports to no one."""


def counted(
    items: Iterable[Item], stage: str, progress: Progress, total: int | None = None
) -> Iterator[Item]:
    """The items, each reported once the caller has dealt with it."""
    progress(stage, 0, total)
    for done, item in enumerate(items, 1):
        yield item
        progress(stage, done, total)
