import random
import textwrap

import pytest

from samples import REQUESTS, SENTENCES
from scorer.documents.reading import paragraphs_of
from scorer.documents.sentences import sentences_of

CLAUSES = [
    "We store your data in the European Union. Backups are kept by a well-known host.",
    "Fees are due within 30 days of the invoice. Late payments bear interest.",
    "Either party may end this agreement by writing to the other.",
    "Support is available on weekdays, and it is free of charge.",
    "Dr. Lee of Acme Inc. answers requests, e.g. for export, by 5 p.m. on day 30. No fee applies.",
]
TERMS = "\n\n".join(CLAUSES)
MARKUP = '<img src=x onerror="alert(1)"> is <b>bold</b>.'


def kinds(comparison):
    return [change.kind for change in comparison.changes]


def texts_in(text, form="text"):
    return [sentence.text for sentence in sentences_of(paragraphs_of(text, form))]


@pytest.mark.parametrize(
    ("before", "after", "expected"),
    [
        ("30 days", "14 days", ["changed"]),
        ("payments bear", "payments do not bear", ["changed"]),
        ("to the other.", "to the other, except during an audit.", ["changed"]),
        (
            "Either party may end this agreement",
            "This agreement may be ended by either party",
            ["reworded"],
        ),
        ("weekdays, and it", "weekdays. It", ["reworded"]),
        ("invoice. Late", "invoice, and late", ["reworded"]),
        ("weekdays, and it is free", "weekdays. It is not free", ["changed"]),
        ("European Union", "european union", ["changed"]),
        ("Late payments", "late payments", ["reworded"]),
        (" Late payments bear interest.", "", ["removed"]),
        ("interest.", "interest. Tulips open in April.", ["added"]),
        ("Late payments bear interest.", "Tulips open in April.", ["removed", "added"]),
    ],
)
def test_each_kind_of_edit(scorer, before, after, expected):
    found = scorer.compare_texts(TERMS, TERMS.replace(before, after))
    assert kinds(found) == expected
    assert found.meaning_changed == (expected != ["reworded"])


def test_a_change_has_its_relation_and_its_reasons_in_phrases(scorer):
    old = "The Licensee may copy, and use, the software for internal purposes."
    found = scorer.compare_texts(old, "The Licensee may copy and use the software.")
    assert found.changes[0].reasons() == ['Taken out: "for internal purposes".']
    (change,) = found.to_dict()["changes"]
    assert change["relation"] in ("more", "different")
    assert change["reasons"][0]["kind"] == "addition"
    assert change["reasons"][0]["span1"]["text"].endswith("for internal purposes")


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("thirty days", "thirty working days"),
        ("the Customer shall", "the Customer may"),
        ("in writing", "in writing or by telephone"),
        ("all reasonable costs", "all costs"),
        ("all reasonable", "reasonable"),
    ],
)
def test_the_length_of_a_sentence_hides_no_edit(scorer, before, after):
    old = (
        "If the Provider gives notice in writing that an invoice is overdue, and the invoice is "
        "not disputed in good faith under the procedure that this agreement sets out, then the "
        "Customer shall pay it within thirty days, together with all reasonable costs that the "
        "Provider has incurred in collecting it, including the fees of its lawyers and agents."
    )
    assert kinds(scorer.compare_texts(old, old.replace(before, after))) == ["changed"]


