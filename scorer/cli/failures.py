"""Turning errors into one line and an exit status, and warnings into one line."""

import os
import sys
import warnings
from collections.abc import Iterator
from contextlib import contextmanager

import typer

from indexer.errors import InputError, ModelError, SamesenseError, StoreError
from scorer.cli.output import warn

_BAD_INPUT, _FAILURE = 2, 1


@contextmanager
def reporting_failures(debug: bool) -> Iterator[None]:
    """With `debug`, tracebacks come through."""
    try:
        with warnings.catch_warnings():
            warnings.showwarning = lambda message, *_: warn(str(message))
            yield
            sys.stdout.flush()
    except typer.Exit:
        raise
    except BrokenPipeError:  # as under `| head`
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        raise typer.Exit(_FAILURE) from None
    except Exception as error:
        if debug:
            raise
        status, message = _explain(error)
        print(f"error: {' '.join(message.splitlines())}", file=sys.stderr)
        raise typer.Exit(status) from None


def _explain(error: Exception) -> tuple[int, str]:
    if isinstance(error, InputError | StoreError | ModelError):
        return _BAD_INPUT, str(error)
    if isinstance(error, SamesenseError):
        return _FAILURE, str(error)
    if isinstance(error, OSError):
        place = f"{error.filename}: " if error.filename else ""
        remedy = "Check the disk's space and permissions."
        return _FAILURE, f"{place}{error.strerror or error}. {remedy}"
    return _FAILURE, f"{type(error).__name__}: {error}. Run again with --debug to see where."
