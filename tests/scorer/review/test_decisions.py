"""The file of decisions is the user's own work: it loses nothing, and hits no other rows."""

import zipfile

import openpyxl
import pandas as pd
import pytest
from openpyxl.chart import BarChart, Reference
from openpyxl.comments import Comment
from openpyxl.styles import PatternFill

from people import people
from scorer import Columns, InputError, TableFile
from tables import FORMATS, read_table, write_table

pytestmark = pytest.mark.filterwarnings("ignore::scorer.TableWarning")

ALL = Columns(all_columns=True)
TEXTS = [
    "The café closes at noon.",
    "The café shuts at midday.",
    "Taxes rose last year.",
    "Tulips open in April.",
    "Bees make honey.",
]


@pytest.fixture
def path(tmp_path):
    return tmp_path / "decisions.csv"


def numbered(texts):
    return [{"id": number, "text": text} for number, text in enumerate(texts, 1)]


def merged(scorer, rows, path, **options):
    """Only a decision, or an exact copy, reaches this threshold."""
    result = scorer.dedupe(rows, decisions=path, threshold=5, **options)
    return {(row.kept, row.id) for row in result.dropped}, " ".join(result.warnings)


def test_decisions_on_one_table_are_not_obeyed_on_another(fast, path):
    rows = [person | {"id": at % 20} for at, person in enumerate(people(40))]
    fast.review(rows[:20], decisions=path, columns=ALL).decide(1, 2, same=True)
    assert merged(fast, rows[:20], path, columns=ALL)[0] == {(1, 2)}
    pairs, warnings = merged(fast, rows[20:], path, columns=ALL)
    assert not pairs
    assert "row 2: the rows with these ids do not have the quoted texts" in warnings


def test_nor_on_another_whose_rows_follow_one_template(fast, path):
    may, june = ([f"Order {n} was sent to the depot" for n in its] for its in ((1, 2), (3, 4)))
    fast.review(numbered(may), decisions=path).decide(1, 2, same=True)
    assert not merged(fast, numbered(june), path)[0]


def test_a_decision_outlives_a_small_edit_and_other_columns(fast, path):
    fast.review(numbered(TEXTS), decisions=path).decide(3, 4, same=True)
    edited = numbered(text.replace("rose", "rise") for text in TEXTS)
    wider = [row | {"team": f"the team of shop {row['id']}"} for row in numbered(TEXTS)]
    for pairs, warnings in (merged(fast, edited, path), merged(fast, wider, path, columns=ALL)):
        assert pairs == {(3, 4)}
        assert "has changed since the decision" in warnings


def test_an_id_that_disagrees_with_its_text_is_not_overruled(fast, path):
    fast.review(numbered(TEXTS), decisions=path).decide(3, 4, same=True)
    path.write_text(path.read_text().replace("3,4,", "3,5,"))
    pairs, warnings = merged(fast, numbered(TEXTS), path)
    assert not pairs
    assert "row 2: an id names one row and its quoted text another" in warnings
    path.write_text(path.read_text().replace(TEXTS[3], ""))
    assert merged(fast, numbered(TEXTS), path)[0] == {(3, 5)}


def test_row_numbers_follow_their_texts_and_say_so(fast, path):
    fast.review(TEXTS, decisions=path).decide(3, 4, same=True)
    pairs, warnings = merged(fast, ["A new first line", *TEXTS], path)
    assert pairs == {(4, 5)}
    assert "the decision follows the texts" in warnings


@pytest.mark.parametrize(
    "index", [range(5), pd.RangeIndex(5, name="key"), [*"abcde"], [4, 3, 2, 1, 0]]
)
def test_decisions_saved_with_row_numbers_find_a_frames_rows(fast, path, index):
    fast.review(TEXTS, decisions=path).decide(3, 4, same=True)
    frame = pd.DataFrame({"text": TEXTS}, index)
    assert merged(fast, frame, path)[0] == {(index[2], index[3])}


