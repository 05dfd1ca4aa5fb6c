import random
import textwrap
import zipfile

import pytest

from samples import REQUESTS, SENTENCES
from scorer import InputError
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


def write_docx(path, body, header="Draft"):
    namespace = 'xmlns:w="http://schemas.openxmlformats.org/wordprocessingml/2006/main"'
    with zipfile.ZipFile(path, "w") as archive:
        archive.writestr(
            "word/document.xml", f"<w:document {namespace}><w:body>{body}</w:body></w:document>"
        )
        archive.writestr("word/header1.xml", f"<w:hdr {namespace}>{paragraph(header)}</w:hdr>")
    return path


def paragraph(text):
    return f"<w:p><w:r><w:t>{text}</w:t></w:r></w:p>"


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
        ("European Union", "european union", ["reworded"]),
        (" Late payments bear interest.", "", ["removed"]),
        ("interest.", "interest. Tulips open in April.", ["added"]),
        ("Late payments bear interest.", "Tulips open in April.", ["removed", "added"]),
    ],
)
def test_each_kind_of_edit(scorer, before, after, expected):
    found = scorer.compare_texts(TERMS, TERMS.replace(before, after))
    assert kinds(found) == expected
    assert found.meaning_changed == (expected != ["reworded"])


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


def test_markup_gives_what_a_reader_sees():
    page = (
        "<style>p {}</style><h1>Fees &amp; tax</h1><p>Pay <b>now</b><del> or later</del>.<p>See "
        "<a href='/a'>this</a><s>never closed</p><table><tr><td><p>Gold</p><td>5<tr><td>Tin<td>1"
    )
    assert texts_in(page, "html") == [
        "Fees & tax",
        "Pay now.",
        "See this (/a)",
        "Gold | 5",
        "Tin | 1",
    ]


@pytest.mark.parametrize(
    "text", ["See [the form](/forms/{}).", "![A map](map{}.png)", "```\nrun  --fast{}\n```"]
)
def test_links_pictures_and_code_are_compared(scorer, text):
    assert scorer.compare_texts(text.format(1), text.format(2), format="markdown").meaning_changed


def test_one_text_is_the_same_in_every_format(scorer, tmp_path):
    clauses = [*CLAUSES, "Draft"]
    files = {
        "a.txt": "\ufeff" + "\r\n\r\n".join(clauses),
        "a.md": "\n".join(f"1. {text}" for text in clauses).replace("Fees", "**Fees**"),
        "a.html": "".join(f"<p>{textwrap.fill(text, 40)}</p>" for text in clauses),
    }
    word = write_docx(tmp_path / "a.docx", "".join(map(paragraph, CLAUSES)))
    for name, text in files.items():
        (tmp_path / name).write_bytes(text.encode())
        found = scorer.compare(word, tmp_path / name)
        assert (found.changes, found.sentences) == ((), (9, 9))


def test_equations_are_said_to_be_left_out(scorer, tmp_path):
    equation = '<oMath xmlns="http://schemas.openxmlformats.org/officeDocument/2006/math"/>'
    path = write_docx(tmp_path / "a.docx", f"<w:p>{equation}</w:p>")
    assert "has equations" in scorer.compare(path, path).warnings[0]


TICK = (
    '<w:sdt><w:sdtPr><checkbox xmlns="http://schemas.microsoft.com/office/word/2010/wordml" '
    'xmlns:x="http://schemas.microsoft.com/office/word/2010/wordml"><checked x:val="{}"/>'
    "</checkbox></w:sdtPr><w:sdtContent><w:r><w:t>?</w:t></w:r></w:sdtContent></w:sdt>"
)


@pytest.mark.parametrize(
    ("part", "markup"),
    [
        ("", '<w:fldSimple w:instr="REF fee"><w:r><w:t>{}</w:t></w:r></w:fldSimple>'),
        ("", '<w:dir w:val="rtl"><w:r><w:t>{}</w:t></w:r></w:dir>'),
        ("", TICK),
        ("diagrams/data1", "<data><p><r><t>Step {}</t></r></p></data>"),
        ("charts/chart1", "<chart><ser><v>Sales</v><v>{}</v></ser></chart>"),
    ],
    ids=["field", "direction", "tick", "SmartArt", "chart"],
)
def test_a_change_in_any_part_of_a_word_file_is_reported(scorer, tmp_path, part, markup):
    for value in "01":
        inside = "" if part else markup.format(value)
        path = write_docx(tmp_path / value, f"<w:p><w:r><w:t>Paid: </w:t></w:r>{inside}</w:p>")
        with zipfile.ZipFile(path, "a") as archive:
            archive.writestr(f"word/{part or 'unused'}.xml", markup.format(value))
    assert [c.kind for c in scorer.compare(tmp_path / "0", tmp_path / "1").changes] == ["changed"]


def test_words_that_cannot_be_read_are_said_to_be_left_out(scorer, tmp_path):
    path = write_docx(tmp_path / "a.docx", f"<w:odd>{paragraph('Hidden.')}</w:odd><w:empty/>")
    assert scorer.compare(path, path).warnings[0].endswith("'odd', which are not compared.")


def test_tracked_changes_are_read_as_accepted(scorer, tmp_path):
    tracked = (
        "<w:p><w:r><w:t>Pay in </w:t></w:r><w:del><w:r><w:delText>30</w:delText></w:r></w:del>"
        "<w:ins><w:r><w:t>14</w:t></w:r></w:ins><w:r><w:t> days.</w:t></w:r></w:p>"
    )
    old = write_docx(tmp_path / "a.docx", paragraph("Pay in 30 days."))
    (change,) = scorer.compare(old, write_docx(tmp_path / "b.docx", tracked)).changes
    assert change.text2 == "Pay in 14 days."


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"%PDF-1.7", "a PDF file"),
        (b"PK\x03\x04cut", "not a whole .docx"),
        (b"caf\xe9", "--encoding"),
    ],
)
def test_a_file_that_cannot_be_read_is_refused(scorer, tmp_path, content, message):
    (path := tmp_path / "file").write_bytes(content)
    with pytest.raises(InputError, match=message):
        scorer.compare(path, path)


def test_the_page_hides_rewordings_and_keeps_markup_as_text(scorer, page, tmp_path):
    new = TERMS.replace("weekdays, and it", "weekdays. It") + "\n\n" + MARKUP
    scorer.compare_texts(TERMS, new).save(tmp_path / "page.html")
    page.goto((tmp_path / "page.html").as_uri())
    assert page.locator("tr.reworded").is_visible()
    page.get_by_label("Hide rewordings").check()
    assert not page.locator("tr.reworded").is_visible()
    assert MARKUP in page.inner_text("tr.added")
    assert page.locator("img, b").count() == 0