@pytest.mark.parametrize(
    ("text", "old", "new"),
    [
        ("The Provider performs the {} with care.", "Services", "services"),
        ("- Perform the Services and other {}", "services", "Services"),
        ("The dose is 5 {}.", "mg", "Mg"),
        ("It was signed by {}.", "Müller", "Muller"),
        ("Set {} first.", "max_retries", "max-retries"),
        ("The Customer will pay the annual {} in May.", "fee", "fees"),
        ("The Seller shall {}notify the Buyer.", "promptly ", ""),
        ("Pay in 30 {}days.", "", "calendar "),
        ("It applies {} clause 4.", "subject to", "notwithstanding"),
        ("The fee shall be {} on demand.", "paid", "payable"),
        ("This is the {} remedy of the Customer.", "exclusive", "sole"),
        ("Damage to persons {} property is covered.", "and/or", "and"),
        ("The Supplier may suspend {} end the service.", "and/or", "or"),
        ("The Buyer shall appoint {} manager.", "a", "the"),
        ("Fees shall be paid in {}.", "$", "US$"),
        ("You must pay. We may sue. It is the {} remedy.", "exclusive", "sole"),
        ("The Landlord shall insure {} goods.", "a tenant's", "tenants'"),
        ("Employees{0} who work remotely{0} must use a VPN.", "", ","),
        ("| Year | Result |\n|-|-|\n| 2025 | {} |", "(500)", "500"),
    ],
)
def test_a_word_a_capital_a_plural_or_a_comma_can_be_a_change(scorer, text, old, new):
    found = scorer.compare_texts(text.format(old), text.format(new), format="markdown")
    assert kinds(found) == ["changed"]


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("# Late Payment", "# Late payment"),
        ("No warranty is given for it.", "NO WARRANTY IS GIVEN FOR IT."),
        ("In May we store your data.", "In May, we store your data."),
    ],
)
def test_capitals_for_show_and_idle_commas_pass(scorer, old, new):
    assert kinds(scorer.compare_texts(old, new, format="markdown")) == ["reworded"]


@pytest.mark.parametrize(
    ("text", "old", "new"),
    [
        ("We {} your data in the European Union.", "store", "keep"),
        ("The logo must keep its {}.", "colour", "color"),
        ("The Buyer shall pay within {} days.", "ten", "10"),
        ("The Buyer {} pay the fee.", "shall", "must"),
    ],
)
def test_a_rule_may_be_respelt_and_other_prose_reworded(scorer, text, old, new):
    assert kinds(scorer.compare_texts(text.format(old), text.format(new))) == ["reworded"]


@pytest.mark.parametrize(("suffix", "is_code"), [("yml", True), ("py", True), ("old", False)])
def test_an_indent_counts_in_a_file_of_code(fast, tmp_path, suffix, is_code):
    old, new = (tmp_path / f"{name}.{suffix}" for name in "ab")
    old.write_text("if ready:\n  start()\n  stop()\n")
    new.write_text("if ready:\n  start()\nstop()\n")
    assert fast.compare(old, new).meaning_changed == is_code
    assert not fast.compare(old, old).changes


def test_an_edit_of_a_very_long_sentence_is_one_change(fast):
    old = ", ".join(f"the supplier shall bring lot {at}" for at in range(200))
    assert len(fast.compare_texts(old, old.replace("bring", "never bring", 1)).changes) == 1


def test_unrelated_sentences_in_one_place_are_not_paired(scorer):
    old, new = (TERMS + f" The tenant {it}." for it in ("pays for water", "may keep a cat"))
    assert kinds(scorer.compare_texts(old, new)) == ["removed", "added"]


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ('The "Tenant\'s" rent is due.', "The \u201cTenant\u2019s\u201d rent is due."),
        ("Rent - all of it -- is due...", "Rent\u2014all of it \u2013 is due\u2026"),
        (
            "Read pages 3-5 of the well-known file.",
            "Read pages 3\u20135 of the well-\nknown \ufb01le.",
        ),
        (
            "The landlord is responsible for the main-\ntenance.",
            "The landlord is responsible for the maintenance.",
        ),
        ("Rent is due in\n\nPage 1 of 2\n\nadvance.\n\nPage 2 of 2", "Rent is due in advance."),
        ("Lease\n\nRent is due\n1\n\fLease\nin May.\n2\n\f", "Lease\n\nRent is due in May."),
    ],
)
def test_typography_and_page_breaks_are_no_change(scorer, old, new):
    assert not scorer.compare_texts(old, new).changes


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("He will re-sign.", "He will resign."),
        ("The balance is -5.", "The balance is 5."),
        ("Order:\n\nPart 1234", "Order:\n\nPart 1235"),
        ("(c) Acme owns it.", "(r) Acme owns it."),
        ("Rent is due.\fPay it.", "Draft\nRent is due.\fDraft\nPay it."),
        ("See:\n\nPage 12", "See:\n\nPage 13"),
        ("Draft\nRent is due.\fDraft\nPay it.", "Final\nRent is due.\fFinal\nPay it."),
        ("How many days?\n\n25. Take them by May.", "How many days?\n\n26. Take them by May."),
        ("1. Pay.\n2. Go.\n\nDays?\n\n9. Take them.", "1. Pay.\n2. Go.\n\nDays?\n\n12. Take them."),
    ],
)
def test_what_only_looks_like_layout_is_compared(scorer, old, new):
    assert scorer.compare_texts(old, new).meaning_changed


