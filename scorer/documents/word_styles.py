"""What a Word file's styles and lists make of a paragraph: its properties, marks and number."""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping
from xml.etree.ElementTree import Element

from scorer.documents.paragraphs import HIDDEN, LOWERED, RAISED, STRIKE, Mark, is_light

Properties = dict[str, Element]

_LAYOUT = re.compile(
    r"[bi](?:Cs)?|u|\w*[cC]aps|[rp]Style|rPr|\w+Change|ins|del|move\w+|lang|noProof|kern|szCs|rtl|"
    r"cs|em|bdr|w|spacing|shadow|outline|emboss|imprint|webHidden|ligatures|num(?:Form|Spacing|Pr)|"
    r"snapToGrid|keep\w+|pageBreakBefore|framePr|widowControl|suppress\w+|pBdr|tabs|ind|jc|bidi|"
    r"kinsoku|wordWrap|\w+Punct|autoSpace\w+|adjustRightInd|contextualSpacing|mirrorIndents|divId|"
    r"text(?:Alignment|Direction)|outlineLvl|cnfStyle|sectPr|tc[A-Z]\w*|gridSpan|vAlign|noWrap|"
    r"hideMark|vMerge|eastAsianLayout|cntxtAlts|trHeight|cantSplit|tbl\w+|(?:grid|w)(?:Before|After)"
)
_SPELT = {"strike": STRIKE, "dstrike": STRIKE, "vanish": HIDDEN}
_SPELT |= {"superscript": RAISED, "subscript": LOWERED}
_PICTURE_FONTS = re.compile("dings|dingbats|^symbol$", re.IGNORECASE)
_OFF = ("0", "false", "off", "none", "baseline", "auto")
_TINY = 8
"""In half points."""
_ROMAN = "m cm d cd c xc l xl x ix v iv i".split()
_ROMAN_VALUES = [1000, 900, 500, 400, 100, 90, 50, 40, 10, 9, 5, 4, 1]


def name_of(tag: str) -> str:
    return tag.rpartition("}")[2]


def attribute(element: Element | None, name: str = "val", otherwise: str = "") -> str:
    given = {} if element is None else element.attrib
    return next((value for key, value in given.items() if name_of(key) == name), otherwise)


def setting(element: Element, path: str, otherwise: str = "") -> str:
    """The value of a child, whose path has no namespaces."""
    return attribute(element.find("{*}" + path.replace("/", "/{*}")), otherwise=otherwise)


def is_on(element: Element | None) -> bool:
    return element is not None and attribute(element) not in _OFF


def children(element: Element | None) -> Properties:
    return {} if element is None else {name_of(child.tag): child for child in element}


def marks_of(properties: Properties) -> Iterator[Mark]:
    """A property is layout only if we know that it leaves the text in plain sight."""
    for name, element in properties.items():
        value = attribute(element, {"shd": "fill", "rFonts": "ascii"}.get(name, "val"))
        if name == "shd" and attribute(element) == "solid":
            value = attribute(element, "color").replace("auto", "000000")
        if value in _OFF or _LAYOUT.fullmatch(name):
            continue
        if name in ("color", "shd"):
            is_a_colour = re.fullmatch(r"[\da-fA-F]{6}", value)
            is_plain = not is_a_colour or is_light(value) == (name == "shd")
        elif name == "sz":
            is_plain = not value.isdecimal() or int(value) > _TINY
        elif name == "rFonts":
            is_plain = not _PICTURE_FONTS.search(value)
        else:
            is_plain = name == "highlight" and value != "black"
        if not is_plain:
            yield _SPELT.get(name) or _SPELT.get(value) or Mark("style", f"{name} {value}".strip())


