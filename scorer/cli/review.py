"""`samesense review`."""

import secrets
import sys
import webbrowser
from dataclasses import dataclass, field
from pathlib import Path
from typing import Annotated

from typer import Option

from scorer.cli import options
from scorer.cli.output import note, warn
from scorer.cli.progress import progress_bars
from scorer.cli.serve import listen
from scorer.server import require_extra


@dataclass(kw_only=True)
class _Reviewing(options.Matching):
    decisions: Annotated[
        Path, Option(metavar="FILE", help="The table of your decisions. It is made if new.")
    ] = field()


def review(
    file: options.TextsFile,
    loading: options.Loading,
    matching: _Reviewing,
    other: options.OtherFile = None,
    keep: options.Keep = "first",
    fill: options.Fill = False,
    merge_conflicts: options.MergeConflicts = False,
    one_to_one: options.OneToOne = False,
    port: Annotated[int, Option(min=0, max=65535, metavar="N", help="0 takes a free one.")] = 0,
) -> None:
    """Open a local page to confirm and correct the matches of dedupe or pairs."""
    require_extra()
    from scorer.server.listening import serve_until_stopped
    from scorer.server.review import review_application

    tables, given = matching.tables(file, other), matching.arguments()
    given |= {"merge_conflicts": merge_conflicts, "one_to_one": one_to_one}
    listener, scorer = listen("127.0.0.1", port), loading.scorer()
    with progress_bars() as progress:
        session = scorer.review(*tables, keep=keep, fill=fill, progress=progress, **given)
    warn(*session.result().warnings)
    # A browser never sends the part after #, so the token reaches no log and no other site.
    token = secrets.token_urlsafe()
    address = f"http://127.0.0.1:{listener.getsockname()[1]}/#{token}"
    saved = matching.decisions
    note(f"Review at {address} until Ctrl-C. Each decision is saved at once to {saved}.")
    if sys.stderr.isatty():
        webbrowser.open(address)
    serve_until_stopped(review_application(session, token), listener)
