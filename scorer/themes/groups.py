"""The themes of a list, and how they are saved."""

from dataclasses import dataclass, field
from typing import ClassVar

from indexer.arrays import Array
from scorer.files.lists import Id, TextList
from scorer.themes.rows import RowResultsWithPage

_MOST_ON_MAP = 200
_MOST_ROWS_SHOWN = 20_000


@dataclass(frozen=True)
class Theme:
    group: int
    """Its number. The largest theme is 1."""
    name: str
    size: int
    keywords: tuple[str, ...]
    concepts: tuple[str, ...]
    """Titles of Wikipedia articles."""
    typical: tuple[str, ...]
    ids: tuple[Id, ...] = field(repr=False)
    """All its rows, the most typical first."""


@dataclass(frozen=True)
class Member:
    """A row, with the number and the name of its theme if it has one."""

    id: Id
    text: str
    group: int | None
    theme: str | None


@dataclass(frozen=True)
class Groups(RowResultsWithPage):
    _COLUMNS: ClassVar[tuple[str, ...]] = ("group", "theme")
    _WRITTEN_BACK: ClassVar[str] = "theme"

    themes: tuple[Theme, ...]
    rows: tuple[Member, ...] = field(repr=False)
    warnings: tuple[str, ...]
    _texts: TextList = field(repr=False, compare=False)
    _centres: Array = field(repr=False, compare=False)

    @property
    def ungrouped(self) -> tuple[Id, ...]:
        return tuple(row.id for row in self.rows if row.group is None)

    def to_html(self) -> str:
        """A map of the themes, with their rows. It needs no other file."""
        from scorer.reports.pages import render, row_names
        from scorer.themes.layout import regions  # SciPy is slow to import

        is_cut = len(self.rows) > _MOST_ROWS_SHOWN
        return render(
            "themes.html",
            result=self,
            regions=regions(self._centres[:_MOST_ON_MAP]),
            names=row_names(self._texts),
            text_of={row.id: row.text for row in self.rows},
            most=_MOST_ROWS_SHOWN // (len(self.themes) + 1) if is_cut else _MOST_ROWS_SHOWN,
        )
