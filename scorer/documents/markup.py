"""The paragraphs of HTML and of Markdown."""

import re
from collections import Counter
from collections.abc import Iterator, Mapping
from html import escape, unescape
from html.parser import HTMLParser
from typing import TYPE_CHECKING, NamedTuple

from indexer.errors import InputError
from scorer.documents import css
from scorer.documents.paragraphs import (
    CODE,
    HIDDEN,
    LAYOUT,
    LINK,
    LOWERED,
    RAISED,
    STRIKE,
    Level,
    Mark,
    Marks,
    Paragraph,
    Writer,
    digest,
)
from scorer.text.spans import tidy

if TYPE_CHECKING:
    from markdown_it.token import Token

_BLOCKS = set(
    "address article aside blockquote body caption center dd details div dl dt fieldset figcaption "
    "figure footer form h1 h2 h3 h4 h5 h6 head header hr html legend li main nav ol p pre section "
    "summary table tbody tfoot thead title tr ul".split()
)
_SPELT = {"sup": RAISED, "sub": LOWERED, "del": STRIKE, "s": STRIKE, "strike": STRIKE}
_SPELT |= dict.fromkeys(["code", "kbd", "samp", "tt"], Mark(CODE))
_LAYOUT = set(
    "a abbr b big br cite col colgroup dfn em font i ins label mark o:p small span strong td th "
    "time u var wbr".split()
)
_UNSEEN = {"script", "style", "link", "meta", "base"}
_KNOWN = _BLOCKS | _LAYOUT | _UNSEEN | _SPELT.keys()
_VOID = set("area base br col embed hr img input link meta source track wbr".split())
_SHOWN = {"img": "picture", "input": "field", "embed": "object"}
_LAYOUT_ATTRIBUTES = re.compile(
    r"v?align|width|height|border|cell(?:padding|spacing)|colspan|scope|start|id|name|target|rel|"
    r"(?:xml:)?lang|face|role|tabindex|loading|style|class|xmlns.*|aria-.*|data-.*"
)
_ENDED_BY = {"li": "li p", "dt": "dt dd p", "dd": "dt dd p", "option": "option"}
_ENDED_BY |= {"td": "td th p", "th": "td th p", "tr": "tr td th p"}
_DEEPEST, _DEEPEST_MARKDOWN = 500, 100
_FRONT_MATTER = re.compile(r"(?s)[-+]{3} *\n(?=[\w-]+ *[:=])(.*?)\n[-+]{3} *(?:\n|\Z)")
_TAG = re.compile(r"<(/?)([a-zA-Z][\w:-]*)(\s[^<>]*|/)?>")


def html_paragraphs(html: str) -> list[Paragraph]:
    reader = _Reader(css.Sheet.of(html))
    reader.feed(html.replace("<![", "<! ["))  # a comment to browsers, but an error to this parser
    reader.handle_data(unescape(reader.rawdata))  # such as a tag or a comment that never ends
    return reader.finish()


