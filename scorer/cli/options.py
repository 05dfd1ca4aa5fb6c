"""The options that several commands share."""

from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

from indexer.errors import InputError
from indexer.stores import Address, is_index
from scorer.distributed import BLOCK_SIZE
from scorer.files.columns import Columns, Names
from scorer.files.formats.search_index import SearchIndex
from scorer.files.table import TableFile
from scorer.systems.system import BUILT_IN

_JOINED = "Repeat it to join columns."
_FORMATS = "CSV, TSV, JSON Lines, Parquet, xlsx or an index's address; - for standard input."


def _reading(flag: str, metavar: str, description: str) -> Any:
    panel = "Reading a table, where it is not recognised"
    return Option(flag, metavar=metavar, help=description, rich_help_panel=panel)


def first_columns(
    text: Names,
    key: str | None,
    all_columns: bool,
    ignore: Names,
    must_agree: Names,
    may_differ: Names,
) -> Columns:
    """The column options of a command that matches rows."""
    return Columns(
        text=text,
        id=key,
        all_columns=all_columns,
        ignore=ignore,
        must_agree=must_agree,
        may_differ=may_differ,
    )


def _role(flag: str, description: str) -> Any:
    said = f"{description} Repeat it for more."
    return Option(flag, metavar="COLUMN", help=said, rich_help_panel="Records")


def table_file(
    path: Path,
    encoding: str | None,
    sheet: str | None,
    header: str | None,
    delimiter: str | None,
    query: str | None,
    write_back: str | None = None,
    fields: Names = None,
) -> TableFile | SearchIndex:
    """The options as they are typed, in the form that the library takes."""
    if is_index(path):
        return SearchIndex(str(path), query, fields, write_back)
    if query is not None or write_back is not None:
        raise InputError(
            f"{'A query' if write_back is None else '--write-back'} needs an index, and was given "
            "a file. Give an address such as elasticsearch+https://host:9200/INDEX."
        )
    row: Any = int(header) if header and header.isdecimal() else header
    return TableFile(path, encoding, sheet, row, "\t" if delimiter in ("tab", r"\t") else delimiter)


def queries(
    first: Address, second: Address | None, query: str | None, other_query: str | None
) -> tuple[str | None, str | None]:
    """The query of each table. `--query` is the first's, unless only the second is an index."""
    if not (second and is_index(second)):
        if other_query is not None:
            raise InputError("A second query needs a second index. Give one, or use --query.")
    elif other_query is None and not is_index(first):
        return None, query
    return query, other_query


def of_index(flag: str, metavar: str, description: str) -> Any:
    panel = "Your own index: elasticsearch+https://host:port/INDEX, or opensearch+https://…"
    return Option(flag, metavar=metavar, help=description, rich_help_panel=panel)


