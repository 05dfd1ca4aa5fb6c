"""Where an answer gives the words and values of a reference."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import NamedTuple

from rapidfuzz.fuzz import partial_ratio

from indexer.threads import cached_property
from scorer.analysis.words import idf
from scorer.answers.reading import (
    WORDS,
    Reading,
    are_two_words,
    has_substance,
    keys_of,
    senses,
    starter,
)
from scorer.differences.english.words import TITLES
from scorer.text.tokens import VALUES, Token, compare_values
from scorer.text.values.quantities import Agreement

Credits = dict[Token, dict[Token, float]]
"""For each word of a reference, the answer's words that give it, each from 0 to 1."""

_NEAR, _ROUGH = 0.7, 0.5
"""The credit for a synonym or a clipped word, and for a rounded or partial value."""
_MOST_REFERENCES, _MOST_WORDS = 8, 40
"""Only so many are sought in other words, which is slow."""
_LONGEST_PHRASE = 4


class Objection(NamedTuple):
    kind: str
    said: Sequence[Token]
    wanted: Sequence[Token] = ()


@dataclass
class Finding:
    question: Reading
    answer: Reading
    reference: Reading
    credits: Credits
    known: set[str]
    """The keys of the question and of all the references."""

    def __post_init__(self) -> None:
        new = [word for word in self.credits if not self.question.has(word)]
        self.is_asked, self.points = not new, new or list(self.credits)
        """What the answer must give. Words that only repeat the question earn nothing."""
        self.hits = set[Token]().union(*(self.credits[point] for point in self.points))
        self.given = set[Token]().union(*self.credits.values())
        self.missing = [point for point in self.points if self.credit(point) < _NEAR]
        self.is_copy = self.answer.forms == self.reference.forms
        common = sum(point.written.islower() for point in self.points)
        self.is_statement = common >= (2 if self.reference.given.rstrip()[-1] == "." else 4)

    @cached_property
    def share(self) -> float:
        """Of the points, with more weight on rare words."""
        if not self.hits:
            return 0
        weights = idf(starter(), [point.written for point in self.points]).tolist()
        given = (self.credit(p) * weight for p, weight in zip(self.points, weights, strict=True))
        return float(sum(given) / sum(weights))

    @cached_property
    def sentence(self) -> list[Token]:
        """The first of the answer's that gives as much of the reference as any."""
        return max(self.answer.sentences or [[]], key=self.given_by)

    def given_by(self, words: Sequence[Token]) -> int:
        hits = self.hits.intersection(words)
        return len(hits) and sum(not self.credits[p].keys().isdisjoint(hits) for p in self.points)

    def credit(self, word: Token) -> float:
        return max(self.credits[word].values(), default=0)

    def is_new(self, word: Token) -> bool:
        is_known = word in self.given or not self.known.isdisjoint(keys_of(word))
        return has_substance(word) and not is_known and word.form not in TITLES

    def is_quoted(self) -> bool:
        """Whether the answer has all the points in their order, with nothing new among them."""
        at = 0
        for word in self.answer.text.tokens if self.share == 1 else ():
            if has_substance(word) and not (word in self.hits or self.reference.has(word)):
                at = 0
            while word in self.credits[self.points[at]]:
                if (at := at + 1) == len(self.points):
                    return True
        return False


def find(question: Reading, answer: Reading, references: Sequence[Reading]) -> Finding:
    """The reference that the answer gives most of."""
    known, echoes = (
        question.keys.union(*(it.keys for it in references)),
        set(_echoes(question, answer, references)),
    )
    labels = [a for a, b in answer.following.items() if a.written == "A" and not has_substance(b)]
    words = [w for w in labels + answer.text.compared or answer.text.tokens if w not in echoes]
    holders, values = defaultdict(list), [word for word in words if word.kind in VALUES]
    for word in words:
        for key in keys_of(word):
            holders[key].append(word)

    def credits_of(word: Token, reference: Reading) -> dict[Token, float]:
        if word in reference.poles:
            return {said: 1 for said, its in answer.poles.items() if its == reference.poles[word]}
        if word in reference.text.values[:_MOST_WORDS]:
            return {value: credit for value in values if (credit := _credit(word, value))}
        hits = (hit for key in keys_of(word) for hit in holders[key])
        return {hit: _NEAR if are_two_words(word.form, hit.form) else 1 for hit in hits}

    def sought(reference: Reading, loosely: bool) -> Finding:
        wanted = reference.words or reference.text.compared or reference.text.tokens
        credits = {word: credits_of(word, reference) for word in wanted}
        lacking = [w for w in wanted if not (credits[w] or w in reference.poles)][:_MOST_WORDS]
        if loosely and lacking:
            fresh = [word for word in words if not (question.has(word) or reference.has(word))]
            found = [
                *_near(lacking, fresh, len(wanted) > 1),
                *_other_names(reference, answer, question),
            ]
            for ours, theirs, credit in found:
                for word in ours:
                    credits[word] |= dict.fromkeys(theirs, credit)
        return Finding(question, answer, reference, credits, known)

    def rank(found: Finding) -> tuple[float, ...]:
        likeness = partial_ratio(found.reference.given[:100].lower(), answer.given[:1000].lower())
        return found.is_copy, "or" in question.keys or not found.is_asked, found.share, likeness

    best = sorted((sought(its, False) for its in references), key=rank, reverse=True)
    if best[0].is_copy or best[0].share == 1:
        return best[0]
    return max((sought(its.reference, True) for its in best[:_MOST_REFERENCES]), key=rank)


