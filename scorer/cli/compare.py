"""`samesense compare`."""

from pathlib import Path
from typing import Annotated

from rich.console import Console
from rich.text import Text
from typer import Argument, Exit, Option

from scorer.cli import options
from scorer.cli.output import print_json, warn
from scorer.cli.progress import progress_bars
from scorer.decision import THRESHOLD
from scorer.documents.changes import Change, Comparison, Kind, shortened
from scorer.files.writing import is_standard_output, refuse_overwriting
from scorer.text.spans import printable

MEANING_CHANGED = 3
"""The exit status under --check. 1 and 2 are failures, which a script must tell from this."""

_STYLES = {"conflict": "bold red", "leftover": "yellow underline", "plain": ""}
_LONGEST_QUOTE = 200


def compare(
    old: Annotated[
        Path,
        Argument(
            metavar="OLD", help="Plain text, Markdown, HTML, Word or PDF; - for standard input."
        ),
    ],
    new: Annotated[Path, Argument(metavar="NEW", help="The later version, in any of those.")],
    loading: options.Loading,
    html: options.Html = None,
    check: Annotated[
        bool, Option("--check", help=f"Exit with status {MEANING_CHANGED} if the meaning changed.")
    ] = False,
    ignore_links: Annotated[
        bool, Option("--ignore-links", help="Let the addresses of links change.")
    ] = False,
    threshold: Annotated[
        float, Option(metavar="SCORE", help="The lowest score of a rewording, from 4 to 5.")
    ] = THRESHOLD,
    form: Annotated[
        str | None,
        Option("--format", metavar="text|markdown|html", help="Default: what each name says."),
    ] = None,
    encoding: options.Encoding = None,
    as_json: options.Json = False,
) -> None:
    """Show what changed in meaning between two versions of a document."""
    refuse_overwriting([html], [old, new])
    with progress_bars() as progress:
        result = loading.scorer().compare(
            old,
            new,
            threshold=threshold,
            format=form,
            encoding=encoding,
            ignore_links=ignore_links,
            progress=progress,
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
        for change in result.changes:
            if change.kind == kind:
                console.print(Text("\n").join(_described(change)), end="\n\n")
    counts = [f"{count:,} {kind}" for kind, count in result.counts().items() if count]
    verdict = "The meaning changed" if result.meaning_changed else "No change of meaning was found"
    unchanged = f"{result.unchanged[0]:,} of {result.sentences[0]:,} sentences unchanged"
    console.print(Text(f"{verdict}: {', '.join([*counts, unchanged])}. Score {result.score:.2f}."))


def _described(change: Change) -> list[Text]:
    places = [at for at in (change.place1, change.place2) if at]
    where = " → ".join(dict.fromkeys(map(str, places)))
    kind = change.kind + ", and moved" * (change.is_moved and change.kind != Kind.MOVED)
    under = printable(f", under {places[-1].heading}") * bool(places[-1].heading)
    lines = [Text.assemble((kind, "bold"), printable(f" {where}"), (under, "dim"))]
    if change.text1 == change.text2 or change.kind == Kind.MOVED:
        lines.append(Text(printable(f"  = {shortened(change.text2, _LONGEST_QUOTE)}")))
    else:
        for sign, marked in zip("-+", change.marked_texts(), strict=True):
            pieces = [(printable(text), _STYLES[role]) for text, role in marked.pieces()]
            lines += [Text.assemble(f"  {sign} ", *pieces)] * bool(pieces)
    return lines + [Text(f"    {printable(reason)}", "dim") for reason in change.reasons()]
