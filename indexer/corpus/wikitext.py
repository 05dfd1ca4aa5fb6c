"""The prose of a page of MediaWiki markup."""

import re
from collections.abc import Iterator

import mwparserfromhell
from mwparserfromhell import nodes
from mwparserfromhell.wikicode import Wikicode

from indexer.corpus.editions import ENGLISH_EDITION, Edition
from indexer.corpus.page import DISAMBIGUATION, Page

_NOT_PROSE = frozenset(
    """
    ref references table gallery imagemap graph timeline math chem score source syntaxhighlight
    """.split()
)
_EMPHASIS_OR_SWITCH = re.compile(r"'{2,}|__[A-Z]+__")


def to_plain_text(page: Page, edition: Edition = ENGLISH_EDITION) -> Page:
    # Unbalanced quote marks are common, and make the parser give up on whole sections.
    code = mwparserfromhell.parse(page.text, skip_style_tags=True)
    if _is_disambiguation(code, edition):
        return Page(page.title, "", left_out=DISAMBIGUATION)
    if edition.redirect.match(page.text):  # parsing would take the # for a list
        return page._replace(is_wikitext=False)
    return Page(page.title, _EMPHASIS_OR_SWITCH.sub("", "".join(_prose(code, edition))).strip())


def _is_disambiguation(code: Wikicode, edition: Edition) -> bool:
    names = (template.name.strip_code() for template in code.ifilter_templates(recursive=False))
    has_switch = any("__DISAMBIG__" in text for text in code.ifilter_text(recursive=False))
    return has_switch or any(map(edition.marks_disambiguation, names))


def _prose(code: Wikicode | None, edition: Edition) -> Iterator[str]:
    """Unlike `strip_code`, this leaves out footnotes, tables, captions and headings."""
    for node in code.nodes if code is not None else ():
        match node:
            case nodes.Text():
                yield str(node.value)
            case nodes.HTMLEntity():
                yield node.normalize()
            case nodes.Wikilink() if not edition.hidden_link.match(str(node.title)):
                yield from _prose(node.text or node.title, edition)
            case nodes.ExternalLink():
                yield from _prose(node.title, edition)
            case nodes.Tag() if str(node.tag).strip().lower() not in _NOT_PROSE:
                yield from _prose(node.contents, edition) if node.contents else " "
