import json
import zipfile
from datetime import date, datetime
from html import unescape

import openpyxl
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from openpyxl.chart import BarChart, Reference
from openpyxl.comments import Comment
from openpyxl.worksheet.table import Table as ExcelTable

from scorer import Columns, InputError, TableFile, TableWarning
from scorer.files.columns import ListShape
from scorer.files.formats.xlsx import xlsx_table
from scorer.files.formats.xlsx_writing import workbook_bytes
from scorer.files.lists import TextList
from scorer.files.table import OutputTable, Row
from tables import read_table, write_table

pytestmark = pytest.mark.filterwarnings("error::scorer.TableWarning")


def written_and_read(cell):
    content = workbook_bytes(OutputTable(["text", "x"], [Row(1, {"text": "a", "x": cell})]), "a")
    (row,) = xlsx_table("a", content, ListShape(Columns()), TableFile("a")).rows
    return row.cells["x"]


def patched(path, changes, added=()):
    """Change a workbook's XML, to make what Excel saves and openpyxl cannot."""
    with zipfile.ZipFile(path) as archive:
        parts = {name: archive.read(name).decode() for name in archive.namelist()} | dict(added)
    with zipfile.ZipFile(path, "w") as archive:
        for name, xml in parts.items():
            for old, new in changes.items():
                xml = xml.replace(old, new)
            archive.writestr(name, xml)


@pytest.fixture
def tickets(tmp_path):
    book = openpyxl.Workbook()
    page = book.active
    page.title = "Tickets"
    page.append(["id", "text", "share"])
    for number, text in enumerate(["oak desk", "oak desk", "Tulips open in April"], 1):
        page.append([number, text, number / 8])
        page.cell(number + 1, 2).hyperlink = f"https://example.org/{number}"
        page.cell(number + 1, 3).number_format = f"0.{'0' * number}%"
    page["A4"].comment, page.row_dimensions[4].height = Comment("seen", "Ana"), 40
    page.column_dimensions["B"].width = 50
    page.add_table(ExcelTable(displayName="T", ref="A1:C4"))
    book.create_sheet("Notes").append(["Exported by", "=not a formula"])
    book["Notes"]["B1"].data_type = "s"
    book.save(tmp_path / "in.xlsx")
    return TableFile(tmp_path / "in.xlsx", sheet="Tickets")


def test_a_cleaned_workbook_keeps_its_sheets_links_and_formats(scorer, tickets, tmp_path):
    scorer.dedupe(tickets).save(tmp_path / "out.xlsx")
    book = openpyxl.load_workbook(tmp_path / "out.xlsx")
    page = book["Tickets"]
    assert list(page.values)[1:] == [(1, "oak desk", 0.125), (3, "Tulips open in April", 0.375)]
    assert [page[at].hyperlink.target[-1] for at in ("B2", "B3")] == ["1", "3"]
    assert [page[at].number_format for at in ("C2", "C3")] == ["0.0%", "0.000%"]
    assert (page["A3"].comment.text, page.row_dimensions[3].height) == ("seen", 40)
    assert (page.column_dimensions["B"].width, page.tables["T"].ref) == (50, "A1:C3")
    assert [(c.value, c.data_type) for c in book["Notes"][1]][1] == ("=not a formula", "s")


def test_a_scored_workbook_gains_columns(scorer, tickets, tmp_path):
    columns = Columns(text1="text", text2=["text", "id"])
    scorer.score_file(tickets, tmp_path / "out.xlsx", columns=columns)
    book = openpyxl.load_workbook(tmp_path / "out.xlsx")
    assert book.sheetnames == ["Tickets", "Notes"]
    assert book.active["B4"].hyperlink.target == "https://example.org/3"
    assert [0 < row["score"] < 5 for row in read_table(tmp_path / "out.xlsx")] == [True] * 3


def test_what_a_workbook_loses_is_said(scorer, tickets, tmp_path, monkeypatch):
    book, chart = openpyxl.load_workbook(tickets.path), BarChart()
    chart.add_data(Reference(book.active, 3, 2, 3, 4))
    book.active.add_chart(chart)
    book.active["C4"], book["Notes"]["A2"] = "=A4*2", "=SUM(Tickets!C:C)"
    book.save(tickets.path)
    patched(tickets.path, {"A4*2</f><v />": "A4*2</f><v>6</v>", "A4*2</f><v/>": "A4*2</f><v>6</v>"})
    result = scorer.dedupe(tickets)
    with pytest.warns(TableWarning, match="replaced by their values.*have moved.*charts"):
        result.save(tmp_path / "out.xlsx")
    book = openpyxl.load_workbook(tmp_path / "out.xlsx")
    assert (book.active["C3"].value, book["Notes"]["A2"].value) == (6, "=SUM(Tickets!C:C)")

    monkeypatch.setattr("scorer.files.formats.xlsx_writing.MAX_EDITED_WORKBOOK_BYTES", 10)
    with pytest.warns(TableWarning, match="values only"):
        result.save(tmp_path / "out.xlsx")
    assert openpyxl.load_workbook(tmp_path / "out.xlsx").sheetnames == ["Tickets"]


def test_a_sheet_that_is_not_read_is_named(tickets):
    with pytest.warns(TableWarning, match="'Tickets' is read, not 'Notes'"):
        TextList.read(tickets.path, Columns())


