"""How one language's Wikipedia marks the pages that are not articles."""

import re
import tomllib
from dataclasses import dataclass
from functools import cache
from pathlib import Path

_HIDDEN = "File|Image|Category"
_NAMESPACES = "Talk|User|Wikipedia|File|MediaWiki|Template|Help|Category|Portal|Draft|Module"

# Templates are listed by topic, since others that end in "disambiguation", such as "Italic
# disambiguation", are for ordinary articles.
_DISAMBIGUATION_TOPICS = """
    airport, biology, call sign, caselaw, chinese title, genus, hospital, human name,
    letter-number combination, mathematical, math, military unit, music, number, opus number,
    phonetics, place name, road, school, species latin name, species latin name abbreviation,
    station, synagogue, taxonomic authority, taxonomy, template, portal, wikipedia
"""
_TOPIC = "|".join(re.escape(topic.strip()) for topic in _DISAMBIGUATION_TOPICS.split(","))
_TEMPLATES = (
    rf"(?:(?:{_TOPIC}) )?disambig(?:uation)?(?: page|[ -]cleanup)?|disamb|dab|dmbox"
    r"|(?:hn|geo|number|school|hospital|road|mil-unit-)dis(?:-cleanup)?|mathdab"
)


@dataclass(frozen=True)
class Edition:
    """Each pattern is matched from the start."""

    other_namespace: re.Pattern[str]
    """Of a title."""
    hidden_link: re.Pattern[str]
    """The target of a link that shows a picture or files the page."""
    redirect: re.Pattern[str]
    lists_meanings: re.Pattern[str]
    """The first line of a disambiguation page."""
    suffixes: tuple[str, ...]
    """What ends the title of one."""
    template: re.Pattern[str]

    def marks_disambiguation(self, template: str) -> bool:
        """Whether a page that uses the template of this name only lists meanings."""
        return bool(self.template.fullmatch(" ".join(template.replace("_", " ").lower().split())))


@cache
def edition_of(language: str) -> Edition:
    namespace, prefix = rf"(?:{_NAMESPACES})(?: talk)?", "template"
    hidden, redirect, templates = _HIDDEN, "redirect", _TEMPLATES
    lead, suffixes = "(?:may|can) (?:also )?refer to:?", ["(disambiguation)"]
    if own := tomllib.loads(Path(__file__).with_suffix(".toml").read_text("utf-8")).get(language):
        names = "|".join([_NAMESPACES, *own["namespaces"].split(), *own["hidden"].split()])
        talk = own["talk"]
        namespace += rf"|{talk}(?: \w+)?|(?:{names})(?:[ -]?(?i:{talk}))?"
        prefix = f"(?i:{names})"
        hidden += "|" + "|".join(own["hidden"].split())
        redirect += f"|{own['redirect']}"
        templates += f"|{own['templates']}"
        lead += rf"|(?i:{own['lead']})\s?:"
        suffixes.append(f"({own['suffix']})")
    return Edition(
        re.compile(rf"(?:{namespace}):\S"),
        re.compile(rf"\s*(?:{hidden})\s*:", re.IGNORECASE),
        re.compile(rf"\s*#(?:{redirect})", re.IGNORECASE),
        re.compile(rf"[^\n]{{0,200}} (?:{lead})[ \t]*(?:\n|$)"),
        tuple(suffixes),
        re.compile(rf"(?:{prefix}: ?)?(?:{templates})"),
    )


ENGLISH_EDITION = edition_of("en")
