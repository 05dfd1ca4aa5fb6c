"""`samesense score`."""

import os
from pathlib import Path
from typing import Annotated

from typer import Argument, Context, Option

from indexer.errors import InputError
from scorer.cli import on_dask, options
from scorer.cli.output import note, print_json, warn
from scorer.cli.progress import progress_bars, rows_go_to_terminal
from scorer.files.writing import refuse_overwriting, save_page
from scorer.scoring import Scorer
from scorer.text import Pair
from scorer.text.spans import printable


def score(
    context: Context,
    loading: options.Loading,
    reading: options.Pairs,
    texts: Annotated[
        list[str] | None,
        Argument(metavar="[A B]", help="Two texts. Put -- first if one starts with -."),
    ] = None,
    source: Annotated[Path | None, options.INPUT_OPTION] = None,
    output: options.Output = None,
    explain: Annotated[bool, Option("--explain", help="Give the reasons for the score.")] = False,
    html: options.Html = None,
    scheduler: options.Scheduler = None,
    block_size: options.BlockSize = None,
    as_json: options.Json = False,
) -> None:
    """Score two texts, or every pair in a file, from 0 to 5."""
    if scheduler is not None or block_size is not None:
        on_dask.run(on_dask.score, context, locals() | vars(loading) | vars(reading))
        return
    if source is not None and not texts:
        table = reading.table(source)
        with progress_bars(wanted=not rows_go_to_terminal(output)) as progress:
            loading.scorer().score_file(
                table,
                output,
                explain=explain,
                html=html,
                columns=reading.columns(),
                as_json=as_json,
                progress=progress,
            )
        return
    if source is not None or texts is None or len(texts) != 2:
        raise InputError("Give two texts, each in quotes, or else a file with --input.")
    if output is not None:
        raise InputError("--output goes with --input. For one pair, redirect standard output.")
    refuse_overwriting([html], [])
    if all(map(os.path.isfile, texts)):
        warn(
            "Both texts are names of files. The names are scored, and not what the files hold. "
            'To score that, pass "$(cat FILE)" for each, or a table of pairs with --input.'
        )
    scorer, pair = loading.scorer(), (texts[0], texts[1])
    _print_pair(scorer, pair, explain, as_json)
    if html:
        save_page(html, scorer.explain(*pair).to_html())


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
        for reason in () if result.conflicts or result.warnings else result.reasons:
            note(printable(reason.sentence))
