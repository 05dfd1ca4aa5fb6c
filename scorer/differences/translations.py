"""Pairs that are not both in English. The encoder stands in for a lexicon."""

from collections.abc import Iterator, Mapping

import regex
from rapidfuzz.distance import Indel

from indexer.text.tokens import fold
from scorer.analysis import Pairs, cosine
from scorer.differences.difference import Diff, Difference, Status, unknown
from scorer.differences.gaps import Gap, Tokens
from scorer.differences.opposites import cosines_between, exchange_subjects, nearer_to_an_opposite
from scorer.differences.plug_in import PlugIn
from scorer.differences.values import exchange_values, is_certain, rival_values
from scorer.text.excerpts import Offsets
from scorer.text.languages.language import CONTRASTS
from scorer.text.reader import Text
from scorer.text.scripts import SPACELESS

_ONE_TOPIC = 0.45
"""The cosine under which texts differ in everything, which is no conflict."""
_MAY_NEGATE = 0.1
"""A negation alone can take the cosine under `_ONE_TOPIC`. So a pair with at least this cosine is
compared again without its negations."""
_MAY_MATCH = 0.7
"""The cosine from which a pair is worth testing for synonyms and opposites."""
_ALONE, _IN_CONTEXT = 0.88, 0.93
"""The cosines that synonyms reach by themselves, and with a word on each side."""
_MOST_GAPS = 12
_FULL_WORD = regex.compile(r"\w{4}|[\p{Han}\p{Katakana}\p{Hangul}]")
"""A word that is long enough to test. The encoder confuses prepositions, pronouns and endings."""
_INFLECTION = 0.6
"""Two words that start alike and share this much of their letters are one in two forms."""

Texts = tuple[Text, Text]
_Test = tuple[str, str, float]
"""Two phrases, and the cosine that they must reach."""


class AnyLanguage(PlugIn):
    def __init__(self, first: Text, second: Text) -> None:
        # Accents can tell two words apart, unless one writer has typed none at all.
        self._ignores_accents = first.text.isascii() or second.text.isascii()

    def respells(self, ours: Tokens, theirs: Tokens) -> bool:
        a, b = (" ".join(token.written for token in side) for side in (ours, theirs))
        return self._ignores_accents and not a[0].isdigit() and fold(a) == fold(b)

    def overlooked(
        self, first: Text, second: Text, found: Diff, gaps: list[Gap]
    ) -> Iterator[Difference]:
        yield from super().overlooked(first, second, found, gaps)
        if not (any(found.own) or any(found.moved)):
            return
        yield from without_a_judge(first, second, found)
        if exchange_values(first, second):
            yield unknown("word order", first.values, second.values)
        if first.language is not second.language:
            yield from _exchanged_names(first, second)
        a, b = first.contrasts, second.contrasts
        for one, other in (*CONTRASTS, *(both[::-1] for both in CONTRASTS)):
            if one in a.keys() - b.keys() and other in b.keys() - a.keys():
                yield Difference("function word", Status.UNKNOWN, a[one], b[other])


def without_a_judge(first: Text, second: Text, found: Diff) -> Iterator[Difference]:
    """A negation or a value that only one text has, however loosely the rest is reworded.

    Only a judge could show that another word makes up for the one, or that the other is a detail.
    """
    if is_one_language := first.language is second.language:
        negations_differ = len(first.negations) != len(second.negations)
    else:
        negations_differ = first.negated_clauses != second.negated_clauses
    if negations_differ and not found.structure.cancelled:
        last = ((text.negations or [(0, 0)])[-1] for text in (first, second))
        yield Difference("negation", Status.UNKNOWN, *last)
    # Dates such as "in spring" are read only in English, so they count only within one language.
    ours, theirs = (
        [t for t in side if is_certain(t) or (is_one_language and t.dates)]
        for side in found.own_values
    )
    if ours or theirs:
        yield unknown("value", ours, theirs)


def possible_conflicts(first: Text, second: Text, found: Diff) -> list[Difference]:
    """Differing values, and a negation in one text. They count only if the topic is shared."""
    conflicts = list(rival_values(found.own_values))
    are_checked = first.language.is_checked and second.language.is_checked
    if are_checked and bool(first.negations) != bool(second.negations):
        ours, theirs = ((text.negations or [(0, len(text.text))])[0] for text in (first, second))
        conflicts.append(Difference("negation", Status.CONFLICTING, ours, theirs))
    return conflicts


