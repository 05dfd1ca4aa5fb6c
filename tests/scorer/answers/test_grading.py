import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from scorer import InputError, Share, create_app
from scorer.answers.grader import WEIGHTS
from scorer.encoders import TUNED_JUDGE
from serving import serving

MARKUP = '<img src=x onerror="alert(1)"> <b>bold'
FILLER = "The country has long beaches, and many people live near them. " * 300
ASKED = {"question": "What is the capital of Australia?", "reference": "Canberra"}


def probes():
    for line in Path(__file__).with_name("probes.txt").read_text("utf-8").splitlines():
        mark, _, text = line.partition(" ")
        if mark == "?":
            question = text
        elif mark == "=":
            references = text.split(" | ")
        elif mark.startswith(("+", "-")):
            answer = text.replace("\\n", "\n")
            yield {"question": question, "references": references, "answer": answer, "mark": mark}


def test_the_weights_were_fitted_for_this_judge():
    assert json.loads(WEIGHTS.read_bytes())["judge"] == TUNED_JUDGE.revision, "run train-grader"


def test_answers_of_every_kind(scorer):
    """Those with a kind of reason must all be right. The judge may miss a few of the others."""
    rows, missed = list(probes()), []
    for row, grade in zip(rows, scorer.grade(rows).rows, strict=True):
        (reason,) = grade.reasons
        if kind := row["mark"][1:].replace("_", " "):
            assert (grade.correct, reason.kind) == (False, kind), row
        missed += [row] * (grade.correct != (row["mark"] == "+"))
        assert bool(grade) == grade.correct == (grade.confidence > 0.5)
        assert grade.text[reason.span1.start : reason.span1.end] == reason.span1.text
        assert grade.reference[reason.span2.start : reason.span2.end] == reason.span2.text
    assert len(rows) > 200
    assert len(missed) <= 4, missed


def test_a_reason_quotes_the_words_as_they_were_given(scorer):
    answers = ["<p>On <b>September 23, 1889</b>.</p>", "On 24 September 1889.", "In Kyoto."]
    rows = [{"answer": it, "references": ["Meiji 22", "23 September 1889"]} for it in answers[:2]]
    rows.append({"answer": answers[2], "references": ["Fusajiro Yamauchi"]})
    assert [str(row.reasons[0]) for row in scorer.grade(rows).rows] == [
        'The answer gives the reference: "September 23, 1889".',
        'The dates or times differ: "24 September 1889" against "23 September 1889".',
        'The answer does not give "Fusajiro Yamauchi".',
    ]


@pytest.mark.parametrize(
    ("answer", "kind"),
    [
        (f"{FILLER}Its capital is Canberra. {FILLER}", "given"),
        (f"It is Canberra. {FILLER}In fact, it is not Canberra.", "negation"),
        (f"It is Canberra. {FILLER}The capital of Australia is Sydney. {FILLER}", "contradiction"),
        (FILLER, "missing"),
        ("Perth, " * 5000 + "Canberra", "guesses"),
    ],
    ids=lambda value: value[:16],
)
def test_a_long_answer_is_read_to_its_end(scorer, answer, kind):
    (grade,) = scorer.grade([ASKED | {"answer": answer}]).rows
    assert (grade.correct, grade.reasons[0].kind) == (kind == "given", kind)


def test_every_part_of_a_long_reference_counts(scorer):
    first = "Plants take in water through their roots, and carry it up the stem to the leaves. " * 3
    second = "Volcanoes erupt when pressure forces molten rock up through cracks in the crust. " * 3
    rows = [{"answer": it, "reference": first + second} for it in (second + first, first)]
    assert [row.correct for row in scorer.grade(rows).rows] == [True, False]


@pytest.mark.parametrize(
    "references",
    [
        ["Oslo", "O'Hare"],
        np.array(["Oslo", "O'Hare"]),
        ["", None, "O'Hare"],
        '["Oslo", "O\\u0027Hare"]',
        "['Oslo', \"O'Hare\"]",
        "['Oslo'\n \"O'Hare\"]",
    ],
)
@pytest.mark.parametrize("column", ["references", "Reference"])
def test_a_list_of_references_as_programs_save_it(scorer, column, references):
    (grade,) = scorer.grade([{"answer": "At O'Hare.", column: references}]).rows
    assert (grade.correct, grade.reference) == (True, "O'Hare")


def test_cells_that_are_not_texts(scorer):
    day = pd.Timestamp("1889-09-23")
    pairs = [("23 Sept 1889", day), ("23 Sept 1889", 1889.0), (8, "eight"), ("No.", False), (0, 0)]
    rows = [{"answer": answer, "reference": reference} for answer, reference in pairs]
    rows += [{"answer": "Two", "references": "[1, 2]"}, {"answer": "2", "reference": "[1, 2]"}]
    rows += [{"answer": None, "reference": 0}]
    grades = scorer.grade(rows).rows
    assert [row.correct for row in grades] == [True] * 6 + [False] * 2
    assert (grades[-2].reference, grades[-1].confidence) == ("[1, 2]", 0)


