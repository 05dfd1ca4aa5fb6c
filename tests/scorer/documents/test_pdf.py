# ruff: noqa: E501
import textwrap

import pytest

from scorer import InputError

PARAGRAPHS = [
    "The tenant shall keep the premises in good repair, and shall notify the landlord of any damage.",
    "The landlord is responsible for the maintenance of the roof. He shall not enter without notice.",
    "The deposit is returned within 30 days after the keys are handed back to the well-known agent.",
    "Either party may end the lease by giving written notification to the other before the first of May.",
]  # fmt: skip
SCAN = "q 500 0 0 700 50 50 cm BI /W 1 /H 1 /BPC 8 /CS /G ID {} EI Q"


def text(words, x, y, size=10):
    return f"BT /F {size} Tf {x} {y} Td ({words}) Tj ET\n"


def write_pdf(path, *pages, annotations=""):
    font = "<</Font <</F <</Type /Font /Subtype /Type1 /BaseFont /Helvetica>> >> >>"
    kids = " ".join(f"{3 + 2 * at} 0 R" for at in range(len(pages)))
    objects = [
        "<</Type /Catalog /Pages 2 0 R>>",
        f"<</Type /Pages /Kids [{kids}] /Count {len(pages)}>>",
    ]
    for page in pages:
        objects += [
            f"<</Type /Page /Parent 2 0 R /MediaBox [0 0 600 800] /Resources {font} "
            f"/Annots [{annotations}] /Contents {len(objects) + 2} 0 R>>",
            f"<</Length {len(page)}>>\nstream\n{page}\nendstream",
        ]
    body = "".join(f"{at} 0 obj\n{its}\nendobj\n" for at, its in enumerate(objects, 1))
    path.write_text(f"%PDF-1.4\n{body}trailer <</Root 1 0 R>>\n%%EOF", encoding="ascii")
    return path


