"""What a person has decided about pairs of rows and about columns, in a table of their own."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from itertools import product
from pathlib import Path
from typing import NamedTuple

from indexer.disk import local_path
from indexer.errors import InputError
from indexer.stores import Address
from scorer.engine import Engine
from scorer.files.cells import as_text, is_filled, parse_label
from scorer.files.columns import Columns, PairShape, columns_named
from scorer.files.editing import Changes, next_row, save_changes
from scorer.files.lists import TextList
from scorer.files.reading import open_table
from scorer.files.table import OutputTable, Row, Table, TableFile, format_of, places
from scorer.files.writing import Destination, refuse_overwriting, save_table
from scorer.matching.quotes import Fit, Found, RowFinder, quote
from scorer.matching.rulings import ROLES, RowPair, Ruling, Rulings

_SIDES = (("left", "text1"), ("right", "text2"))
_COLUMNS = ["left", "right", "decision", "text1", "text2"]
_WORDS = {"same": 1.0, "different": 0.0}
_PLAINLY_UNLIKE = 1.5
"""A score. Nobody needs to decide about rows that are further apart."""
_EDITED = "a row's text has changed since the decision, which is still used."
_WARNINGS = {
    Fit.MOVED: "the ids are not those of the quoted texts, so the decision follows the texts. If "
    "you changed an id on purpose, clear the text beside it.",
    Fit.EXTENDED: _EDITED,
    Fit.EDITED: _EDITED,
    Fit.GONE: "the input has no such pair of rows, so the decision is not used.",
    Fit.REPLACED: "the rows with these ids do not have the quoted texts, so the decision is not "
    "used. If it is about these rows and not another table's, clear text1 and text2.",
    Fit.DISPUTED: "an id names one row and its quoted text another, so the decision is not used. "
    "Clear whichever of the two is wrong.",
}


class _DecisionsFile(TableFile):
    _OPTION_PREFIX = "--decisions-"


class _Shape(PairShape):
    def known_names(self, cells: Sequence[str]) -> int:
        """One of our names alone may head a sheet of the user's notes."""
        known = super().known_names(cells)
        return known if known > 1 else 0


class _Line(NamedTuple):
    row: Row
    fit: Fit
    pair: RowPair | None
    """None if the rows cannot be found. The line stays in the file."""
    is_same: bool | None
    is_by_place: bool
    """Whether a row is known only by its number, which a line added above it would change."""


