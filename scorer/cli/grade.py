"""`samesense grade`."""

from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Exit, Option

from indexer.errors import InputError
from scorer.cli import options
from scorer.cli.output import note, warn
from scorer.cli.progress import progress_bars
from scorer.files.writing import Destination, is_standard_output, refuse_overwriting

_TOO_FEW_CORRECT = 3


def _column(description: str, *flags: str) -> Any:
    return Option(*flags, metavar="COLUMN", help=description)


def grade(
    source: Annotated[Path, Argument(metavar="FILE", help="A table of answers and references.")],
    loading: options.Loading,
    reading: options.Reading,
    at_least: Annotated[
        float, Option(metavar="SHARE", help="Exit with status 3 if a smaller share is correct.")
    ] = 0,
    by: Annotated[str | None, _column("Give the share correct for each value of this.")] = None,
    label: Annotated[str | None, _column("People's verdicts, to report the agreement.")] = None,
    answer: Annotated[str, _column("The answers.", "--answer", "--text")] = "answer",
    reference: Annotated[
        list[str] | None, _column("A reference, or a list of them. Repeat it for more columns.")
    ] = None,
    question: Annotated[str | None, _column("The questions, if there are any.")] = None,
    output: options.Output = None,
    html: options.Html = None,
    id_column: options.Id = None,
    as_json: options.Json = False,
) -> None:
    """Say of each answer whether it says what its reference says."""
    if not 0 <= at_least <= 1:
        raise InputError(f"--at-least is {at_least:g}. Give a share from 0 to 1, such as 0.9.")
    refuse_overwriting([output, html], [source])
    Destination.of(output, as_json=as_json)  # a wrong name should not cost the whole job
    with progress_bars() as progress:
        result = loading.scorer().grade(
            reading.table(source),
            answer=answer,
            reference=reference,
            question=question,
            by=by,
            label=label,
            id=id_column,
            progress=progress,
        )
    result.save(output, html=html, as_json=as_json)
    warn(*result.warnings)
    is_printed = is_standard_output(output) and (output or as_json or not html)
    (note if is_printed or str(html) == "-" else print)(str(result))
    if result.correct.share < at_least:
        note(f"That is under the {100 * at_least:g}% that --at-least asks for.")
        raise Exit(_TOO_FEW_CORRECT)
