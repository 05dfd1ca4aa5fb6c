"""`samesense compare`."""

from collections.abc import Sequence
from itertools import groupby
from pathlib import Path
from typing import Annotated

from rich.console import Console
from rich.text import Text
from typer import Argument, Exit, Option

from scorer.cli import options
from scorer.cli.output import print_json, warn
from scorer.cli.progress import progress_bars
from scorer.decision import THRESHOLD
from scorer.documents.changes import Change, Comparison, Kind
from scorer.files.writing import is_standard_output, refuse_overwriting
from scorer.scoring import Scorer
from scorer.text.spans import printable

MEANING_CHANGED = 3
"""The exit status under --check. 1 and 2 are failures, which a script must tell from this."""

_STYLES = {"conflict": "bold red", "leftover": "yellow underline", "plain": ""}
_LONGEST_QUOTE = 60


def compare(
    old: Annotated[
        Path,
        Argument(metavar="OLD", help="Plain text, Markdown, HTML or docx; - for standard input."),
    ],
    new: Annotated[Path, Argument(metavar="NEW", help="The later version, in any of those.")],
    html: options.Html = None,
    check: Annotated[
        bool, Option("--check", help=f"Exit with status {MEANING_CHANGED} if the meaning changed.")
    ] = False,
    threshold: Annotated[
        float, Option(metavar="SCORE", help="The lowest score of a rewording.")
    ] = THRESHOLD,
    form: Annotated[
        str | None,
        Option("--format", metavar="text|markdown|html", help="Default: what each name says."),
    ] = None,
    encoding: Annotated[
        str | None, Option(metavar="NAME", help="Such as cp1252 or utf-16. Default: UTF-8.")
    ] = None,
    model: options.ModelName = None,
    store: options.StoreAddress = None,
    as_json: options.Json = False,
    debug: options.Debug = False,
) -> None:
    """Show what changed in meaning between two versions of a document."""
    refuse_overwriting([html], [old, new])
    scorer = Scorer.load(model, store)
    with progress_bars() as progress:
        result = scorer.compare(
            old, new, threshold=threshold, format=form, encoding=encoding, progress=progress
        )
    if html:
        result.save(html)
    warn(*result.warnings)
    if as_json:
        print_json(result.to_dict())
    elif not (html and is_standard_output(html)):
        _print_comparison(result)
    if check and result.meaning_changed:
        raise Exit(MEANING_CHANGED)


def _print_comparison(result: Comparison) -> None:
    """Changes of meaning come first. It is whole without colour too."""
    console = Console(highlight=False, soft_wrap=True)
    for kind in Kind:
        changes = [change for change in result.changes if change.kind == kind]
        for run in _moved_together(changes) if kind == Kind.MOVED else ([its] for its in changes):
            console.print(Text("\n").join(_described(run)), end="\n\n")
    counts = [f"{count:,} {kind}" for kind, count in result.counts().items() if count]
    verdict = "The meaning changed" if result.meaning_changed else "No change of meaning was found"
    unchanged = f"{result.unchanged[0]:,} of {result.sentences[0]:,} sentences unchanged"
    console.print(Text(f"{verdict}: {', '.join([*counts, unchanged])}. Score {result.score:.2f}."))


def _moved_together(changes: Sequence[Change]) -> list[list[Change]]:
    def route(change: Change) -> tuple[str, str]:
        return str(change.place1), str(change.place2)

    return [list(run) for _, run in groupby(changes, route)]


def _described(run: Sequence[Change]) -> list[Text]:
    change = run[0]
    where = " → ".join(dict.fromkeys(str(at) for at in (change.place1, change.place2) if at))
    if change.kind == Kind.MOVED:
        quote = change.text2[:_LONGEST_QUOTE] + "…" * (len(change.text2) > _LONGEST_QUOTE)
        more = f" (and {len(run) - 1} more)" * (len(run) > 1)
        return [Text.assemble(("moved", "bold"), f" {where}\n    ", printable(quote + more))]
    lines = [Text.assemble((change.kind + ", and moved" * change.is_moved, "bold"), f" {where}")]
    for sign, marked in zip("-+", change.marked_texts(), strict=True):
        pieces = [(printable(text), _STYLES[role]) for text, role in marked.pieces()]
        lines += [Text.assemble(f"  {sign} ", *pieces)] * bool(pieces)
    if change.kind == Kind.CHANGED:
        lines += [Text(f"    {printable(reason)}", "dim") for reason in change.reasons()]
    return lines
