"""Results to standard output, and warnings to standard error."""

import sys
from pathlib import Path

from scorer.files.cells import as_json
from scorer.files.writing import text_output


def warn(*messages: str) -> None:
    for message in messages:
        print(f"warning: {message}", file=sys.stderr)


def note(message: str) -> None:
    print(message, file=sys.stderr)


def print_json(value: object) -> None:
    print(as_json(value))


def write_page(path: Path, html: str) -> None:
    with text_output(path) as stream:
        stream.write(html)
