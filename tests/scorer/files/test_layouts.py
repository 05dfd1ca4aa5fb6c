"""Finding a table's header, delimiter and columns, and saying what is passed over."""

import json

import pandas as pd
import pytest

from samples import pairs_matched_by_time
from scorer import Columns, InputError, TableFile, TableWarning
from scorer.files.lists import TextList
from scorer.files.sources import read_data_sets
from scorer.files.table import places

pytestmark = pytest.mark.filterwarnings("error::scorer.TableWarning")


@pytest.fixture
def saved(tmp_path):
    def saved(name, content, **options):
        (tmp_path / name).write_bytes(content if isinstance(content, bytes) else content.encode())
        return TableFile(tmp_path / name, **options)

    return saved


def texts(file, **columns):
    return TextList.read(file, Columns(**columns)).texts


@pytest.mark.parametrize("name", ["a.txt", "a.csv", "a.tsv"])
@pytest.mark.parametrize("word", ["text", "Name", "question", "id"])
def test_a_plain_list_keeps_the_lines_above_a_word_that_could_be_a_header(saved, name, word):
    lines = ["call me later", "send an email", word, "send a letter"]
    assert texts(saved(name, "\n".join(lines))) == lines


@pytest.mark.parametrize(
    "lines",
    [
        ["call me later", "", "text", "send a letter"],
        ["call me later", "name, please", "yes, of course", "send a letter"],
        ["Question, please", "Yes, go on", "No"],
        ["|", ";;", "call me later"],
        ["id", "call me later"],
    ],
)
def test_lines_that_look_like_a_table_are_texts(saved, lines):
    assert texts(saved("a.txt", "\n".join(lines))) == list(filter(None, lines))


@pytest.mark.parametrize(
    ("name", "content", "said"),
    [
        ("a.csv", "Survey of March,\n,\nid,text\n1,oak desk\n", "row 1: passed over.*row 3"),
        ("a.csv", "Questions\nid,text\n1,oak desk\n", "row 1: passed over"),
        ("a.csv", "Questions,\nid,text\n1,oak desk\n", "row 1: passed over"),
        ("a.csv", "sep=;\nid;text\n1;oak desk\n", "row 1: passed over"),
        ("a.csv", "\n" * 30 + "By,Ana\nOn,3 May\n\nid,text\n1,oak desk", "rows 31-32: passed"),
        ("a.csv", "Survey of March\n\ntext\noak desk\n", "row 1: passed over"),
        ("a.txt", "Survey of March\nid\ttext\n1\toak desk\n", "row 1: passed over"),
        ("a.txt", "question\noak desk\n", "row 1: 'question' is read as a header"),
        ("a.txt", "Name, please\noak desk, thanks\n", "read as a table.*--delimiter none"),
        ("a.csv", "title,text\nLost badge,oak desk\n", "from 'text', not 'title'"),
        ("a.csv", "id,team\n1,oak desk\n", "read from 'team'"),
        ("a.csv", "text,reply\noak desk,It has been sent\n", "from 'text', not 'reply'"),
    ],
)
def test_what_is_passed_over_is_said(saved, name, content, said):
    with pytest.warns(TableWarning, match=said):
        assert texts(saved(name, content)) == ["oak desk"]


def test_a_row_beside_an_unnamed_column_is_no_header(saved):
    assert texts(saved("a.csv", ",text\n0,text\n1,oak desk\n")) == ["text", "oak desk"]


@pytest.mark.parametrize(
    ("name", "content", "options", "columns", "expected"),
    [
        ("a.txt", "text\noak\n", {"header": "none"}, {}, ["text", "oak"]),
        ("a.txt", "utterance\noak\n", {"header": 1}, {}, ["oak"]),
        ("a.csv", "7,oak\n8,text\n", {"header": "none"}, {"text": "column2"}, ["oak", "text"]),
        ("a.csv", 'oak, "big"\npine\n', {"delimiter": "none"}, {}, ['oak, "big"', "pine"]),
        ("a.txt", '{"a" is odd\n', {"delimiter": "none"}, {}, ['{"a" is odd']),
        ("a.txt", "id~text\n1~oak, big\n", {"delimiter": "~"}, {}, ["oak, big"]),
        (
            "a.csv",
            "title,text\nOak,desk\n,pine\n",
            {},
            {"text": ["title", "text"]},
            ["Oak desk", "pine"],
        ),
        ("a.csv", "text,text\noak,pine\n", {}, {"text": "text (2)"}, ["pine"]),
        ("a.csv", 'id,text\n1,"oak\0"\n', {}, {}, ["oak\0"]),
        ("a.tsv", 'id\ttext\n1\t"oak\n\ndesk"\n2\tpine\n', {}, {}, ["oak\n\ndesk", "pine"]),
        ("a.csv", 'id,text\n1,"Hello\nthanks, Bo"\n', {}, {}, ["Hello\nthanks, Bo"]),
    ],
)
def test_read_as_told_and_with_no_warning(saved, name, content, options, columns, expected):
    assert texts(saved(name, content, **options), **columns) == expected


def test_a_header_can_be_far_down(saved):
    with pytest.warns(TableWarning, match="rows 1-40: passed over"):
        assert texts(saved("a.csv", "a,b\n" * 40 + "id,text\n1,oak\n", header=41)) == ["oak"]