def test_copies_and_long_texts_are_found_again_when_they_move(fast, path):
    long = ["word " * 250 + end for end in ("oak", "pine", "elm")]
    review = fast.review(texts := [*long, "oak desk", "oak desk"], decisions=path, threshold=5)
    review.decide(2, 3, same=True)
    review.decide(4, 5, same=False)
    assert merged(fast, ["Bees hum", "Taxes rose", *texts], path)[0] == {(4, 5)}


@pytest.mark.parametrize("decision", ["same", "different"])
def test_bare_row_numbers_of_unlike_rows_stop_the_job(scorer, path, decision):
    path.write_text(f"left,right,decision\n1,2,{decision}\n")
    reworded = ["The match has been cancelled.", "The game was called off."]
    assert len(merged(scorer, reworded, path)[0]) == (decision == "same")
    shifted = ["Bees make honey.", *reworded]
    with pytest.raises(InputError, match=r"row 2: .* only by their numbers.*'Bees make honey"):
        scorer.dedupe(shifted, decisions=path)
    assert len(merged(scorer, numbered(shifted), path)[0]) == (decision == "same")


@pytest.mark.parametrize("suffix", FORMATS)
def test_changing_a_decision_keeps_the_users_cells(fast, tmp_path, suffix):
    rows = [
        {"Left": 1, "Right": 2, "Decision": "same", "note": "asked Ana"},
        {"Left": 3, "Right": 99, "Decision": "same", "note": "gone"},
    ]
    path = write_table(tmp_path / f"d.{suffix}", rows)
    review = fast.review(numbered(TEXTS), decisions=path)
    for same, word in [(False, "different"), (None, ""), (True, "same")]:
        review.decide(2, 1, same=same)
        found = [(row["Decision"] or "", row["note"]) for row in read_table(path)]
        assert found == [(word, "asked Ana"), ("same", "gone")]


@pytest.mark.parametrize("suffix", FORMATS)
def test_a_new_file_in_any_format_gives_its_decisions_back(fast, tmp_path, suffix):
    texts, path = [*TEXTS, "=1+1 <b> _x1080_ \1"], tmp_path / f"d.{suffix}"
    review = fast.review(texts, decisions=path)
    review.decide(1, 2, same=True)
    review.undo()
    assert not merged(fast, texts, path)[0]
    review.decide(5, 6, same=True)
    review.decide(3, 4, same=True)
    assert merged(fast, texts, path) == ({(5, 6), (3, 4)}, "")
    assert len(read_table(path)) == 2


def test_a_workbook_keeps_all_else_that_is_in_it(fast, tmp_path):
    book, path = openpyxl.Workbook(), tmp_path / "d.xlsx"
    page, notes = book.active, book.create_sheet("Notes")
    for cells in (["Checked in May"], ["left", "right", "decision", "n"], [1, 2, "same", "=A3*2"]):
        page.append(cells)
    page["C3"].fill, page["C3"].comment = PatternFill("solid", "FFFF00"), Comment("sure", "Ana")
    notes.append(["Decision", "Why"])
    (chart := BarChart()).add_data(Reference(page, 1, 3))
    notes.add_chart(chart)
    book.save(path)

    def other_parts():
        with zipfile.ZipFile(path) as archive:
            names = set(archive.namelist()) - {"xl/workbook.xml", "xl/worksheets/sheet1.xml"}
            return {name: archive.read(name) for name in names}

    before, review = other_parts(), fast.review(TEXTS, decisions=path)
    review.decide(1, 2, same=False)
    review.decide(3, 4, same=True)
    page = openpyxl.load_workbook(path).active
    assert other_parts() == before
    assert list(page.values) == [
        ("Checked in May", *[None] * 5),
        ("left", "right", "decision", "n", "text1", "text2"),
        (1, 2, "different", "=A3*2", *TEXTS[:2]),
        (3, 4, "same", None, *TEXTS[2:4]),
    ]
    assert (page["C3"].fill.fgColor.rgb, page["C3"].comment.text) == ("00FFFF00", "sure")
    assert list(pd.read_excel(path, header=1)["decision"]) == ["different", "same"]


