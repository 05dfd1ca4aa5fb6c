"""What a newcomer needs from each page, in a real browser."""

import re

import pytest
from playwright.sync_api import expect

from people import people
from scorer import Scorer, create_app
from scorer.reports.drawings import alignment
from scorer.reports.marking import MarkedText, differences, likely_concepts, signed, verdict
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
        "answer": "Click Forgot, and follow the link that we send to you. " * 20,
        "team": "web",
    }
    scorer.collection("faq", create=True).add([row], columns="text")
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
        page.get_by_role("button", name="Score").click()
        expect(result).to_contain_text("Enter the server's token")
        page.fill("#token", "long-secret")
        score = page.get_by_role("button", name="Score")
        place = score.bounding_box()
        score.hover()
        page.mouse.down()
        expect(page.locator("[name=collection]")).to_have_text("faq (1 text)")
        assert score.bounding_box() == place
        page.mouse.up()
        expect(result.locator(".relation")).to_contain_text("conflict")
        expect(page.locator(".failed:not(:empty)")).to_have_count(0)

        search("I forgot my password")
        expect(hits.locator(".text")).to_be_in_viewport(ratio=1)
        assert hits.locator(".text").bounding_box()["height"] < 30  # one line, so no broken word
        expect(hits).to_contain_text("answer: Click Forgot")
        expect(hits.locator(".relation")).to_have_count(1)
        search("Tulips open in April")
        expect(hits).to_contain_text("no close match")
        search("Wie kann ich mein Kennwort bitte wieder zurücksetzen?")
        expect(hits).to_contain_text("The query")

        page.fill("[name=text1]", "Der Zug ist heute pünktlich angekommen.")
        page.fill("[name=text2]", "Der Zug ist heute nicht pünktlich angekommen.")
        page.get_by_role("button", name="Score").click()
        expect(result.locator(".score")).to_have_text("Cannot be judged")
        expect(result.locator("svg, mark.conflict")).to_have_count(0)
        page.fill("[name=text1]", "Something else")
        expect(result).to_have_css("opacity", "0.4")
    page.get_by_role("button", name="Score").click()
    expect(result).to_contain_text("The server does not answer")


def test_a_slow_first_request_shows_a_sign_of_work(with_faq, page):
    sign, waiting = "getComputedStyle(document.body, '::after').content", []
    with serving(create_app(with_faq)) as client:
        page.route("**/page/explain", lambda route: waiting.append(route))
        page.goto(str(client.base_url))
        with page.expect_request("**/page/explain"):
            page.get_by_role("button", name="Score").click()
        assert "Working" in page.evaluate(sign)
        while not waiting:
            page.wait_for_timeout(10)
        waiting[0].continue_()
        page.wait_for_selector(".score")
        assert page.evaluate(sign) == "none"


@pytest.mark.parametrize(
    ("frame", "ours", "theirs"),
    [
        ("{}", "\U0001f44d", "\U0001f44e"),
        ("Great job {}", "\U0001f44d", "\U0001f44e"),
        ("We flew to {}", FLAG, "\U0001f1eb\U0001f1ee"),
        ("We flew to {}", "\U0001f1ee\U0001f1f8", "\U0001f1f8\U0001f1ee"),
        ("A {} is singing.", "woman", "girl"),
        ("Order part {} today", "AB-1234", "AB-1243"),
    ],
)
def test_the_one_difference_is_marked(scorer, page, frame, ours, theirs):
    why = scorer.explain(frame.format(ours), frame.format(theirs))
    page.set_content(why.to_html())
    assert page.locator(".text mark").all_inner_texts() == [ours, theirs]
    assert "date" not in page.locator(".reason mark").all_inner_texts()
    assert page.locator(".relation strong").all_inner_texts() == [why.relation] * (not why.warnings)


def test_equal_texts_have_no_mark_and_only_they_are_called_the_same(scorer, page):
    page.set_content(scorer.explain("The dog, we think, ran!", "the DOG, we think, ran!").to_html())
    assert not page.locator(".text mark").count()
    assert verdict(4.5, "match", "same") == "same meaning" != verdict(4.5, "match", "more")


@pytest.mark.parametrize("model", ["scorer", "fast"])
def test_a_conflict_never_adds_to_the_score(model, request, page):
    pairs = [
        (LONG.format(""), LONG.format("not ")),
        ("It costs 5 dollars", "It costs 6 dollars"),
        ("Ana owes Bo", "Bo owes Ana"),
        ("A woman did not sell the red car on Monday", "The girl sold the car on Monday"),
    ]
    explained = [
        why for why in request.getfixturevalue(model).explain_pairs(pairs) if why.conflicts
    ]
    assert explained
    for why in explained:
        assert why.base + sum(why.contributions.values()) == pytest.approx(why.score)
        page.set_content(why.to_html())
        assert not re.search(r"conflicts\s*\+", page.text_content("svg.chart"))
        assert page.locator(".reason bdi").all_inner_texts() == list(map(str, why.reasons))
    assert explained[0].contributions["conflicts"] < 0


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


SAME, OTHER = ("A dog ran", "A dog ran"), ("A dog ran", "Taxes rose")
NEAR = ("It costs 5 dollars", "It costs 6 dollars")


