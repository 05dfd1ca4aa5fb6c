"""Which conflicts a result names, once the rules, the edits and the judge have each had a say."""

from scorer.analysis import Pairs
from scorer.conflicts import vocabulary as words
from scorer.conflicts.edits import Edits
from scorer.conflicts.findings import Findings
from scorer.conflicts.judging import cosines_of, judgements_of
from scorer.conflicts.pieces import Sort
from scorer.conflicts.reading import Place
from scorer.conflicts.rules import edits_of, findings_of

Found = tuple[str, Place, Place]

_SURE = 2.0
"""Log-odds: a chance of 0.88."""
_ONE_TOPIC, _ENOUGH_SHARED = 0.7, 0.4
"""The judge calls any two unrelated scenes a contradiction. It is believed only of texts with this
cosine, or with this share of the shorter one's pieces in common."""
_OVERRULED = ("negation", "antonym", "entity")
"""The judge often misses a changed role or number, so it cannot clear a pair of those."""


def ruled_conflicts(pairs: Pairs) -> list[list[Found]]:
    """Without the judge."""
    named = []
    for findings, edits in zip(pairs.shared(findings_of), pairs.shared(edits_of), strict=True):
        found = [] if edits.is_respelling else findings.conflicts
        named.append(found or edits.conflicts)
    return named


def judged_conflicts(pairs: Pairs) -> list[list[Found]]:
    judgements, analysis = pairs.shared(judgements_of), pairs.analysis
    cosines, findings = pairs.shared(cosines_of), pairs.shared(findings_of)
    named = []
    both = zip(pairs.shared(ruled_conflicts), pairs.shared(edits_of), strict=True)
    for row, (found, edits) in enumerate(both):
        if judgements.equivalence[row] > _SURE and not edits.unseen:
            found = [conflict for conflict in found if conflict[0] not in _OVERRULED]
        is_one_topic = cosines[row] >= _ONE_TOPIC or edits.shared_share >= _ENOUGH_SHARED
        is_sure = judgements.contradiction[row] > (0 if edits.is_near else _SURE)
        if is_sure and is_one_topic and not found and not _misleads_the_judge(edits, findings[row]):
            first, second = (len(analysis.texts[side]) for side in pairs.sides[row])
            found = [_contradiction(edits, (0, first), (0, second))]
        named.append(found)
    return named


def _misleads_the_judge(edits: Edits, findings: Findings) -> bool:
    """It sees a contradiction in any two links or emoji, and often in a reordered list."""
    if own := [piece.sort for side in edits.own for piece in side]:
        return all(sort in (Sort.LINK, Sort.EMOJI, Sort.FOREIGN) for sort in own)
    return bool(findings.list_exchanges or findings.mutual_exchanges)


def _contradiction(edits: Edits, *wholes: Place) -> Found:
    """The judge gives no reason, so the spans run over the words that each text has to itself."""
    differing = edits.own if any(edits.own) else edits.moved
    first, second = (
        (min(p.place[0] for p in pieces), max(p.place[1] for p in pieces)) if pieces else whole
        for pieces, whole in zip(differing, wholes, strict=True)
    )
    denies = [
        any(piece.form in words.NEGATORS or piece.form.endswith("n't") for piece in pieces)
        for pieces in edits.own
    ]
    if denies[0] != denies[1]:
        return "negation", first, second
    is_reordered = not any(edits.own) and any(edits.moved)
    return "roles" if is_reordered else "contradiction", first, second