@pytest.mark.parametrize(
    ("content", "options", "message"),
    [
        ("text\noak\n", {"header": 0}, "counted from 1"),
        ("text\noak\n", {"header": 9}, "row 9 is empty"),
        ("text\noak\n", {"delimiter": ",,"}, "one character"),
        ("text\noak\n".encode("utf-16-le"), {}, "line 1: has NUL.*utf-16"),
        ("text,text\noak,pine\n", {}, r"2 columns called 'text'.*'text \(2\)'"),
        (",,\n,,\n", {}, "is empty"),
    ],
)
def test_what_cannot_be_read_is_refused_with_its_cause(saved, content, options, message):
    with pytest.raises(InputError, match=message):
        texts(saved("a.csv", content, **options))


def test_a_first_object_with_no_text_does_not_make_another_key_the_text(saved):
    with pytest.raises(InputError, match="row 1: 'text' is missing"):
        texts(saved("a.jsonl", '{"id": 1, "team": "a"}\n{"id": 2, "team": "a", "text": "oak"}'))


def test_two_stray_quotes_are_noticed(saved):
    content = 'id,text\n1,oak\n2,"Urgent my badge\n3,More coffee\n4,A monitor of 27"\n5,oak\n'
    with pytest.warns(TableWarning, match="lines 3-5: one quoted cell spans"):
        assert len(texts(saved("a.csv", content))) == 3
    with pytest.warns(TableWarning, match="row 3: a quote opens"):
        assert len(texts(saved("a.tsv", content.replace(",", "\t")))) == 5


def test_other_pairs_of_texts_and_other_labels_are_named(saved):
    file = saved("a.csv", "text1,text2,question1,question2,label,score\na,b,c,d,1,4\n")
    with pytest.warns(TableWarning) as caught:
        read_data_sets(file, Columns())
    assert "from 'text1', 'text2', not 'question1', 'question2'" in str(caught[0].message)
    assert "from 'score', not 'label'" in str(caught[1].message)


def test_joined_columns_decide_together(scorer, saved):
    rows = "id,title,text\n1,Printer jam,See title\n2,Lost badge,See title\n3,Lost badge,See title"
    result = scorer.dedupe(saved("a.csv", rows), columns=Columns(text=["title", "text"]))
    assert result.kept == ("1", "2")
    (dropped,) = result.dropped_frame().to_dict("records")
    assert (dropped["title"], dropped["input_text"]) == ("Lost badge", "See title")


@pytest.mark.parametrize(
    ("name", "kept", "copy", "options"),
    [
        ("a.csv", "\ufeffid;text\r\n1;oak, é\r\n", "2;oak, é\r\n", {}),
        ("a.csv", "id|text\n1|oak\n", "2|oak\n", {}),
        ("a.csv", "id\ttext\n1\t'=oak\n", "2\t'=oak\n", {}),
        ("a.csv", ",text,Labels,Labels\n0,oak,office,urgent\n", "1,oak,x,y\n", {}),
        ("a.tsv", 'text\n"oak ""big"""\n', '"oak ""big"""\n', {}),
        ("a.txt", "\ufeffoak desk\r\n", "oak desk\r\n", {}),
        ("a.txt", "text\noak\n", "oak\n", {"header": 1}),
        ("a.csv", "oak\n", "oak\n", {"header": "none"}),
    ],
)
def test_a_cleaned_file_is_saved_as_its_source_was(
    scorer, saved, tmp_path, name, kept, copy, options
):
    scorer.dedupe(saved(name, kept + copy, **options)).save(tmp_path / f"clean-{name}")
    assert (tmp_path / f"clean-{name}").read_bytes() == kept.encode()


def test_every_table_made_from_a_file_opens_in_the_same_excel(scorer, saved, tmp_path):
    file = saved("a.csv", "id;text\r\n1;café\r\n2;café\r\n".encode("cp1252"), encoding="cp1252")
    scorer.dedupe(file).save(tmp_path / "clean.csv", tmp_path / "record.csv")
    scorer.pairs(file).save(tmp_path / "pairs.csv")
    for name in ("clean.csv", "record.csv", "pairs.csv"):
        content = (tmp_path / name).read_bytes().decode()
        assert (content[0], ";café" in content, "," in content) == ("\ufeff", True, False)


def test_a_key_twice_in_one_object_keeps_both_values(scorer, saved, tmp_path):
    scorer.dedupe(saved("a.jsonl", '{"text": "oak", "t": 1, "t": 2}')).save(tmp_path / "b.jsonl")
    assert json.loads((tmp_path / "b.jsonl").read_text()) == {"text": "oak", "t": 1, "t (2)": 2}


def test_dicts_serve_wherever_pairs_do(scorer):
    rows = pairs_matched_by_time(6)
    dicts = [{"question1": a, "question2": b, "label": label} for a, b, label in rows]
    expected = scorer.evaluate(rows).weighted_pearson
    for data in (dicts, iter(dicts), [dicts], {"mine": dicts}, pd.DataFrame(dicts).to_numpy()):
        assert scorer.evaluate(data).weighted_pearson == pytest.approx(expected)
    assert list(scorer.score_pairs(dicts)) == list(scorer.score_pairs(rows))
    assert scorer.threshold(dicts, 0.5).pairs == 6


def test_rows_are_named_as_ranges():
    assert places("a", [2, 5, 6, 7, 9]) == "a, rows 2, 5-7, 9"
    assert places("a", range(1, 200, 2)).endswith(", 57, 59 and 70 more")
