"""The options that several commands share."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from scorer.systems.system import BUILT_IN

_COLUMNS = "Columns, if their names are not recognised"

ModelName = Annotated[
    str | None,
    Option(
        "--model",
        metavar="default|PATH",
        help="The shipped model, or one from train. Default: $SAMESENSE_MODEL, else default.",
    ),
]
StoreAddress = Annotated[
    str | None,
    Option(
        "--store",
        metavar="STORE",
        help="A folder or cluster URL from index. Default: $SAMESENSE_STORE, else the starter.",
    ),
]
SystemName = Annotated[
    str | None,
    Option(
        "--system",
        metavar="NAME|FILE",
        help=f"One of {', '.join(BUILT_IN)}, or a .toml file. Default: the model's.",
    ),
]
Output = Annotated[
    Path | None,
    Option("--output", "-o", metavar="FILE", help="A .csv, .tsv or .jsonl file to write."),
]
LABELLED_FILES = Argument(
    metavar="FILE...", help="Labelled pairs in CSV, TSV or JSON Lines: a data set a file."
)
Text1 = Annotated[
    str | None, Option("--text1", metavar="NAME", help="The first text.", rich_help_panel=_COLUMNS)
]
Text2 = Annotated[
    str | None, Option("--text2", metavar="NAME", help="The second text.", rich_help_panel=_COLUMNS)
]
Label = Annotated[
    str | None, Option("--label", metavar="NAME", help="The label.", rich_help_panel=_COLUMNS)
]
Json = Annotated[bool, Option("--json", help="Print one JSON object a line, numbers unrounded.")]
Debug = Annotated[bool, Option("--debug", help="Show a traceback on failure.")]

INPUT_OPTION = Option(
    "--input", "-i", metavar="FILE", help="Pairs in CSV, TSV or JSON Lines; - for standard input."
)
