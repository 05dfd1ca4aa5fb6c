"""Which of a table's columns hold the two texts and the label."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from indexer.errors import InputError

_TEXT_STEMS = ("text", "sentence", "sent", "question", "string", "phrase", "title", "s", "q")
_TEXT_NAMES = [
    *((f"{stem}{a}", f"{stem}{b}") for stem in _TEXT_STEMS for a, b in ("12", "ab")),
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


@dataclass(frozen=True)
class Columns:
    """The names of a table's columns, for those that are not recognised by themselves."""

    text1: str | None = None
    text2: str | None = None
    label: str | None = None

    def fit(self, header: Sequence[str]) -> bool:
        """Whether a row of cells looks like the header of a table of pairs."""
        keys = {_key(cell) for cell in header}
        named = {_key(name) for name in (self.text1, self.text2, self.label) if name}
        return bool(keys & named) or any(keys >= set(names) for names in _TEXT_NAMES)

    def find_texts(self, header: Sequence[str], table: str) -> tuple[str, str]:
        keys = {_key(column) for column in header}
        usual = next((names for names in _TEXT_NAMES if keys >= set(names)), _TEXT_NAMES[0])
        first = _find([self.text1 or usual[0]], header, table, "--text1")
        second = _find([self.text2 or usual[1]], header, table, "--text2")
        if first == second:
            raise InputError(f"{table}: both texts would come from '{first}'. Name two columns.")
        return first, second

    def find_label(self, header: Sequence[str], table: str) -> str:
        return _find([self.label] if self.label else _LABEL_NAMES, header, table, "--label")


USUAL_COLUMNS = Columns()


def _find(wanted: Sequence[str], header: Iterable[str], table: str, option: str) -> str:
    for name in wanted:
        if name in header:
            return name
        for column in header:
            if _key(column) == _key(name):
                return column
    present = ", ".join(repr(column[:30]) for column in header)
    raise InputError(
        f"{table} has no '{wanted[0]}' column; its columns are {present}. "
        f"Add that header, or name the column with {option}."
    )


def _key(name: str) -> str:
    return re.sub(r"[\W_]", "", name).casefold() or name
