"""`samesense score`."""

from itertools import islice
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from indexer.errors import InputError
from scorer.cli import options
from scorer.cli.output import note, print_json, warn, write_page
from scorer.cli.progress import progress_bars, rows_go_to_terminal
from scorer.engine.explanations import explanations_page
from scorer.files.columns import Columns
from scorer.files.sources import pairs_in
from scorer.files.table import TableFile
from scorer.files.writing import refuse_overwriting
from scorer.limits import MAX_PAGE_PAIRS
from scorer.scoring import Scorer
from scorer.text import Pair
from scorer.text.spans import printable


def score(
    texts: Annotated[
        list[str] | None,
        Argument(metavar="[A B]", help="Two texts. Put -- first if one starts with -."),
    ] = None,
    source: Annotated[Path | None, options.INPUT_OPTION] = None,
    output: options.Output = None,
    explain: Annotated[bool, Option("--explain", help="Give the reasons for the score.")] = False,
    html: options.Html = None,
    model: options.ModelName = None,
    store: options.StoreAddress = None,
    text1: options.Text1 = None,
    text2: options.Text2 = None,
    encoding: options.Encoding = None,
    sheet: options.Sheet = None,
    as_json: options.Json = False,
    debug: options.Debug = False,
) -> None:
    """Score two texts, or every pair in a file, from 0 to 5."""
    refuse_overwriting([html], [source, output])
    if source is not None and not texts:
        table, columns = TableFile(source, encoding, sheet), Columns(text1, text2)
        shown = _for_a_page(table, columns) if html else []
        scorer = Scorer.load(model, store)
        with progress_bars(wanted=not rows_go_to_terminal(output)) as progress:
            scorer.score_file(
                table, output, explain=explain, columns=columns, as_json=as_json, progress=progress
            )
    elif source is not None or texts is None or len(texts) != 2:
        raise InputError("Give two texts, each in quotes, or else a file with --input.")
    elif output is not None:
        raise InputError("--output goes with --input. For one pair, redirect standard output.")
    else:
        scorer, shown = Scorer.load(model, store), [(texts[0], texts[1])]
        _print_pair(scorer, shown[0], explain, as_json)
    if html:
        write_page(html, explanations_page(list(scorer.explain_pairs(shown))))


def _print_pair(scorer: Scorer, pair: Pair, explain: bool, as_json: bool) -> None:
    explanation = scorer.explain(*pair) if explain else None
    result = scorer.score(*pair) if explanation is None else explanation
    warn(*result.warnings)
    if as_json:
        print_json(result)
    elif explanation is not None:
        from scorer.cli.terminal import print_explanation

        print_explanation(explanation)
    else:  # standard output is the number alone, for scripts
        print(f"{result.score:.2f}", flush=True)
        for conflict in result.conflicts:
            note(f"conflict of {printable(str(conflict))}")


def _for_a_page(table: TableFile, columns: Columns) -> list[Pair]:
    if Path(table).exists() != Path(table).is_file() or str(table.path) == "-":
        raise InputError("--html reads its input twice. Save the pairs as a file first.")
    pairs = list(islice(pairs_in(table, columns), MAX_PAGE_PAIRS + 1))
    if len(pairs) > MAX_PAGE_PAIRS:
        raise InputError(
            f"{table.path} has more pairs than the {MAX_PAGE_PAIRS} that a page can show. Give "
            "fewer, or use --explain with --output."
        )
    return pairs
