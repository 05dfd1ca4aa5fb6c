"""Reading and writing Excel workbooks, a row at a time."""

import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing, contextmanager
from datetime import date, time, timedelta
from functools import cache
from itertools import chain, islice
from pathlib import Path
from typing import IO, Any
from xml.etree.ElementTree import ParseError
from zipfile import BadZipFile, ZipFile

from openpyxl import Workbook, load_workbook
from openpyxl.cell import WriteOnlyCell
from openpyxl.utils.escape import unescape

from indexer.errors import InputError
from scorer.files.cells import as_text
from scorer.files.columns import Shape
from scorer.files.headers import HEAD_ROWS, Start, find_start, warn_if_doubtful
from scorer.files.table import Records, Table, distinct_columns, is_filled, named_rows
from scorer.limits import MAX_WORKBOOK_BYTES

_MAX_ROWS, _MAX_CELL, _EXACT_INTEGERS = 1_048_576, 32_767, 10**15  # Excel's own
_NOT_IN_XML = re.compile("[\0-\x08\x0b-\x1f\ud800-\udfff\ufffe\uffff]")


def xlsx_table(name: str, stream: IO[bytes], sheet: str | None, shape: Shape) -> Table:
    with _damage_explained(name):
        if (
            size := sum(part.file_size for part in ZipFile(stream).infolist())
        ) > MAX_WORKBOOK_BYTES:
            raise InputError(
                f"{name} unpacks to {size:,} bytes, and the limit is {MAX_WORKBOOK_BYTES:,}. "
                "Save it as CSV."
            )
        book = load_workbook(stream, read_only=True)
    titles = [page.title for page in book.worksheets]
    if sheet is not None and sheet not in titles:
        raise InputError(f"{name} has no sheet {sheet!r}. Choose from: {', '.join(titles)}.")
    shown = [page.title for page in book.worksheets if page.sheet_state == "visible"]
    pages = {title: _records(name, stream, book[title]) for title in ([sheet] if sheet else shown)}
    heads = {title: list(islice(records, HEAD_ROWS)) for title, records in pages.items()}
    texts = {
        title: [list(map(as_text, cells)) for _, cells in head] for title, head in heads.items()
    }
    starts = {title: find_start(rows, shape) for title, rows in texts.items() if any(rows)}
    headed = [title for title, start in starts.items() if start and not start.implied]
    if not starts:
        raise InputError(f"{name} is empty. It needs a table in its first {HEAD_ROWS} rows.")
    if len(choices := headed or list(starts)) > 1:
        raise InputError(f"{name} has the sheets {', '.join(choices)}. Choose one with --sheet.")

    (title,) = choices
    start = starts[title] or Start(next(at for at, row in enumerate(texts[title]) if row), None)
    records = chain(heads[title][start.row :], pages[title])
    warn_if_doubtful(name, start, texts[title][start.row])
    width = max(map(len, texts[title][start.row :]))
    padded = ((number, [*cells, *[None] * (width - len(cells))]) for number, cells in records)
    header = start.implied or distinct_columns(next(padded)[1], name)
    return Table(name, header, named_rows(name, header, padded), "xlsx")


def _records(name: str, stream: IO[bytes], page: Any) -> Records:
    @cache  # a second reading, which only a sheet with formulas pays for
    def computed() -> Iterator[tuple[int, Any]]:
        return _rows(load_workbook(stream, read_only=True, data_only=True)[page.title])

    with _damage_explained(name):
        for number, row in _rows(page):
            if any(cell.data_type == "f" for cell in row):
                results = next(cells for at, cells in computed() if at == number)
                row = [
                    a if b.value is None and b.data_type == "n" else b
                    for a, b in zip(row, results, strict=True)
                ]
            cells = list(map(_value, row))
            while cells and not is_filled(cells[-1]):
                cells.pop()
            yield number, cells


def _rows(page: Any) -> Iterator[tuple[int, Any]]:
    page.reset_dimensions()  # some programs write a wrong size, which would hide rows
    return enumerate(page.iter_rows(), 1)


def _value(cell: Any) -> Any:
    if isinstance(cell.value, str):
        return unescape(cell.value)
    if type(cell.value) is int and re.fullmatch("00+", cell.number_format):
        return str(cell.value).zfill(len(cell.number_format))  # an id shown as 007
    return cell.value


@contextmanager
def _damage_explained(name: str) -> Iterator[None]:
    try:
        yield
    except InputError:
        raise
    except (BadZipFile, KeyError, ParseError, ValueError, OSError, EOFError):
        raise InputError(
            f"{name} is not a whole .xlsx workbook. Save it again, without a password."
        ) from None


def write_xlsx(path: Path, columns: Sequence[str], rows: Iterable[Sequence[Any]]) -> None:
    book = Workbook(write_only=True)
    with closing(book):
        page = book.create_sheet()
        page.freeze_panes = "A2"
        try:
            for number, cells in enumerate(chain([columns], rows), 1):
                if number > _MAX_ROWS or any(len(as_text(c)) > _MAX_CELL for c in cells):
                    raise InputError(
                        f"Row {number:,} does not fit a workbook, which holds {_MAX_ROWS:,} rows "
                        f"and {_MAX_CELL:,} characters a cell. Write another format."
                    )
                page.append([_cell(page, cell) for cell in cells])
        finally:
            book.save(path)  # only saving closes the sheet's scratch file


def _cell(page: Any, value: Any) -> Any:
    is_number = isinstance(value, int | float) and abs(value) < _EXACT_INTEGERS
    is_time = isinstance(value, date | time | timedelta) and not getattr(value, "tzinfo", None)
    if value is None or is_number or is_time:
        return value
    cell = WriteOnlyCell(page, _NOT_IN_XML.sub(lambda m: f"_x{ord(m[0]):04X}_", as_text(value)))
    cell.data_type = "s"  # or a text that starts with = would be a formula
    return cell