@pytest.mark.parametrize("text", ["See [the fees]({}).", "See https://example.org/{}."])
def test_addresses_may_be_ignored_but_not_their_words(scorer, text):
    old, new = text.format("fee"), text.format("fees")
    assert scorer.compare_texts(old, new, format="markdown").meaning_changed
    assert not scorer.compare_texts(old, new, format="markdown", ignore_links=True).changes
    new = new.replace("See", "Never see")
    assert scorer.compare_texts(old, new, format="markdown", ignore_links=True).meaning_changed


def test_a_threshold_of_5_lets_no_edit_pass_as_a_rewording(scorer):
    new = TERMS.replace("weekdays, and it", "weekdays. It")
    assert kinds(scorer.compare_texts(TERMS, new, threshold=5)) == ["changed"]


def test_an_edit_is_followed_through_a_move(scorer):
    new = "\n\n".join([CLAUSES[0], *CLAUSES[2:], CLAUSES[1].replace("30", "14")])
    changed, moved = scorer.compare_texts(TERMS, new).changes
    assert (changed.kind, changed.is_moved, moved.kind) == ("changed", True, "moved")
    assert (changed.place1.paragraph, changed.place2.paragraph) == (2, 5)
    assert ([*map(str, changed.went)], [*map(str, changed.came)]) == (["30"], ["14"])
    assert changed.conflicts[0].kind == "number"


@pytest.mark.parametrize("gap", ["\n", "\n\n"])
@pytest.mark.parametrize("mark", ["{}. ", "({}) ", "2.{} ", "Section {}: ", "Article {}\n\n", "- "])
def test_wrapping_and_numbering_are_no_change(scorer, mark, gap):
    def laid_out(first, width):
        numbered = ((mark.format(at) + text).split("\n") for at, text in enumerate(CLAUSES, first))
        return gap.join(textwrap.fill(line, width) for lines in numbered for line in lines)

    for width in range(16, 100, 3):
        found = scorer.compare_texts(laid_out(1, 200), laid_out(7, width))
        assert (found.changes, found.score) == ((), 5), width


@pytest.mark.parametrize(
    "text",
    [
        "{}.5 Million people live there.",
        "{}.5 GB is the limit.",
        "Article {} GDPR applies.",
        "1. The parcel is due at the depot on day\n{}0. It is then sent on.",
        "The fee for a parcel that is sent abroad is\nset out in\nSection {}.",
        "199{}. That was the year.",
    ],
)
def test_a_quantity_is_not_taken_for_numbering(scorer, text):
    assert kinds(scorer.compare_texts(text.format(2), text.format(3))) == ["changed"]


@pytest.mark.parametrize(
    ("cited", "kind"), [("clause {}", "reworded"), ("section {} of the Act", "changed")]
)
def test_a_reference_may_follow_its_clause(scorer, cited, kind):
    old, new = (f"{n}. Fees are due.\n{n + 1}. See {cited.format(n)}." for n in (1, 2))
    assert kinds(scorer.compare_texts(old, new)) == [kind]


