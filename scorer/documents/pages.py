"""Telling running heads and page numbers from the text that flows from page to page."""

import re
from collections.abc import Iterator, Sequence
from itertools import dropwhile

from scorer.documents.paragraphs import Paragraph
from scorer.documents.sentences import NUMBER
from scorer.text.spans import tidy

PAGE_NUMBER = "\ue000"
"""Stands for the number of a page, or for how many there are."""

_NUMBER = re.compile(r"(?<![\w.,])\d{1,4}(?![\w]|[.,]\d)")
_AROUND = r"[-\s|\u2013\u2014\u00b7\u2022,\[\]()]{0,5}"
_PHRASE = re.compile(
    rf"{_AROUND}(?:\bp(?:age|\.) ?)?{PAGE_NUMBER}(?: ?(?:of|/) ?(?:{PAGE_NUMBER}|\d+))?{_AROUND}",
    re.IGNORECASE,
)
_PAGE_LINE = re.compile(
    r"^[ \t]*(?:page (\d{1,4})(?: of \d+)?|- ?(\d{1,4}) ?-)[ \t]*$", re.I | re.M
)
_UNNUMBERED_PAGES = 10
"""A number further than this from the count of pages may be an invoice's, or an article's."""
_EDGE, _LONGEST_HEAD = 2, 300


def without_page_number(line: str) -> str:
    return _PHRASE.sub(" ", line).strip() if PAGE_NUMBER in line else line


def running_heads(edges: Sequence[Sequence[str]]) -> list[list[str]]:
    """Given each page's lines from one edge inwards, what the first few say if they run on.

    A line runs on if a page nearby has it too, but for a number that goes up with the pages, and if
    at least half of the pages have such a line there. Others are only repeated by chance.
    """
    found: list[list[str]] = [[] for _ in edges]
    for depth in range(_EDGE):
        forms = [
            dict(_forms(lines[depth], at)) if len(found[at]) == depth < len(lines) else {}
            for at, lines in enumerate(edges)
        ]
        running = {}
        for at, own in enumerate(forms):
            nearby = [*forms[max(at - 2, 0) : at], *forms[at + 1 : at + 3]]
            for form, said in own.items():
                if form == ("", 0) or sum(form in its for its in nearby) > (form[0] is None):
                    running[at] = said
        for at, said in running.items() if 2 * len(running) >= len(edges) else ():
            found[at].append(said)
    return found


def _forms(line: str, page: int) -> Iterator[tuple[tuple[str | None, int | None], str]]:
    """The ways in which the line may recur on other pages, each with what it then says.

    A form is some words and the distance of a number from the page's own. None stands for any.
    """
    yield (line := tidy(line), None), line
    for number in _NUMBER.finditer(line) if len(line) < _LONGEST_HEAD else ():
        before, after = line[: number.start()], line[number.end() :]
        rest = tidy(without_page_number(before + PAGE_NUMBER + after))
        if abs(offset := int(number[0]) - page - 1) <= _UNNUMBERED_PAGES or not rest:
            if not after or (not before and after[0] == " "):
                yield (None, offset), rest
            yield (rest, offset), rest


def text_paragraphs(text: str) -> tuple[list[Paragraph], list[str]]:
    """Of plain text, and its running heads. A form feed or a line such as "Page 2" ends a page."""
    text = "\f".join("\n".join(page.splitlines()) for page in text.split("\f"))
    numbers = [int(its[1] or its[2]) for its in _PAGE_LINE.finditer(text.replace("\f", "\n"))]
    if len(numbers) > 1 and numbers == list(range(numbers[0], numbers[0] + len(numbers))):
        text = "\f".join(_PAGE_LINE.sub("\f", page) for page in text.split("\f"))
    pages = [_lines(page) for page in text.split("\f") if page.strip()]
    heads: list[str] = []
    for step in (1, -1) if len(pages) > 1 else ():
        edges = [list(filter(str.strip, page[::step])) for page in pages]
        for page, running in zip(pages, running_heads(edges), strict=True):
            for _ in running:
                page[:] = _lines("\n".join(page[1:] if step > 0 else page[:-1]))
            heads += running
    flow = "\n".join(line for page in pages for line in page)
    parts = re.split(r"\n\s*\n", flow)
    return [Paragraph(part, is_code=_is_in_columns(part)) for part in parts], heads


def _lines(page: str) -> list[str]:
    return list(dropwhile(lambda line: not line.strip(), page.rstrip().split("\n")))


def _is_in_columns(paragraph: str) -> bool:
    """In a table that is typed out, only the spaces say which column a value is in."""
    lines = [line.strip() for line in paragraph.split("\n")]
    gaps = [re.split(r"\t| {3}", line)[0] for line in lines if "\t" in line or "   " in line]
    return sum(not NUMBER.fullmatch(first) for first in gaps) > max(len(lines) / 2, 1)
