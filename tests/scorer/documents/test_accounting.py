# ruff: noqa: E501
import json
import random
import re
import zipfile

import pytest

from scorer import InputError
from scorer.documents.reading import paragraphs_of, read_files
from scorer.documents.sentences import sentences_of
from tools.benchmark.documents import is_right
from tools.gold import DATA
from tools.word_files import (
    BULLETS,
    HEADING,
    TICKED,
    UNTICKED,
    field,
    item,
    paragraph,
    run,
    table,
    write_docx,
)

CASES = DATA.parent / "cases" / "documents"


def sentences_in(path):
    return sentences_of(read_files(path, path, None, None)[0].paragraphs)


def compared_in_word(scorer, folder, old, new):
    """Each version is a body, or a body and other parts."""
    versions = (its if isinstance(its, tuple) else (its,) for its in (old, new))
    return scorer.compare(*(write_docx(folder / f"{at}", *its) for at, its in enumerate(versions)))


@pytest.mark.skipif(not CASES.is_dir(), reason="The cases are not beside the repository.")
def test_the_known_cases(scorer):
    cases = map(json.loads, (CASES / "expected.jsonl").read_text("utf-8").splitlines())
    assert [case["name"] for case in cases if not is_right(scorer, CASES, case)] == []


def test_markup_gives_what_a_reader_sees():
    page = (
        "<style>p {}</style><h1>Fees &amp; tax</h1><p>Pay <b>now</b><del> or later</del>.<p>See "
        "<a href='/a'>this</a><s>never closed</p><table><tr><td><p>Gold</p><td>5<tr><td>Tin<td>1"
        "<td>10<sup>3</sup>"
    )
    assert [its.text for its in sentences_of(paragraphs_of(page, "html"))] == [
        *("Fees & tax", "Pay now.", "See this (/a)", "Gold | 5", "Tin | 1 | 10³")
    ]


def test_one_text_is_the_same_in_every_format(scorer, tmp_path):
    clauses = ["Fees are due in 30 days. Late payments bear interest.", "Support is free."]
    files = {
        "a.txt": "\ufeffTerms\r\n\r\n" + "\r\n\r\n".join(clauses),
        "a.md": "# Terms\n" + "\n".join(f"1. {it}" for it in clauses).replace("Fees", "**Fees**"),
        "a.html": "<h1>Terms</h1>" + "".join(f"<p>{it}</p>" for it in clauses).replace(" ", "\n"),
    }
    body = paragraph("Terms", HEADING) + "".join(map(item, clauses))
    word = write_docx(tmp_path / "a.docx", body)
    for name, text in files.items():
        (tmp_path / name).write_bytes(text.encode())
        found = scorer.compare(word, tmp_path / name)
        assert (found.changes, found.sentences) == ((), (4, 4))


MARKDOWN = [
    *("# @", "@", "**@** *@*", "- @\n  - @", "1. @\n2. @", "> @", "`@`", "```\n@\n```", "    @"),
    *("| @ | @ |\n|-|-|\n| @ | @ | @ |", "[@](/a '@')", "![@](a.png)", "~~@~~", "<@>", "a<sup>@</sup>"),
    *("Use <script> @", "<script>\n@", "Use <s> @", "<div>@</div>", "<details><summary>@</summary>@</details>"),
    *("A note.[^a]\n\n[^a]: @", "- [x] @", "<textarea> @", "Use <!-- @", "[unused]: /a '@'"),
]  # fmt: skip
HTML = [
    *("<h2>@</h2>", "<p>@<p>@", "<ul><li>@<ol><li>@</ol></ul>", "<pre>@</pre>", "<del>@</del>", "@"),
    *("<table><caption>@</caption><tr><th>@<td>@<table><tr><td>@</table></table>", "<odd-one>@</odd-one>"),
    *("<input value='@'>", "<input placeholder='@'>", "<textarea>@</textarea>", "<img alt='@'>"),
    *("<select><option>@<option selected>@</select>", "<svg><text>@</text></svg>", "<button>@</button>"),
    *("<math><mi>@</mi></math>", "<p>a<sub>@</sub>", "<iframe srcdoc='@'></iframe>", "<p hidden>@</p>"),
    *("<style>p::after {content: '@'}</style>", "<script>show('@')</script>", "<abbr title='@'>a</abbr>"),
]  # fmt: skip
WORD = [
    *(paragraph("@"), paragraph("@", HEADING), item("@"), item("@", BULLETS), table(["@", "@"], ["@", ""])),
    *(paragraph(run("a") + run("@", f"<w:{its}/>")) for its in ("b", "strike", "dstrike", "vanish", "caps")),
    paragraph(run("a") + run("@", '<w:vertAlign w:val="superscript"/>')),
    paragraph(field("REF fee", "@")),
    paragraph(field("MACROBUTTON none @", "")),
    *(paragraph(f"<w:{its}>{run('@')}</w:{its}>") for its in ("ins", "smartTag", "hyperlink", "odd")),
    f"<w:sdt><w:sdtContent>{paragraph('@')}</w:sdtContent></w:sdt>",
    paragraph("<m:oMath><m:r><m:t>@</m:t></m:r></m:oMath>"),
    paragraph('<w:r><w:pict><v:shape><v:textpath string="@"/></v:shape></w:pict></w:r>'),
    paragraph(f"<w:r><w:pict><w:txbxContent>{paragraph('@')}</w:txbxContent></w:pict></w:r>"),
    paragraph('<w:r><w:fldChar><w:ddList><w:listEntry w:val="@"/></w:ddList></w:fldChar></w:r>'),
]  # fmt: skip
WORD_PARTS = {
    "header": paragraph("@"),
    "footer": table(["@", "@"]),
    "comments": f"<w:comment>{paragraph('@')}</w:comment>",
    "footnotes": f'<w:footnote w:id="1">{paragraph("@")}</w:footnote>',
    "unknown": "@",
}
WORDS = "rent 30 roof, May keys 4.5% not Ann $12 due. x".split()