def _echoes(question: Reading, answer: Reading, references: Sequence[Reading]) -> Iterator[Token]:
    """The question, and any two of its words together, unless it offers a choice among them."""
    asked = set() if "or" in question.keys else set(pairwise(w.form for w in question.words))
    asked -= {both for its in references for both in pairwise(w.form for w in its.words)}
    for first, second in pairwise(answer.words):
        if (first.form, second.form) in asked:
            yield from (first, second)
    for sentence in answer.sentences:
        words = list(filter(has_substance, sentence))
        if sentence[-1].form == "?" and words[1:] and all(map(question.has, words)):
            yield from words


def _credit(wanted: Token, given: Token) -> float:
    """A date may be more precise than the reference's, and an amount may leave its unit unsaid."""
    agreement, ours, theirs = compare_values(wanted, given), wanted.quantity, given.quantity
    if wanted.dates and given.dates and agreement is Agreement.ROUGH:
        return 1 if wanted.dates[0].keys() <= given.dates[0].keys() else _ROUGH
    if not (ours and theirs) or agreement is Agreement.EQUAL:
        return agreement is Agreement.EQUAL
    is_same = (ours.number, ours.is_ordinal) == (theirs.number, theirs.is_ordinal)
    if agreement is Agreement.ROUGH:
        return 1 if is_same or len({ours.unit, theirs.unit} - {""}) > 1 else _ROUGH
    return _NEAR * (is_same and ours.unit == theirs.unit)  # 3.1 and 3.10 may be two versions


_Match = tuple[list[Token], list[Token], float]


def _near(lacking: list[Token], fresh: list[Token], has_initials: bool) -> Iterator[_Match]:
    """The respellings and synonyms that the diff finds harmless."""
    by_letter = defaultdict(list)
    for phrase in _phrases(fresh):
        by_letter[phrase[0].form[0]].append(phrase)
    for ours in _phrases(lacking):
        is_common = ours[0].written.islower()  # a vehicle may be a car, but a poet is not Milton
        for word in fresh if len(ours) < 3 else ():
            if WORDS.are_synonyms(ours, [word]) and (is_common or senses(ours) & senses([word])):
                yield ours, [word], _NEAR
        for theirs in by_letter[ours[0].form[0]]:
            least = 1 if has_initials or len(ours) != len(theirs) else 3  # Au is no aluminium
            is_fit = min(len(ours[0].form), len(theirs[0].form)) >= least
            if is_fit and 1 in (len(ours), len(theirs)) and WORDS.respells(ours, theirs):
                a, b = ("".join(word.written for word in its) for its in (ours, theirs))
                are_initials = min(a, b, key=len).isupper() and not (a.islower() or b.islower())
                yield ours, theirs, 1 if are_initials or abs(len(a) - len(b)) < 2 else _NEAR


def _other_names(reference: Reading, answer: Reading, question: Reading) -> Iterator[_Match]:
    """Such as Samuel Langhorne Clemens for Mark Twain, but not "capital of France" for Paris."""
    meant = senses(reference.text.compared)
    for phrase in _phrases(answer.text.tokens if meant else []):
        is_name = phrase[1:] and all(map(has_substance, phrase))
        if is_name and meant & senses(phrase) and not all(map(question.has, phrase)):
            yield reference.words, phrase, 1


def _phrases(words: list[Token]) -> Iterator[list[Token]]:
    for size in range(1, _LONGEST_PHRASE + 1):
        yield from (words[at : at + size] for at in range(len(words) - size + 1))
