"""Changing a few cells of a workbook. All its other parts stay byte for byte as they were.

openpyxl would drop charts and the values of formulas. minidom keeps the namespace prefixes, which
Excel relies on and ElementTree renames.
"""

from collections.abc import Iterator, Mapping
from io import BytesIO
from typing import Any
from xml.dom import minidom
from zipfile import ZipFile

from openpyxl.utils.cell import coordinate_to_tuple, get_column_letter

from indexer.errors import InputError
from scorer.files.formats.xlsx import SavedWorkbook, part_names
from scorer.files.formats.xlsx_writing import EXACT_INTEGERS, text_runs

Value = str | int | None


def with_cells(saved: SavedWorkbook, cells: Mapping[tuple[int, int], Value], name: str) -> bytes:
    """`cells` are given by row and column, both counted from 1."""
    book_part, sheet_part = part_names(saved)
    stream = BytesIO()
    with ZipFile(BytesIO(saved.content)) as old, ZipFile(stream, "w") as new:
        book, sheet = (minidom.parseString(old.read(part)) for part in (book_part, sheet_part))
        for settings in _children(book.documentElement, "calcPr"):
            settings.setAttribute("fullCalcOnLoad", "1")  # a formula may count these cells
        for size in list(_children(sheet.documentElement, "dimension")):
            size.parentNode.removeChild(size)
        (rows,) = _children(sheet.documentElement, "sheetData")
        for (row, column), value in cells.items():
            _put(_cell(_row(rows, row), row, column), value, row, name)
        changed = {book_part: book.toxml("utf-8"), sheet_part: sheet.toxml("utf-8")}
        for part in old.infolist():
            new.writestr(part, changed.get(part.filename) or old.read(part))
    return stream.getvalue()


def _row(rows: Any, number: int) -> Any:
    at = 0
    for row in _children(rows, "row"):
        row.setAttribute("r", str(at := int(row.getAttribute("r") or at + 1)))
        if at == number:
            return row
        if at > number:
            return _add(rows, "row", row, r=str(number))
    return _add(rows, "row", r=str(number))


def _cell(row: Any, number: int, column: int) -> Any:
    at, place = 0, f"{get_column_letter(column)}{number}"
    if row.hasAttribute("spans"):
        row.removeAttribute("spans")
    for cell in _children(row, "c"):
        at = coordinate_to_tuple(own)[1] if (own := cell.getAttribute("r")) else at + 1
        cell.setAttribute("r", f"{get_column_letter(at)}{number}")
        if at == column:
            return cell
        if at > column:
            return _add(row, "c", cell, r=place)
    return _add(row, "c", r=place)


def _put(cell: Any, value: Value, row: int, name: str) -> None:
    if list(_children(cell, "f")):
        raise InputError(
            f"{name}: cell {cell.getAttribute('r')} has a formula, which saving would replace. "
            "Change that cell in a spreadsheet."
        )
    for child in list(cell.childNodes):
        cell.removeChild(child)
    cell.setAttribute("t", "n")
    text = cell.ownerDocument.createTextNode
    if isinstance(value, int) and abs(value) < EXACT_INTEGERS:
        _add(cell, "v").appendChild(text(str(value)))
    elif value is not None:
        cell.setAttribute("t", "inlineStr")
        string, runs = _add(cell, "is"), text_runs(str(value), row)
        for run in runs:
            holder = _add(string, "r") if runs[1:] else string
            _add(holder, "t", **{"xml:space": "preserve"}).appendChild(text(run))


def _children(node: Any, name: str) -> Iterator[Any]:
    return (child for child in node.childNodes if child.localName == name)


def _add(parent: Any, name: str, before: Any = None, **attributes: str) -> Any:
    tag = f"{parent.prefix}:{name}" if parent.prefix else name
    node = parent.ownerDocument.createElementNS(parent.namespaceURI, tag)
    for key, value in attributes.items():
        node.setAttribute(key, value)
    return parent.insertBefore(node, before)
