"""Writing Excel workbooks: a new one, or the user's own with rows removed or columns added."""

import math
import re
from bisect import bisect_left
from collections.abc import Callable, Iterator
from contextlib import nullcontext, suppress
from copy import copy
from datetime import date, time, timedelta
from io import BytesIO
from itertools import chain
from typing import Any
from zipfile import ZIP_DEFLATED, ZipFile

from openpyxl import Workbook
from openpyxl.cell import WriteOnlyCell
from openpyxl.cell.rich_text import CellRichText
from openpyxl.formula.tokenizer import TokenizerError
from openpyxl.formula.translate import Translator, TranslatorError
from openpyxl.worksheet.cell_range import CellRange
from openpyxl.writer.excel import ExcelWriter

from indexer.errors import InputError
from scorer.files.cells import NoValue, as_text
from scorer.files.formats.xlsx import ESCAPED_CODES, SavedWorkbook, load_workbook, unescaped
from scorer.files.table import OutputTable, warn
from scorer.limits import MAX_EDITED_WORKBOOK_BYTES

_MAX_ROWS, _MAX_COLUMNS, _MAX_CELL = 1_048_576, 16_384, 32_767  # Excel's own limits
EXACT_INTEGERS, _FIRST_YEAR = 10**15, 1900
_NEEDS_ESCAPE = re.compile(f"[\0-\x08\x0b-\x1f\ud800-\udfff\ufffe\uffff]|_(?=x{ESCAPED_CODES})")
_INSIDE_FALSE_ESCAPE = re.compile(f"(?<=_)(?=x(?!{ESCAPED_CODES})[0-9A-Fa-f]{{4}}_)")
_FRAGILE_PARTS = {
    "charts, pictures and shapes": "xl/drawings/drawing",
    "pivot tables": "xl/pivotTables/",
    "slicers": "xl/slicers/",
    "queries": "xl/connections",
    "threads of comments": "xl/threadedComments/",
    "macros": "xl/vbaProject",
}


def workbook_bytes(table: OutputTable, name: str) -> bytes:
    if len(table.columns) > _MAX_COLUMNS:
        raise InputError(
            f"{name} would have {len(table.columns):,} columns, and a workbook holds "
            f"{_MAX_COLUMNS:,}. Write another format."
        )
    saved = table.source.original if table.source and table.removed is not None else None
    stream = BytesIO()
    if isinstance(saved, SavedWorkbook):
        if saved.unpacked_bytes <= MAX_EDITED_WORKBOOK_BYTES:
            _save(_edited_workbook(table, saved, name), stream)
            return stream.getvalue()
        warn(
            f"{name} has the table's values only, without formats, links or other sheets. Those "
            f"are kept for workbooks that unpack to {MAX_EDITED_WORKBOOK_BYTES:,} bytes or less."
        )
    book = Workbook(write_only=True)
    page = book.create_sheet(saved.sheet if isinstance(saved, SavedWorkbook) else None)
    page.freeze_panes = "A2" if table.needs_header() else None
    try:
        rows = chain([table.headings()] * table.needs_header(), table.cells())
        for number, cells in enumerate(rows, 1):
            page.append([_put(WriteOnlyCell(page), cell, number) for cell in cells])
    finally:
        _save(book, stream)  # only saving closes and removes the sheet's scratch file
    return stream.getvalue()


def _save(book: Any, stream: BytesIO) -> None:
    """openpyxl's own `save` leaves its archives open, which then complain when they are freed."""
    with ZipFile(stream, "w", ZIP_DEFLATED) as archive, book.vba_archive or nullcontext():
        ExcelWriter(book, archive).save()


def _edited_workbook(table: OutputTable, saved: SavedWorkbook, name: str) -> Any:
    book = load_workbook(saved.content, keep_vba=name.lower().endswith(".xlsm"))
    page, own, removed = book[saved.sheet], len(table.carried), table.removed or []
    for cell in _cells_of(book):
        if cell.data_type == "s" and isinstance(cell.value, str):
            _put(cell, unescaped(cell.value), cell.row)
        elif isinstance(cell.value, float):
            _put(cell, cell.value, cell.row)

    has_lost_formulas = False
    for number, cells in table.rows:
        for place, column in enumerate(table.columns, 1):
            if place > own:
                _put(_free_cell(page, number, place), cells[column], number)
            elif giver := table.borrowed.get((number, column)):
                _borrow(page, number, page.cell(giver, place), cells[column])
            elif page.cell(number, place).data_type == "f" and not _is_formula(cells[column]):
                # openpyxl saves a formula without its value, which other programs then miss.
                _put(page.cell(number, place), cells[column], number)
                has_lost_formulas = True

    adds_header = table.needs_header() and bool(table.source and table.source.header != "read")
    if removed or adds_header:
        _move_rows(page, set(removed), lambda row: row - bisect_left(removed, row) + adds_header)
    for place, heading in enumerate(table.headings(), 1):
        if adds_header or place > own:
            cell = _put(_free_cell(page, saved.top_row, place), heading, saved.top_row)
            cell._style = copy(page.cell(saved.top_row, own)._style)
    if losses := list(_losses(book, saved, has_lost_formulas, has_moved=bool(removed))):
        warn(f"{name} does not keep all of the workbook: {'; '.join(losses)}.")
    return book


def _borrow(page: Any, row: int, giver: Any, value: Any) -> None:
    """Fill a cell from another of its column, with the format that makes it a date or a price."""
    style = copy(page.cell(row, giver.column)._style)
    cell = _free_cell(page, row, giver.column)
    cell._style, cell.hyperlink = style, copy(giver.hyperlink)
    is_padded = type(giver.value) is int  # it may have been read as a text such as 007
    _put(cell, giver.value if is_padded else value, row).number_format = giver.number_format


