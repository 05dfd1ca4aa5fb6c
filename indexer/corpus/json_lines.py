"""JSON Lines: plain `title` and `text` objects, WikiExtractor's JSON, and CirrusSearch dumps."""

import json
from collections.abc import Iterator
from typing import Any, BinaryIO

from indexer.corpus.page import OTHER_NAMESPACE, REDIRECT, Page, without_heading
from indexer.corpus.streams import numbered_lines
from indexer.errors import InputError


def read(stream: BinaryIO, name: str) -> Iterator[Page]:
    for number, line in numbered_lines(stream, name):
        if not line.strip():
            continue
        try:
            record = json.loads(line)
        except (ValueError, RecursionError) as error:
            raise InputError(
                f"{name}, line {number}: not valid JSON ({getattr(error, 'msg', error)}). Each "
                "line must be one whole object; if the file was cut short, fetch it again."
            ) from None
        match record:
            case {"index": dict()} if len(record) == 1:
                pass  # a CirrusSearch dump is a bulk request: this line announces the next
            case {"namespace": int()}:
                yield _cirrus_page(record)
            case {"text": str(text)}:
                title = str(record.get("title") or "")
                yield Page(title, without_heading(title, text) if "url" in record else text)
            case _:
                raise InputError(
                    f'{name}, line {number}: no "text". Each line must be like '
                    '{"title": "...", "text": "..."}.'
                )


def _cirrus_page(record: dict[str, Any]) -> Page:
    # Its "redirect" key lists the redirects *to* this page, so says nothing of the page itself.
    left_out = None
    if record["namespace"] != 0:
        left_out = OTHER_NAMESPACE
    elif record.get("page_type") == "redirect":
        left_out = REDIRECT
    title, text = (str(record.get(key) or "") for key in ("title", "text"))
    templates = tuple(map(str, record.get("template") or ()))
    return Page(title, text, left_out=left_out, templates=templates)
