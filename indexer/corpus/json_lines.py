"""JSON Lines: an object a line, with `text` and usually `title`."""

import json
from collections.abc import Iterator
from typing import BinaryIO

from indexer.corpus.article import Article
from indexer.errors import InputError


def read_json_lines(stream: BinaryIO, name: str) -> Iterator[Article]:
    for number, line in enumerate(stream, 1):
        if not line.strip():
            continue
        where = f"{name}, line {number}"
        try:
            record = json.loads(line.decode("utf-8-sig"))
        except UnicodeDecodeError:
            raise InputError(f"{where}: not UTF-8 text. Save the file as UTF-8.") from None
        except json.JSONDecodeError as error:
            raise InputError(
                f"{where}: not valid JSON ({error.msg}). Each line must be one whole object; "
                "if the file was cut short, fetch it again."
            ) from None
        if not isinstance(record, dict) or not isinstance(record.get("text"), str):
            raise InputError(
                f'{where}: no "text". Each line must be like {{"title": "...", "text": "..."}}.'
            )
        yield Article(str(record.get("title") or ""), record["text"])
