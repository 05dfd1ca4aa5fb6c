"""What a reader yields, and which pages are articles."""

from typing import NamedTuple

from indexer.corpus.editions import Edition

REDIRECT, DISAMBIGUATION, OTHER_NAMESPACE, EMPTY = (
    "redirect",
    "disambiguation",
    "other namespace",
    "empty",
)


class Page(NamedTuple):
    title: str
    text: str
    is_wikitext: bool = False
    left_out: str | None = None
    """Why the page is no article, where its format says so outright."""
    templates: tuple[str, ...] = ()
    """Those that it uses, where its format lists them."""


def reason_to_leave_out(page: Page, edition: Edition) -> str | None:
    """For a page in plain text, whose format may not have marked it."""
    if page.left_out:
        return page.left_out
    if edition.other_namespace.match(page.title):
        return OTHER_NAMESPACE
    if edition.redirect.match(page.text):
        return REDIRECT
    if page.title.endswith(edition.suffixes) or edition.lists_meanings.match(page.text):
        return DISAMBIGUATION
    return DISAMBIGUATION if any(map(edition.marks_disambiguation, page.templates)) else None


def without_heading(title: str, text: str) -> str:
    """WikiExtractor repeats the title as the first line, even of a page that has no other."""
    first, _, rest = text.partition("\n")
    return rest.strip() if first.strip() == title else text
