"""Which conflicts a pair has, once the diff and the judge have each had a say."""

from scorer.analysis import Pairs
from scorer.differences.batch import diffs_of
from scorer.differences.difference import Diff, Difference, Status, place_of
from scorer.differences.judging import cosines_of, judgements_of
from scorer.text.languages import ENGLISH
from scorer.text.tokens import TokenKind

_SURE = 2.0
"""Log-odds: a chance of 0.88."""
_ONE_TOPIC, _ENOUGH_SHARED = 0.7, 0.4
"""The judge calls any two unrelated scenes a contradiction. It is believed only of texts with this
cosine, or with this share of the shorter one's tokens in common."""
_OVERRULED = ("negation", "antonym", "entity")
"""The judge often misses a changed role or number, so it cannot clear a pair of those."""


def conflicts_of(pairs: Pairs) -> list[list[Difference]]:
    diffs, analysis = pairs.shared(diffs_of), pairs.analysis
    conflicts = [found.having(Status.CONFLICTING) for found in diffs]
    if not analysis.resources.asks_judge:
        return conflicts
    judgements, cosines = pairs.shared(judgements_of), pairs.shared(cosines_of)
    for row, found in enumerate(diffs):
        if judgements.equivalence[row] > _SURE and not found.overlooked:
            conflicts[row] = [its for its in conflicts[row] if its.kind not in _OVERRULED]
        is_one_topic = cosines[row] >= _ONE_TOPIC or found.shared_share >= _ENOUGH_SHARED
        is_sure = judgements.contradiction[row] > (0 if found.is_near else _SURE)
        if is_sure and is_one_topic and not conflicts[row] and not _misleads_the_judge(found):
            conflicts[row] = [
                _contradiction(found, [len(analysis.texts[s]) for s in pairs.sides[row]])
            ]
    return conflicts


def _misleads_the_judge(found: Diff) -> bool:
    """It sees a contradiction in any two links, emoji or foreign words, in a reordered list,
    and in a change of punctuation.
    """
    if own := found.own[0] + found.own[1]:
        return all(
            t.kind in (TokenKind.LINK, TokenKind.EMOJI) or t.is_in_another_script for t in own
        )
    is_relisted = found.structure.list_exchanges or found.structure.mutual_exchanges
    return bool(is_relisted or not any(found.moved))


def _contradiction(found: Diff, lengths: list[int]) -> Difference:
    """The judge gives no reason, so the spans run over the words that each text has to itself."""
    differing = found.own if any(found.own) else found.moved
    first, second = (
        place_of(tokens) if tokens else (0, length)
        for tokens, length in zip(differing, lengths, strict=True)
    )
    negates = [any(ENGLISH.is_negation(token.form) for token in side) for side in found.own]
    is_reordered = not any(found.own) and any(found.moved)
    kind = "negation" if negates[0] != negates[1] else "roles" if is_reordered else "contradiction"
    return Difference(kind, Status.CONFLICTING, first, second)
