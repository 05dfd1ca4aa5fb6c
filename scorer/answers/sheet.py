"""A table of answers, with their references and perhaps their questions and people's verdicts."""

import json
import re
from ast import literal_eval
from contextlib import suppress
from itertools import repeat
from typing import Any, NamedTuple, Self

from indexer.errors import InputError
from indexer.text.tokens import is_blank
from scorer.answers.grader import Item
from scorer.files.cells import as_text, parse_label, plain
from scorer.files.columns import Columns, Names, columns_named, listed, named_column
from scorer.files.lists import TextList, Texts
from scorer.files.sources import is_empty
from scorer.files.table import Row, Table
from scorer.limits import check_text

MAX_REFERENCE_CHARACTERS = 5000

_QUOTED = re.compile(r"""'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*\"""")
_PRINTED_LIST = re.compile(rf"\[(?:\s*(?:{_QUOTED.pattern}),?)*\s*\]")
"""As Python or NumPy prints one, which is what pandas saves in a CSV file."""
_VERDICTS = {"correct": 1, "right": 1, "pass": 1, "incorrect": 0, "wrong": 0, "fail": 0}


class Sheet(NamedTuple):
    texts: TextList
    items: list[Item]
    groups: list[str]
    verdicts: list[bool | None]
    """None for a blank cell. Like `groups`, it is empty if its column was not named."""

    @classmethod
    def read(
        cls,
        source: Texts,
        answer: str,
        reference: Names,
        question: str | None,
        by: str | None,
        label: str | None,
        key: str | None,
    ) -> Self:
        def cells(name: str | None, option: str) -> list[str]:
            column = texts.cells(named_column(name, table, option)) if name else []
            return [check_text(cell, f"A cell of {name!r}") for cell in column]

        own = Columns(text=answer, id=key)
        texts = TextList.read(source, own, "the answers", has_aliases=True, text_option="--answer")
        table, rows = texts.table, texts.rows
        if not rows:
            raise InputError(f"{table.name} has no rows. Give an answer on each row.")
        usual = columns_named(["reference", "references"], table.columns) or ["reference"]
        columns = [named_column(name, table, "--reference") for name in listed(reference) or usual]
        if texts.text_column in columns:
            raise InputError("Each answer would be its own reference. Name two columns.")
        references = [[it for c in columns for it in _references(table, row, c)] for row in rows]
        if lacking := [row for row, its in zip(rows, references, strict=True) if not its]:
            raise InputError(f"{table.places(lacking)}: no reference. Add one, or remove the row.")
        question = question or next(iter(columns_named(["question"], table.columns)), None)
        questions = cells(question, "--question") or repeat("")
        items = list(map(Item, map(_plainly, texts.texts), references, questions))
        verdicts = list(map(_verdict, cells(label, "--label"), map(table.place, rows)))
        return cls(texts, items, cells(by, "--by"), verdicts)


def _verdict(cell: str, where: str) -> bool | None:
    label = _VERDICTS.get(cell.strip().lower(), parse_label(cell))
    if label not in (0, 1) and cell.strip():
        raise InputError(f"{where}: the label is {cell[:30]!r}. Give yes or no, or leave it blank.")
    return None if label is None else bool(label)


def _references(table: Table, row: Row, column: str) -> list[str]:
    cell: Any = None if is_empty(row.cells.get(column)) else plain(row.cells[column])
    if isinstance(text := cell, str) and text.lstrip().startswith("["):
        with suppress(ValueError, SyntaxError, RecursionError):
            if is_printed := _PRINTED_LIST.fullmatch(text.strip()):
                cell = list(map(literal_eval, _QUOTED.findall(text)))
            if is_printed or column.lower() != "reference":  # there, [1, 2] is one answer
                cell = json.loads(text)
    where, cells = f"{table.place(row)}: {column!r}", cell if isinstance(cell, list) else [cell]
    texts = (check_text(it if isinstance(it, list | dict) else as_text(it), where) for it in cells)
    references = [_plainly(text) for text in texts if not is_blank(text)]
    if (size := max(map(len, references), default=0)) > MAX_REFERENCE_CHARACTERS:
        raise InputError(
            f"{where} has {size:,} characters, and the limit is {MAX_REFERENCE_CHARACTERS:,}. "
            "Keep only what an answer must say."
        )
    return references


def _plainly(text: str) -> str:
    """A spreadsheet gives a year as 1889.0, and a day with the time of midnight."""
    return re.sub(r"^(\d{4})\.0$|^(\d{4}-\d\d-\d\d)[ T]00:00:00$", r"\1\2", text)