def test_a_frame_keeps_its_rows_and_may_repeat_an_id(scorer):
    frame = pd.DataFrame({"id": 7, "said": ["Oslo", "Not Oslo"], "gold": "Oslo"}, index=[5, 3])
    graded = scorer.grade(frame, answer="said", reference="gold").to_frame()
    assert graded[frame.columns].equals(frame)
    assert graded.correct.tolist() == [True, False]
    assert graded.reasons[5] == 'The answer gives the reference: "Oslo".'


@pytest.mark.parametrize(
    ("rows", "columns", "message"),
    [
        ([], {}, "has no rows"),
        ([{"answer": "a"}], {}, "no 'reference' column.*--reference"),
        ([{"reference": "a"}], {}, "no 'answer' column.*--answer"),
        (pd.DataFrame({"said": ["a"], "reference": "a"}), {}, "no 'answer' column.* answer="),
        ([{"answer": "a", "references": "[]"}], {}, "row 1: no reference"),
        ([{"answer": "a", "reference": {"text": "a"}}], {}, "row 1: 'reference' is dict"),
        ([{"answer": "a"}], {"reference": "answer"}, "its own reference"),
        ([ASKED | {"answer": "a"}], {"by": "team"}, "no 'team' column.*--by"),
        ([ASKED | {"answer": "a", "mark": 3}], {"label": "mark"}, "row 1: the label is '3'"),
        ([ASKED | {"answer": "a " * 30_000}], {}, "the limit is 25,000"),
        ([{"answer": "a", "reference": "a" * 5001}], {}, "the limit is 5,000"),
    ],
)
def test_bad_input_is_refused(scorer, rows, columns, message):
    with pytest.raises(InputError, match=message):
        scorer.grade(rows, **columns)


def test_the_shares(scorer):
    marks = [("a", "Canberra", "yes"), ("a", "Not Canberra", "Correct"), ("b", "Canberra", None)]
    rows = [ASKED | dict(zip(["team", "answer", "mark"], its, strict=True)) for its in marks]
    grading = scorer.grade(rows, by="team", label="mark")
    shares = [grading.correct, *grading.by.values(), grading.agreement]
    assert [(its.count, its.total) for its in shares] == [(2, 3), (1, 2), (1, 1), (1, 2)]
    assert Share.of([True] * 8 + [False] * 2).interval == pytest.approx((0.4902, 0.9433), abs=1e-4)


def test_a_model_with_no_judge_grades_alike_and_says_so(scorer, fast):
    rows = [ASKED | {"answer": it} for it in ("Perth", "Das ist nicht die Stadt Canberra.")]
    usual, other = scorer.grade(rows), fast.grade(rows)
    assert other.rows == usual.rows
    assert usual.warnings == ("the answers, row 2: an answer not in English counts as wrong.",)
    assert other.warnings == ("Grading uses the English judge, and not fast.", *usual.warnings)


def test_the_route(scorer):
    rows = [ASKED | {"answer": "Canberra"}, {"answer": "Six", "references": [8, 10]}]
    with serving(create_app(scorer)) as client:
        reply = client.post("/grade", json={"rows": rows}).json()
        refused = client.post("/grade", json={"rows": [{"answer": "Six"}]})
        assert "/grade" in client.get("/openapi.json").json()["paths"]
    assert [row["reasons"][0]["kind"] for row in reply["rows"]] == ["given", "number"]
    assert reply["correct"]["share"] == 0.5
    assert (refused.status_code, "no reference" in refused.text) == (422, True)


def test_the_page_has_wrong_answers_first_and_keeps_markup_as_text(scorer, page):
    answers = [f"Canberra {MARKUP}", "It is not Canberra."]
    rows = [ASKED | {"answer": answer, "team": MARKUP} for answer in answers]
    page.set_content(scorer.grade(rows, by="team").to_html())
    assert page.locator("h2").all_inner_texts() == ["Doubtful 0", "Wrong 1", "Correct 1"]
    assert page.inner_text("#wrong .text mark.conflict") == "not Canberra"
    assert answers[0] in page.inner_text("#correct")
    assert page.locator("img, b").count() == 0


@pytest.mark.parametrize("indent", [None, 2])
def test_rows_may_be_one_json_array(scorer, tmp_path, indent):
    rows = [ASKED | {"answer": answer} for answer in ("Canberra", "Not Canberra")]
    (file := tmp_path / "answers.json").write_text(json.dumps(rows, indent=indent))
    assert [row.correct for row in scorer.grade(file).rows] == [True, False]
    for damaged, cause in (("[]", "is empty"), (file.read_text()[:-1], "not valid JSON")):
        file.write_text(damaged)
        with pytest.raises(InputError, match=cause):
            scorer.grade(file)
