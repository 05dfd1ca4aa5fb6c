"""Reading Excel workbooks, a row at a time."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import cache
from io import BytesIO
from itertools import chain
from typing import Any
from xml.etree.ElementTree import ParseError, iterparse
from zipfile import BadZipFile, ZipFile
from zlib import error as ZlibError  # noqa: N812

from openpyxl.cell.text import Text
from openpyxl.reader.excel import ExcelReader
from openpyxl.xml.constants import SHARED_STRINGS, SHEET_MAIN_NS

from indexer.errors import InputError
from scorer.files.cells import NoValue, as_text, is_filled
from scorer.files.columns import Shape
from scorer.files.headers import Start, find_start, first_filled, report_start, take_head
from scorer.files.table import (
    Records,
    Table,
    TableFile,
    distinct_columns,
    named_rows,
    option_of,
    warn,
)
from scorer.limits import MAX_WORKBOOK_BYTES

ESCAPED_CODES = "(?i:00[01][0-9A-F]|005F|D[89A-F][0-9A-F]{2}|FFF[EF])"
"""Excel saves `_`, and the characters that XML cannot hold, as `_x005F_` and the like."""
_ESCAPE = re.compile(f"_x({ESCAPED_CODES})_")
_STRICT = re.compile(rb"""(?<==["'])http://purl\.oclc\.org/ooxml/(\w+)/(?=[^<>]*>)""")
"""The start of an attribute's value. In a cell's text, a `<` would come before any `>`."""
_TRANSITIONAL = rb"http://schemas.openxmlformats.org/\1/2006/"


@dataclass(frozen=True)
class SavedWorkbook:
    """The file that a table was read from, and where in it the table is."""

    content: bytes = field(repr=False)
    unpacked_bytes: int
    sheet: str
    top_row: int


def xlsx_table(name: str, content: bytes, shape: Shape, file: TableFile) -> Table:
    with _damage_explained(name):
        size = sum(part.file_size for part in ZipFile(BytesIO(content)).infolist())
        if size > MAX_WORKBOOK_BYTES:
            raise InputError(
                f"{name} unpacks to {size:,} bytes, and the limit is {MAX_WORKBOOK_BYTES:,}. "
                "Save it as CSV."
            )
        book = load_workbook(content, read_only=True)
    titles = [page.title for page in book.worksheets]
    if file.sheet is not None and file.sheet not in titles:
        raise InputError(f"{name} has no sheet {file.sheet!r}. Choose from: {', '.join(titles)}.")
    shown = [page.title for page in book.worksheets if page.sheet_state == "visible"]
    pages = {t: _records(name, content, book[t]) for t in ([file.sheet] if file.sheet else shown)}
    heads = {t: take_head(rows, lambda row: bool(row[1]), file.header) for t, rows in pages.items()}
    texts = {t: [list(map(as_text, cells)) for _, cells in head] for t, head in heads.items()}
    starts = {t: find_start(rows, shape, file.header) for t, rows in texts.items() if any(rows)}

    title = _choose_sheet(name, starts, option_of(file, "sheet"))
    start = starts[title] or Start(first_filled(texts[title]), None)
    report_start(name, texts[title], start, file.header, is_plain=False)
    records = chain(heads[title][start.row :], pages[title])
    width = max(map(len, texts[title][start.row :]))
    padded = ((number, [*cells, *[None] * (width - len(cells))]) for number, cells in records)
    unnamed = [None] * (width - len(start.implied or ()))
    header, headings = distinct_columns(
        [*start.implied, *unnamed] if start.implied else next(padded)[1]
    )
    rows, saved = (
        named_rows(name, header, padded),
        SavedWorkbook(content, size, title, start.row + 1),
    )
    return Table(name, header, rows, "xlsx", headings, start.header(file.header), original=saved)


def load_workbook(content: bytes, **options: bool) -> Any:
    """As openpyxl's, but it leaves every escape in the texts, for `unescaped`."""
    reader = _Reader(_transitional(content), **options)
    reader.read()
    return reader.wb


def part_names(saved: SavedWorkbook) -> tuple[str, str]:
    """The files in the archive that hold the workbook's settings and the table's sheet."""
    reader: Any = _Reader(_transitional(saved.content), read_only=True)
    reader.read_manifest()
    reader.read_workbook()
    parts = {sheet.name: link.target for sheet, link in reader.parser.find_sheets()}
    return reader.parser.workbook_part_name, parts[saved.sheet]


def unescaped(text: str) -> str:
    return _ESCAPE.sub(lambda found: chr(int(found[1], 16)), text)


class _Reader(ExcelReader):
    def read_strings(self: Any) -> None:
        """openpyxl's own removes `x005F_`, after which a text cannot be told from an escape."""
        if part := self.package.find(SHARED_STRINGS):
            with self.archive.open(part.PartName[1:]) as stream:
                self.shared_strings = list(_shared_strings(iterparse(stream)))


def _transitional(content: bytes) -> BytesIO:
    """Strict Open XML has other namespaces, in which openpyxl would find no sheet."""
    with ZipFile(BytesIO(content)) as old:
        if not any(_STRICT.search(old.read(n)) for n in old.namelist() if n.endswith(".rels")):
            return BytesIO(content)
        with ZipFile(stream := BytesIO(), "w") as new:
            for name in old.namelist():
                new.writestr(name, _STRICT.sub(_TRANSITIONAL, old.read(name)))
    return stream


def _shared_strings(events: Iterator[tuple[str, Any]]) -> Iterator[str]:
    for _, node in events:
        if node.tag == f"{{{SHEET_MAIN_NS}}}si":
            yield text.content if (text := Text.from_tree(node)) else ""
            node.clear()


def _choose_sheet(name: str, starts: dict[str, Start | None], option: str) -> str:
    """The only sheet with anything on it, or else the only one with a header that we know."""
    if not starts:
        raise InputError(f"{name} is empty. Check that it is the right file.")
    headed = [title for title, start in starts.items() if start and not start.implied]
    if len(choices := headed or list(starts)) > 1:
        raise InputError(f"{name} has the sheets {', '.join(choices)}. Choose one with {option}.")
    if others := [repr(title) for title in starts if title != choices[0]]:
        warn(
            f"{name}: the sheet {choices[0]!r} is read, not {', '.join(others)}. "
            f"Choose with {option}."
        )
    return choices[0]


def _records(name: str, content: bytes, page: Any) -> Records:
    @cache  # a second reading, which only a sheet with formulas pays for
    def computed() -> Iterator[tuple[int, Any]]:
        return _rows(load_workbook(content, read_only=True, data_only=True)[page.title])

    with _damage_explained(name):
        for number, row in _rows(page):
            if any(cell.data_type == "f" for cell in row):
                results = next(cells for at, cells in computed() if at == number)
                row = [
                    a if b.value is None and b.data_type == "n" else b
                    for a, b in zip(row, results, strict=True)
                ]
            cells = list(map(_value, row))
            while cells and cells[-1] in (None, ""):
                cells.pop()
            yield number, cells if any(map(is_filled, cells)) else []


def _rows(page: Any) -> Iterator[tuple[int, Any]]:
    page.reset_dimensions()  # some programs write a wrong size, which would hide rows
    return enumerate(page.iter_rows(), 1)


def _value(cell: Any) -> Any:
    if cell.value is not None and cell.data_type in ("e", "f"):
        return NoValue(getattr(cell.value, "text", cell.value))
    if isinstance(cell.value, str):
        return unescaped(cell.value)
    if type(cell.value) is int and re.fullmatch("00+", cell.number_format):
        return str(cell.value).zfill(len(cell.number_format))  # an id shown as 007
    return cell.value


@contextmanager
def _damage_explained(name: str) -> Iterator[None]:
    try:
        yield
    except InputError:
        raise
    except (BadZipFile, ZlibError, KeyError, ParseError, ValueError, OSError, EOFError):
        raise InputError(
            f"{name} is not a whole .xlsx workbook. Save it again, without a password."
        ) from None