@pytest.mark.parametrize(("form", "pieces"), [("md", MARKDOWN), ("html", HTML), ("docx", WORD)])
def test_a_change_of_any_visible_character_is_reported(fast, tmp_path, form, pieces):
    chance = random.Random(0)

    def written(name, template, texts):
        texts = iter(texts)
        body, *parts = re.sub("@", lambda _: next(texts), template).split("\0")
        if form == "docx":
            return write_docx(tmp_path / name, body, dict(zip(WORD_PARTS, parts, strict=True)))
        (path := tmp_path / f"{name}.{form}").write_text(body, encoding="utf-8")
        return path

    template = "\n\n".join(chance.sample(pieces, len(pieces)))
    template += "".join(f"\0{its}" for its in WORD_PARTS.values()) * (form == "docx")
    texts = [f"Lot {' '.join(chance.sample(WORDS, 3))}" for _ in range(template.count("@"))]
    old = written("old", template, texts)
    assert not fast.compare(old, written("new", template, texts)).changes
    for which, text in enumerate(texts):
        at = chance.choice([at for at, letter in enumerate(text) if letter != " "])
        edited = text[:at] + chance.choice(["", "q", "7", "q" + text[at]]) + text[at + 1 :]
        new = written("new", template, [*texts[:which], edited, *texts[which + 1 :]])
        assert fast.compare(old, new).changes, (template.split("@")[which], edited)


SHEET = "<style>.a {display: none} .b {color: navy} em, #c {opacity: 0}</style>"


@pytest.mark.parametrize(
    ("tag", "is_reported"),
    [
        *((tag, True) for tag in ("s", "sup", "em", "template", "noscript", "b hidden", "b id=c")),
        *((f"b class={name}", name != "b") for name in ("a", "b", "unknown")),
        *((f"b style='{its}'", True) for its in ("font-size:0", "color:#fff", "margin-left:-99em")),
        *((f"b style='{its}'", False) for its in ("font-weight:bold", "color:#333; margin:0 4px")),
        *((tag, False) for tag in ("b", "u", "span lang=en", "ins")),
    ],
)
def test_markup_that_may_hide_a_word_is_reported(scorer, tag, is_reported):
    old, new = (
        f"{SHEET}<p>We will {it} sell it." for it in ("not", f"<{tag}>not</{tag.split()[0]}>")
    )
    assert scorer.compare_texts(old, new, format="html").meaning_changed == is_reported


@pytest.mark.parametrize(
    ("form", "text", "old", "new"),
    [
        ("html", "<style>.x {{display: {}}}</style><p class=x>Hi.", "block", "none"),
        ("html", "<p>Agreed: <input type=radio {}>", "", "checked"),
        ("html", "<select><option>Yes<option {}>No</select>", "", "selected"),
        ("html", "<ol {}><li>Pay.<li>Go.</ol>", "", "reversed"),
        ("html", "<p>Hi.<iframe src={}></iframe>", "a", "b"),
        ("html", "<p>Hi.<script>show({}", "1", "2"),
        ("html", "<p><img src='data:image/png,{}'>", "a", "b"),
        ("html", "<p>Hi.<![odd {}]>", "1", "2"),
        ("markdown", "---\naccess:\n  admin: yes\n{}public: yes\n---\nHi.", "", "  "),
        ("markdown", "See [my-bank.com]({}).", "https://my-bank.com", "https://mybank.com"),
        ("markdown", "See [example.org]({}://example.org).", "https", "http"),
        ("markdown", "- [{}] Tested", " ", "x"),
        ("markdown", "Run `make {}` to start.", "test", "tests"),
        ("markdown", "![A map](map{}.png)", "1", "2"),
        ("markdown", "```\nrun {}fast\n```", "--", "-"),
    ],
)
def test_what_is_not_prose_must_be_equal(scorer, form, text, old, new):
    assert scorer.compare_texts(text.format(old), text.format(new), format=form).meaning_changed