@pytest.mark.parametrize(("header", "first"), [(None, [("text",)]), ("none", [])])
def test_a_single_column_keeps_the_rows_above_the_word_text(scorer, tmp_path, header, first):
    lines = [("call me later",), ("The invoice is overdue",), ("text",)]
    pd.DataFrame(lines + lines[:1]).to_excel(tmp_path / "in.xlsx", header=False, index=False)
    scorer.dedupe(TableFile(tmp_path / "in.xlsx", header=header)).save(tmp_path / "out.xlsx")
    assert list(openpyxl.load_workbook(tmp_path / "out.xlsx").active.values) == first + lines


def test_errors_and_formulas_with_no_value_are_not_texts(scorer, tmp_path):
    book = openpyxl.Workbook()
    for cells in [["id", "text"], [1, "oak"], [2, "oak"], *enumerate(["#N/A", "=A5"] * 2, 3)]:
        book.active.append(cells)
    book.save(tmp_path / "in.xlsx")
    with pytest.warns(TableWarning, match="rows 4-7: a text is an error"):
        result = scorer.dedupe(tmp_path / "in.xlsx")
    assert result.kept == (1, 3, 4, 5, 6)
    with pytest.warns(TableWarning, match="no values until"):
        result.save(tmp_path / "out.xlsx")
    cells = openpyxl.load_workbook(tmp_path / "out.xlsx").active["B"][2:4]
    assert [(cell.value, cell.data_type) for cell in cells] == [("#N/A", "e"), ("=A4", "f")]


@given(
    st.lists(st.sampled_from(["_", "x", "_x1080", "_x000D", "_x005F", "\r", "\0", " "]), min_size=1)
)
def test_any_text_comes_back(pieces):
    assert written_and_read("".join(pieces)) == "".join(pieces)


def test_a_text_that_looks_like_an_escape_is_right_for_every_reader(scorer, tmp_path):
    write_table(tmp_path / "in.xlsx", [{"text": "here"}])
    main = "application/vnd.openxmlformats-officedocument.spreadsheetml"
    declared = f'<Override PartName="/xl/s.xml" ContentType="{main}.sharedStrings+xml"/>'
    strings = (
        '<sst xmlns="http://schemas.openxmlformats.org/spreadsheetml/2006/main">'
        "<si><t>img_x005F_x1080_final</t></si></sst>"
    )
    as_excel_saves = {
        't="inlineStr"><is><t>here</t></is>': 't="s"><v>0</v>',
        "<Default": declared + "<Default",
    }
    patched(tmp_path / "in.xlsx", as_excel_saves, {"xl/s.xml": strings})
    result = scorer.dedupe(tmp_path / "in.xlsx")
    result.save(tmp_path / "out.xlsx")
    assert result.kept_frame()["text"][0] == "img_x1080_final"
    assert pd.read_excel(tmp_path / "out.xlsx")["text"][0] == "img_x1080_final"
    assert b"_x1080_" not in zipfile.ZipFile(tmp_path / "out.xlsx").read("xl/worksheets/sheet1.xml")


@pytest.mark.parametrize(
    ("cell", "expected"),
    [
        pytest.param("a\r\n" * 10_000, "a\r\n" * 10_000, id="long"),
        (0.1 + 0.2, 0.30000000000000004),
        (1234567890123456789, "1234567890123456789"),
        (date(1850, 3, 5), "1850-03-05"),
        (datetime(2024, 3, 5, 1, 2, 3), datetime(2024, 3, 5, 1, 2, 3)),
        (datetime(2024, 3, 5, 1, 2, 3, 456), "2024-03-05 01:02:03.000456"),
        (True, True),
        (float("nan"), None),
    ],
)
def test_a_value_is_kept_exactly_if_need_be_as_text(cell, expected):
    assert written_and_read(cell) == expected


@pytest.mark.parametrize(
    ("row", "message"),
    [
        ({f"c{at}": 1 for at in range(17_000)}, r"17,00\d columns"),
        ({"note": "😀" * 20_000}, "32,767 characters"),
    ],
)
def test_what_excel_cannot_hold_is_refused(scorer, tmp_path, row, message):
    (tmp_path / "in.jsonl").write_text(json.dumps({"text": "oak"} | row))
    with pytest.raises(InputError, match=message):
        scorer.dedupe(tmp_path / "in.jsonl").save(tmp_path / "out.xlsx")
    assert [path.name for path in tmp_path.iterdir()] == ["in.jsonl"]


def test_a_strict_workbook_is_read_and_cleaned(fast, tickets, tmp_path):
    text = 'See xmlns="http://purl.oclc.org/ooxml/spreadsheetml/main" -&gt; here'
    usual, strict = "http://schemas.openxmlformats.org/{}/2006/", "http://purl.oclc.org/ooxml/{}/"
    names = {usual.format(n): strict.format(n) for n in ("spreadsheetml", "officeDocument")}
    patched(tickets.path, names | {"Tulips open in April": text})
    fast.dedupe(tickets).save(tmp_path / "out.xlsx", tmp_path / "dropped.csv")
    book = openpyxl.load_workbook(tmp_path / "out.xlsx")
    assert [cell.value for cell in book["Tickets"]["B"]][1:] == ["oak desk", unescape(text)]
    assert book.sheetnames == ["Tickets", "Notes"]
