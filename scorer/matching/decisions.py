"""What a person has decided about pairs of rows, kept in a plain table."""

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import replace
from decimal import Decimal
from pathlib import Path
from typing import NamedTuple

from indexer.errors import InputError
from indexer.stores import Address
from scorer.files.cells import as_text, is_filled, parse_label
from scorer.files.columns import Columns, PairShape
from scorer.files.lists import TextList
from scorer.files.reading import open_table
from scorer.files.table import OutputTable, Row, Table, places
from scorer.files.writing import Destination, refuse_overwriting, save_table
from scorer.matching.rulings import Ruling, Rulings
from scorer.text.identity import identity
from scorer.text.spans import tidy

_SIDES = (("left", "text1"), ("right", "text2"))
_COLUMNS = ["left", "right", "decision", "text1", "text2"]
_WORDS = {"same": 1.0, "different": 0.0}
_NUMBER = re.compile(r"\d+(?:\.\d+)?(?:[eE]\+\d\d?)?")
_QUOTED = 1000
"""Characters of a row's text that are kept, to know the row by."""


class _Line(NamedTuple):
    row: Row
    ruling: Ruling | None
    """None if the line decides nothing, or names a row that is not there. It is still kept."""


class Decisions:
    """A file of decisions, read against the lists that it is about."""

    def __init__(self, path: Address, lists: Sequence[TextList], *, create: bool = False) -> None:
        self.path, self._lists = Path(path).expanduser(), lists
        self._finders = [_Finder(texts) for texts in (lists[0], lists[-1])]
        self._table = Table(str(self.path), _COLUMNS, [], "csv")
        self._lines: list[_Line] = []
        self.warnings: tuple[str, ...] = ()
        self._stamp: tuple[int, int] | None = None
        if create:
            refuse_overwriting([self.path], [texts.table.name for texts in lists])
            if Destination.of(self.path).path is None:
                raise InputError("The decisions need a file. Give a name such as decisions.csv.")
        if create and not (self.path.exists() and self.path.stat().st_size):
            self._save([])
        else:
            self._read()

    def rulings(self, one_to_one: bool = False) -> Rulings:
        return self._checked(self._lines, one_to_one)

    def refresh(self) -> bool:
        """Read the file again if another program has changed it, and say whether one has."""
        if has_changed := self.path.exists() and self._stamp != _stamp_of(self.path):
            self._read()
        return has_changed

    def put(self, a: int, b: int, is_same: bool | None, one_to_one: bool = False) -> None:
        """Save a decision in place of any on the same rows. None only takes those back."""
        self.refresh()
        pairs = {(a, b), (b, a)} if len(self._lists) == 1 else {(a, b)}
        lines = [line for line in self._lines if not line.ruling or line.ruling[:2] not in pairs]
        if is_same is not None:
            left, right = self._lists[0], self._lists[-1]
            word = "same" if is_same else "different"
            cells = left.ids[a], right.ids[b], word, _quote(left.texts[a]), _quote(right.texts[b])
            number = max((line.row.number for line in lines), default=1) + 1
            row = Row(number, dict(zip(_COLUMNS, cells, strict=True)))
            lines.append(_Line(row, Ruling(a, b, is_same, number)))
        self._checked(lines, one_to_one)
        self._save(lines)

    def _save(self, lines: list[_Line]) -> None:
        columns = list(dict.fromkeys([*self._table.columns, *_COLUMNS]))
        table = OutputTable(columns, [line.row for line in lines], self._table)
        save_table(Destination.of(self.path, self._table.format), table)
        self._lines, self._stamp = lines, _stamp_of(self.path)

    def _checked(self, lines: Iterable[_Line], one_to_one: bool) -> Rulings:
        made = [line.ruling for line in lines if line.ruling]
        return Rulings(self._lists, made, str(self.path), one_to_one)

    def _read(self) -> None:
        with open_table(self.path, PairShape(Columns("left", "right", "decision"))) as table:
            rows = list(table.rows)
        ours = {c: key for c in table.columns if (key := c.strip().casefold()) in _COLUMNS}
        if missing := [name for name in _COLUMNS[:3] if name not in ours.values()]:
            raise InputError(
                f"{table.name} has no '{missing[0]}' column. A file of decisions has the columns "
                "left and right, with ids, and decision, with same or different."
            )
        lines, lost, changed = [], [], []
        for number, cells in rows:
            row = Row(number, {ours.get(column, column): cell for column, cell in cells.items()})
            (a, has_a), (b, has_b) = (
                finder.find(as_text(row.cells.get(key)), as_text(row.cells.get(text)))
                for finder, (key, text) in zip(self._finders, _SIDES, strict=True)
            )
            is_same, ruling = _is_same(table, row), None
            if a is None or b is None or (a == b and len(self._lists) == 1):
                lost.append(number)
            elif is_same is not None:
                ruling = Ruling(a, b, is_same, number)
                changed += [number] * (not (has_a and has_b))
            lines.append(_Line(row, ruling))
        problems = {
            "the input has no such pair of rows, so the decision is not used.": lost,
            "a row's text has changed since the decision, which is still used.": changed,
        }
        self.warnings = tuple(f"{places(table.name, n)}: {why}" for why, n in problems.items() if n)
        self._table = replace(table, columns=[ours.get(c, c) for c in table.columns], rows=[])
        self._lines, self._stamp = lines, _stamp_of(self.path)


def read_rulings(path: Address | None, lists: Sequence[TextList], one_to_one: bool) -> Rulings:
    if path is None:
        return Rulings(lists, [])
    decisions = Decisions(path, lists)
    rulings = decisions.rulings(one_to_one)
    rulings.warnings = decisions.warnings
    return rulings


class _Finder:
    """Knows a row by its text first: rows get renumbered, and spreadsheets respell ids."""

    def __init__(self, texts: TextList) -> None:
        self._has_ids = texts.id_column is not None
        self._by_id = {str(key).strip(): row for row, key in enumerate(texts.ids)}
        self._by_number = {_as_number(key): row for key, row in self._by_id.items()}
        self._by_text = defaultdict[str, list[int]](list)
        for row, text in enumerate(texts.texts):
            self._by_text[identity(_quote(text))].append(row)

    def find(self, key: str, text: str) -> tuple[int | None, bool]:
        """The row, and whether it still has the text that was quoted, if one was."""
        named = self._by_id.get(key.strip(), self._by_number.get(_as_number(key.strip())))
        if not identity(text):
            return named, True
        if alike := self._by_text.get(identity(text)):
            return named if named in alike else alike[0], True
        return named if self._has_ids else None, False


def _as_number(key: str) -> Decimal | str:
    return Decimal(key) if _NUMBER.fullmatch(key) else key


def _quote(text: str) -> str:
    return tidy(text)[:_QUOTED]


def _is_same(table: Table, row: Row) -> bool | None:
    if not is_filled(cell := row.cells.get("decision")):
        return None
    if (label := _WORDS.get(str(cell).strip().casefold(), parse_label(cell))) not in (0, 1):
        raise InputError(
            f"{table.place(row)}: the decision is {str(cell)[:30]!r}. Write same or different, or "
            "leave it empty."
        )
    return bool(label)


def _stamp_of(path: Path) -> tuple[int, int]:
    status = path.stat()
    return status.st_mtime_ns, status.st_size
