"""What a Python program would write first either works or is refused with a remedy."""

import inspect
import json

import pandas as pd
import pytest

import scorer as package
from samples import REQUESTS, pairs_matched_by_time
from scorer import Columns, InputError, Scorer, TableWarning
from tables import read_table

TEXTS = ["I forgot my password", "The lift is out of order", "I can't remember my password"]


@pytest.mark.parametrize("call", ["dedupe", "against", "collection", "review"])
def test_every_call_that_drops_rows_records_them(scorer, tmp_path, call):
    def growing():
        seen = Scorer.load(store=tmp_path / "store", create=True).collection("seen", create=True)
        return seen.dedupe(TEXTS, add=True)

    result = {
        "dedupe": lambda: scorer.dedupe(TEXTS),
        "against": lambda: scorer.dedupe(TEXTS[1:], against=TEXTS[:1]),
        "collection": growing,
        "review": lambda: scorer.review(TEXTS, decisions=tmp_path / "d.csv").result(),
    }[call]()
    result.save(tmp_path / "clean.csv")
    assert [row["text"] for row in read_table(tmp_path / "clean.dropped.csv")] == TEXTS[2:]
    with pytest.warns(TableWarning, match="dropped. To keep a record"):
        result.save("-")


def test_every_to_dict_gives_json(scorer):
    old, new = "Pay 5 euros. The shop is open. Bye.", "Pay 9 euros. The shop is shut. Cats purr."
    results = [scorer.compare_texts(old, new), scorer.evaluate(pairs_matched_by_time(10))]
    kinds = (getattr(package, name) for name in package.__all__)
    assert {k for k in kinds if inspect.isclass(k) and hasattr(k, "to_dict")} == set(
        map(type, results)
    )
    for result in results:
        assert json.loads(json.dumps(result.to_dict(), allow_nan=False)) == result.to_dict()


def test_a_result_compares_as_its_score_and_is_true_only_for_a_match(scorer):
    match, other = scorer.score(TEXTS[0], TEXTS[2]), scorer.score(TEXTS[0], TEXTS[1])
    assert (match >= 4, other >= 4, other < match, max(other, match)) == (True, False, True, match)
    assert (bool(match), bool(other), bool(scorer.explain(*TEXTS[:2]))) == (True, False, False)
    assert f"{match:.1f}" == f"{match.score:.1f}"


def test_a_name_will_do_for_the_columns_of_a_list(scorer):
    frame = pd.DataFrame({"q": TEXTS, "text": "same"})
    assert scorer.dedupe(frame, columns="q", threshold=None).kept == (0, 1)
    assert len(scorer.pairs(frame, frame, columns=["q"], other_columns="text")) == 0
    with pytest.raises(InputError, match="text1="):
        scorer.score_frame(frame, columns="q")
    with pytest.raises(InputError, match="Give a name"):
        scorer.dedupe(frame, columns=0)


def test_plain_arguments_name_the_columns_of_lists(scorer):
    ours = pd.DataFrame({"key": list("abc"), "q": TEXTS, "text": "same", "floor": [1, 1, 2]})
    theirs = pd.DataFrame({"code": [7], "wording": TEXTS[1:2]})
    named = {"text": "q", "id": "key"}
    both = named | {"other_text": "wording", "other_id": "code"}
    assert scorer.dedupe(ours, **named).kept == ("a", "b")
    assert scorer.dedupe(ours, **named, must_agree="floor").kept == ("a", "b", "c")
    assert scorer.dedupe(ours, against=theirs, **both).kept == ("a",)
    assert [(m.left, m.right) for m in scorer.pairs(ours, theirs, **both)] == [("b", 7)]
    assert [m and m.right for m in scorer.join(ours, theirs, **both).partners] == [None, 7, None]
    assert set(scorer.pairs(ours, ours, text=ours.columns[[1, 3]]).cut.weights) == {"q", "floor"}
    assert scorer.vectors(ours, columns=Columns(id="key"), text="q").ids == ("a", "b", "c")
    assert [row.text for row in scorer.groups(ours, 2, **named).rows] == TEXTS


