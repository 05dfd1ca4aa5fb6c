import csv
import random
import re
import signal
import subprocess
import sys

import httpx
import pandas as pd
import pytest
from playwright.sync_api import expect

from people import people, with_typos
from scorer import Columns, InputError
from scorer.matching.text_cut import taught_threshold
from scorer.server.review import review_application
from serving import serving

ALL = Columns(all_columns=True)
MARKUP = '<img src=x onerror="alert(1)"> <b>bold</b>'
TEXTS = [
    "The shop closes at noon.",
    "The store shuts at noon.",
    "Taxes rose last year.",
    "The shop closes at noon.",
    "Tulips open in April.",
]


@pytest.fixture
def path(tmp_path):
    return tmp_path / "decisions.csv"


def customers():
    return people(30) + [p | {"id": p["id"] + "b"} for p in with_typos(people(5))]


def groups(result):
    return {(row.kept, row.id) for row in result.dropped}


def test_decisions_on_texts_follow_their_rows_when_reordered(scorer, path):
    assert groups(scorer.dedupe(TEXTS)) == {(1, 2), (1, 4)}
    review = scorer.review(TEXTS, decisions=path)
    review.decide(1, 2, same=False)
    review.decide(5, 3, same=True)
    assert groups(review.result()) == {(1, 4), (3, 5)}
    assert groups(scorer.dedupe(TEXTS[::-1], decisions=path)) == {(2, 5), (1, 3)}
    pairs = scorer.pairs(TEXTS, decisions=path)
    assert {(m.left, m.right) for m in pairs if m.decision == "match"} == {(1, 4), (3, 5)}


def test_decisions_survive_a_spreadsheet_and_keep_its_notes(scorer, path):
    rows = [{"id": f"00{at}", "text": text} for at, text in enumerate(TEXTS, 1)]
    scorer.review(rows, decisions=path).decide("001", "002", same=True)
    path.write_bytes(
        b"\xef\xbb\xbfDecision;Left;Right;note\r\nDifferent ;1;2;asked\r\nsame;3;99;\r\n"
    )
    result = scorer.dedupe(rows, decisions=path)
    assert groups(result) == {("001", "004")}
    assert "row 3: the input has no such pair" in result.warnings[-1]
    scorer.review(rows, decisions=path).decide("003", "005", same=True)
    saved = pd.read_csv(path, sep=";", dtype=str)
    assert (list(saved.Right), saved.note[0]) == (["2", "99", "005"], "asked")


def test_an_edit_made_during_a_review_is_not_lost(scorer, path):
    review = scorer.review(TEXTS, decisions=path)
    path.write_text("left,right,decision\n1,2,no\n")
    review.decide(3, 5, same=True)
    assert review.decided() == [(3, 5), (1, 2)]


@pytest.mark.parametrize(
    ("lines", "options", "message"),
    [
        ("1,2,same\n2,1,different", {}, "rows 2-3: these decisions contradict"),
        ("1,2,same\n4,5,same\n2,3,same\n1,3,different", {}, "rows 2, 4-5: .* 1 and 3 both"),
        ("1,2,same\n1,3,same", {"one_to_one": True}, "two partners"),
        ("1,2,perhaps", {}, "row 2: the decision is 'perhaps'"),
    ],
)
def test_bad_decisions_are_named(scorer, path, lines, options, message):
    path.write_text(f"left,right,decision\n{lines}\n")
    with pytest.raises(InputError, match=message):
        scorer.pairs(TEXTS, decisions=path, **options)


def test_a_contradiction_is_not_saved(scorer, path):
    review = scorer.review(TEXTS, decisions=path)
    review.decide(2, 3, same=True)
    review.decide(3, 5, same=True)
    before = path.read_text()
    with pytest.raises(InputError, match="contradict"):
        review.decide(2, 5, same=False)
    assert path.read_text() == before


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(4))
def test_any_decisions_on_records_are_obeyed(scorer, path, seed):
    rows, draw = customers(), random.Random(seed)
    review = scorer.review(rows, decisions=path, columns=ALL)
    kind = {f"p{n}{again}": draw.randrange(3) for n in range(5) for again in ("", "b")}
    decided = [draw.sample(sorted(kind), 2) for _ in range(6)] + [["p0", "p0b"], ["p1", "p1b"]]
    for a, b in decided:
        review.decide(a, b, same=kind[a] == kind[b])
    result = scorer.dedupe(rows, columns=ALL, decisions=path)
    kept = {row.id: row.kept for row in result.dropped}
    assert result == review.result()
    assert len(result.kept) + len(kept) == len(rows)
    assert all((kept.get(a, a) == kept.get(b, b)) == (kind[a] == kind[b]) for a, b in decided)


def test_a_refused_partner_makes_way_for_the_next(scorer, path):
    ours = people(20)
    theirs = [*ours, with_typos(ours)[0] | {"id": "again"}]
    review = scorer.review(ours, theirs, decisions=path, columns=ALL, one_to_one=True)
    assert ("p0", "p0") in review.matched()
    review.decide("p0", "p0", same=False)
    assert [pair for pair in review.matched() if pair[0] == "p0"] == [("p0", "again")]


