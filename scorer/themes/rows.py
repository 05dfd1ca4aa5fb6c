"""What the jobs on a list share: encoding its rows, and writing a result beside each."""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from typing import Any, ClassVar

import numpy as np

from indexer.arrays import Array
from indexer.progress import Progress, counted, silent
from indexer.stores import Address
from indexer.text.tokens import is_blank
from scorer.encoders import Encoder, embeddings
from scorer.files.columns import free_name
from scorer.files.formats.search_index import Written, write_back
from scorer.files.frames import Frame, to_frame
from scorer.files.lists import TextList
from scorer.files.result_tables import flattened
from scorer.files.table import OutputTable, Row
from scorer.files.writing import Destination, OutputFiles, refuse_overwriting


def encoded(encoder: Encoder, texts: Sequence[str], progress: Progress = silent) -> Array:
    """A unit vector for each text, and zeros for a blank one."""
    vectors = np.zeros((len(texts), encoder.width), np.float32)
    if rows := [row for row, text in enumerate(texts) if not is_blank(text)]:
        wanted = counted((texts[row] for row in rows), "Encoding", progress, len(rows))
        vectors[rows] = embeddings(encoder, wanted)
    return vectors


def blank_warning(texts: TextList, outcome: str) -> tuple[str, ...]:
    return (f"{rows}: a blank text {outcome}.",) if (rows := texts.blank_rows()) else ()


class RowResults:
    """A result for each row of a list, in order."""

    _COLUMNS: ClassVar[tuple[str, ...]]
    """The fields of a row's result that the user's table gains."""
    _WRITTEN_BACK: ClassVar[str]
    rows: Sequence[Any]
    _texts: TextList

    def to_frame(self) -> Frame:
        """The user's table with our columns. A name that is taken gains `samesense_`."""
        return to_frame(self._table())

    def write_back(self, *, progress: Progress = silent) -> Written:
        """Store each document's theme or label in the field of its `SearchIndex`."""
        values = [getattr(row, self._WRITTEN_BACK) for row in self.rows]
        return write_back(self._texts.table, values, progress)

    def _write(self, files: OutputFiles, output: Address | None, as_json: bool) -> None:
        destination = Destination.of(output, self._texts.table.wider_format, as_json=as_json)
        files.write_table(destination, self._records() if as_json else self._table())

    def _table(self) -> OutputTable:
        names = {key: free_name(key, self._texts.table.columns) for key in self._COLUMNS}
        cells = [flattened({key: getattr(row, key) for key in names}) for row in self.rows]
        added = {name: [_cell(its, key) for its in cells] for key, name in names.items()}
        examples = {name: self._example(key) for key, name in names.items()}
        return self._texts.with_columns(added, examples)

    def _example(self, key: str) -> Any:
        """A cell that this field could hold, if it is not a text."""
        return {"group": 0, "confidence": 0.0}.get(key)

    def _records(self) -> OutputTable:
        rows = [Row(number, vars(result)) for number, result in enumerate(self.rows, 1)]
        return OutputTable(["id", "text", *self._COLUMNS], rows)


class RowResultsWithPage(RowResults, ABC):
    @abstractmethod
    def to_html(self) -> str: ...

    def save(
        self, output: Address | None = None, *, html: Address | None = None, as_json: bool = False
    ) -> None:
        """Write the table with our columns to `output`, and a page to `html`: both or neither.

        With no `output`, the table is printed, unless only a page was asked for.
        """
        refuse_overwriting([output, html], [self._texts.table.name])
        with OutputFiles() as files:
            if html is not None:
                files.write_page(html, self.to_html())
            if output is not None or html is None or as_json:
                self._write(files, output, as_json)


def _cell(result: Mapping[str, Any], key: str) -> Any:
    return round(result[key], 4) if key == "confidence" else result[key]