def ask_the_encoder(pairs: Pairs, texts: Mapping[int, Texts], diffs: Mapping[int, Diff]) -> None:
    """Add the conflicts and opposites to these rows' diffs, and mark their synonyms as harmless."""
    cosines = cosine(pairs.analysis.embeddings[pairs.sides])
    conflicts = {row: possible_conflicts(*texts[row], diffs[row]) for row in diffs}
    without_negations = {
        row: [(_without_negations(texts[row][0]), _without_negations(texts[row][1]), _MAY_MATCH)]
        for row, its in conflicts.items()
        if _MAY_NEGATE <= cosines[row] < _ONE_TOPIC and any(c.kind == "negation" for c in its)
    }
    on_one_topic = _passing(pairs, without_negations)
    for row, found in diffs.items():
        is_one_swap = found.is_near and found.shared_share > 0.5
        is_close = cosines[row] >= _ONE_TOPIC or row in on_one_topic or is_one_swap
        if is_close and not (found.is_respelling or found.having(Status.CONFLICTING)):
            found.differences += conflicts[row]
    may_match = [r for r, its in diffs.items() if cosines[r] >= _MAY_MATCH and not its.overlooked]
    tests = {row: _synonym_tests(texts[row], diffs[row]) for row in may_match}
    for row in _passing(pairs, {row: its for row, its in tests.items() if its}):
        diffs[row].differences = [
            d._replace(kind="synonym", status=Status.HARMLESS) if d.kind == "wording" else d
            for d in diffs[row].differences
        ]
    for row in may_match:
        if exchange_subjects(pairs, row, texts[row]):
            diffs[row].differences.append(unknown("word order", *diffs[row].own))
    for row in nearer_to_an_opposite(pairs, {row: texts[row] for row in may_match}):
        diffs[row].differences.append(unknown("opposite", *diffs[row].own))


def _exchanged_names(first: Text, second: Text) -> Iterator[Difference]:
    """Two names in the other order, as in "Anna beat Maria" and "Maria besiegte Anna"."""
    ours, theirs = (
        {t.form: t for t in text.compared if t.written.istitle()} for text in (first, second)
    )
    shared = [name for name in ours if name in theirs]
    if len(shared) == 2 and shared != [name for name in theirs if name in ours]:
        yield unknown("word order", *([names[n] for n in shared] for names in (ours, theirs)))


def _without_negations(text: Text) -> str:
    return text.language.negations.sub("", text.text).strip() or text.text


def _synonym_tests(texts: Texts, found: Diff) -> list[_Test]:
    """The cosines that would show every difference to be a pair of synonyms.

    There are none if one text adds a word, or has a word in another form, such as another tense.
    """
    unexplained, tests = found.having(Status.UNKNOWN), []
    if not found.is_near or len(unexplained) > _MOST_GAPS:
        return []
    reach = 2 if SPACELESS.search(texts[0].text) else 1
    for kind, _, ours, theirs in unexplained:
        a, b = _phrase(texts[0], ours, 0), _phrase(texts[1], theirs, 0)
        if kind != "wording" or not (_FULL_WORD.search(a) and _FULL_WORD.search(b)):
            return []
        if a[0] == b[0] and Indel.normalized_similarity(a, b) >= _INFLECTION:
            return []
        in_context = _phrase(texts[0], ours, reach), _phrase(texts[1], theirs, reach)
        tests += [(a, b, _ALONE), (*in_context, _IN_CONTEXT)]
    return tests


def _phrase(text: Text, place: Offsets, margin: int) -> str:
    """The text at these offsets, with `margin` more tokens on each side."""
    before = [token.start for token in text.compared if token.end <= place[0]]
    after = [token.end for token in text.compared if token.start >= place[1]]
    start = min([place[0], *before[max(len(before) - margin, 0) :]])
    return text.text[start : max([place[1], *after[:margin]])]


def _passing(pairs: Pairs, tests: Mapping[int, list[_Test]]) -> set[int]:
    """The rows that pass all their tests."""
    cosines = cosines_between(pairs, {row: [t[:2] for t in its] for row, its in tests.items()})
    return {row for row, its in cosines.items() if (its >= [t[2] for t in tests[row]]).all()}
