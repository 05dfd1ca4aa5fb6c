import csv
import json
import re

import pandas as pd
import pytest

from scorer import Columns, InputError, Scorer

DETAIL = (
    "The parcel was finally delivered to the office.",
    "The parcel was delivered to the office.",
)
HELD = "Sales rose by five percent", "Sales rose to five percent"


@pytest.fixture(params=["scorer", "fast", "multilingual"])
def model(request):
    return request.getfixturevalue(request.param)


@pytest.mark.parametrize(
    ("first", "second", "relation"),
    [
        ("The fee is $40", "The fee is forty dollars", "same"),
        ("Reset my password", "reset my password", "same"),
        (*DETAIL, "more"),
        ("The shop opens at nine.", "The shop in Leeds opens at nine.", "less"),
        ("The valve is sealed.", "The valve is not sealed.", "conflict"),
        (*HELD, "different"),
        ("Tulips open in April", "My printer is jammed", "different"),
        ("", "My printer is jammed", "different"),
    ],
)
def test_the_relation_in_either_order(model, first, second, relation):
    forth, back = model.score(first, second), model.score(second, first)
    assert forth.relation == back.relation.converse == relation


@pytest.mark.parametrize(
    "text",
    [
        "The fee is payable within ten [business ]days.",
        "Each box holds 5 [net ]kg of flour.",
        "The supplier shall [promptly ]notify the customer of any breach.",
        "Backups are [fully ]encrypted at rest.",
    ],
)
def test_an_added_word_is_never_the_same(model, text):
    assert model.score(re.sub(r"[][]", "", text), re.sub(r"\[.*\]", "", text)).relation != "same"


@pytest.mark.parametrize(
    "pair",
    [
        ("The lift was out of order.", "The lift is out of order."),
        ("Sending the invoice to the client", "Sent the invoice to the client"),
        ("We will go with the plan B budget", "We will go with the plan budget"),
        ("Flat 7A, Mill Lane, Hull", "Flat 7, Mill Lane, Hull"),
    ],
)
def test_a_tense_or_a_letter_alone_keeps_statements_apart(model, pair):
    assert not model.score(*pair)


def test_a_limiting_word_does_not_say_more(model):
    assert model.score("The build is almost finished", "The build is finished").relation != "more"


@pytest.mark.parametrize(
    ("pair", "kind", "spans"),
    [
        (HELD, "function word", ("by", "to")),
        (("<p>The  shop is closed?</p>", "The shop is closed."), "question", ("?", ".")),
        (("Ship 12 crates", "Ship 15 crates"), "number", ("12", "15")),
    ],
)
def test_a_reason_has_its_words_in_the_texts_as_given(model, pair, kind, spans):
    for step in (1, -1):
        (reason,) = model.score(*pair[::step]).reasons
        found = zip(pair[::step], (reason.span1, reason.span2), strict=True)
        assert (reason.kind, *(text[s.start : s.end] for text, s in found)) == (
            kind,
            *spans[::step],
        )
        assert all(f'"{words}"' in reason.sentence for words in spans)


def test_a_text_with_nothing_there_has_an_empty_span_at_that_place(fast):
    (reason,) = fast.score("Delete the backup file now", "Delete the file now").reasons
    assert (reason.kind, reason.span1.text, reason.span2.text) == ("addition", "backup", "")
    assert reason.span2.start == reason.span2.end == len("Delete")


def test_a_match_and_a_distant_pair_have_no_reasons(model):
    assert model.score("The fee is $40", "The fee is forty dollars").reasons == ()
    assert model.score("Tulips open in April", "My printer is jammed").reasons == ()


def test_every_output_says_why(scorer, tmp_path):
    (reason,) = scorer.score(*HELD).reasons
    source = tmp_path / "pairs.csv"
    source.write_text("text1,text2\n" + ",".join(HELD), "utf-8")
    scorer.score_file(source, tmp_path / "out.csv")
    (row,) = csv.DictReader((tmp_path / "out.csv").read_text("utf-8").splitlines())
    assert (row["relation"], row["reasons"]) == ("different", reason.sentence)
    scorer.score_file(source, tmp_path / "out.jsonl")
    (said,) = json.loads((tmp_path / "out.jsonl").read_text("utf-8"))["reasons"]
    assert (said["kind"], said["span1"]["text"], said["sentence"]) == (
        reason.kind,
        "by",
        str(reason),
    )
    assert "small word" in scorer.explain(*HELD).to_html()


def test_strict_merges_only_what_is_the_same(scorer, tmp_path):
    rows = [*DETAIL, "The fee is $40", "The fee is forty dollars", "Tulips open in April"]
    (loose, _), strict = scorer.dedupe(rows).dropped, scorer.dedupe(rows, strict=True)
    assert (loose.id, loose.relation) == (2, "less")
    assert strict.kept == (1, 2, 3, 5)
    assert [pair.relation in ("more", "less") for pair in strict.held] == [True]
    assert "--strict" in strict.warnings[0]
    assert "row says more" in strict.to_html()
    assert scorer.dedupe(rows[1::2], against=rows[::2], strict=True).kept == (1,)
    stored = Scorer.load(store=tmp_path / "store", create=True).collection("a", create=True)
    stored.add(rows[::2])
    assert [row.text for row in stored.dedupe(rows[1::2], strict=True).dropped] == [rows[3]]
    assert scorer.dedupe(rows[::2], strict=True).kept == (1, 2, 3)


def test_strict_keeps_a_record_that_has_a_cell_more(scorer):
    rows = [
        ("Hansen Bau GmbH", "12 Oak Street", "Leeds"),
        ("HANSEN BAU GMBH", "12 Oak Street", "Leeds"),
        ("Kern Metall Works", "4 Mill Lane", "York"),
        ("Kern Metall Works", "4 Mill Lane", ""),
        ("Zinc Bar", "80 High Road", "Bath"),
    ]
    table, columns = (
        pd.DataFrame(rows, columns=["name", "street", "town"]),
        Columns(all_columns=True),
    )
    dropped = scorer.dedupe(table, columns=columns).dropped
    assert [(row.id, row.relation) for row in dropped] == [(1, "same"), (3, "less")]
    assert scorer.dedupe(table, columns=columns, strict=True).kept == (0, 2, 3, 4)
    new = scorer.dedupe(table[1::2], against=table[::2], columns=columns, strict=True)
    assert new.kept == (3,)


def test_strict_cannot_merge_conflicts(scorer):
    with pytest.raises(InputError, match="--merge-conflicts"):
        scorer.dedupe(list(DETAIL), strict=True, merge_conflicts=True)
