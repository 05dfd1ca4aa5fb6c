"""Which of a table's columns hold the texts, the label and the id."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import chain

from indexer.errors import InputError
from scorer.files.cells import parse_label
from scorer.files.table import Row, Table, warn

_PAIR_STEMS = ("text", "sentence", "sent", "question", "string", "phrase", "title", "s", "q")
_PAIR_NAMES = [
    *((f"{stem}{a}", f"{stem}{b}") for stem in _PAIR_STEMS for a, b in ("12", "ab")),
    ("1string", "2string"),
    ("premise", "hypothesis"),
    ("reference", "candidate"),
    ("source", "target"),
    ("left", "right"),
    ("a", "b"),
]
_LABEL_NAMES = (
    *("score", "label", "gold", "goldscore", "similarity", "similarityscore", "relatedness"),
    *("relatednessscore", "isduplicate", "duplicate", "match", "quality", "rating"),
)
_TEXT_NAMES = (
    ("text", "texts"),
    ("question", "questions", "questiontext", "sentence", "sentences", "query", "queries"),
    ("title", "subject", "summary", "description", "content", "body", "message", "comment"),
    ("name", "product", "productname", "item"),
)
"""By rank. Two columns of the best rank present are a choice that the user must make."""
_ID_NAMES = ("id", "qid", "uid", "uuid", "sku", "questionid", "ticketid", "productid", "itemid")
_CLASS_NAMES = ("label", "intent", "category", "class", "topic", "theme")
_WORDS_OF_A_TEXT = 3
_ROLE_OPTIONS = ("--ignore", "--must-agree", "--may-differ")

Names = str | Sequence[str] | None
"""A column, or several whose cells are joined into one text."""


@dataclass(frozen=True)
class Columns:
    """The names of a table's columns, for those that are not recognised by themselves.

    A text may be given as a list of columns. Their cells are then joined with spaces, except that
    `pairs`, `dedupe`, `review` and collections match such rows as records, column by column.
    """

    text1: Names = None
    text2: Names = None
    label: str | None = None
    text: Names = None
    """In a list of texts."""
    id: str | None = None
    all_columns: bool = False
    """In a list, read every column but the id."""
    ignore: Names = None
    """Of records: columns that are not compared. They stay in the output."""
    must_agree: Names = None
    """Of records: two rows that differ in one of these are never a match."""
    may_differ: Names = None
    """Of records: a difference in one of these never keeps two rows apart by itself."""

    def roles(self) -> dict[str, list[str]]:
        """The columns that each option names."""
        roles = self.ignore, self.must_agree, self.may_differ
        return dict(zip(_ROLE_OPTIONS, map(listed, roles), strict=True))


USUAL_COLUMNS = Columns()


@dataclass(frozen=True)
class PairShape:
    """A table with a pair of texts on each row."""

    columns: Columns

    def known_names(self, cells: Sequence[str]) -> int:
        """How many of the cells are names that we look for. A header has at least one."""
        keys, own = set(map(_key, cells)), self.columns
        named = [*listed(own.text1), *listed(own.text2), *listed(own.label)]
        return len(keys & set(map(_key, named))) or 2 * bool(_usual_pairs(keys))

    def implied_header(self, cells: Sequence[str]) -> list[str] | None:
        """The columns, if this first row is already data."""
        if len(cells) == 3 and parse_label(cells[0]) is not None:
            return ["score", "text1", "text2"]
        return ["text1", "text2"] if len(cells) == 2 and all(map(_is_sentence, cells)) else None

    def find_texts(self, table: Table) -> tuple[list[str], list[str]]:
        own = self.columns
        usual, *others = _usual_pairs(set(map(_key, table.columns))) or _PAIR_NAMES[:1]
        first = _named(own.text1, table, "--text1") or [_usual([usual[0]], table, "--text1")]
        second = _named(own.text2, table, "--text2") or [_usual([usual[1]], table, "--text2")]
        if first == second:
            raise InputError(
                f"{table.name}: both texts would come from '{first[0]}'. Name two columns."
            )
        if others and not (own.text1 or own.text2):
            unused = _matching([name for pair in others for name in pair], table.columns)
            _say_which(table, "texts", first + second, unused, "Choose with --text1 and --text2.")
        return first, second

    def find_label(self, table: Table) -> str:
        if self.columns.label:
            return _named(self.columns.label, table, "--label")[0]
        label = _usual(_LABEL_NAMES, table, "--label")
        if unused := _matching(_LABEL_NAMES, table.columns)[1:]:
            _say_which(table, "labels", [label], unused, "Choose with --label.")
        return label


@dataclass(frozen=True)
class ListShape:
    """A table with one text on each row."""

    columns: Columns
    text_option: str = "--text"
    """The option that gave `columns.text`, for the error if there is no such column."""

    def known_names(self, cells: Sequence[str]) -> int:
        ids = ["id", *listed(self.columns.id)] if len(cells) > 1 else []
        wanted = [*chain(*_TEXT_NAMES), *listed(self.columns.text), *ids]
        wanted += chain(listed(self.columns.label), *self.columns.roles().values())
        are_words = len(cells) > 1 and all(cell.strip()[:1].isalpha() for cell in cells)
        known = len(set(map(_key, wanted)) & set(map(_key, cells)))
        return known or int(self.columns.all_columns and are_words)  # any name may then be ours

    def implied_header(self, cells: Sequence[str]) -> list[str] | None:
        return ["text"] if len(cells) == 1 else None

    def find_text(self, table: Table, sample: Sequence[Row]) -> list[str]:
        """`sample` is some of the table's rows, to see which other columns hold texts."""
        ignored, must_agree, _ = self.find_roles(table)
        found = [*self._find_text(table, sample, ignored), *must_agree]
        if compared := [column for column in dict.fromkeys(found) if column not in ignored]:
            return compared
        raise InputError(f"{table.name}: --ignore leaves no column to compare. Ignore fewer.")

    def find_roles(self, table: Table) -> list[tuple[str, ...]]:
        """Those of the table's columns that are ignored, that must agree, and that may differ."""
        return [columns_named(names, table.columns) for names in self.columns.roles().values()]

    def _find_text(self, table: Table, sample: Sequence[Row], ignored: Sequence[str]) -> list[str]:
        if self.columns.text and self.columns.all_columns:
            raise InputError("Give either --text or --all-columns, not both.")
        if self.columns.text:
            return _named(self.columns.text, table, self.text_option)
        id_column = self.find_id(table)
        not_texts = [id_column, *_named(self.columns.label, table, "--label")]
        not_texts += _matching(["id"], table.columns) if table.key else []
        others = [column for column in table.columns if column not in not_texts]
        if others and (self.columns.all_columns or set(others) <= set(ignored)):
            return others
        others = [column for column in others if column not in ignored]
        ranks = [_matching(names, others) for names in _TEXT_NAMES]
        found = next(filter(None, ranks), others if len(others) == 1 else ["text"])
        if len(found) > 1:
            raise InputError(
                f"{table.name}: the texts may be in {found[0]!r} or in {found[1]!r}. "
                + table.advice("Choose with --text, which can also name both.")
            )
        text = _usual(found, table, "--text")
        if id_column and not any(ranks):
            remedy = table.advice("If that is right, give --text.")
            warn(f"{table.name}: the texts are read from {text!r}. {remedy}")
        if unused := [
            column
            for column in others
            if column != text and (column in chain(*ranks) or _holds_sentences(column, sample))
        ]:
            _say_which(
                table, "texts", [text], unused, "Choose with --text, which can name several."
            )
        return [text]

    def find_label(self, table: Table) -> str:
        named = _named(self.columns.label, table, "--label")
        label = named[0] if named else _usual(_CLASS_NAMES, table, "--label")
        if not named and (unused := _matching(_CLASS_NAMES, table.columns)[1:]):
            _say_which(table, "labels", [label], unused, "Choose with --label.")
        return label

    def find_id(self, table: Table) -> str | None:
        named = _named(self.columns.id or table.key, table, "--id")
        return next(iter(named or _matching(_ID_NAMES, table.columns)), None)