def test_decisions_teach_which_column_matters(scorer, path):
    twins = [
        p | {"id": p["id"] + "b", "first": " ".join(p["last"][::-1])}
        for p in with_typos(people(12))
    ]
    again = [p | {"id": p["id"] + "b"} for p in with_typos(people(26)[12:])]
    review = scorer.review(people(40) + twins + again, decisions=path, columns=ALL)
    before = review.result()
    for number in range(8):
        review.decide(f"p{number}", f"p{number}b", same=False)
    after = review.result().cut
    assert len(before.dropped) == 26
    assert after.weights["first"] > before.cut.weights["first"]
    assert after.threshold > before.cut.threshold
    assert len(review.result().dropped) == 14


def test_the_page_is_worked_by_keyboard(scorer, path, page):
    texts = [*TEXTS, f"Tulips do not open in April. {MARKUP}", f"Tulips open in April. {MARKUP}"]
    review = scorer.review(texts, decisions=path)
    first = review.next_question().pair
    with serving(review_application(review, "secret")) as client:
        page.set_viewport_size({"width": 360, "height": 700})
        page.goto(f"{client.base_url}/#secret")
        asked, standing = page.locator("section"), page.locator("#standing")
        expect(asked).to_have_attribute("data-right", str(first.right))
        assert page.locator(".versus mark").count()
        page.keyboard.press("d")
        expect(standing).to_contain_text("1 decision saved")
        (row,) = csv.DictReader(path.read_text().splitlines())
        assert (row["right"], row["decision"]) == (str(first.right), "different")
        page.keyboard.press("u")
        expect(standing).to_contain_text("0 decisions saved")
        expect(asked).to_have_attribute("data-right", str(first.right))

        page.get_by_role("button", name="Matched").press("Enter")
        page.fill("#words", "shuts")
        page.keyboard.press("Enter")
        expect(asked).to_have_count(1)
        page.get_by_role("button", name="Different").press("Enter")
        expect(standing).to_contain_text("1 decision saved")
        with page.expect_download() as download:
            page.get_by_role("button", name="Download kept").click()
        assert TEXTS[1] in download.value.path().read_text()
        assert page.locator("img, b").count() == 0
        assert page.evaluate("document.documentElement.scrollWidth") <= 360


@pytest.mark.slow
def test_the_command_needs_its_token_and_a_kill_loses_nothing(tmp_path, path, scorer):
    pd.DataFrame(customers()).to_csv(tmp_path / "a.csv", index=False)
    words = ["review", tmp_path / "a.csv", "--all-columns", "--decisions", path]
    command = [sys.executable, "-m", "scorer", *words]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as server:
        try:
            url, token = re.search(
                r"(http://127.0.0.1:\d+)/#(\S+)", server.stderr.readline()
            ).groups()
            step = {"action": "different", "left": "p0", "right": "p0b"}
            own = {"authorization": f"Bearer {token}"}
            with httpx.Client(base_url=url, trust_env=False, timeout=60) as client:
                for route in ("/step", "/view", "/file/kept.csv"):
                    assert client.post(route, json=step).status_code == 401
                renamed = own | {"host": "other.example"}
                assert client.post("/step", json=step, headers=renamed).status_code == 403
                assert client.post("/step", json=step, headers=own).status_code == 204
        finally:
            server.send_signal(signal.SIGKILL)
    assert "p0b" in scorer.dedupe(tmp_path / "a.csv", columns=ALL, decisions=path).kept


def test_decisions_move_the_threshold_of_texts_unless_one_is_given(scorer, tmp_path):
    pairs = [
        ("I forgot my password", "I can't remember my password"),
        ("The match has been cancelled.", "The game was called off."),
        ("Can I get my money back?", "Can I get a refund?"),
        ("How do I change my delivery address?", "How can I update my shipping address?"),
        ("Visitors must sign in.", "Guests have to sign in."),
    ]
    texts = [text for pair in pairs for text in pair] + [pairs[0][0]]
    review = scorer.review(texts, decisions=(path := tmp_path / "decisions.csv"))
    review.decide(3, 4, same=False)
    assert review.standing().threshold == 4
    review.decide(5, 6, same=False)
    review.decide(7, 8, same=False)
    assert 4 < review.standing().threshold < scorer.score(*pairs[4]).score
    result = scorer.dedupe(texts, decisions=path)
    assert result.threshold == review.standing().threshold
    assert {(9, 10), (1, 11)} <= {(d.kept, d.id) for d in result.dropped}
    assert f"moved the threshold to {result.threshold:g}" in result.warnings[-1]
    assert scorer.dedupe(texts, decisions=path, threshold=4).threshold == 4


def test_decisions_lower_the_threshold_too():
    assert taught_threshold(4, [3.5] * 20, [True] * 20) < 3.7
    assert taught_threshold(4, [], []) == taught_threshold(4, [0.5] * 20, [True] * 20) == 4