@pytest.mark.parametrize(
    ("rows", "headline", "words", "worst"),
    [
        ([(*SAME, 1), (*OTHER, 0)] * 10, "miss 0 of 10 matches", "No pair is wrongly matched", 0),
        (
            [(*SAME, 1)] * 10 + [(*NEAR, 1)] * 37 + [(*OTHER, 0)] * 53,
            "miss 37 of 47 matches, and wrongly match 0 of 53",
            "would do better on these pairs: it misses 0, and wrongly matches 0",
            4,
        ),
        ([(*SAME, 0), (*OTHER, 1)] * 10, "fall as the labels rise", "label 1 (5.00 out of 5)", 8),
        ([(*SAME, label) for label in (3, 4.5, 5)], "the same score", "No pair does", 1),
        ([(*SAME, 7), (*NEAR, 4), (*OTHER, 1)] * 5, "closely", "so that 1 is 0 and 7 is 5", None),
    ],
)
def test_the_evaluation_claims_what_it_found(fast, page, rows, headline, words, worst):
    page.set_content(fast.evaluate(rows).to_html())
    assert headline in page.inner_text(".summary strong")
    assert words in page.inner_text("body")
    assert not re.search(r"\bnan\b", page.inner_text("body"))
    assert worst in (page.locator("details").count(), None)


def test_grades_that_stop_short_of_5_are_not_stretched(fast, page):
    pairs = [NEAR, OTHER, ("A dog ran home", "A cat sat at home")]
    rows = [(*pair, fast.score(*pair).score + 0.1) for pair in pairs]
    page.set_content(fast.evaluate(rows).to_html())
    assert "a score is 0.10 points from its label" in page.inner_text(".summary")
    assert not page.locator("details").count()
    distances = [(a, b, 1 - label / 5) for a, b, label in rows]
    assert fast.evaluate(distances, scale=(1, 0)).weighted_pearson == pytest.approx(1)


def test_the_duplicates_page_shows_near_copies_kept_apart(scorer, page, tmp_path):
    texts = [LONG.format(""), LONG.format("not "), LONG.format("") + "!", "Taxes rose last year"]
    (path := tmp_path / "a.csv").write_text("\n".join(["text", *texts]))
    page.set_content(scorer.dedupe(path).to_html())
    merged, apart = page.locator("section").all()
    assert [its.split(",")[0] for its in merged.locator(".place").all_inner_texts()] == [
        "row 2",
        "row 4",
    ]
    assert merged.locator(".relation").count() == 1
    assert apart.locator(".text mark").all_inner_texts() == ["not"]
    assert apart.locator(".reason mark").all_inner_texts() == ["negation"]
    page.set_content(scorer.dedupe(texts[2:]).to_html())
    assert page.locator("h1").all_inner_texts() == ["Dropped 0 of 2 rows as duplicates"]


def test_a_stored_row_is_marked_as_such(with_faq, page, tmp_path):
    asked = ["How do I reset my password?", "How do I not reset my password?"]
    (path := tmp_path / "old.csv").write_text(f"text\n{asked[0]}\n")
    results = with_faq.dedupe(asked, against=path), with_faq.collection("faq").dedupe(asked)
    for result, stored in zip(results, ("old.csv, row 2", "faq, id 101"), strict=True):
        page.set_content(result.to_html())
        labels = page.locator(".row mark.linked").all_inner_texts()
        assert labels == ["already stored"] * 2
        assert page.locator(".place").all_inner_texts()[::2] == [stored] * 2


def test_every_theme_has_a_readable_label_and_size_on_a_phone(fast, page, tmp_path):
    rows = [f"{p['first']} {p['last']} lives in {p['town']}" for p in people(200)]
    (path := tmp_path / "a.csv").write_text("\n".join(["text", *rows]))
    groups = fast.groups(path, 40)
    page.set_viewport_size(PHONE)
    page.set_content(groups.to_html())
    labels = [" ".join(text.split()) for text in page.locator(".map a").all_inner_texts()]
    assert sorted(labels) == sorted(f"{theme.name} {theme.size}" for theme in groups.themes)
    heights = page.locator(".map bdi").evaluate_all("all => all.map(its => its.offsetHeight)")
    assert min(heights) > 14
    assert page.evaluate("document.documentElement.scrollWidth") <= PHONE["width"]
    assert page.locator("tr", has_text=rows[0]).text_content().startswith("row 2")


def test_emoji_stay_whole():
    drawn = alignment([MarkedText(f"we {FAMILY}{FLAG}", {}), MarkedText("we", {})], [])
    assert [box.text for box in drawn.rows[0]] == ["we", FAMILY, FLAG]
    ours, _ = differences(f"to {FLAG}", "to \U0001f1eb\U0001f1ee")
    assert FLAG in ours.pieces()[-1].text


def test_noise_is_not_shown():
    assert [signed(-0.001), signed(-0.25)] == ["0.00", "-0.25"]
    titles = ["Isle of Man", "Bo (dog)", "The Clash", "Egypt", "Man"]
    assert likely_concepts(titles, "Bo saw the clash", "A man of Egypt") == ["Egypt", "Man"]
