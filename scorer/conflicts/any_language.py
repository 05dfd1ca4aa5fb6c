"""The rules that each pair gets: in a system for any language, only English pairs get English's."""

from dataclasses import replace

from scorer.analysis import Pairs
from scorer.conflicts.edits import Edits
from scorer.conflicts.findings import Findings
from scorer.conflicts.foreign.comparing import differ_in_denials
from scorer.conflicts.foreign.edits import foreign_edits, readings_of


def english_rows(pairs: Pairs) -> list[bool]:
    both = pairs.each(pairs.shared(readings_of))
    return [a.language.code == b.language.code == "en" for a, b in both]


def unchecked_languages(pairs: Pairs) -> list[list[str]]:
    """For each pair, the names of its languages whose denials the rules cannot find."""
    return [
        sorted({text.language.name for text in texts if not text.language.is_checked})
        for texts in pairs.each(pairs.shared(readings_of))
    ]


def with_foreign_edits(pairs: Pairs, english: list[Edits], found: list[Findings]) -> list[Edits]:
    """`english` and `found` have a placeholder for each pair that is not in English."""
    is_english = pairs.shared(english_rows)
    foreign = foreign_edits(pairs, [row for row, its in enumerate(is_english) if not its])
    edits = []
    for row, texts in enumerate(pairs.each(pairs.shared(readings_of))):
        its = foreign.get(row) or english[row]
        # With no judge to ask, a denial counts even in a loose rewording.
        if is_english[row] and differ_in_denials(*texts) and not found[row].cancelled:
            its = its if its.is_respelling else replace(its, unseen=True)
        edits.append(its)
    return edits