def test_plain_arguments_name_the_columns_of_pairs_and_examples(scorer):
    rows = pairs_matched_by_time(10)
    frame, named = pd.DataFrame(rows, columns=list("xyz")), {"text1": "x", "text2": "y"}
    assert scorer.score_frame(frame, **named).score.tolist() == [
        result.score for result in scorer.score_pairs(rows)
    ]
    assert scorer.evaluate(frame, **named, label="z").to_dict() == scorer.evaluate(rows).to_dict()
    examples = [{"said": text, "desk": desk} for desk in REQUESTS for text in REQUESTS[desk]]
    asked = [{"q": examples[0]["said"], "text": "other"}]
    found = scorer.classify(examples, asked, text="q", example_text="said", label="desk")
    assert [row.guess for row in found.rows] == [examples[0]["desk"]]


@pytest.mark.parametrize(
    ("arguments", "error", "message"),
    [
        ({"treshold": 3}, TypeError, "no argument 'treshold'.* text, id"),
        ({"text1": "q"}, TypeError, "no argument 'text1'"),
        ({"text": 0}, InputError, "`text` is 0. Give a name"),
        ({"id": ["q", "r"]}, InputError, "the name of one column"),
        ({"all_columns": "no"}, InputError, "True or False"),
        ({"columns": "q", "text": "r"}, InputError, "Both `columns` and `text`"),
        ({"text": "title"}, InputError, "are 'q', 'r'. Name the column with text=.$"),
    ],
)
def test_a_wrong_argument_is_named(scorer, arguments, error, message):
    with pytest.raises(error, match=message):
        scorer.dedupe(pd.DataFrame({"q": TEXTS, "r": TEXTS}), **arguments)


@pytest.mark.parametrize("source", [{"text": TEXTS}, 7])
def test_what_is_no_table_is_refused(scorer, source):
    with pytest.raises(InputError, match="cannot be read as a table"):
        scorer.dedupe(source)


def test_a_threshold_that_is_no_number_is_refused(scorer):
    with pytest.raises(InputError, match="is '4'"):
        scorer.pairs(TEXTS, threshold="4")
    with pytest.raises(InputError, match="is None"):
        scorer.compare_texts("a", "b", threshold=None)


@pytest.mark.parametrize(
    "index", [range(3), [30, 1, 2], list("xyz"), pd.date_range("2020-01-01", periods=3)]
)
def test_the_ids_of_a_frame_are_its_index(scorer, index):
    frame = pd.DataFrame({"text": TEXTS}, index=index)
    for source in (frame, frame.text):
        matches = scorer.pairs(source).to_frame()
        assert frame.loc[[*matches.left, *matches.right]].text.tolist() == TEXTS[::2]
    assert frame.loc[list(scorer.dedupe(frame).kept)].text.tolist() == TEXTS[:2]
    assert frame.loc[list(scorer.vectors(frame).ids)].text.tolist() == TEXTS
    assert scorer.dedupe(frame.assign(id=[7, 8, 9])).kept == (7, 8)


def test_an_index_with_repeats_gives_ids_that_name_no_wrong_row(scorer):
    frame = pd.DataFrame({"text": TEXTS}, index=[0, 1, 0])
    result = scorer.dedupe(frame)
    assert result.kept == ("row 1", "row 2")
    pd.testing.assert_frame_equal(result.kept_frame(), frame[:2])


@pytest.mark.parametrize("index", [None, list("abcd"), pd.Index([4, 3, 2, 1], name="ticket")])
def test_decisions_saved_with_numbers_from_one_find_the_rows_of_a_frame(scorer, tmp_path, index):
    texts, path = [*TEXTS, "Penguins live in the south"], tmp_path / "decisions.csv"
    scorer.review(texts, decisions=path).decide(1, 3, same=False)
    assert scorer.dedupe(pd.DataFrame({"text": texts}, index=index), decisions=path).dropped == ()


def test_only_a_labelled_index_replaces_rows_of_a_collection(tmp_path):
    faq = Scorer.load(store=tmp_path, create=True).collection("faq", create=True)
    faq.add(pd.Series(TEXTS[:1]))
    with pytest.raises(InputError, match="known by their numbers"):
        faq.add(pd.Series(TEXTS[1:2]))
    for text in TEXTS[1:]:
        faq.add(pd.Series([text], index=["q"]))
    assert {hit.id: hit.text for hit in faq.search("help")} == {0: TEXTS[0], "q": TEXTS[2]}
