"""Results to standard output, and warnings to standard error."""

import sys

from scorer.files.cells import as_json


def warn(*messages: str) -> None:
    for message in messages:
        print(f"warning: {message}", file=sys.stderr)


def note(message: str) -> None:
    print(message, file=sys.stderr)


def print_json(value: object) -> None:
    print(as_json(value))


def show(text: str, value: object, wants_json: bool) -> None:
    """Print a result in words for people, or as it is for programs."""
    print(as_json(value) if wants_json else text)
