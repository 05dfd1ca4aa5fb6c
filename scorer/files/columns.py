"""Which of a table's columns hold the texts, the label and the id."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from indexer.errors import InputError
from scorer.files.labels import parse_label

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


@dataclass(frozen=True)
class Columns:
    """The names of a table's columns, for those that are not recognised by themselves."""

    text1: str | None = None
    text2: str | None = None
    label: str | None = None
    text: str | None = None
    """In a list of texts."""
    id: str | None = None


USUAL_COLUMNS = Columns()


@dataclass(frozen=True)
class PairShape:
    """A table with a pair of texts on each row."""

    columns: Columns

    def is_header(self, cells: Sequence[str]) -> bool:
        keys, own = set(map(_key, cells)), self.columns
        named = {_key(name) for name in (own.text1, own.text2, own.label) if name}
        return bool(keys & named) or _usual_pair(keys) is not None

    def implied_header(self, cells: Sequence[str]) -> list[str] | None:
        """The columns, if this first row is already data."""
        if len(cells) == 3 and parse_label(cells[0]) is not None:
            return ["score", "text1", "text2"]
        is_sentences = len(cells) == 2 and all(len(cell.split()) > 2 for cell in cells)
        return ["text1", "text2"] if is_sentences else None

    def find_texts(self, header: Sequence[str], table: str) -> tuple[str, str]:
        usual = _usual_pair(set(map(_key, header))) or _PAIR_NAMES[0]
        first = find_column([self.columns.text1 or usual[0]], header, table, "--text1")
        second = find_column([self.columns.text2 or usual[1]], header, table, "--text2")
        if first == second:
            raise InputError(f"{table}: both texts would come from '{first}'. Name two columns.")
        return first, second

    def find_label(self, header: Sequence[str], table: str) -> str:
        label = self.columns.label
        return find_column([label] if label else _LABEL_NAMES, header, table, "--label")


@dataclass(frozen=True)
class ListShape:
    """A table with one text on each row."""

    columns: Columns

    def is_header(self, cells: Sequence[str]) -> bool:
        usual = [*(name for rank in _TEXT_NAMES for name in rank), "id"]
        wanted = {_key(name) for name in (*usual, self.columns.text, self.columns.id) if name}
        return not wanted.isdisjoint(map(_key, cells))

    def implied_header(self, cells: Sequence[str]) -> list[str] | None:
        return ["text"] if len(cells) == 1 else None

    def find_text(self, header: Sequence[str], table: str) -> str:
        ranks = ([column for column in header if _key(column) in names] for names in _TEXT_NAMES)
        others = [column for column in header if column != self.find_id(header, table)]
        found = next(filter(None, ranks), others if len(others) == 1 else [])
        if self.columns.text or not found:
            return find_column([self.columns.text or "text"], header, table, "--text")
        if len(found) > 1:
            raise InputError(
                f"{table}: the texts may be in {found[0]!r} or in {found[1]!r}. Choose with --text."
            )
        return found[0]

    def find_id(self, header: Sequence[str], table: str) -> str | None:
        if self.columns.id:
            return find_column([self.columns.id], header, table, "--id")
        return _first(_ID_NAMES, header)


Shape = PairShape | ListShape


def find_column(wanted: Sequence[str], header: Sequence[str], table: str, option: str) -> str:
    if found := _first(wanted, header):
        return found
    present = ", ".join(repr(column[:30]) for column in header[:30])
    raise InputError(
        f"{table} has no '{wanted[0]}' column; its columns are {present}. "
        f"Add that header, or name the column with {option}."
    )


def free_name(name: str, taken: Iterable[str], prefix: str = "samesense_") -> str:
    """`name`, prefixed until it differs from every name taken."""
    keys = {other.casefold() for other in taken}
    while name.casefold() in keys:
        name = prefix + name
    return name


def _usual_pair(keys: set[str]) -> tuple[str, str] | None:
    """Or else the only two such names that end alike, as `question1_en` and `question2_en` do."""
    if whole := [names for names in _PAIR_NAMES if keys >= set(names)]:
        return whole[0]
    extended = [
        (key, other)
        for first, second in _PAIR_NAMES
        for key in keys
        if len(first) > 4 and key.startswith(first) and not key.endswith("id")
        if (other := second + key.removeprefix(first)) in keys
    ]
    return extended[0] if len(extended) == 1 else None


def _first(wanted: Iterable[str], header: Sequence[str]) -> str | None:
    exact_first = ((name, sorted(header, key=name.__ne__)) for name in wanted)
    return next(
        (c for name, columns in exact_first for c in columns if _key(c) == _key(name)), None
    )


def _key(name: str) -> str:
    return re.sub(r"[\W_]", "", name).casefold() or name
