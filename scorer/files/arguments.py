"""The arguments with which a Python call names columns: `columns`, or plain ones such as `text`."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from typing import Any, TypedDict

from indexer.errors import InputError
from scorer.files.columns import USUAL_COLUMNS, Columns, Names

ListColumns = Columns | str | Sequence[str]
"""For a list of texts, names alone will do for `Columns(text=...)`."""


class PairNames(TypedDict, total=False):
    """In these classes, each key means the same as the field of `Columns` with its name."""

    text1: Names
    text2: Names
    label: str | None


class ListNames(TypedDict, total=False):
    text: Names
    id: str | None
    all_columns: bool
    ignore: Names
    must_agree: Names
    may_differ: Names


class TwoListNames(ListNames, total=False):
    other_text: Names
    """The second list's columns are the first's, unless these name others."""
    other_id: str | None


class ExampleNames(ListNames, total=False):
    label: str | None
    example_text: Names
    """The examples' texts, if their column has another name than `text`."""


def pair_columns(columns: Columns, named: PairNames) -> Columns:
    if not isinstance(columns, Columns):
        raise InputError(
            f"The columns are {columns!r:.40}. For pairs, say which is which, as in "
            'text1="question", text2="answer".'
        )
    return _with(columns, _checked(named, PairNames))


def list_columns(columns: ListColumns, named: ListNames) -> Columns:
    return _with(columns, _checked(named, ListNames))


def two_list_columns(
    columns: ListColumns, other_columns: ListColumns | None, named: TwoListNames
) -> tuple[Columns, Columns]:
    given = _checked(named, TwoListNames)
    text, key = given.pop("other_text", None), given.pop("other_id", None)
    first = _with(columns, given)
    return first, second_columns(first if other_columns is None else other_columns, text, key)


def columns_to_classify(
    columns: ListColumns, example_columns: ListColumns | None, named: ExampleNames
) -> tuple[Columns, Columns]:
    """The columns of the examples, and those of the texts."""
    given = _checked(named, ExampleNames)
    text, own = given.pop("example_text", None), _with(columns, given)
    theirs = second_columns(example_columns or replace(own, id=None), text, None)
    return replace(theirs, label=theirs.label or own.label), replace(own, label=None)


def second_columns(like: ListColumns, text: Names, key: str | None) -> Columns:
    """A second list's columns are like these, unless others are named."""
    own = _with(like, {})
    all_columns = own.all_columns and not text
    return replace(own, text=text or own.text, id=key or own.id, all_columns=all_columns)


def _with(columns: ListColumns, given: Mapping[str, Any]) -> Columns:
    if not isinstance(columns, Columns):
        columns = Columns(text=_names("columns", columns))
    for key, value in given.items():
        if getattr(columns, key) not in (value, getattr(USUAL_COLUMNS, key)):
            raise InputError(f"Both `columns` and `{key}` say which column that is. Give one.")
    return replace(columns, **given)


def _checked(named: Mapping[str, object], allowed: type) -> dict[str, Any]:
    """The arguments that have a value."""
    if unknown := [key for key in named if key not in allowed.__annotations__]:
        raise TypeError(
            f"This call has no argument {unknown[0]!r}. Those that name its columns are "
            f"{', '.join(allowed.__annotations__)}."
        )
    given = {key: value for key, value in named.items() if value is not None}
    for key, value in given.items():
        kind = allowed.__annotations__[key]
        if kind == Names:
            given[key] = _names(key, value)
        elif not isinstance(value, kind):
            wanted = "True or False" if kind is bool else "the name of one column"
            raise InputError(f"`{key}` is {value!r:.40}. Give {wanted}.")
    return given


def _names(key: str, value: object) -> Names:
    if isinstance(value, str):
        return value
    names = list(value) if isinstance(value, Iterable) else []
    if not (isinstance(value, Iterable) and all(isinstance(name, str) for name in names)):
        raise InputError(f"`{key}` is {value!r:.40}. Give a name, in quotes, or a list of names.")
    return names
