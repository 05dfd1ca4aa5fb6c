"""WikiExtractor's `<doc>` form. It only looks like XML: titles and texts may be unescaped."""

import html
import re
from collections.abc import Iterator
from typing import BinaryIO

from indexer.corpus.page import Page, without_heading
from indexer.corpus.streams import numbered_lines
from indexer.errors import InputError

# A title may hold quote marks, and cirrus-extract.py writes further attributes after it.
_OPENING = re.compile(r'<doc id=.*? title="(.*?)"(?: [\w:-]+="[^"]*")* ?>\s*$')


def read(stream: BinaryIO, name: str) -> Iterator[Page]:
    title, start = None, 0
    lines: list[str] = []
    for number, line in numbered_lines(stream, name):
        if opening := _OPENING.match(line):
            if title is not None:
                break
            title, start, lines = html.unescape(opening[1]), number, []
        elif title is not None and line.strip() == "</doc>":
            yield Page(title, without_heading(title, html.unescape("".join(lines))))
            title = None
        elif title is not None:
            lines.append(line)
    if title is not None:
        raise InputError(f"{name}, line {start}: this <doc> is never closed. Extract it again.")