def typeset(path, paragraphs, width, height, columns=1, head="Lease of 4 Elm Road"):
    """`height` lines to a column. A long word may be broken at the end of a line."""
    whole = [its.replace("mainten", "main-ten") for its in paragraphs]
    lines = [
        line.replace("main-t", "maint")
        for its in whole
        for line in [*textwrap.wrap(its, width), ""]
    ]
    pages = []
    for start in range(0, len(lines), height * columns):
        page = text(head, 50, 770) + text(f"- {len(pages) + 1} -", 290, 30)
        for at, line in enumerate(lines[start : start + height * columns]):
            page += text(line, 50 + 270 * (at // height), 720 - 12 * (at % height))
        pages.append(page)
    return write_pdf(path, *pages)


@pytest.mark.parametrize(
    ("width", "height", "columns"), [(42, 5, 1), (42, 4, 2), (30, 7, 2), (90, 4, 1)]
)
def test_the_layout_of_pages_is_no_change_and_hides_none(scorer, tmp_path, width, height, columns):
    old = typeset(tmp_path / "old.pdf", PARAGRAPHS, 70, 6)
    new = typeset(tmp_path / "new.pdf", PARAGRAPHS, width, height, columns)
    (plain := tmp_path / "old.txt").write_text("\n\n".join(["Lease of 4 Elm Road", *PARAGRAPHS]))
    assert scorer.compare(old, new).changes == scorer.compare(plain, new).changes == ()
    edited = [its.replace("not ", "") for its in PARAGRAPHS]
    (change,) = scorer.compare(old, typeset(new, edited, width, height, columns)).changes
    assert (change.kind, change.text2) == ("changed", "He shall enter without notice.")


def test_a_running_head_is_compared_once(scorer, tmp_path):
    old, new = (
        typeset(tmp_path / n, PARAGRAPHS, 40, 4, head=f"{n} Elm Road") for n in ("40", "50")
    )
    assert [(its.kind, its.text2) for its in scorer.compare(old, new).changes] == [
        ("changed", "50 Elm Road")
    ]
    bare = typeset(tmp_path / "bare", PARAGRAPHS, 40, 4, head="")
    assert [(its.kind, its.text2) for its in scorer.compare(bare, new).changes] == [
        ("added", "50 Elm Road")
    ]


@pytest.mark.parametrize("step", [12, 20])
def test_clauses_of_one_line_are_not_taken_for_a_table(scorer, tmp_path, step):
    clauses = [(f"1.{at}", its) for at, its in enumerate(PARAGRAPHS, 1)]
    page = "".join(
        text(number, 50, 700 - step * at) + text(its, 90, 700 - step * at)
        for at, (number, its) in enumerate(clauses)
    )
    (plain := tmp_path / "a.txt").write_text("\n\n".join(map(" ".join, clauses)))
    assert not scorer.compare(plain, write_pdf(tmp_path / "a.pdf", page)).changes


SENTENCE = text("We will not sell it.", 50, 700)
HEAD = text("Task", 50, 700) + text("Landlord", 200, 700) + text("Tenant", 350, 700)


@pytest.mark.parametrize(
    ("old", "new"),
    [
        (SENTENCE, SENTENCE + "83 703 m 99 703 l S"),
        (SENTENCE, SENTENCE + "83 698 16 10 re f"),
        (SENTENCE, SENTENCE + "1 g 83 698 16 10 re f"),
        (SENTENCE, "1 g " + SENTENCE),
        (SENTENCE + SCAN.format("a"), SENTENCE + SCAN.format("b")),
        (SENTENCE, SENTENCE + "BT /F 60 Tf .7 .7 -.7 .7 200 300 Tm (VOID) Tj ET"),
        (
            text("The limit is 105", 50, 700),
            text("The limit is 10", 50, 700) + text("5", 112, 704, 6),
        ),
        tuple(HEAD + text("Roof", 50, 686) + text("X", x, 686) for x in (200, 350)),
        (SENTENCE, text("We will not sell it.", 50, 900)),
        tuple(HEAD + text("Roof", 50, 686) + f"{x} 686 m {x + 8} 694 l S" for x in (200, 350)),
        tuple(SENTENCE + text("No.", 50, 680) + f"30 {y} m 38 {y + 8} l S" for y in (700, 680)),
    ],
    ids=[
        *("struck", "blacked out", "whited out", "white", "picture", "watermark", "raised", "cell"),
        *("off the paper", "tick in another column", "tick in another row"),
    ],
)
def test_what_is_not_plain_text_is_accounted_for(scorer, tmp_path, old, new):
    old, new = write_pdf(tmp_path / "old.pdf", old), write_pdf(tmp_path / "new.pdf", new)
    assert scorer.compare(old, new).meaning_changed
    assert not scorer.compare(new, new).changes


def test_an_underline_is_no_change(scorer, tmp_path):
    new = write_pdf(tmp_path / "new.pdf", SENTENCE + "83 699 m 99 699 l S")
    assert not scorer.compare(write_pdf(tmp_path / "old.pdf", SENTENCE), new).changes


@pytest.mark.parametrize(
    "annotation",
    ["/Widget /FT /Tx /V ({})", "/Text /Contents ({})", "/Link /A <</S /URI /URI (/{})>>"],
)
def test_fields_comments_and_links_are_compared(scorer, tmp_path, annotation):
    annotation = f"<</Rect [50 697 140 710] /Subtype {annotation}>>"
    old, new = (write_pdf(tmp_path / n, SENTENCE, annotations=annotation.format(n)) for n in "19")
    assert scorer.compare(old, new).meaning_changed


def test_a_page_with_no_text_never_passes(scorer, tmp_path):
    path = write_pdf(tmp_path / "a.pdf", SENTENCE, SCAN.format("a"))
    (change,) = scorer.compare(path, path).changes
    assert (change.kind, str(change.place2)) == ("changed", "page 2")
    with pytest.raises(InputError, match="OCR"):
        scorer.compare(write_pdf(path, SCAN.format("a")), path)
