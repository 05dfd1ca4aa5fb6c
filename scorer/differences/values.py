"""The numbers, dates and codes that only one of two texts has."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence

from scorer.differences.difference import Difference, Sides, Status
from scorer.text.reader import Text
from scorer.text.tokens import Token, TokenKind, values_agree

_MOST_COMPARISONS = 2500


def own_values(ours: Text, theirs: Text) -> list[Token]:
    """The values of `ours` that `theirs` has neither as an equal value nor as the same digits."""
    if not ours.values:
        return []
    forms = {token.form for token in theirs.values}
    own = [token for token in ours.values if token.form not in forms]
    if not own or len(own) * len(theirs.values) > _MOST_COMPARISONS:
        return own
    return [
        token
        for token in own
        if not any(values_agree(token, other) for other in theirs.values)
        and not _is_copied(token, theirs)
    ]


def is_certain(value: Token) -> bool:
    """Whether it is surely a value. "One" may be an article, and "today" a turn of phrase."""
    if value.kind is TokenKind.DATE:
        return not value.is_spelt or any(key in value.dates[0] for key in ("month", "weekday"))
    return not (value.is_spelt and value.quantity and value.quantity.number <= 1)


def count_parts(tokens: Sequence[Token], others: Sequence[Token] = ()) -> int:
    """Each token counts once, but a date once for each field that no date of `others` has."""
    shared = {field for token in others for date in token.dates for field in date.items()}
    return sum(max(len(t.dates[0].items() - shared), 1) if t.dates else 1 for t in tokens)


def rival_values(own: Sides) -> Iterator[Difference]:
    """Each text's own values, paired in order: dates with dates, and the rest with the rest."""
    for kind, is_date in (("number", False), ("date", True)):
        ours, theirs = (
            [t for t in side if (t.kind is TokenKind.DATE) == is_date and is_certain(t)]
            for side in own
        )
        for a, b in zip(ours, theirs, strict=False):
            yield Difference(kind, Status.CONFLICTING, a.place, b.place)


def exchange_values(first: Text, second: Text) -> bool:
    """Whether the same numbers are in another order: "from 5 to 10" and "von 10 auf 5"."""
    ours, theirs = (
        [t.quantity.number for t in text.values if t.quantity and is_certain(t) and not t.dates]
        for text in (first, second)
    )
    return ours != theirs and Counter(ours) == Counter(theirs)


def _is_copied(value: Token, theirs: Text) -> bool:
    """Whether the other text has the same digits, although they were read as another value.

    So "30000rs" has "30,000", and a German translation may keep the English "6.168". Two amounts
    that both have units are compared only by value.
    """
    has_unit = value.quantity and value.quantity.unit
    others = [t for t in theirs.values if not (has_unit and t.quantity and t.quantity.unit)]
    written = {run for token in others for runs in _digit_runs(token) for run in runs}
    return any(runs and runs <= written for runs in _digit_runs(value))


def _digit_runs(value: Token) -> list[set[str]]:
    """Its runs of digits, once with commas as thousands marks and once as separators."""
    if value.dates or (value.quantity and (value.quantity.step > 1 or value.quantity.number < 0)):
        return [set(re.findall(r"\d{4}", value.written))] if value.quantity and value.dates else []
    return [set(re.findall(r"[\d.]*\d", value.written.replace(",", mark))) for mark in ("", " ")]