Shape = PairShape | ListShape


def listed(names: Names) -> list[str]:
    return [name for name in ([names] if isinstance(names, str) else names or []) if name]


def columns_named(names: Iterable[str], header: Sequence[str]) -> tuple[str, ...]:
    """The column for each name that has one, whatever its case and punctuation."""
    return tuple(dict.fromkeys(found for name in names for found in _matching([name], header)[:1]))


def named_column(name: str, table: Table, option: str) -> str:
    return _find([name], table, option)


def check_roles(columns: Columns, tables: Sequence[Table]) -> None:
    """Each column that is given a role must be in one of the tables, and have no other role."""
    option_of: dict[str, str] = {}
    header = list(dict.fromkeys(chain(*(table.columns for table in tables))))
    for option, names in columns.roles().items():
        for name in names:
            if not (found := columns_named([name], header)):
                raise InputError(
                    f"{option} names {name[:40]!r}, which is not a column of "
                    f"{' or '.join(table.name for table in tables)}. Choose from {_quoted(header)}."
                )
            for column in chain(found, *(columns_named([name], t.columns) for t in tables)):
                if (other := option_of.setdefault(column, option)) != option:
                    raise InputError(
                        f"The column {column!r} is given to both {other} and {option}. Choose one."
                    )


def free_name(name: str, taken: Iterable[str], prefix: str = "samesense_") -> str:
    """`name`, prefixed until it differs from every name taken."""
    keys = {other.casefold() for other in taken}
    while name.casefold() in keys:
        name = prefix + name
    return name


