"""Finding the row that a decision names by an id and, usually, by a quotation of its text."""

import re
from collections import defaultdict
from decimal import Decimal
from enum import IntEnum
from hashlib import sha256
from typing import NamedTuple

from rapidfuzz.fuzz import token_set_ratio

from scorer.files.lists import TextList
from scorer.text.identity import identity
from scorer.text.spans import tidy

_NUMBER = re.compile(r"\d+(?:\.\d+)?(?:[eE]\+\d\d?)?")
_QUOTED = 1000
"""Characters of a row's text that are kept, to know the row by."""
_STILL_ALIKE = 80
"""Of 100, in the words that a row's text and its quotation share."""


class Fit(IntEnum):
    """How a row fits what a decision says of it, from the best to the worst."""

    EXACT = 0
    UNQUOTED = 1
    MOVED = 2
    """The text is there under another number."""
    EXTENDED = 3
    """The id's row has only gained or lost words, as when other columns are compared."""
    EDITED = 4
    GONE = 5
    REPLACED = 6
    """The id's row has quite another text."""
    DISPUTED = 7
    """The id names one row, and the text another."""


class Found(NamedTuple):
    rows: list[int]
    """Several if they are copies, with the likeliest first."""
    fit: Fit


def quote(text: str) -> str:
    """A digest tells apart long texts that start alike."""
    if len(text := tidy(text)) <= _QUOTED:
        return text
    digest = sha256(identity(text).encode(errors="surrogatepass")).hexdigest()[:12]
    return f"{text[:_QUOTED]} [{digest}]"


class RowFinder:
    def __init__(self, texts: TextList) -> None:
        self._texts, self.has_ids = texts, texts.has_own_ids
        self._by_id = {str(key).strip(): row for row, key in enumerate(texts.ids)}
        # Spreadsheets drop an id's leading zeros.
        self._by_number = {_as_number(key): row for key, row in self._by_id.items()}
        self._by_quote = defaultdict[str, list[int]](list)
        for row, text in enumerate(texts.texts):
            # Version 0.2.0 quoted a long text with no digest.
            for quoted in {quote(text), tidy(text)[:_QUOTED]}:
                self._by_quote[identity(quoted)].append(row)

    def find(self, key: str, quoted: str) -> Found:
        named = self._by_id.get(key.strip(), self._by_number.get(_as_number(key.strip())))
        if not (wanted := identity(quoted)):
            return Found([], Fit.GONE) if named is None else Found([named], Fit.UNQUOTED)
        alike, texts = self._by_quote.get(wanted, []), self._texts.texts
        if named is not None:  # in a join, aliases share an id
            ids = self._texts.ids
            named = next((row for row in alike if str(ids[row]) == str(ids[named])), named)
        if named is not None and named in alike:
            copies = [row for row in alike if row != named and not self.has_ids]
            return Found([named, *copies], Fit.EXACT)
        if alike and named is not None and self._texts.id_column is not None:
            return Found([], Fit.DISPUTED)
        if len({identity(texts[row]) for row in alike}) == 1:
            return Found(alike, Fit.MOVED)
        if named is None or not self.has_ids:
            return Found([], Fit.GONE)
        likeness = token_set_ratio(wanted, identity(quote(texts[named])))
        if likeness < _STILL_ALIKE:
            return Found([], Fit.REPLACED)
        return Found([named], Fit.EXTENDED if likeness == 100 else Fit.EDITED)


def _as_number(key: str) -> Decimal | str:
    return Decimal(key) if _NUMBER.fullmatch(key) else key