class Styles:
    def __init__(self, styles: Element, numbering: Element) -> None:
        self._styles = _by(styles, "style", "styleId")
        self._defaults = children(styles.find(".//{*}rPrDefault/{*}rPr"))
        self.usual = next(
            (
                name
                for name, its in self._styles.items()
                if attribute(its, "type") == "paragraph" and attribute(its, "default", "0") != "0"
            ),
            "",
        )
        self._lists = _by(numbering, "num", "numId")
        self._schemes = _by(numbering, "abstractNum", "abstractNumId")
        self._counts: defaultdict[str, dict[int, int]] = defaultdict(dict)
        self._begun: set[tuple[str, int]] = set()

    def properties(self, element: Element, kind: str, *styles: str) -> Properties:
        """Of the kind `pPr` or `rPr`. Later styles overrule earlier ones, and the element all."""
        found = dict(self._defaults) if kind == "rPr" else {}
        for holder in [*(its for style in styles for its in self._lineage(style)), element]:
            found |= children(holder.find("{*}" + kind))
        return found

    def heading_depth(self, style: str, properties: Properties) -> int | None:
        names = [style, *(setting(its, "name") for its in self._lineage(style))]
        named = (int(its[-1]) - 1 for its in names if re.fullmatch(r"(?i)heading ?[1-9]", its))
        depth = int(attribute(properties.get("outlineLvl")) or next(named, 9))
        return depth if depth < 9 else None

    def number(self, paragraph: Element, style: str) -> tuple[str, int]:
        """The number that Word shows, and its depth. Ask once for each paragraph, in order."""
        given: Properties = {}
        for holder in [*self._lineage(style), paragraph]:
            given |= children(holder.find("{*}pPr/{*}numPr"))
        name, depth = attribute(given.get("numId")), int(attribute(given.get("ilvl")) or 0)
        scheme, levels, restarts = self._list(name)
        if depth not in levels:
            return "", 0
        counts = self._counts[scheme]
        if depth in restarts and (name, depth) not in self._begun:
            counts[depth] = restarts[depth] - 1
        self._begun.add((name, depth))
        counts[depth] = counts.get(depth, int(setting(levels[depth], "start", "1")) - 1) + 1
        for deeper in [at for at in counts if at > depth and at in levels]:
            if depth < int(setting(levels[deeper], "lvlRestart", "9")):
                del counts[deeper]

        def written(place: re.Match[str]) -> str:
            level = levels.get(at := int(place[1]) - 1, levels[depth])
            form = "" if is_on(levels[depth].find("{*}isLgl")) else setting(level, "numFmt")
            return _numeral(counts.get(at, int(setting(level, "start", "1"))), form)

        return re.sub(r"%(\d)", written, setting(levels[depth], "lvlText")), depth

    def _list(self, name: str) -> tuple[str, dict[int, Element], dict[int, int]]:
        """Lists of one scheme share their counts, unless one is set to start again."""
        own = self._lists.get(name, Element(""))
        scheme = setting(own, "abstractNumId")
        for style in self._lineage(setting(self._schemes.get(scheme, own), "numStyleLink")):
            scheme = setting(
                self._lists.get(setting(style, "pPr/numPr/numId"), own), "abstractNumId"
            )
        levels = [*self._schemes.get(scheme, own).iterfind("{*}lvl"), *own.iterfind(".//{*}lvl")]
        starts = {at: setting(its, "startOverride") for at, its in _by(own, "*", "ilvl").items()}
        restarts = {int(at): int(start) for at, start in starts.items() if start}
        return scheme, {int(attribute(its, "ilvl")): its for its in levels}, restarts

    def _lineage(self, name: str) -> list[Element]:
        """The style, after those that it is based on."""
        found: list[Element] = []
        while name in self._styles and self._styles[name] not in found:
            found.insert(0, self._styles[name])
            name = setting(found[0], "basedOn")
        return found


def _by(parent: Element, tag: str, key: str) -> Mapping[str, Element]:
    return {attribute(child, key): child for child in parent.iterfind("{*}" + tag)}


def _numeral(count: int, form: str) -> str:
    text = "" if form == "none" else str(count).zfill(2 * (form == "decimalZero"))
    if form.endswith("Letter") and count < 1000:
        text = chr(ord("a") + (count - 1) % 26) * ((count + 25) // 26)
    elif form.endswith("Roman") and count < 4000:
        text = ""
        for letters, value in zip(_ROMAN, _ROMAN_VALUES, strict=True):
            text, count = text + letters * (count // value), count % value
    return text.upper() if form.startswith("upper") else text
