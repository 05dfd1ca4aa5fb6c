"""The differences of a batch of pairs in any language, with the encoder in a lexicon's place."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
import regex
from rapidfuzz.distance import Indel

from scorer.analysis import Pairs, cosine
from scorer.conflicts.edits import Edits
from scorer.conflicts.foreign.comparing import Differences, differences
from scorer.conflicts.foreign.opposites import nearer_to_an_opposite
from scorer.conflicts.foreign.reading import Reading
from scorer.conflicts.pieces import Piece, Sort
from scorer.encoders import embeddings
from scorer.text.scripts import SPACELESS

_ONE_TOPIC = 0.45
"""The cosine under which texts differ in everything, which is no conflict."""
_MAY_DENY = 0.1
"""A denial takes two texts far apart. From this cosine, they are compared again without it."""
_MAY_MATCH = 0.7
_ALONE, _IN_CONTEXT = 0.88, 0.93
"""The cosines that synonyms reach by themselves, and with a word on each side."""
_MOST_GAPS = 12
_FULL_WORD = regex.compile(r"\w{4}|[\p{Han}\p{Katakana}\p{Hangul}]")
"""The encoder confuses shorter ones, which are prepositions, pronouns and endings."""
_INFLECTION = 0.6

_Test = tuple[str, str, float]
"""Two phrases, and the cosine that they must reach."""


@dataclass
class ForeignEdits(Edits):
    near: bool = False

    @property
    def is_near(self) -> bool:
        return self.near


def readings_of(pairs: Pairs) -> list[Reading]:
    return list(map(Reading, pairs.analysis.texts))


def differences_of(pairs: Pairs) -> list[Differences]:
    return [differences(a, b) for a, b in pairs.each(pairs.shared(readings_of))]


def foreign_edits(pairs: Pairs, rows: Sequence[int]) -> dict[int, Edits]:
    readings, found = list(pairs.each(pairs.shared(readings_of))), pairs.shared(differences_of)
    cosines = cosine(pairs.analysis.embeddings[pairs.sides])
    synonymous = _passing(
        pairs,
        {
            row: list(_synonym_tests(readings[row], found[row]))
            for row in rows
            if cosines[row] >= _MAY_MATCH and _may_be_synonyms(readings[row], found[row])
        },
    )
    on_one_topic = {row for row in rows if cosines[row] >= _ONE_TOPIC}
    on_one_topic |= _passing(
        pairs,
        {
            row: [(_undenied(readings[row][0]), _undenied(readings[row][1]), _MAY_MATCH)]
            for row in rows
            if _MAY_DENY <= cosines[row] < _ONE_TOPIC
            and any(kind == "negation" for kind, *_ in found[row].conflicts)
        },
    )
    may_match = (row for row in rows if cosines[row] >= _MAY_MATCH and not found[row].unseen)
    opposed = nearer_to_an_opposite(pairs, {row: readings[row] for row in may_match})
    edits: dict[int, Edits] = {}
    for row in rows:
        its, (first, second) = found[row], readings[row]
        ours, theirs = (
            [_piece(text, at) for gap in its.gaps for at in gap[side]]
            for side, text in enumerate(readings[row])
        )
        edits[row] = ForeignEdits(
            own=(ours, theirs),
            lengths=(len(first.items), len(second.items)),
            moved=([], []),
            unseen=its.unseen or row in opposed,
            are_synonyms=row in synonymous,
            conflicts=its.conflicts if row in on_one_topic or _is_a_swap(its, first) else [],
            near=its.is_near,
        )
    return edits


def _is_a_swap(found: Differences, first: Reading) -> bool:
    """The texts share most of their words, whatever their cosine."""
    return found.is_near and 2 * len(found.own[0]) < len(first.items)


def _piece(text: Reading, at: int) -> Piece:
    return Piece(str(text.items[at].meaning), text.items[at].place, Sort.WORD)


def _undenied(text: Reading) -> str:
    return text.language.denials.sub("", text.text).strip() or text.text


def _may_be_synonyms(texts: tuple[Reading, Reading], found: Differences) -> bool:
    """Not a word that only one text has, nor two forms of one word, as in two tenses."""
    if found.unseen or not found.is_near or not 0 < len(found.gaps) <= _MOST_GAPS:
        return False
    phrases = [(_phrase(texts[0], a, 0), _phrase(texts[1], b, 0)) for a, b in found.gaps]
    return all(
        _FULL_WORD.search(a)
        and _FULL_WORD.search(b)
        and (a[0] != b[0] or Indel.normalized_similarity(a, b) < _INFLECTION)
        for a, b in phrases
    )


def _synonym_tests(texts: tuple[Reading, Reading], found: Differences) -> Iterator[_Test]:
    reach = 2 if SPACELESS.search(texts[0].text) else 1
    for gap in found.gaps:
        for margin, least in ((0, _ALONE), (reach, _IN_CONTEXT)):
            first, second = (_phrase(*both, margin) for both in zip(texts, gap, strict=True))
            yield first, second, least


def _phrase(text: Reading, run: range, margin: int) -> str:
    items = text.items[max(run.start - margin, 0) : run.stop + margin]
    return text.text[items[0].place[0] : items[-1].place[1]] if items else ""


def _passing(pairs: Pairs, tests: dict[int, list[_Test]]) -> set[int]:
    """The rows that pass all their tests."""
    phrases = list({phrase for its in tests.values() for test in its for phrase in test[:2]})
    encoder = pairs.analysis.resources.encoder
    if not (phrases and encoder):
        return set()
    vectors = dict(zip(phrases, embeddings(encoder, phrases), strict=True))
    return {
        row
        for row, its in tests.items()
        if all(np.dot(vectors[a], vectors[b]) >= least for a, b, least in its)
    }
