"""The options that several commands share."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from scorer.systems.system import BUILT_IN

_COLUMNS = "Reading a table, where it is not recognised"
_FORMATS = "CSV, TSV, JSON Lines, Parquet or xlsx; - for standard input."

ModelName = Annotated[
    str | None,
    Option(
        "--model",
        metavar="default|precise|PATH",
        help="A shipped model, or one from train. Default: $SAMESENSE_MODEL, else default.",
    ),
]
StoreAddress = Annotated[
    str | None,
    Option(
        "--store",
        metavar="STORE",
        help="A folder or a cluster's URL. Default: $SAMESENSE_STORE, else the starter.",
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
    Option(
        "--output",
        "-o",
        metavar="FILE",
        help="A .csv, .tsv, .jsonl, .parquet or .xlsx file to write.",
    ),
]
LABELLED_FILES = Argument(metavar="FILE...", help="Tables of labelled pairs: a data set a file.")
Text1 = Annotated[
    str | None, Option("--text1", metavar="NAME", help="The first text.", rich_help_panel=_COLUMNS)
]
Text2 = Annotated[
    str | None, Option("--text2", metavar="NAME", help="The second text.", rich_help_panel=_COLUMNS)
]
Label = Annotated[
    str | None, Option("--label", metavar="NAME", help="The label.", rich_help_panel=_COLUMNS)
]
Text = Annotated[
    str | None, Option("--text", metavar="NAME", help="The text.", rich_help_panel=_COLUMNS)
]
Id = Annotated[
    str | None,
    Option(
        "--id", metavar="NAME", help="The id. Default: id, else the row.", rich_help_panel=_COLUMNS
    ),
]
OtherText = Annotated[
    str | None, Option(metavar="NAME", help="The text in OTHER.", rich_help_panel=_COLUMNS)
]
OtherId = Annotated[
    str | None, Option(metavar="NAME", help="The id in OTHER.", rich_help_panel=_COLUMNS)
]
Encoding = Annotated[
    str | None,
    Option(
        metavar="NAME", help="Such as cp1252 or utf-16. Default: UTF-8.", rich_help_panel=_COLUMNS
    ),
]
Sheet = Annotated[
    str | None, Option(metavar="NAME", help="The sheet of a workbook.", rich_help_panel=_COLUMNS)
]
TextsFile = Annotated[
    Path, Argument(metavar="FILE", help=f"One text a line, or texts in {_FORMATS}")
]
CollectionName = Annotated[str, Argument(metavar="COLLECTION", help="The collection's name.")]
Threshold = Annotated[float, Option(metavar="SCORE", help="The lowest score that is a match.")]
Neighbours = Annotated[
    int, Option(metavar="N", help="How many of its nearest texts each may be compared with.")
]
Exhaustive = Annotated[
    bool,
    Option("--exhaustive", help="Score all of each text's neighbours, however unlikely. Slow."),
]
Html = Annotated[Path | None, Option("--html", metavar="FILE", help="Write a page to look at.")]
Json = Annotated[bool, Option("--json", help="Print one JSON object a line, numbers unrounded.")]
Debug = Annotated[bool, Option("--debug", help="Show a traceback on failure.")]

INPUT_OPTION = Option("--input", "-i", metavar="FILE", help=f"Pairs in {_FORMATS}")
