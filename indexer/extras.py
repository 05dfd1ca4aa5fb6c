"""Saying how to install an optional part."""

import shlex
import sys

from indexer.errors import InputError


def missing_extra(what: str, extra: str, *packages: str) -> InputError:
    """The command names this Python, since a bare `pip` may belong to another."""
    command = shlex.join([sys.executable, "-m", "pip", "install", *packages])
    return InputError(f"{what} needs the {extra} extra. Install it with: {command}")
