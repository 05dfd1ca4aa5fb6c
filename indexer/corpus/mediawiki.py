"""MediaWiki's XML export, which Wikipedia's `pages-articles` dumps use."""

from collections.abc import Iterator
from typing import BinaryIO
from xml.etree.ElementTree import ParseError, iterparse

from indexer.corpus.page import OTHER_NAMESPACE, REDIRECT, Page
from indexer.errors import InputError


def read(stream: BinaryIO, name: str) -> Iterator[Page]:
    events = iterparse(stream, events=("start", "end"))
    fields: dict[str, str] = {}
    try:
        _, root = next(events)
        for event, element in events:
            tag = element.tag.rpartition("}")[2]
            if event == "start":
                continue
            if tag in ("title", "ns", "redirect", "text"):  # of several revisions, the last stays
                fields[tag] = element.text or ""
                element.clear()
            elif tag == "page":
                yield _page(fields)
                fields = {}
                root.clear()
    except ParseError as error:
        raise InputError(f"{name} is truncated or damaged XML ({error}). Fetch it again.") from None


def _page(fields: dict[str, str]) -> Page:
    title = fields.get("title", "")
    if fields.get("ns", "0") != "0":
        return Page(title, "", left_out=OTHER_NAMESPACE)
    if "redirect" in fields:
        return Page(title, "", left_out=REDIRECT)
    return Page(title, fields.get("text", ""), is_wikitext=True)
