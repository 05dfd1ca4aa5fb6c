"""`samesense pairs`."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from scorer.cli import options
from scorer.cli.output import note, warn
from scorer.cli.progress import progress_bars
from scorer.engine.decision import THRESHOLD
from scorer.files.columns import Columns
from scorer.files.writing import Destination, refuse_overwriting
from scorer.matching import NEIGHBOURS
from scorer.scoring import Scorer


def pairs(
    file: options.TextsFile,
    other: Annotated[
        Path | None, Argument(metavar="[OTHER]", help="A second list, to match the first against.")
    ] = None,
    threshold: options.Threshold = THRESHOLD,
    one_to_one: Annotated[
        bool, Option("--one-to-one", help="Give each row at most one match.")
    ] = False,
    neighbours: options.Neighbours = NEIGHBOURS,
    exhaustive: options.Exhaustive = False,
    output: options.Output = None,
    model: options.ModelName = None,
    store: options.StoreAddress = None,
    text: options.Text = None,
    id_column: options.Id = None,
    other_text: options.OtherText = None,
    other_id: options.OtherId = None,
    encoding: options.Encoding = None,
    sheet: options.Sheet = None,
    header: options.Header = None,
    delimiter: options.Delimiter = None,
    as_json: options.Json = False,
    debug: options.Debug = False,
) -> None:
    """Find the similar pairs within one list, or across two."""
    refuse_overwriting([output], [file, other])
    Destination.of(output, as_json=as_json)  # a wrong name should not cost the whole search
    scorer = Scorer.load(model, store)
    with progress_bars() as progress:
        matches = scorer.pairs(
            options.table_file(file, encoding, sheet, header, delimiter),
            options.table_file(other, encoding, sheet, header, delimiter) if other else None,
            threshold=threshold,
            one_to_one=one_to_one,
            neighbours=neighbours,
            exhaustive=exhaustive,
            columns=Columns(text=text, id=id_column),
            other_columns=Columns(text=other_text or text, id=other_id or id_column),
            progress=progress,
        )
    matches.save(output, as_json=as_json)
    warn(*matches.warnings)
    if output or not matches:
        note(f"Pairs that score at least {threshold:g}: {len(matches):,}.")