class Decisions:
    """A file of decisions, read against the lists that it is about."""

    def __init__(
        self, path: Address, lists: Sequence[TextList], engine: Engine, *, create: bool = False
    ) -> None:
        self.path, self._lists, self._engine = local_path(path).absolute(), lists, engine
        given = path if isinstance(path, TableFile) else TableFile(path)
        self._file = _DecisionsFile(**vars(replace(given, path=self.path)))
        finders = list(map(RowFinder, lists))
        self._finders = finders[0], finders[-1]
        self._scores: dict[RowPair, float] = {}
        if create:
            refuse_overwriting([self.path], [texts.table.name for texts in lists])
            if (destination := Destination.of(path)).path is None:
                raise InputError("The decisions need a file. Give a name such as decisions.csv.")
            if not (self.path.exists() and self.path.stat().st_size):
                save_table(destination, OutputTable(_COLUMNS, []))
        self._read()

    def rulings(self, one_to_one: bool = False) -> Rulings:
        rulings = self._checked(self._lines, one_to_one)
        self._refuse_shifted_numbers()
        rulings.warnings = self.warnings
        return rulings

    def refresh(self) -> bool:
        """Read the file again if another program has changed it, and say whether one has."""
        if has_changed := self.path.exists() and self._stamp != _stamp_of(self.path):
            self._read()
        return has_changed

    def put(self, a: int, b: int, is_same: bool | None, one_to_one: bool = False) -> None:
        """Save a decision in place of any on the same rows. None only takes those back."""
        self.refresh()
        pairs = {(a, b), (b, a)} if len(self._lists) == 1 else {(a, b)}
        own = [line for line in self._lines if line.pair in pairs]
        others = [line for line in self._lines if line.pair not in pairs]
        if not own and is_same is not None:
            own = [_Line(Row(next_row(self._table), {}), Fit.UNQUOTED, (a, b), None, False)]
        unsaved = (line._replace(row=Row(0, {}), is_same=is_same) for line in own)
        self._checked([*others, *unsaved], one_to_one)
        self._save({line.row.number: self._cells(line, is_same) for line in own})

    def put_role(self, column: str, role: str | None) -> None:
        """Save a column's role in place of any that it has. None only takes that back."""
        self.refresh()
        own = [row for row in self._role_rows if self._column_of(self._table, row) == column]
        if role is None:
            self._save({row.number: self._cleared(row, "column", "decision") for row in own})
        else:
            cells = {self._names["column"]: column, self._names["decision"]: role}
            numbers = [row.number for row in own] or [next_row(self._table)]
            self._save(dict.fromkeys(numbers, cells))

    def _save(self, changes: Changes) -> None:
        save_changes(self._file, self._table, changes)
        self._read()

    def _cleared(self, row: Row, *ours: str) -> dict[str, str | int | None]:
        """A line that is taken back stays if the user has written in it."""
        had = {column for column, cell in row.cells.items() if is_filled(cell)}
        is_ours = had <= {self._names[name] for name in ours}
        return dict.fromkeys(had if is_ours else [self._names["decision"]])

    def _cells(self, line: _Line, is_same: bool | None) -> dict[str, str | int | None]:
        """The cells to change."""
        name_of, had = self._names, {c for c, cell in line.row.cells.items() if is_filled(cell)}
        if is_same is None:
            return self._cleared(line.row, *_COLUMNS)
        cells: dict[str, str | int | None] = {"decision": "same" if is_same else "different"}
        sides = zip(_SIDES, (self._lists[0], self._lists[-1]), line.pair or (), strict=True)
        for (key, text), texts, row in sides:
            cells |= {key: texts.ids[row], text: quote(texts.texts[row])}
        ours = (key for key in _COLUMNS if key == "decision" or name_of[key] not in had)
        return {name_of[key]: cells[key] for key in ours}

    def _checked(self, lines: Sequence[_Line], one_to_one: bool) -> Rulings:
        made = [
            Ruling(*line.pair, line.is_same, line.row.number)
            for line in lines
            if line.pair and line.is_same is not None
        ]
        return Rulings(self._lists, made, str(self.path), one_to_one, self._roles)

    def _refuse_shifted_numbers(self) -> None:
        placed = (line for line in self._lines if line.is_by_place and line.is_same is not None)
        pairs = {line.row.number: line.pair for line in placed if line.pair}
        left, right = self._lists[0].texts, self._lists[-1].texts
        if new := list(set(pairs.values()) - self._scores.keys()):
            results = self._engine.results([(left[a], right[b]) for a, b in new])
            self._scores |= zip(new, (result.score for result in results), strict=True)
        if unlike := [n for n, pair in pairs.items() if self._scores[pair] < _PLAINLY_UNLIKE]:
            a, b = pairs[unlike[0]]
            raise InputError(
                f"{places(str(self.path), unlike)}: the rows are named only by their numbers, and "
                f"are plainly unlike, as {left[a][:40]!r} and {right[b][:40]!r} are. They may have "
                "moved. Correct the numbers or, if you mean these rows, put their texts in the "
                "columns text1 and text2."
            )

    def _read(self) -> None:
        stamp = _stamp_of(self.path) if self.path.exists() else None
        table = self._opened()
        names = {c.strip().casefold(): c for c in reversed(table.columns)}
        if missing := [name for name in _COLUMNS[:3] if name not in names]:
            raise InputError(
                f"{table.name} has no '{missing[0]}' column. A file of decisions has the columns "
                "left and right, with ids, and decision, with same or different."
            )
        self._names = {name: names.get(name, name) for name in (*_COLUMNS, "column")}
        role_rows = [row for row in table.rows if self._word(row) in ROLES]
        rows = [row for row in table.rows if self._word(row) not in ROLES]
        roles: dict[str, str] = {}
        for row in role_rows:
            column = self._column_of(table, row)
            if roles.setdefault(column, self._word(row)) != self._word(row):
                raise InputError(f"{table.place(row)}: {column!r} has another role. Keep one.")
        found = [self._sides(row) for row in rows]
        # Rows of one template resemble each other, so an edit is believed only if most rows fit.
        fits = Counter(side.fit for sides in found for side in sides)
        doubted = fits[Fit.EDITED] + fits[Fit.REPLACED] + fits[Fit.DISPUTED]
        is_ours = fits[Fit.EXACT] + fits[Fit.EXTENDED] >= doubted
        lines = [self._line(table, *its, is_ours) for its in zip(rows, found, strict=True)]
        decided = [line for line in lines if line.is_same is not None]
        self.warnings = tuple(
            f"{places(table.name, numbers)}: {warning}"
            for warning in dict.fromkeys(_WARNINGS.values())
            if (numbers := [its.row.number for its in decided if _WARNINGS.get(its.fit) == warning])
        )
        self._table, self._lines, self._stamp = table, lines, stamp
        self._role_rows, self._roles = role_rows, roles

    def _word(self, row: Row) -> str:
        return as_text(row.cells.get(self._names["decision"])).strip().casefold()

    def _column_of(self, table: Table, row: Row) -> str:
        """One that must agree has to be compared, or rows that differ in it would be merged."""
        name = as_text(row.cells.get(self._names["column"]))
        known = [column for texts in self._lists for column in texts.table.columns]
        if self._word(row) == "must agree":
            records = (texts for texts in self._lists if texts.are_records)
            known = [c for its in records for c in (*its.text_columns, its.id_column) if c]
        if not (found := columns_named([name], known)):
            raise InputError(
                f"{table.place(row)}: {name[:40]!r} is not among the columns of the records that "
                "are compared. Correct its 'column', add --all-columns, or remove the line."
            )
        return found[0]

    def _opened(self) -> Table:
        is_empty = self.path.is_file() and not self.path.stat().st_size
        if is_empty and format_of(self.path) == "jsonl":  # which has no header
            return Table(str(self.path), _COLUMNS, [], "jsonl")
        with open_table(self._file, _Shape(Columns("left", "right", "decision"))) as table:
            rows = list(table.rows)
        keys = dict.fromkeys([*table.columns, *(key for row in rows for key in row.cells)])
        return replace(table, columns=list(keys), rows=rows)

    def _sides(self, row: Row) -> list[Found]:
        return [
            finder.find(*(as_text(row.cells.get(self._names[name])) for name in names))
            for finder, names in zip(self._finders, _SIDES, strict=True)
        ]

    def _line(self, table: Table, row: Row, sides: list[Found], is_ours: bool) -> _Line:
        left, right = sides
        pairs = ((a, b) for a, b in product(left.rows, right.rows) if a != b or self._lists[1:])
        pair, fit = next(pairs, None), max(left.fit, right.fit)
        if fit is Fit.EDITED and not is_ours:
            pair, fit = None, Fit.REPLACED
        is_by_place = any(
            side.fit is Fit.UNQUOTED and not finder.has_ids
            for side, finder in zip(sides, self._finders, strict=True)
        )
        is_same = _is_same(table, row, self._names["decision"])
        return _Line(row, fit if pair else max(fit, Fit.GONE), pair, is_same, is_by_place)


def read_rulings(
    path: Address | None, lists: Sequence[TextList], engine: Engine, one_to_one: bool
) -> Rulings:
    if path is None:
        return Rulings(lists, [])
    return Decisions(path, lists, engine).rulings(one_to_one)


def _is_same(table: Table, row: Row, column: str) -> bool | None:
    if not is_filled(cell := row.cells.get(column)):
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
