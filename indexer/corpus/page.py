"""What a reader yields, and which pages are articles."""

import re
from typing import NamedTuple

REDIRECT, DISAMBIGUATION, OTHER_NAMESPACE, EMPTY = (
    "redirect",
    "disambiguation",
    "other namespace",
    "empty",
)

_NAMESPACE = re.compile(
    r"(?:Talk|User|Wikipedia|File|MediaWiki|Template|Help|Category|Portal|Draft|Module)"
    r"(?: talk)?:\S"
)
_REDIRECT = re.compile(r"\s*#REDIRECT", re.IGNORECASE)
_LISTS_MEANINGS = re.compile(r"[^\n]{0,200} (?:may|can) (?:also )?refer to:?[ \t]*(?:\n|$)")


class Page(NamedTuple):
    title: str
    text: str
    is_wikitext: bool = False
    left_out: str | None = None
    """Why the page is no article, where its format says so outright."""


def reason_to_leave_out(page: Page) -> str | None:
    """For a page in plain text, whose format may not have marked it."""
    if page.left_out:
        return page.left_out
    if _NAMESPACE.match(page.title):
        return OTHER_NAMESPACE
    if _REDIRECT.match(page.text):
        return REDIRECT
    if page.title.endswith("(disambiguation)") or _LISTS_MEANINGS.match(page.text):
        return DISAMBIGUATION
    return None


def without_heading(title: str, text: str) -> str:
    """WikiExtractor repeats the title as the first line, even of a page that has no other."""
    first, _, rest = text.partition("\n")
    return rest.strip() if first.strip() == title else text