def test_references_to_several_clauses_may_follow_them(scorer):
    text = "{0}. Fees are due.\n{1}. Tax is due.\n{2}. Clauses {0} and {1} survive."
    assert kinds(scorer.compare_texts(text.format(1, 2, 3), text.format(2, 3, 4))) == ["reworded"]


def test_a_reference_that_stays_behind_its_clause_is_a_change(scorer):
    old = "1. Fees are due.\n2. The fees in clause 1 bear interest."
    new = "1. Tulips are red.\n2. Fees are due.\n3. The fees in clause 1 bear interest."
    added, changed = scorer.compare_texts(old, new).changes
    assert (added.kind, changed.kind, changed.grounds[0].kind) == ("added", "changed", "reference")


@pytest.mark.parametrize("seed", range(8))
def test_every_sentence_is_accounted_for_and_the_unchanged_are_unchanged(scorer, seed):
    chance = random.Random(seed)
    pool = [*SENTENCES, *(text.rstrip("?") + "." for texts in REQUESTS.values() for text in texts)]
    old, new = (chance.choices(pool, k=chance.randint(0, 14)) for _ in "ab")
    found = scorer.compare_texts("\n\n".join(old), "\n\n".join(new))
    assert found.sentences == (len(old), len(new))
    rest = []
    for side, texts in zip("12", (old, new), strict=True):
        listed = []
        for change in map(vars, found.changes):
            places = change[f"place{side}"].sentences if change[f"place{side}"] else []
            assert change[f"text{side}"] == " ".join(texts[at] for at in places)
            listed += places
        assert len(listed) == len(set(listed))
        rest.append([text for at, text in enumerate(texts) if at not in listed])
    assert rest[0] == rest[1]
    assert found.unchanged == (len(rest[0]), len(rest[1]))


def test_how_characters_are_stored_is_no_change(scorer):
    assert not scorer.compare_texts(
        "The café is open.", "The cafe\u0301\u00a0is o\u00adpen."
    ).changes


def test_the_score_weighs_sentences_by_length(scorer):
    # 2 x 11 characters score 5, and 18 score 0.
    assert scorer.compare_texts("It is open.", "It is open. Tulips are yellow.").score == 2.75


def test_sentences_end_at_stops_but_not_at_abbreviations():
    assert texts_in(CLAUSES[4]) == [CLAUSES[4][:-16], "No fee applies."]
    assert texts_in('Title\nHe said "No." See No. 5 now') == [
        "Title",
        'He said "No."',
        "See No. 5 now",
    ]


def test_the_page_puts_changes_of_meaning_first_and_keeps_markup_as_text(scorer, page, tmp_path):
    old = f"Support\n\n{CLAUSES[3]}\n\nFees\n\n{CLAUSES[1]}"
    new = old.replace("weekdays, and it", "weekdays. It").replace("30", "14") + "\n\n" + MARKUP
    scorer.compare_texts(old, new).save(tmp_path / "page.html")
    page.goto((tmp_path / "page.html").as_uri())
    shown = page.locator("tbody tr:visible")
    classes = [row.get_attribute("class") for row in shown.all()]
    assert classes == ["heading", "changed", "reasons", "added"]
    assert shown.first.inner_text() == "Fees"
    assert MARKUP in shown.last.inner_text()
    assert page.locator("img, b").count() == 0
    page.get_by_text("Rewordings and moves").click()
    assert page.locator("tr.reworded:visible").count() == 1
    page.set_viewport_size({"width": 375, "height": 700})
    above, below = (page.locator(f"tr.changed .{it}").first.bounding_box() for it in ("old", "new"))
    assert below["y"] >= above["y"] + above["height"] - 1
    assert above["width"] > 300