def markdown_paragraphs(text: str) -> list[Paragraph]:
    """What a renderer would drop or misread is kept as text."""
    from markdown_it import MarkdownIt
    from markdown_it.rules_block.table import escapedSplit

    options = {"breaks": True, "maxNesting": _DEEPEST_MARKDOWN + 3, "inline_definitions": True}
    markdown = MarkdownIt("commonmark", options).enable(["table", "strikethrough"])
    front = _FRONT_MATTER.match(text := re.sub(r"\r\n?", "\n", text))
    text = text[front.end() :] if front else text
    tokens, lines, columns = markdown.parse(text), text.split("\n"), 0
    row: list[str] = []
    addresses = {
        its.attrs.get("href") or its.attrs.get("src")
        for token in tokens
        for its in token.children or ()
    }
    _escape_stray_tags(tokens)
    for token in tokens:
        if token.level > _DEEPEST_MARKDOWN:
            raise InputError("A version nests its lists or quotes too deeply. Use --format text.")
        if token.type == "tr_open" and token.map:
            row = escapedSplit(lines[token.map[0]].strip(" \t>").removeprefix("|"))
        elif token.type in ("thead_open", "th_open"):
            columns = columns + 1 if token.type == "th_open" else 0
        elif token.type == "tr_close":
            beyond = (f"<td>{escape(cell)}</td>" for cell in row[columns:] if cell.strip())
            token.type, token.content = "html_block", "".join(beyond) + "</tr>"
        elif token.type == "definition":
            unused = f"<p>{escape(' '.join(lines[slice(*token.map or (0, 0))]))}</p>"
            token.type, token.content = "html_block", unused * (token.meta["url"] not in addresses)
        elif token.type == "fence":  # the name of its language is layout, but a title is not
            token.content = re.sub(r"^[\w+#-]*", "", token.info.strip()) + "\n" + token.content
            token.info = ""
        elif token.type == "inline":
            _escape_stray_tags(token.children or [])
    html = markdown.renderer.render(tokens, markdown.options, {})
    return html_paragraphs(f"<pre>{escape(front[1])}</pre>{html}" if front else html)


def _escape_stray_tags(tokens: "list[Token]") -> None:
    """A tag that we do not know, or that is never closed, is one that the writer speaks of."""
    raw = [token for token in tokens if token.type.startswith("html_")]
    found = {(tag[1], tag[2].lower()) for token in raw for tag in _TAG.finditer(token.content)}

    def kept(tag: re.Match[str]) -> str:
        name = tag[2].lower()
        is_whole = {("", name), ("/", name)} <= found or name in ("br", "hr")
        is_markup = (name in _KNOWN - _UNSEEN and is_whole) or (name in _SHOWN and "=" in tag[0])
        return tag[0] if is_markup else escape(tag[0])

    for token in raw:
        token.content = _TAG.sub(kept, token.content)


class _Open(NamedTuple):
    tag: str
    marks: Marks
    level: int
    counts: Counter[str]
    """Of the items, rows or cells in it so far."""


