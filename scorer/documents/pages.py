"""Telling running heads and page numbers from the text that flows from page to page."""

import re
from collections.abc import Iterator, Sequence

from scorer.documents.paragraphs import Paragraph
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
_EDGE = 2


def without_page_number(line: str) -> str:
    return _PHRASE.sub(" ", line).strip() if PAGE_NUMBER in line else line


def running_heads(edges: Sequence[Sequence[str]]) -> list[dict[str, str]]:
    """Given the lines at one edge of each page, those that run on, and what each of them says.

    A line runs on if a page nearby has it too, but for a number that goes up with the pages.
    """
    forms = [
        {its: line for line in lines for its in _forms(line, at)} for at, lines in enumerate(edges)
    ]
    found = []
    for at, own in enumerate(forms):
        nearby = [*forms[max(at - 2, 0) : at], *forms[at + 1 : at + 3]]
        shared = (its for its in own if its == ("", 0) or any(its in other for other in nearby))
        found.append({own[its]: its[0] for its in shared})
    return found


def _forms(line: str, page: int) -> Iterator[tuple[str, int | None]]:
    """The line as it is, and with each number taken for the page's, less the count of pages."""
    yield tidy(line), None
    for number in _NUMBER.finditer(line):
        masked = line[: number.start()] + PAGE_NUMBER + line[number.end() :]
        rest, offset = tidy(without_page_number(masked)), int(number[0]) - page - 1
        if abs(offset) <= _UNNUMBERED_PAGES or not rest:
            yield rest, offset


def text_paragraphs(text: str) -> tuple[list[Paragraph], list[str]]:
    """Of plain text, and its running heads. A form feed or a line such as "Page 2" ends a page."""
    text = "\f".join("\n".join(page.splitlines()) for page in text.split("\f"))
    numbers = [int(its[1] or its[2]) for its in _PAGE_LINE.finditer(text.replace("\f", "\n"))]
    if len(numbers) > 1 and numbers == list(range(numbers[0], numbers[0] + len(numbers))):
        text = "\f".join(_PAGE_LINE.sub("\f", page) for page in text.split("\f"))
    pages = [page.strip().split("\n") for page in text.split("\f") if page.strip()]
    heads: list[str] = []
    for step in (1, -1) if len(pages) > 1 else ():
        edges = [list(filter(str.strip, page[::step]))[:_EDGE] for page in pages]
        for page, running in zip(pages, running_heads(edges), strict=True):
            while page and (page[min(step, 0)] in running or not page[min(step, 0)].strip()):
                heads.append(running.pop(page.pop(min(step, 0)), ""))
    flow = "\n".join(line for page in pages for line in page)
    return [Paragraph(part) for part in re.split(r"\n\s*\n", flow)], heads
