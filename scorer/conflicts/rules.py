"""What the rules find in a batch of pairs. They take the lexicon, and no model or parser."""

from scorer.analysis import Pairs
from scorer.conflicts.edits import Edits, Wording, edits_between
from scorer.conflicts.findings import Findings, compare
from scorer.conflicts.meanings import look_up
from scorer.conflicts.reading import Text


def findings_of(pairs: Pairs) -> list[Findings]:
    meaning_of = pairs.analysis.resources.remembering(look_up)
    return [compare(a, b, meaning_of) for a, b in pairs.each(pairs.shared(_texts))]


def edits_of(pairs: Pairs) -> list[Edits]:
    meaning_of = pairs.analysis.resources.remembering(look_up)
    wordings = list(map(Wording, pairs.analysis.texts, pairs.shared(_texts)))
    return [edits_between(a, b, meaning_of) for a, b in pairs.each(wordings)]


def _texts(pairs: Pairs) -> list[Text]:
    meaning_of = pairs.analysis.resources.remembering(look_up)
    return [Text(text, meaning_of) for text in pairs.analysis.texts]
