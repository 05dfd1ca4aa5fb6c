"""`samesense groups`."""

from typing import Annotated

from typer import Option

from scorer.cli import options
from scorer.cli.output import note, warn
from scorer.cli.progress import progress_bars
from scorer.cli.writing_back import written_back
from scorer.files.writing import Destination, is_standard_output, refuse_overwriting
from scorer.text.spans import printable, tidy
from scorer.themes.groups import Groups

_LONGEST_QUOTE = 86


def groups(
    file: options.TextsFile,
    loading: options.Loading,
    reading: options.Texts,
    count: Annotated[
        int | None, Option(metavar="K", help="How many themes. Default: as many as it finds.")
    ] = None,
    output: options.Output = None,
    html: options.Html = None,
    write_back: options.WriteBack = None,
    as_json: options.Json = False,
) -> None:
    """Find the themes of a list, and name them."""
    refuse_overwriting([output, html], [file])
    Destination.of(output, as_json=as_json)  # a wrong name should not cost the whole job
    scorer, fields = loading.scorer(), None if output and not as_json else ()
    with progress_bars() as progress:
        source = reading.table(file, write_back, fields)
        result = scorer.groups(source, count, columns=reading.columns(), progress=progress)
    table = output or ("-" if as_json else None)
    if table or html:
        result.save(table, html=html, as_json=as_json)
    written_back(result, write_back)
    warn(*result.warnings)
    is_piped = any(is_standard_output(path) for path in (table, html) if path)
    if not (is_piped or output):
        _print_themes(result)
    (note if is_piped else print)(
        f"Rows: {len(result.rows):,}. Themes: {len(result.themes):,}. "
        f"Rows in none: {len(result.ungrouped):,}."
    )


def _print_themes(result: Groups) -> None:
    for theme in result.themes:
        quote = tidy(theme.typical[0])
        print(f"{theme.group:>3}  {printable(theme.name)} ({theme.size:,} rows)")
        print(f"     {printable(quote[:_LONGEST_QUOTE])}{'…' * (len(quote) > _LONGEST_QUOTE)}")