def test_a_comment_is_quoted_where_it_stands(scorer):
    old, new = (f"Pay now. <!-- {its} -->\n\nGo home." for its in ("agreed", "disputed"))
    (change,) = scorer.compare_texts(old, new, format="markdown").changes
    assert change.text2 == "Pay now."
    assert '"disputed"' in change.reasons()[0]


def test_a_line_may_break_within_a_link(scorer):
    old, new = (f"Before you start, read [the{gap}guide](/a)." for gap in " \n")
    assert not scorer.compare_texts(old, new, format="markdown").changes


def _styled(properties):
    style = f'<w:style w:styleId="A"><w:rPr>{properties}</w:rPr></w:style>'
    style += '<w:style w:styleId="B"><w:basedOn w:val="A"/></w:style>'
    runs = run("We will ") + run("not ", '<w:rStyle w:val="B"/>') + run("sell it.")
    return paragraph(runs), {"styles": style}


@pytest.mark.parametrize(
    ("properties", "is_reported"),
    [
        *(
            (its, True)
            for its in ("vanish", "dstrike", 'color w:val="FFFFFF"', 'sz w:val="2"', "odd")
        ),
        *((its, True) for its in ('highlight w:val="black"', 'shd w:fill="000000"')),
        *(
            (its, False)
            for its in ("b", 'strike w:val="0"', 'color w:val="C00000"', 'sz w:val="28"')
        ),
    ],
)
def test_a_word_style_that_may_hide_a_word_is_reported(scorer, tmp_path, properties, is_reported):
    found = compared_in_word(scorer, tmp_path, _styled(""), _styled(f"<w:{properties}/>"))
    assert [its.kind for its in found.changes] == ["changed"] * is_reported


PICTURE = (
    "<w:r><w:drawing><inline><docPr {}/><graphic><graphicData><pic><blipFill/></pic>"
    "</graphicData></graphic></inline></w:drawing></w:r>"
)


@pytest.mark.parametrize(
    "markup",
    [
        '<w:sdt><w:sdtPr><w14:checkbox><w14:checked w14:val="{}"/></w14:checkbox></w:sdtPr></w:sdt>',
        '<w:r><w:fldChar><w:checkBox><w:default w:val="{}"/></w:checkBox></w:fldChar></w:r>',
        '<w:r><w:sym w:font="Wingdings" w:char="F0F{}"/></w:r>',
        field('HYPERLINK "https://example.org/{}"', "here"),
        PICTURE.format('descr="Plan {}"'),
        PICTURE.format('hidden="{}"'),
        field("PAGE", "No. {}"),
    ],
)
def test_ticks_symbols_and_links_in_word(scorer, tmp_path, markup):
    versions = (paragraph(run("Paid: ") + markup.format(value)) for value in "01")
    assert [its.kind for its in compared_in_word(scorer, tmp_path, *versions).changes] == [
        "changed"
    ]


TAB, COMMENT = "<w:r><w:tab/></w:r>", '<w:r><w:commentReference w:id="1"/></w:r>'
FIRST, SECOND = (f'<w:r><w:footnoteReference w:id="{at}"/></w:r>' for at in (1, 2))
NOTES = {
    "comments": f'<w:comment w:id="1">{paragraph("We do not accept this.")}</w:comment>',
    "footnotes": "".join(
        f'<w:footnote w:id="{at}">{paragraph(text)}</w:footnote>'
        for at, text in enumerate(["It holds only in Ireland.", "It holds for one year."], 1)
    ),
}
MAIL, CHAT = run("Mail is free of charge. "), run("Chat is free of charge. ")


@pytest.mark.parametrize(
    ("old", "new"),
    [
        (paragraph(MAIL + COMMENT) + paragraph(CHAT), paragraph(MAIL) + paragraph(CHAT + COMMENT)),
        (paragraph(MAIL + FIRST + CHAT + SECOND), paragraph(MAIL + SECOND + CHAT + FIRST)),
        tuple(paragraph(run("Roof") + TAB * count + run("X")) for count in (1, 2)),
        tuple(
            item("Not for:") + item("loss,", depth=2) + paragraph("unless it was careless.", its)
            for its in ("", '<w:ind w:left="1440"/>')
        ),
        (paragraph(run("m")), paragraph(run("m", '<w:rFonts w:ascii="Symbol"/>'))),
    ],
    ids=["comment moved", "notes exchanged", "tabs", "proviso indented", "Greek font"],
)
def test_the_same_words_set_another_way_in_word(scorer, tmp_path, old, new):
    assert compared_in_word(scorer, tmp_path, (old, NOTES), (new, NOTES)).meaning_changed


