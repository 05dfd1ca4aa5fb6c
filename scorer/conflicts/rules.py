"""What the rules find in a batch of pairs. They take the lexicon, and no model or parser."""

from collections.abc import Callable
from functools import cache
from typing import TypeVar

from scorer.analysis import Pairs
from scorer.conflicts.edits import Edits, Wording, edits_between
from scorer.conflicts.findings import Findings, compare
from scorer.conflicts.meanings import look_up
from scorer.conflicts.reading import Text
from scorer.conflicts.screening import worth_reading

Found = TypeVar("Found")

NO_FINDINGS = Findings()
NO_EDITS = Edits(([], []), (0, 0), ([], []))
"""What stands for each pair that the rules do not read."""


def findings_of(pairs: Pairs) -> list[Findings]:
    meaning_of, text = pairs.analysis.resources.remembering(look_up), pairs.shared(_texts)
    return _each(pairs, lambda a, b: compare(text(a), text(b), meaning_of), NO_FINDINGS)


def edits_of(pairs: Pairs) -> list[Edits]:
    meaning_of, text = pairs.analysis.resources.remembering(look_up), pairs.shared(_texts)
    wording = cache(lambda number: Wording(pairs.analysis.texts[number], text(number)))
    edits = _each(pairs, lambda a, b: edits_between(wording(a), wording(b), meaning_of), NO_EDITS)
    if pairs.analysis.resources.any_language:
        from scorer.conflicts.any_language import with_foreign_edits

        return with_foreign_edits(pairs, edits, pairs.shared(findings_of))
    return edits


def _texts(pairs: Pairs) -> Callable[[int], Text]:
    texts, meaning_of = pairs.analysis.texts, pairs.analysis.resources.remembering(look_up)
    return cache(lambda number: Text(texts[number], meaning_of))


def _each(pairs: Pairs, read: Callable[[int, int], Found], unread: Found) -> list[Found]:
    wanted = pairs.shared(worth_reading).tolist()
    if pairs.analysis.resources.any_language:
        from scorer.conflicts.any_language import english_rows

        wanted = pairs.shared(english_rows)
    both = zip(pairs.sides.tolist(), wanted, strict=True)
    return [read(a, b) if is_wanted else unread for (a, b), is_wanted in both]