Query = Annotated[
    str | None, of_index("--query", "QUERY", "Only these documents: a query string, or JSON.")
]
OtherQuery = Annotated[
    str | None, of_index("--other-query", "QUERY", "As --query, for the second index.")
]
WriteBack = Annotated[
    str | None, of_index("--write-back", "FIELD", "Store each document's result in this field.")
]
ModelName = Annotated[
    str | None,
    Option(
        "--model",
        metavar="default|precise|fast|multilingual|PATH",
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
    list[str] | None, _reading("--text1", "NAME", f"The first text's column. {_JOINED}")
]
Text2 = Annotated[
    list[str] | None, _reading("--text2", "NAME", f"The second text's column. {_JOINED}")
]
Label = Annotated[str | None, _reading("--label", "NAME", "The label's column.")]
Text = Annotated[list[str] | None, _reading("--text", "NAME", f"The text's column. {_JOINED}")]
Fields = Annotated[
    list[str] | None,
    _reading("--text", "NAME", "The text's column. Repeat it to match rows as records."),
]
AllColumns = Annotated[bool, Option("--all-columns", help="Read every column but the id.")]
Ignore = Annotated[list[str] | None, _role("--ignore", "Do not compare this column.")]
MustAgree = Annotated[
    list[str] | None, _role("--must-agree", "Rows that differ in this column never match.")
]
MayDiffer = Annotated[
    list[str] | None, _role("--may-differ", "Rows may match although they differ in this column.")
]
Id = Annotated[
    str | None, _reading("--id", "NAME", "The id's column. Default: id, or else the row's number.")
]
OtherText = Annotated[
    list[str] | None, _reading("--other-text", "NAME", "As --text, for the second file.")
]
OtherId = Annotated[str | None, _reading("--other-id", "NAME", "As --id, for the second file.")]
Encoding = Annotated[
    str | None, _reading("--encoding", "NAME", "Such as cp1252 or utf-16. Default: UTF-8.")
]
Sheet = Annotated[str | None, _reading("--sheet", "NAME", "The sheet of a workbook.")]
Header = Annotated[
    str | None,
    _reading("--header", "ROW|none", "The row that names the columns, counted from 1, or none."),
]
Delimiter = Annotated[
    str | None,
    _reading("--delimiter", "CHAR|tab|none", "What separates cells. With none, a line is a text."),
]
TextsFile = Annotated[
    Path, Argument(metavar="FILE", help=f"One text a line, or texts in {_FORMATS}")
]
CollectionName = Annotated[str, Argument(metavar="COLLECTION", help="The collection's name.")]
Threshold = Annotated[float, Option(metavar="SCORE", help="The lowest score that is a match.")]
MatchThreshold = Annotated[
    float | None,
    Option(
        metavar="SCORE",
        help="The lowest score that is a match. Default: 4, or for records, chosen from the data.",
    ),
]
MergeConflicts = Annotated[
    bool, Option("--merge-conflicts", help="Merge rows even if they conflict.")
]
Keep = Annotated[
    str, Option(metavar="first|last|fullest|max:COLUMN", help="Which row of a group survives.")
]
Fill = Annotated[bool, Option("--fill", help="Fill a kept row's blank cells from its duplicates.")]
Scale = Annotated[
    tuple[float, float] | None,
    Option(metavar="LOW HIGH", help="The labels that mean 0 and 5. Default: from the labels."),
]
OneToOne = Annotated[bool, Option("--one-to-one", help="Give each row at most one match.")]
OtherFile = Annotated[
    Path | None, Argument(metavar="[OTHER]", help="A second list, to match the first against.")
]
Decisions = Annotated[
    Path | None, Option(metavar="FILE", help="Obey the decisions in this file, made by review.")
]
DecisionsEncoding = Annotated[
    str | None, _reading("--decisions-encoding", "NAME", "As --encoding, for the decisions.")
]
DecisionsSheet = Annotated[
    str | None, _reading("--decisions-sheet", "NAME", "As --sheet, for the decisions.")
]
Neighbours = Annotated[
    int, Option(metavar="N", help="How many of its nearest texts each may be compared with.")
]
Exhaustive = Annotated[
    bool,
    Option("--exhaustive", help="Score all of each text's neighbours, however unlikely. Slow."),
]
Scheduler = Annotated[
    str | None,
    Option(
        metavar="ADDRESS",
        help="Run on this Dask cluster. Inputs and outputs are then folders of Parquet files.",
        rich_help_panel="Several machines",
    ),
]
BlockSize = Annotated[
    int | None,
    Option(
        metavar="N",
        help=f"About how many texts one task holds. Default: {BLOCK_SIZE:,}.",
        rich_help_panel="Several machines",
    ),
]
Html = Annotated[Path | None, Option("--html", metavar="FILE", help="Write a page to look at.")]
Json = Annotated[bool, Option("--json", help="Print one JSON object a line, numbers unrounded.")]
Debug = Annotated[bool, Option("--debug", help="Show a traceback on failure.")]

INPUT_OPTION = Option("--input", "-i", metavar="FILE", help=f"Pairs in {_FORMATS}")