class _Reader(HTMLParser):
    def __init__(self, sheet: css.Sheet) -> None:
        super().__init__()
        self.writer, self._sheet = Writer(), sheet
        self._open = [_Open("", (), Level.BODY, Counter())]
        self._unseen: dict[str, list[object]] = {"style sheet": [*sheet.doubtful]}

    def finish(self) -> list[Paragraph]:
        self._close(1)
        for kind, parts in self._unseen.items():
            self.writer.end()
            self.writer.level = Level.ASIDE
            if parts:
                self.writer.opaque(kind, digest(parts))
        return self.writer.finish()

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        given, writer = {name: value or "" for name, value in reversed(attrs)}, self.writer
        self._end_implied_by(tag)
        if tag in _BLOCKS:
            writer.end()
        if tag in _UNSEEN - {"style"}:
            if "charset" not in given and given.get("name") not in ("generator", "viewport"):
                self._unseen.setdefault(f"{tag} element", []).append(sorted(given.items()))
            given = {}
        marks = tuple(dict.fromkeys([*self._open[-1].marks, *self._marks(tag, given)]))
        level, counts = max(self._open[-1].level, writer.level * (tag == "p")), Counter[str]()
        if re.fullmatch(r"h[1-6]", tag):
            level = Level.HEADING + int(tag[1]) - 1
        elif tag == "summary":
            level = Level.LABEL
        elif tag in ("li", "dd", "pre"):
            level = max(level + 2, Level.ITEM)
        if tag in _SHOWN:
            is_tick = given.get("type") in ("checkbox", "radio")
            words = ("☐", "☒")["checked" in given] if is_tick else given.get("value", "")
            source = "" if given.get("src", "").startswith("data:") else given.get("src", "")
            writer.opaque(_SHOWN[tag], "", tidy(f"{words} {given.get('alt', '')} {source}"), marks)
        elif tag == "br":
            writer.write("\n", marks)
        elif tag == "ol":
            counts["li"] = _whole(given.get("start")) - 1
        elif tag == "li" and self._open[-1].tag == "ol":
            writer.number = f"{self._counted(tag)}."
        elif tag == "tr":
            writer.open_rows += 1
            table = self._table()
            counts["cell"] = int(table["tr"] < table["last spanned row"])
        elif tag in ("td", "th"):
            if self._counted("cell") > 1:
                writer.next_cell()
            else:
                table = self._table()
                table["last spanned row"] = table["tr"] + _whole(given.get("rowspan"))
            counts["span"] = _whole(given.get("colspan"), most=99)
        elif tag not in _KNOWN:
            writer.mark(Mark("markup", _written(tag, given)))
        if tag not in _VOID:
            self._open.append(_Open(tag, marks, level, counts))
        if len(self._open) > _DEEPEST:
            raise InputError(f"A version nests over {_DEEPEST} tags. Close those that are open.")
        if tag in _BLOCKS:
            writer.level, writer.is_code = level, any(its.tag == "pre" for its in self._open)

    def handle_endtag(self, tag: str) -> None:
        if depths := [at for at, its in enumerate(self._open) if its.tag == tag]:
            self._close(depths[-1])

    def handle_data(self, data: str) -> None:
        inner = self._open[-1]
        if inner.tag == "script":
            self._unseen.setdefault("script element", []).append(tidy(data))
        elif inner.tag != "style":
            self.writer.write(data if self.writer.is_code else data.replace("\n", " "), inner.marks)

    def handle_comment(self, data: str) -> None:
        self.writer.mark(Mark("comment", tidy(data)))

    handle_pi = handle_comment

    def _marks(self, tag: str, given: Mapping[str, str]) -> Iterator[Mark]:
        rest = {
            name: value for name, value in given.items() if not _LAYOUT_ATTRIBUTES.fullmatch(name)
        }
        if tag in _SPELT and not (tag == "code" and self.writer.is_code):
            yield _SPELT[tag]
        if tag in ("aside", "blockquote", "details"):
            yield Mark(LAYOUT, f"<{tag}>")
        if tag == "a" and (address := rest.pop("href", "")):
            yield Mark(LINK, address)
        if rest.pop("hidden", None) is not None:
            yield HIDDEN
        if rest or not (tag in _KNOWN or tag in _SHOWN):
            yield Mark("markup", _written(tag, rest))
        yield from self._sheet.marks(tag, given)

    def _counted(self, what: str) -> int:
        self._open[-1].counts[what] += 1
        return self._open[-1].counts[what]

    def _table(self) -> Counter[str]:
        return next(its.counts for its in reversed(self._open) if its.tag in ("", "table"))

    def _end_implied_by(self, tag: str) -> None:
        ended = _ENDED_BY.get(tag, "p" if tag in _BLOCKS else "").split()
        for at in reversed(range(len(self._open)) if ended else ()):
            if self._open[at].tag in ended:
                self._close(at)
            elif self._open[at].tag in _BLOCKS | {"td", "th"}:
                break

    def _close(self, depth: int) -> None:
        writer = self.writer
        while len(self._open) > depth:
            closed, outer = self._open.pop(), self._open[-1]
            for _ in range(1, closed.counts["span"]):
                writer.next_cell()
            if closed.tag == "tr":
                writer.end_row(is_first=not self._table()["tr"])
                self._table()["tr"] += 1
            elif closed.tag in _BLOCKS:
                writer.end()
            elif closed.tag == "option":
                writer.write(" ")
            if closed.tag in _BLOCKS:  # the rest of an item is under its first paragraph
                writer.level = outer.level + (outer.tag == "li")
                writer.is_code &= closed.tag != "pre"


def _whole(value: str | None, most: int = 10**9) -> int:
    return min(int(value[:9]), most) if value and value.isdecimal() else 1


def _written(tag: str, attributes: Mapping[str, str]) -> str:
    pairs = (f" {name}={value!r}" for name, value in sorted(attributes.items()))
    return f"<{tag}{''.join(pairs)}>"