def _named(names: Names, table: Table, option: str) -> list[str]:
    """The columns that the user named."""
    return list(dict.fromkeys(_find([name], table, option) for name in listed(names)))


def _usual(wanted: Sequence[str], table: Table, option: str) -> str:
    """A column that the user did not name. It must be the only one with its heading."""
    found = _find(wanted, table, option)
    if repeats := [column for column, heading in table.headings.items() if heading == found]:
        raise InputError(
            f"{table.name} has {len(repeats) + 1} columns called {found!r}. Choose one, as in "
            f"{option} {found!r} or {option} {repeats[0]!r}."
        )
    return found


def _find(wanted: Sequence[str], table: Table, option: str) -> str:
    if found := _matching(wanted, table.columns):
        return found[0]
    layout = (
        "" if table.types or table.key else ", or, if those are wrong, give --header or --delimiter"
    )
    raise InputError(
        f"{table.name}: there is no '{wanted[0]}' column. The columns are "
        f"{_quoted(table.columns)}. Name the column with {table.advice(option)}{layout}."
    )


def _matching(wanted: Iterable[str], header: Sequence[str]) -> list[str]:
    """The columns with these names, in the order wanted. An exact spelling comes first."""
    spellings = defaultdict(list)
    for column in header:
        spellings[_key(column)].append(column)
    return [column for name in wanted for column in sorted(spellings[_key(name)], key=name.__ne__)]


def _usual_pairs(keys: set[str]) -> list[tuple[str, str]]:
    """Without any, the only two such names that end alike, as `text1_en` and `text2_en` do."""
    if whole := [names for names in _PAIR_NAMES if keys >= set(names)]:
        return whole
    extended = [
        (key, other)
        for first, second in _PAIR_NAMES
        for key in keys
        if len(first) > 4 and key.startswith(first) and not key.endswith("id")
        if (other := second + key.removeprefix(first)) in keys
    ]
    return extended if len(extended) == 1 else []


def _say_which(table: Table, what: str, used: list[str], unused: list[str], remedy: str) -> None:
    remedy = table.advice(remedy)
    warn(f"{table.name}: the {what} are read from {_quoted(used)}, not {_quoted(unused)}. {remedy}")


def _holds_sentences(column: str, sample: Sequence[Row]) -> bool:
    return 2 * sum(_is_sentence(row.cells.get(column)) for row in sample) > len(sample)


def _is_sentence(cell: object) -> bool:
    return isinstance(cell, str) and len(cell.split(maxsplit=_WORDS_OF_A_TEXT)) >= _WORDS_OF_A_TEXT


def _quoted(columns: Sequence[str]) -> str:
    return ", ".join(repr(column[:30]) for column in columns[:30])


def _key(name: str) -> str:
    return re.sub(r"[\W_]", "", unicodedata.normalize("NFKC", name)).casefold() or name
