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

# Templates are listed by topic, since others that end in "disambiguation", such as "Italic
# disambiguation", are for ordinary articles.
_DISAMBIGUATION_TOPICS = """
    airport, biology, call sign, caselaw, chinese title, genus, hospital, human name,
    letter-number combination, mathematical, math, military unit, music, number, opus number,
    phonetics, place name, road, school, species latin name, species latin name abbreviation,
    station, synagogue, taxonomic authority, taxonomy, template, portal, wikipedia
"""
_TOPIC = "|".join(re.escape(topic.strip()) for topic in _DISAMBIGUATION_TOPICS.split(","))
_DISAMBIGUATION_TEMPLATE = re.compile(
    rf"(?:(?:{_TOPIC}) )?disambig(?:uation)?(?: page|[ -]cleanup)?|disamb|dab|dmbox"
    r"|(?:hn|geo|number|school|hospital|road|mil-unit-)dis(?:-cleanup)?|mathdab"
)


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


def marks_disambiguation(template: str) -> bool:
    """Whether a page that uses the template of this name only lists meanings."""
    name = " ".join(template.replace("_", " ").lower().split())
    return bool(_DISAMBIGUATION_TEMPLATE.fullmatch(name.removeprefix("template:").lstrip()))


def without_heading(title: str, text: str) -> str:
    """WikiExtractor repeats the title as the first line, even of a page that has no other."""
    first, _, rest = text.partition("\n")
    return rest.strip() if first.strip() == title else text
