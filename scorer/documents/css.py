"""Which of a page's styles may hide, strike or replace text. Any that we do not know may."""

import re
from collections.abc import Iterator, Mapping
from typing import NamedTuple, Self

from scorer.documents.paragraphs import LOWERED, RAISED, STRIKE, Mark, is_light
from scorer.text.spans import tidy

_LAYOUT = re.compile(
    r"(?:font-(?:family|weight|style|variant)|text-align|border[\w-]*|(?:page-)?break-\w+):.*"
    r"|(?:orphans|widows):.*|direction:ltr|letter-spacing:[\d.]+\w*"
    r"|(?:(?:margin|padding)[\w-]*|text-indent):(?!.*\d{3})[\w.% ]+"
    r"|(?:font-size|line-height|(?:max-)?width):(?:[1-9][\d.]*r?em|(?:[6-9]|[1-9]\d)[\d.]*[a-z%]*)"
    r"|line-height:[1-3][\d.]*|text-decoration:(?:underline|none)"
    r"|color:(?:black|gr[ae]y|red|maroon|green|blue|navy|purple)"
    r"|background(?:-color)?:(?:white|yellow)"
)
_COLOUR = re.compile(r"(color|background(?:-color)?):#((?:[\da-f]{3}){1,2})")
_SPELT = {
    "text-decoration:line-through": STRIKE,
    "vertical-align:super": RAISED,
    "vertical-align:sub": LOWERED,
}
_SHEET = re.compile(r"<style\b[^<>]*>(.*?)(?:</style|\Z)", re.IGNORECASE | re.DOTALL)
_OTHER_SHEETS = re.compile(r"<script\b|stylesheet|@import", re.IGNORECASE)
_NAME = re.compile(r"[\w-]+")


class Sheet(NamedTuple):
    doubtful: list[tuple[str, list[str]]]
    """Each selector that has such styles, with them."""
    named: set[str]
    """The tags, classes, ids and attributes in those selectors."""
    harmless: set[str]
    """The classes that are known to set only the layout."""

    @classmethod
    def of(cls, html: str) -> Self:
        rules = [rule.rpartition("{") for rule in "".join(_SHEET.findall(html)).split("}")]
        found = [(tidy(selector), _doubtful(styles)) for selector, _, styles in rules]
        doubtful = [(selector, styles) for selector, styles in found if styles or "@" in selector]
        named, others = (
            {name for selector, _ in its for name in _NAME.findall(selector)}
            for its in (doubtful, found)
        )
        return cls(doubtful, named, set() if _OTHER_SHEETS.search(html) else others - named)

    def marks(self, tag: str, attributes: Mapping[str, str]) -> Iterator[Mark]:
        for style in _doubtful(attributes.get("style", "")):
            yield _SPELT.get(style) or Mark("style", style)
        for name in sorted(set(attributes.get("class", "").split()) - self.harmless):
            yield Mark("style", f".{name}")
        for name, value in [(tag, ""), *attributes.items()]:
            if name in self.named or (name == "id" and value in self.named):
                yield Mark("style", tidy(f"{name} {value}"))


def _doubtful(styles: str) -> list[str]:
    parts = (style.lower().partition(":") for style in styles.split(";") if style.strip())
    each = (f"{name.strip()}:{tidy(value)}" for name, _, value in parts)
    return [style for style in each if not _is_layout(style)]


def _is_layout(style: str) -> bool:
    if found := _COLOUR.fullmatch(style):
        digits = found[2] if len(found[2]) == 6 else "".join(2 * digit for digit in found[2])
        return is_light(digits) != (found[1] == "color")
    return bool(_LAYOUT.fullmatch(style))
