"""The review page, used as a newcomer uses it."""

from contextlib import ExitStack

import pytest
from playwright.sync_api import expect

from people import people, with_typos
from scorer import Columns
from scorer.server.review import review_application
from serving import serving
from tables import read_table, write_table

ALL = Columns(all_columns=True)
TEXTS = [f"The {thing} costs {n} dollars." for thing in ("lamp", "train ticket") for n in (5, 6)]


@pytest.fixture
def path(tmp_path):
    return tmp_path / "decisions.csv"


@pytest.fixture
def start(fast, page, path):
    with ExitStack() as stack:

        def start(*lists, **options):
            review = fast.review(*lists, decisions=path, **options)
            client = stack.enter_context(serving(review_application(review, "secret")))
            page.goto(f"{client.base_url}/#secret")
            settled(page)
            return review

        yield start


def settled(page):
    expect(page.locator("#view")).to_have_attribute("aria-busy", "false")


def press(page, name, **options):
    page.get_by_role("button", name=name).first.click(**options)
    settled(page)


def show(page, first, second):
    press(page, "Any two rows")
    page.fill("[name=first]", first)
    page.fill("[name=second]", second)
    press(page, "Show")


def test_a_double_click_is_one_decision_and_skipped_pairs_are_listed(start, page):
    review = start(TEXTS, threshold=2)
    box = page.locator("#same-next").bounding_box()
    page.mouse.move(box["x"] + 5, box["y"] + 5)
    for count in (1, 2):  # the next pair is there before the second click
        page.mouse.down(click_count=count)
        page.mouse.up(click_count=count)
        settled(page)
    assert len(review.decided()) == 1
    skips = 0
    while page.locator("#skip-next").count():
        page.click("#skip-next")
        settled(page)
        skips += 1
    assert page.inner_text("h2").startswith(f"{skips} pair")
    press(page, "List them")
    assert page.locator("section .relation").count() == skips > 0


def test_any_two_rows_can_be_joined_and_a_reload_keeps_the_tab(start, page, tmp_path):
    review = start(write_table(tmp_path / "a.csv", [{"text": text} for text in TEXTS]))
    show(page, "1", "5")
    expect(page.locator("#problem")).to_contain_text("has no row '1'")
    show(page, "2", "5")
    page.reload()
    expect(page.locator("th[scope=col]")).to_have_text(["row 2", "row 5"])
    press(page, "Same")
    assert review.matched() == [(1, 4)]


def test_two_tables_are_named_and_a_second_partner_is_not_saved(start, page, path, tmp_path):
    ours = write_table(tmp_path / "ours.csv", people(30))
    theirs = write_table(tmp_path / "theirs.csv", with_typos(people(30)))
    start(ours, theirs, columns=ALL, one_to_one=True)
    press(page, "Matched")
    press(page, "More")
    expect(page.get_by_text("26 to 30 of 30")).to_be_in_viewport()
    expect(page.locator("section").first).to_be_in_viewport()
    for partner in ("p0", "p1"):
        show(page, "p0", partner)
        press(page, "Same")
    headings = page.locator("th[scope=col]")
    expect(headings).to_have_text(["ours.csv, row 2, id p0", "theirs.csv, row 3, id p1"])
    assert page.inner_text("#problem").startswith("Not saved, since --one-to-one")
    assert "decisions.csv, row 2)" in page.inner_text("#problem")
    assert len(read_table(path)) == 1


def test_a_columns_role_is_explained_and_changed_and_its_groups_come_first(start, page, fast, path):
    visits = [
        person | {"id": person["id"] + month, "seen": f"2024-{month}-{1 + at:02}"}
        for month in ("01", "09")
        for at, person in enumerate(people(20))
    ]
    review = start(visits, columns=ALL)
    assert "drops 0 of 40 rows. Rows are told apart by seen" in page.inner_text("#standing")
    press(page, "Columns")
    expect(page.locator(".column").last).to_contain_text("it differs in 20 of 20 pairs")
    page.select_option("#role-seen", "may differ")
    expect(page.locator("#standing")).to_contain_text("drops 20 of 40 rows")
    assert fast.dedupe(visits, columns=ALL, decisions=path) == review.result()

    press(page, "Next pair")
    assert page.inner_text("h2").startswith("50% of the rows would go")
    assert not page.get_by_role("button", name="Download").count()
    press(page, "Different")
    expect(page.locator("#standing")).to_contain_text("1 decision saved")
    press(page, "These look right")
    assert page.get_by_role("button", name="Download").count() == 2
    for _ in range(2):
        press(page, "Undo")
    assert (read_table(path), review.result().dropped) == ([], ())


@pytest.mark.parametrize("fill", [True, False])
def test_the_survivor_is_shown_as_it_will_be_written(start, page, fill):
    rows = [person | {"phone": f"0113 496 {7 * at:04}"} for at, person in enumerate(people(8))]
    again = rows[0] | {"id": "again", "phone": ""}
    start([*rows, again], columns=ALL, keep="last", fill=fill)
    press(page, "Matched")
    survivor = page.inner_text(".survivor")
    assert "row 9, id again" in survivor
    assert ("phone: 0113 496 0000 (from row 1, id p0)" in survivor) == fill
    assert ("--fill would take it from row 1" in survivor) != fill
    with page.expect_download() as download:
        press(page, "Download kept")
    assert ("0113 496 0000" in download.value.path().read_text()) == fill
