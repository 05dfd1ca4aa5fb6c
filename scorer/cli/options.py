"""The options that several commands share.

A dataclass here is a group of options. A command takes it as one parameter, and the user sees its
fields.
"""

from dataclasses import dataclass, replace
from pathlib import Path
from typing import Annotated, Any, Self

from typer import Argument, Option

from indexer.errors import InputError
from indexer.stores import Address, is_index
from scorer.distributed import BLOCK_SIZE
from scorer.files.columns import Columns, Names
from scorer.files.formats.search_index import SearchIndex
from scorer.files.table import TableFile
from scorer.matching import NEIGHBOURS
from scorer.scoring import Scorer
from scorer.systems.system import BUILT_IN

_JOINED = "Repeat it to join columns."
_FORMATS = "CSV, TSV, JSON Lines, Parquet, xlsx or an index's address; - for standard input."
_Names = list[str] | None


def _reading(flag: str, description: str, metavar: str = "NAME") -> Any:
    panel = "Reading a table, where it is not recognised"
    return Option(flag, metavar=metavar, help=description, rich_help_panel=panel)


def _role(flag: str, description: str) -> Any:
    said = f"{description} Repeat it for more."
    return Option(flag, metavar="COLUMN", help=said, rich_help_panel="Records")


def of_index(flag: str, metavar: str, description: str) -> Any:
    panel = "Your own index: elasticsearch+https://host:port/INDEX, or opensearch+https://…"
    return Option(flag, metavar=metavar, help=description, rich_help_panel=panel)


def _of_dask(metavar: str, description: str) -> Any:
    return Option(metavar=metavar, help=description, rich_help_panel="Several machines")


def output(description: str, metavar: str = "FILE") -> Any:
    return Option("--output", "-o", metavar=metavar, help=description)