def test_a_new_header_is_reported_though_the_body_has_its_words(scorer, tmp_path):
    body = paragraph("Draft")
    assert compared_in_word(scorer, tmp_path, body, (body, {"header": body})).meaning_changed


def test_an_empty_file_is_not_a_word_file(scorer, tmp_path):
    (path := tmp_path / "a.docx").touch()
    with pytest.raises(InputError, match=r"not a whole \.docx"):
        scorer.compare(path, path)


def test_a_tick_list_is_read(scorer, tmp_path):
    found = compared_in_word(scorer, tmp_path, item("Doors", UNTICKED), item("Doors", TICKED))
    assert [(its.kind, its.text2) for its in found.changes] == [("changed", "☒ Doors")]


def test_a_part_that_is_not_compared_is_reported_with_its_place(scorer, tmp_path):
    body = paragraph("Fees", HEADING) + paragraph('<w:r><w:object r:id="sheet"/></w:r>')
    (change,) = compared_in_word(scorer, tmp_path, *((body, {"sheet": n}) for n in "19")).changes
    assert (change.kind, change.place2.heading) == ("changed", "Fees")
    assert change.reasons() == ["Not compared: the embedded file differs."]
    (change,) = compared_in_word(scorer, tmp_path, paragraph("Fees", HEADING), body).changes
    assert (change.kind, change.reasons()) == ("changed", ["Not compared: the embedded file came."])


def test_clauses_have_the_numbers_that_word_shows(tmp_path):
    depths = [0, 1, 1, None, 1, 2, 2, 3, 3, 0, 1]
    body = "".join(paragraph("Plain.") if at is None else item("Pay.", depth=at) for at in depths)
    assert [its.number for its in sentences_in(write_docx(tmp_path / "a", body))] == [
        *("1.", "1.1", "1.2", "", "1.3", "(a)", "(b)", "(i)", "(ii)", "2.", "2.1")
    ]


def test_layout_in_word_is_no_change(scorer, tmp_path):
    cap = paragraph("W", '<w:framePr w:dropCap="drop"/>')
    rest = run("inter came ") + '<w:r><w:br w:type="page"/></w:r><w:proofErr/>' + run("early.")
    old = paragraph("Winter came early."), {"footer": paragraph(field("PAGE", "1"))}
    new = cap + paragraph(rest), {"footer": paragraph(run("Page ") + field("PAGE", "7"))}
    assert not compared_in_word(scorer, tmp_path, old, new).changes


def test_tracked_changes_are_read_as_accepted(scorer, tmp_path):
    edit = f"<w:del><w:r><w:delText>30</w:delText></w:r></w:del><w:ins>{run('14')}</w:ins>"
    new = paragraph(run("Pay in ") + edit + run(" days."))
    (change,) = compared_in_word(scorer, tmp_path, paragraph("Pay in 30 days."), new).changes
    assert change.text2 == "Pay in 14 days."


def test_a_note_that_moves_to_another_sentence_is_a_change(scorer, tmp_path):
    mark = '<w:r><w:footnoteReference w:id="1"/></w:r>'
    notes = {"footnotes": f'<w:footnote w:id="1">{paragraph("In Ireland.")}</w:footnote>'}
    first, second = run("Mail is free."), run(" Chat is free.")
    old, new = ((paragraph(its), notes) for its in (first + mark + second, first + second + mark))
    assert compared_in_word(scorer, tmp_path, old, new).meaning_changed


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"%PDF-1.7", "damaged or locked PDF"),
        (b"{\\rtf1", "an RTF file"),
        (b"PK\x03\x04cut", "not a whole .docx"),
        (b"caf\xe9", "--encoding"),
    ],
)
def test_a_file_that_cannot_be_read_is_refused(scorer, tmp_path, content, message):
    (path := tmp_path / "file").write_bytes(content)
    with pytest.raises(InputError, match=message):
        scorer.compare(path, path)


def test_an_archive_that_is_not_a_word_file_is_refused(scorer, tmp_path):
    with zipfile.ZipFile(path := tmp_path / "a.xlsx", "w") as archive:
        archive.writestr("xl/workbook.xml", "<workbook/>")
    with pytest.raises(InputError, match=r"not a whole \.docx"):
        scorer.compare(path, path)