@pytest.mark.parametrize("encoding", ["cp1252", "utf-16"])
def test_another_encoding_and_a_title_are_kept(fast, path, encoding):
    start = "Geprüft im Mai\r\n\r\nleft;right;decision;note"
    path.write_bytes(f"{start}\r\n1;2;same;für Zoë\r\n".encode(encoding))
    with pytest.raises(InputError, match="--decisions-encoding cp1252"):
        fast.dedupe(TEXTS, decisions=path)
    fast.review(TEXTS, decisions=TableFile(path, encoding)).decide(1, 2, same=False)
    assert path.read_bytes().decode(encoding) == (
        f"{start};text1;text2\r\n1;2;different;für Zoë;{TEXTS[0]};{TEXTS[1]}\r\n"
    )


def test_a_text_that_the_encoding_lacks_is_not_saved_wrongly(fast, path):
    path.write_text("left,right,decision\n")
    review = fast.review(["火", "fire"], decisions=TableFile(path, "cp1252"))
    with pytest.raises(InputError, match="lacks '火', so nothing was saved"):
        review.decide(1, 2, same=True)
    assert path.read_text() == "left,right,decision\n"


def test_the_decisions_have_an_encoding_of_their_own(run, tmp_path, path):
    write_table(tmp_path / "in.csv", numbered(TEXTS))
    path.write_text(f"left,right,decision,text1\n1,3,same,{TEXTS[0]}\n", "cp1252")
    options = "--decisions", path, "--decisions-encoding", "cp1252", "--model", "fast"
    done = run("dedupe", "in.csv", "-o", "out.csv", "--threshold", 5, *options)
    assert (done.returncode, done.stderr) == (0, "")
    assert [row["id"] for row in read_table(tmp_path / "out.dropped.csv")] == ["3"]


def twins():
    rows = [person | {"id": at, "source": "web"} for at, person in enumerate(people(8))]
    return [*rows, rows[0] | {"id": 8, "source": "shop"}]


@pytest.mark.parametrize("suffix", FORMATS)
def test_a_role_is_saved_beside_decisions_and_taken_back(fast, tmp_path, suffix):
    review = fast.review(twins(), decisions=(path := tmp_path / f"d.{suffix}"), columns=ALL)
    review.decide(3, 4, same=False)
    for role in ("must agree", "ignore", None):
        review.set_role("source", role)
        assert review.matched() == [(0, 8)] * (role == "ignore")
        saved = [row["decision"] for row in read_table(path) if any(row.values())]
        assert saved == ["different", role][: 1 + bool(role)]


@pytest.mark.parametrize(("role", "count"), [("ignore", 1), ("must agree", 0)])
def test_every_job_obeys_a_role(fast, path, role, count):
    path.write_text(f"left,right,decision,column\n,,{role},Source\n")
    rows, options = twins(), {"columns": ALL, "decisions": path}
    assert len(fast.dedupe(rows, **options).dropped) == count
    assert fast.join(rows[8:], rows[:8], **options).matched == count
    assert fast.dedupe(rows[8:], against=rows[:8], **options).known == count


@pytest.mark.parametrize(
    ("lines", "columns", "message"),
    [
        (",,must agree,source", ["first", "last"], "row 2: 'source' is not among"),
        (",,must agree,last", "last", "row 2: 'last' is not among"),
        (",,may differ,sauce", ALL, "row 2: 'sauce' is not among"),
        (",,ignore,town\n,,Must agree,Town", ALL, "row 3: 'town' has another role"),
        (",,ignore,first\n,,ignore,last", ["first", "last"], "Every column would be ignored"),
    ],
)
def test_a_role_that_cannot_be_obeyed_stops_the_job(fast, path, lines, columns, message):
    path.write_text(f"left,right,decision,column\n{lines}\n")
    with pytest.raises(InputError, match=message):
        fast.dedupe(twins(), columns=columns, decisions=path)


def test_no_saved_role_undoes_must_agree(fast, path):
    path.write_text("left,right,decision,column\n,,ignore,source\n")
    columns = Columns(all_columns=True, must_agree="source")
    assert not fast.dedupe(twins(), columns=columns, decisions=path).dropped