Query = Annotated[
    str | None, of_index("--query", "QUERY", "Only these documents: a query string, or JSON.")
]
OtherQuery = Annotated[
    str | None, of_index("--other-query", "QUERY", "As --query, for the second index.")
]
WriteBack = Annotated[
    str | None, of_index("--write-back", "FIELD", "Store each document's result in this field.")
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
Output = Annotated[Path | None, output("A .csv, .tsv, .jsonl, .parquet or .xlsx file to write.")]
LABELLED_FILES = Argument(metavar="FILE...", help="Tables of labelled pairs: a data set a file.")
Text = Annotated[_Names, _reading("--text", f"The text's column. {_JOINED}")]
Id = Annotated[str | None, _reading("--id", "The id's column. Default: id, or the row's number.")]
Encoding = Annotated[
    str | None, _reading("--encoding", "Such as cp1252 or utf-16. Default: UTF-8.")
]
TextsFile = Annotated[
    Path, Argument(metavar="FILE", help=f"One text a line, or texts in {_FORMATS}")
]
CollectionName = Annotated[str, Argument(metavar="COLLECTION", help="The collection's name.")]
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
Scheduler = Annotated[
    str | None,
    _of_dask("ADDRESS", "Run on this Dask cluster. Inputs and outputs are then Parquet folders."),
]
BlockSize = Annotated[
    int | None, _of_dask("N", f"About how many texts one task holds. Default: {BLOCK_SIZE:,}.")
]
Html = Annotated[Path | None, Option("--html", metavar="FILE", help="Write a page to look at.")]
Json = Annotated[bool, Option("--json", help="Print one JSON object a line, numbers unrounded.")]
Debug = Annotated[bool, Option("--debug", help="Show a traceback on failure.")]

INPUT_OPTION = Option("--input", "-i", metavar="FILE", help=f"Pairs in {_FORMATS}")


@dataclass(kw_only=True)
class Loading:
    model: Annotated[
        str | None,
        Option(
            "--model",
            metavar="default|precise|fast|multilingual|PATH",
            help="A shipped model, or one from train. Default: $SAMESENSE_MODEL, else default.",
        ),
    ] = None
    store: StoreAddress = None

    def scorer(self, create: bool = False) -> Scorer:
        return Scorer.load(self.model, self.store, create=create)


@dataclass(kw_only=True)
class Reading:
    query: Query = None
    encoding: Encoding = None
    sheet: Annotated[str | None, _reading("--sheet", "The sheet of a workbook.")] = None
    header: Annotated[
        str | None,
        _reading(
            "--header", "The row that names the columns, counted from 1, or none.", "ROW|none"
        ),
    ] = None
    delimiter: Annotated[
        str | None,
        _reading(
            "--delimiter", "What separates cells. With none, a line is a text.", "CHAR|tab|none"
        ),
    ] = None

    def table(self, path: Path, write_back: str | None = None, fields: Names = None) -> Address:
        """The options as they are typed, in the form that the library takes."""
        if is_index(path):
            return SearchIndex(str(path), self.query, fields, write_back)
        if self.query is not None or write_back is not None:
            raise InputError(
                f"{'A query' if write_back is None else '--write-back'} needs an index, and was "
                "given a file. Give an address such as elasticsearch+https://host:9200/INDEX."
            )
        row: Any = int(self.header) if self.header and self.header.isdecimal() else self.header
        delimiter = "\t" if self.delimiter in ("tab", r"\t") else self.delimiter
        return TableFile(path, self.encoding, self.sheet, row, delimiter)

    def of_each(
        self, first: Address, second: Address | None, other: str | None
    ) -> tuple[Self, Self]:
        """For each of two tables. `--query` is the first's, unless only the second is an index."""
        if not (second and is_index(second)):
            if other is not None:
                raise InputError("A second query needs a second index. Give one, or use --query.")
        elif other is None and not is_index(first):
            return replace(self, query=None), self
        return self, replace(self, query=other)


@dataclass(kw_only=True)
class Pairs(Reading):
    text1: Annotated[_Names, _reading("--text1", f"The first text's column. {_JOINED}")] = None
    text2: Annotated[_Names, _reading("--text2", f"The second text's column. {_JOINED}")] = None

    def columns(self) -> Columns:
        return Columns(self.text1, self.text2)


@dataclass(kw_only=True)
class LabelledPairs(Pairs):
    label: Annotated[str | None, _reading("--label", "The label's column.")] = None

    def columns(self) -> Columns:
        return Columns(self.text1, self.text2, self.label)


@dataclass(kw_only=True)
class Texts(Reading):
    text: Text = None
    all_columns: Annotated[bool, Option("--all-columns", help="Read every column but the id.")] = (
        False
    )
    id_column: Id = None

    def columns(self) -> Columns:
        return Columns(text=self.text, id=self.id_column, all_columns=self.all_columns)


@dataclass(kw_only=True)
class Records(Texts):
    text: Annotated[_Names, _reading("--text", "The text's column. Repeat it for records.")] = None
    ignore: Annotated[_Names, _role("--ignore", "Do not compare this column.")] = None

    def columns(self) -> Columns:
        return replace(super().columns(), ignore=self.ignore)


@dataclass(kw_only=True)
class ComparedRecords(Records):
    must_agree: Annotated[
        _Names, _role("--must-agree", "Rows that differ in this column never match.")
    ] = None
    may_differ: Annotated[
        _Names, _role("--may-differ", "Rows may match although they differ in this column.")
    ] = None
    other_query: OtherQuery = None

    def columns(self) -> Columns:
        return replace(super().columns(), must_agree=self.must_agree, may_differ=self.may_differ)


@dataclass(kw_only=True)
class Matching(ComparedRecords):
    threshold: Annotated[
        float | None,
        Option(
            metavar="SCORE",
            help="The lowest score of a match. Default: 4, or for records, chosen from the data.",
        ),
    ] = None
    decisions: Annotated[
        Path | None, Option(metavar="FILE", help="Obey the decisions in this file, made by review.")
    ] = None
    neighbours: Annotated[
        int, Option(metavar="N", help="How many of its nearest texts each may be compared with.")
    ] = NEIGHBOURS
    exhaustive: Annotated[
        bool,
        Option("--exhaustive", help="Score all of each text's neighbours, however unlikely. Slow."),
    ] = False
    other_text: Annotated[_Names, _reading("--other-text", "As --text, for the second file.")] = (
        None
    )
    other_id: Annotated[str | None, _reading("--other-id", "As --id, for the second file.")] = None
    decisions_encoding: Annotated[
        str | None, _reading("--decisions-encoding", "As --encoding, for the decisions.")
    ] = None
    decisions_sheet: Annotated[
        str | None, _reading("--decisions-sheet", "As --sheet, for the decisions.")
    ] = None

    def search(self) -> dict[str, Any]:
        """The arguments that every call which matches rows takes."""
        file = self.decisions
        return {
            "decisions": file and TableFile(file, self.decisions_encoding, self.decisions_sheet),
            "threshold": self.threshold,
            "neighbours": self.neighbours,
            "exhaustive": self.exhaustive,
        }

    def arguments(self) -> dict[str, Any]:
        """Those, and the columns of both tables."""
        others = {"other_text": self.other_text, "other_id": self.other_id}
        return self.search() | others | {"columns": self.columns()}

    def tables(self, first: Path, second: Path | None) -> tuple[Any, Any]:
        ours, theirs = self.of_each(first, second, self.other_query)
        return ours.table(first), second and theirs.table(second)
