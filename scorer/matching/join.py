"""One row for each row of a list, with the columns of its partner in another."""

from collections.abc import Sequence
from dataclasses import dataclass, field, fields, replace
from typing import Any

from indexer.stores import Address
from scorer.files.columns import free_name
from scorer.files.frames import Frame, to_frame
from scorer.files.lists import TextList
from scorer.files.result_tables import flattened
from scorer.files.table import OutputTable, Row
from scorer.files.writing import Destination, refuse_overwriting, save_table
from scorer.matching.matches import Cut, Match

_REPORTED = ("score", "confidence")
"""Only records have the second."""


@dataclass(frozen=True)
class Join:
    partners: tuple[Match | None, ...]
    """For each left row, in order, its best match, or None if nothing matches."""
    threshold: float
    warnings: tuple[str, ...]
    cut: Cut | None
    """For records."""
    _lists: Sequence[TextList] = field(repr=False, compare=False)
    _rows: Sequence[int | None] = field(repr=False, compare=False)
    """The partners' places. An id would not do, since aliases share one."""
    _kind: type[Match] = field(repr=False, compare=False)

    @property
    def matched(self) -> int:
        """How many of the left rows have a partner."""
        return len(self.partners) - self.partners.count(None)

    def to_frame(self) -> Frame:
        """The left table, with each partner's columns as `right_NAME`, and the score."""
        return to_frame(self._table())

    def save(self, output: Address | None = None, *, as_json: bool = False) -> None:
        """Write the same rows in the format that the name gives, or to standard output."""
        refuse_overwriting([output], [texts.table.name for texts in self._lists])
        like = self._lists[0].table.wider_format
        save_table(Destination.of(output, like, as_json=as_json), self._table())

    def _table(self) -> OutputTable:
        left, right = self._lists
        added, examples = dict[str, list[Any]](), dict[str, Any]()

        def add(name: str, cells: list[Any], example: Any = None) -> str:
            name = free_name(name, [*left.table.columns, *added])
            added[name], examples[name] = cells, example
            return name

        if right.id_column is None:
            add("right_id", [match and match.right for match in self.partners], right.example_id)
        rows = [Row(0, {}) if row is None else right.rows[row] for row in self._rows]
        carried = {
            add(f"right_{column}", [row.cells.get(column) for row in rows]): column
            for column in right.table.columns
        }
        for name in (key.name for key in fields(self._kind) if key.name in _REPORTED):
            add(name, [m and flattened({name: getattr(m, name)})[name] for m in self.partners], 0.0)
        beside = OutputTable(list(carried), rows, right.table, carried)
        return replace(left.with_columns(added, examples), beside=beside)
