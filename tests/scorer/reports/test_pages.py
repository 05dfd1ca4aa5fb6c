"""What a newcomer needs from each page, in a real browser."""

import pytest
from playwright.sync_api import expect

from scorer import Scorer, create_app
from scorer.reports.drawings import alignment
from scorer.reports.marking import MarkedText, differences, likely_concepts, signed
from serving import serving

PHONE = {"width": 360, "height": 700}
LONG = "After the long meeting on Monday the whole board agreed that the plan was {}approved"
FAMILY, FLAG = "\U0001f468\u200d\U0001f469\u200d\U0001f467", "\U0001f1eb\U0001f1f7"


@pytest.fixture(scope="module")
def with_faq(tmp_path_factory):
    scorer = Scorer.load(store=tmp_path_factory.mktemp("pages") / "store", create=True)
    row = {
        "id": 101,
        "text": "How do I reset my password?",
        "answer": "Click Forgot",
        "team": "web",
    }
    scorer.collection("faq", create=True).add([row])
    return scorer


def test_the_served_page_says_what_is_wrong(with_faq, page):
    result, hits = page.locator("#compare output"), page.locator("#search output")

    def search(query):
        page.fill("[name=query]", query)
        page.keyboard.press("Enter")

    with serving(create_app(with_faq, token="long-secret")) as client:
        page.goto(str(client.base_url))
        page.fill("#token", "wrong")
        page.keyboard.press("Tab")
        expect(page.locator("#token-problem")).to_have_text("Wrong token.")
        expect(page.locator("#none")).to_be_hidden()
        page.fill("#token", "long-secret")
        page.keyboard.press("Tab")
        expect(page.locator("[name=collection]")).to_have_text("faq (1 text)")

        search("I forgot my password")
        expect(hits.locator("th")).to_have_text(["Out of 5", "Id", "Text", "answer", "team"])
        expect(hits).to_contain_text("Click Forgot")
        search("Tulips open in April")
        expect(hits).to_contain_text("no close match")
        search("Wie kann ich mein Kennwort bitte wieder zurücksetzen?")
        expect(hits).to_contain_text("The query")

        page.fill("[name=text1]", "Der Zug ist heute pünktlich angekommen.")
        page.fill("[name=text2]", "Der Zug ist heute nicht pünktlich angekommen.")
        page.get_by_role("button", name="Score").click()
        expect(result.locator(".score")).to_have_text("Cannot be judged")
        page.fill("[name=text1]", "Something else")
        expect(result).to_have_css("opacity", "0.4")
    page.get_by_role("button", name="Score").click()
    expect(result).to_contain_text("The server does not answer")


def test_a_late_conflict_is_in_view_on_a_phone(scorer, page):
    page.set_viewport_size(PHONE)
    page.set_content(scorer.explain(LONG.format(""), LONG.format("not ")).to_html())
    expect(page.locator(".text mark.conflict").last).to_be_in_viewport(ratio=1)
    assert "out of 5" in page.inner_text("p")
    assert page.evaluate("document.documentElement.scrollWidth") <= PHONE["width"]


def test_many_pairs_are_listed_by_id_and_none_is_said(scorer, page, tmp_path):
    source, html = tmp_path / "a.csv", tmp_path / "a.html"
    source.write_text("id,text1,text2\n" + "".join(f"q{n},A dog ran,It sat\n" for n in range(10)))
    scorer.score_file(source, tmp_path / "b.csv", html=html)
    page.set_content(html.read_text("utf-8"))
    assert page.locator("summary strong").all_inner_texts() == [f"q{n}" for n in range(10)]
    assert page.evaluate("document.body.scrollHeight") < 1200
    source.write_text("text1,text2\n")
    scorer.score_file(source, tmp_path / "b.csv", html=html)
    assert "no rows" in html.read_text("utf-8")


def test_the_evaluation_says_whether_it_is_good_and_shows_both_errors(scorer, page):
    same, other = ("A dog ran", "A dog ran"), ("A dog ran", "Taxes rose")
    page.set_content(scorer.evaluate([(*same, 1), (*other, 0)] * 10).to_html())
    assert page.inner_text(".summary").startswith("Good")
    rows = [(*same, 0)] * 9 + [(*same, 1)] * 3 + [(*other, 1)] * 2 + [(*other, 0)]
    page.set_content(scorer.evaluate(rows).to_html())
    assert page.inner_text(".summary").startswith("No better than chance")
    for words in ("3 found", "2 missed", "9 wrongly matched", "label 1 (5.00 out of 5)"):
        assert words in page.inner_text("body")


def test_the_duplicates_page_shows_rows_kept_apart(scorer, page):
    texts = [LONG.format(""), LONG.format("not "), LONG.format("") + "!"]
    page.set_content(scorer.dedupe(texts, threshold=1).to_html())
    merged, apart = page.locator("section").all()
    assert "dropped" in merged.inner_text()
    assert apart.locator(".text mark").all_inner_texts() == ["not"]


def test_emoji_stay_whole():
    drawn = alignment([MarkedText(f"we {FAMILY}{FLAG}", {}), MarkedText("we", {})], [])
    assert [box.text for box in drawn.rows[0]] == ["we", FAMILY, FLAG]
    ours, _ = differences(f"to {FLAG}", "to \U0001f1eb\U0001f1ee")
    assert FLAG in ours.pieces()[-1].text


def test_noise_is_not_shown():
    assert [signed(-0.001), signed(-0.25)] == ["0.00", "-0.25"]
    titles = ["Great Crested Grebe", "Isle of Man", "Dance (art)"]
    assert likely_concepts(titles, "A man is dancing", "A man dances") == ["Dance (art)"]
