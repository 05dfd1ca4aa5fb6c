"""A text as its reader sees it: without HTML, Markdown's emphasis or invisible characters."""

import html
import re
import unicodedata

from indexer.text.tokens import is_blank
from scorer.text.excerpts import Excerpt

INVISIBLE = re.compile("[\u00ad\u200b-\u200f\u202a-\u202e\u2060\ufe0f\ufeff]+")

_INLINE = "a|abbr|b|big|code|em|font|i|mark|small|span|strong|tt|u"
_BLOCKS = (
    "article|blockquote|body|br|center|dd|div|dl|dt|footer|h[1-6]|head|header|hr|html|img|li|main|"
    "meta|o:p|ol|p|pre|section|table|tbody|td|tfoot|th|thead|title|tr|ul"
)
_CLOSING_TAG = re.compile(rf"</(?:{_INLINE}|{_BLOCKS})>", re.IGNORECASE)
_TAG = re.compile(
    r"<style\b[^<>]*>[^<]*</style>|<!(?:--|doctype)[^<>]*>"
    rf"|</?(?:(?P<inline>{_INLINE})|{_BLOCKS})(?:\s[^<>]*)?/?>",
    re.IGNORECASE,
)
_LINE_BREAK = re.compile(r"<br\s*/?>", re.IGNORECASE)
_ADDRESS = re.compile(r"""\s(?:href|src)=["']?([^\s"'>]+)""", re.IGNORECASE)
_ENTITY = re.compile(r"&#?\w{1,30};")
_EMPHASIS = re.compile(r"(?<![\w*`])(\*{1,3}|_|`)(?=\w)[^*_`]+(?<=\S)\1(?![\w*`])")
_HEADING = re.compile(r"(?<!\S)#{2,6}(?=\s)")
_LOOKALIKE = re.compile("[\ufb00-\ufb06\uff01-\uff5e\u2212]|(?<=\\w)[\u00b4`\u02bc](?=\\w)")
_PLAIN = {"\u2212": "-", "\u00b4": "'", "`": "'", "\u02bc": "'"}
_MARKS = re.compile(r"[<&*_`#]")


def may_be_marked(text: str) -> bool:
    return not text.isascii() or bool(_MARKS.search(text))


def readable(text: str) -> Excerpt:
    """The text without its markup.

    Tags are removed only if there is a closing tag, since "use <b> here" only mentions one. A text
    that is all markup stays as it is.
    """
    whole = Excerpt.whole(text)
    if not may_be_marked(text):
        return whole
    if _CLOSING_TAG.search(text):
        plain = whole.replacing(_TAG, _what_a_tag_leaves)
    else:
        plain = whole.replacing(_LINE_BREAK, lambda _: " ")
    plain = plain.replacing(_ENTITY, lambda entity: html.unescape(entity[0]))
    plain = plain.replacing(INVISIBLE, lambda _: "").replacing(_HEADING, lambda _: "")
    plain = plain.edited(
        (place, "")
        for match in _EMPHASIS.finditer(plain.text)
        for place in (match.span(1), (match.end() - len(match[1]), match.end()))
    )
    plain = plain.replacing(
        _LOOKALIKE, lambda match: _PLAIN.get(match[0]) or unicodedata.normalize("NFKC", match[0])
    )
    return whole if is_blank(plain.text) else plain


def _what_a_tag_leaves(tag: re.Match[str]) -> str:
    """What replaces a tag. A link's address is kept, since it is part of the meaning."""
    if address := _ADDRESS.search(tag[0]):
        return f" {address[1]} "
    return "" if tag["inline"] else " "
