"""`compare` on Word files against the PDF files that LibreOffice makes of them."""

import gzip
import json
import random
import shutil
import subprocess
from collections.abc import Iterator
from itertools import islice
from pathlib import Path

from scorer.documents.pdf import read_pages
from tools import word_files as word
from tools.benchmark.context import Context
from tools.gold import ARTICLES
from tools.markdown import markdown

_WORDS = 7000
_FIRST_ARTICLE = 2000
"""The reader was worked out on earlier ones."""
_LAYOUTS = {
    "One column": set(),
    "Running heads, justified and hyphenated": {"heads", "hyphens"},
    "Two columns, with those too": {"heads", "hyphens", "columns"},
    "Numbered clauses, bullets and tables": {"heads", "lists"},
    "Footnotes": {"heads", "notes"},
}


def against_pdf(context: Context, first: int = _FIRST_ARTICLE) -> Iterator[str]:
    """Word files against their own PDF.

    Five Word files are made of Wikipedia articles, and each is compared with the PDF that
    LibreOffice makes of it. Nothing has changed, so whatever is reported is a false alarm. The
    layouts were in view while the reader was written, but these articles were not.
    """
    if not (office := shutil.which("soffice")):
        yield "LibreOffice is not installed, so this was not measured."
        return
    with gzip.open(ARTICLES / "enwiki-2015-01.jsonl.gz", "rt", encoding="utf-8") as lines:
        articles = map(json.loads, islice(lines, first, None))
        paths = [
            _written(context.scratch / f"{at}.docx", articles, features)
            for at, features in enumerate(_LAYOUTS.values())
        ]
    profile = f"-env:UserInstallation={(context.scratch / 'office').as_uri()}"
    command = [office, profile, "--headless", "--convert-to", "pdf", *map(str, paths)]
    subprocess.run(command, cwd=context.scratch, check=True, capture_output=True)
    rows = []
    for name, path in zip(_LAYOUTS, paths, strict=True):
        pdf = path.with_suffix(".pdf")
        found = context.scorer.compare(path, pdf)
        reported = max(a - b for a, b in zip(found.sentences, found.unchanged, strict=True))
        pages, sentences = len(read_pages(pdf.read_bytes())), found.sentences[0]
        rows.append([name, pages, sentences, reported, f"{reported / sentences:.1%}"])
    yield markdown(["Layout", "Pages", "Sentences", "Reported, as any kind", "Share"], rows)


def _written(path: Path, articles: Iterator[dict[str, str]], features: set[str]) -> Path:
    chance, body, notes, words = random.Random(0), "", list[str](), 0
    while words < _WORDS:
        article = next(articles)
        body += word.paragraph(article["title"], word.HEADING)
        for text in filter(str.strip, article["text"].split("\n")[:25]):
            words, draw = words + len(text.split()), chance.random()
            if "notes" in features and draw < 0.3 and len(text) < 400:
                raised = '<w:r><w:rPr><w:vertAlign w:val="superscript"/></w:rPr>'
                note = f"{raised}<w:footnoteRef/></w:r>" + word.run(
                    f" {text}", '<w:sz w:val="18"/>'
                )
                notes.append(
                    f'<w:footnote w:id="{len(notes) + 1}">{word.paragraph(note)}</w:footnote>'
                )
                mark = f'{raised}<w:footnoteReference w:id="{len(notes)}"/></w:r>'
                body += word.paragraph(word.run(f"See the note on {article['title']}.") + mark)
            elif "lists" in features and draw < 0.1:
                cells = iter(text.split() * 50)
                rows = [[" ".join(islice(cells, size)) for size in (2, 1, 7)] for _ in range(4)]
                body += word.table(*rows) + word.paragraph("")
            elif "lists" in features and draw < 0.7:
                kind = word.BULLETS if draw < 0.25 else word.CLAUSES
                body += word.item(text, kind, int(draw > 0.5))
            else:
                body += word.paragraph(text, '<w:jc w:val="both"/>' * ("hyphens" in features))
    parts = {"footnotes": "".join(notes)} if notes else {}
    if "heads" in features:
        parts["header"] = word.paragraph("Selected articles, second edition")
        count = word.run("Page ") + word.field("PAGE", "1") + word.run(" of ")
        parts["footer"] = word.paragraph(count + word.field("NUMPAGES", "1"))
    if "hyphens" in features:
        parts["settings"] = "<w:autoHyphenation/>"
    margins = " ".join(f'w:{side}="1440"' for side in ("top", "bottom", "left", "right"))
    section = f'<w:pgMar {margins} w:header="720" w:footer="720"/>'
    section += '<w:cols w:num="2" w:space="400"/>' * ("columns" in features)
    return word.write_docx(path, body, parts, section)