def _move_rows(page: Any, removed: set[int], place_of: Callable[[int], int]) -> None:
    """openpyxl's `delete_rows` takes quadratic time, and leaves links and heights behind."""

    def move(area: Any) -> Any:
        area.min_row, area.max_row = place_of(area.min_row), place_of(area.max_row + 1) - 1
        return area

    cells, page._cells = page._cells, {}
    for (row, column), cell in cells.items():
        if row in removed:
            continue
        old, cell.row = cell.coordinate, place_of(row)
        page._cells[cell.row, column] = cell
        if cell.hyperlink:
            cell.hyperlink.ref = cell.coordinate
        if cell.data_type == "f" and isinstance(cell.value, str):
            with suppress(TokenizerError, TranslatorError):
                cell.value = Translator(cell.value, old).translate_formula(cell.coordinate)
    heights = {place_of(row): its for row, its in page.row_dimensions.items() if row not in removed}
    page.row_dimensions.clear()
    for row, height in heights.items():
        height.index, page.row_dimensions[row] = row, height
    merged = [move(area) for area in page.merged_cells.ranges if area.min_row not in removed]
    page.merged_cells.ranges = set(merged)
    tables = list(page.tables.values())
    for ranged in (page.auto_filter, *tables, *(table.autoFilter for table in tables)):
        if ranged and ranged.ref and re.fullmatch(r"[A-Z]+\d+:[A-Z]+\d+", ranged.ref):
            area = move(CellRange(ranged.ref))
            area.max_row = max(area.max_row, area.min_row + 1)
            ranged.ref = area.coord


def _losses(
    book: Any, saved: SavedWorkbook, has_lost_formulas: bool, has_moved: bool
) -> Iterator[str]:
    archive, page = ZipFile(BytesIO(saved.content)), book[saved.sheet]
    parts = archive.namelist()
    if has_lost_formulas:
        yield "the formulas in the table are replaced by their values"
    if any(cell.data_type == "f" for cell in _cells_of(book)):
        stale = ", and may refer to rows that have moved" if has_moved else ""
        yield f"the formulas that remain have no values until a spreadsheet opens the file{stale}"
    if has_moved and (page.conditional_formatting or page.data_validations.count):
        yield "conditional formats and validations do not move with their rows"
    if any(b"<rPr>" in archive.read(part) for part in parts if "sharedStrings" in part):
        yield "a text in several fonts has only one"
    for what, prefix in _FRAGILE_PARTS.items():
        if any(part.startswith(prefix) for part in parts):
            yield f"{what} may be missing or changed"


def _cells_of(book: Any) -> Iterator[Any]:
    """Only those that exist: `iter_rows` would make every empty one in between."""
    return (cell for page in book.worksheets for cell in page._cells.values())


def _free_cell(page: Any, row: int, column: int) -> Any:
    """A cell to write in. It may have been part of a merged one, or have held only spaces."""
    if type(page._cells.pop((row, column), None)).__name__ == "MergedCell":
        here = CellRange(min_row=row, max_row=row, min_col=column, max_col=column)
        page.merged_cells.ranges = {a for a in page.merged_cells.ranges if a.isdisjoint(here)}
    return page.cell(row, column)


def _is_formula(value: object) -> bool:
    return isinstance(value, NoValue) and value.startswith("=")


def _put(cell: Any, value: Any, row: int) -> Any:
    """Store a value exactly. openpyxl's setter would round it, cut it, or make it a formula."""
    if row > _MAX_ROWS:
        raise InputError(f"A workbook holds {_MAX_ROWS:,} rows at most. Write another format.")
    if value is None or (isinstance(value, float) and math.isnan(value)):
        cell.value = None
    elif isinstance(value, float) and math.isfinite(value):
        cell._value, cell.data_type = repr(float(value)), "n"
    elif _is_native(value):
        cell.value = value
    else:
        runs = text_runs(as_text(value), row)
        cell._value, cell.data_type = CellRichText(runs) if runs[1:] else runs[0], "s"
    return cell


def _is_native(value: Any) -> bool:
    """Whether Excel has a type that holds the value exactly."""
    if isinstance(value, date | time):
        is_too_fine = getattr(value, "microsecond", 0) % 1000 or getattr(value, "nanosecond", 0)
        is_too_early = getattr(value, "year", _FIRST_YEAR) < _FIRST_YEAR
        return not (is_too_fine or is_too_early or getattr(value, "tzinfo", None))
    if isinstance(value, timedelta):
        return value >= timedelta(0)
    is_error = isinstance(value, NoValue) and value.startswith("#")
    return is_error or (isinstance(value, int) and abs(value) < EXACT_INTEGERS)


def text_runs(text: str, row: int) -> list[str]:
    """The text escaped, in pieces.

    Excel would take the `_x1080_` in a file's name for an escape. Escaping its `_` would mend that,
    but pandas would then show the escape. Split across two runs of text, both read it rightly.
    """
    if len(text.encode("utf-16-le", "surrogatepass")) > 2 * _MAX_CELL:
        raise InputError(
            f"Row {row:,} does not fit a workbook, which holds {_MAX_CELL:,} characters a cell. "
            "Write another format."
        )
    escaped = _NEEDS_ESCAPE.sub(lambda found: f"_x{ord(found[0]):04X}_", text)
    return _INSIDE_FALSE_ESCAPE.split(escaped)
