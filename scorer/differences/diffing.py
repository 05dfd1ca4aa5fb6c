"""Comparing the tokens of two texts, in any language."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from itertools import groupby
from operator import attrgetter

from scorer.differences.difference import Diff, Difference, Sides, Status, place_of, unknown
from scorer.differences.gaps import (
    Gap,
    Tokens,
    gaps_between,
    take_out,
    take_out_matching,
    take_out_moved,
    tokens_in,
)
from scorer.differences.plug_in import PlugIn, are_one_in_two_scripts
from scorer.differences.values import own_values
from scorer.text.reader import Text
from scorer.text.scripts import SPACELESS
from scorer.text.tokens import VALUES, WORD, Token, TokenKind, compare_values
from scorer.text.values.quantities import Agreement

_A_FEW = 2
"""Texts that differ in so few words are nearly equal, however short they are."""
_MOST_RESPELT = 8
"""Respellings are not looked for in short texts that differ in more words than this."""
_LETTERS_A_WORD = 2.5
"""In a script with no spaces."""
_OPPOSITE_SIGNS = [
    *({"<", ">"}, {"<=", ">"}, {"<", ">="}, {"<=", ">="}),
    *({"=", "!="}, {"==", "!="}, {"+", "-"}),
]
_SENTENCE = attrgetter("sentence")
_BOUNDS = ("<", "<=", ">", ">=")


def diff(first: Text, second: Text, language: PlugIn) -> Diff:
    """Align the two texts' tokens, and explain what is left in the gaps between the shared ones.

    Moved tokens, respellings and synonyms are taken out of the gaps in turn. Whatever remains is an
    unknown difference, so no token is passed over.
    """
    gaps = [gap for gap in gaps_between(first, second) if not are_one_in_two_scripts(gap.sides)]
    found = Diff(
        moved=take_out_moved(gaps),
        own_values=(own_values(first, second), own_values(second, first)),
        lengths=(len(first.compared), len(second.compared)),
        structure=language.structure(first, second),
    )
    # No letter of an ASCII text is in a script with no spaces, so its tokens are its words.
    words_in: Callable[[Tokens], float]
    words_in = len if first.text.isascii() and second.text.isascii() else _words_in
    near = language.near_share * min(words_in(first.compared), words_in(second.compared))
    if max(map(words_in, tokens_in(gaps))) <= max(_MOST_RESPELT, 2 * near):
        found.differences += _take_out_respellings(gaps, language)
    found.own = tokens_in(gaps)
    found.is_near = max(map(words_in, found.own)) <= max(_A_FEW, near)
    if found.is_near:
        found.differences += _take_out_synonyms(gaps, language)
    gaps = [gap for gap in gaps if gap.first or gap.second]
    found.adds = _adds(gaps, language)
    found.differences += [
        gap.difference("wording" if all(gap.sides) else "addition") for gap in gaps
    ]
    if any(found.moved):
        found.differences.append(unknown("order", *found.moved))
    found.differences += _overlooked(first, second, found, gaps, language)
    found.differences += language.overlooked(first, second, found, gaps)
    if not found.is_respelling:
        if all(found.own_values):
            found.differences.append(unknown("value", *found.own_values))
        in_gaps = filter(None, map(_conflict, gaps if found.is_near else ()))
        found.differences += found.structure.conflicts or in_gaps
    return found


def _words_in(tokens: Tokens) -> float:
    letters = sum(not t.form.isascii() and bool(SPACELESS.match(t.form)) for t in tokens)
    return len(tokens) - letters + letters / _LETTERS_A_WORD


def _harmless(kind: str, found: Sequence[Sides]) -> list[Difference]:
    return [Difference(kind, Status.HARMLESS, place_of(a), place_of(b)) for a, b in found]


def _take_out_respellings(gaps: Sequence[Gap], language: PlugIn) -> list[Difference]:
    def respells(ours: Tokens, theirs: Tokens) -> bool:
        if len(ours) == len(theirs) == 1 and ours[0].kind in VALUES:
            agreement = compare_values(ours[0], theirs[0])
            if agreement is not Agreement.UNRELATED:
                return agreement is Agreement.EQUAL
        return language.respells(ours, theirs)

    found = _harmless("spelling", take_out_matching(gaps, respells, language.may_respell))
    for gap in gaps:
        if not all(gap.sides) and any(map(language.is_filler, gap.first or gap.second)):
            ours, theirs = (list(filter(language.is_filler, side)) for side in gap.sides)
            found += _harmless("filler", [(ours, theirs)])
            take_out([gap], (ours, theirs))
    return found


def _take_out_synonyms(gaps: Sequence[Gap], language: PlugIn) -> Iterator[Difference]:
    for ours, theirs in take_out_matching(gaps, language.are_synonyms, lambda *_: True):
        if language.differ_in_tense(ours, theirs):
            yield unknown("tense", ours, theirs)
        else:
            yield from _harmless("synonym", [(ours, theirs)])


def _adds(gaps: Sequence[Gap], language: PlugIn) -> tuple[bool, bool]:
    def has_more(ours: Tokens, theirs: Tokens) -> bool:
        # Words count, and not tokens, since "ten days" is one token but "ten working days" three.
        words = {word for token in theirs for word in token.written.split()}
        return any(language.has_substance(t) and not words >= {*t.written.split()} for t in ours)

    filled = {(has_more(ours, theirs), has_more(theirs, ours)) for ours, theirs, _ in gaps}
    return (True, False) in filled, (False, True) in filled


def _overlooked(
    first: Text, second: Text, found: Diff, gaps: Sequence[Gap], language: PlugIn
) -> Iterator[Difference]:
    """The differences that the encoder and the judge miss in any language."""
    if question := _question_or_statement(first, second, found):
        yield question
    if rivals := _differing_labels(found.own):
        yield unknown("symbol", *rivals)
    if found.moved[0] and _reorders_sentences(first, second):
        yield unknown("sentence order", *found.moved)
    if not found.is_near:
        return
    for gap in gaps:
        if _changes_a_symbol(gap, first, second, language):
            yield gap.difference("symbol")
    if _moves_symbols(first, found):
        yield unknown("symbol", *found.moved)
    if _moves_between_sentences(first, second, found):
        yield unknown("sentence order", *found.moved)


def _question_or_statement(first: Text, second: Text, found: Diff) -> Difference | None:
    """A question against a statement.

    Unless the texts are nearly equal, the statement must end in punctuation. Without any, it may be
    a search query that asks the same.
    """
    if bool(first.question_mark) == bool(second.question_mark):
        return None
    for asking, other in ((first, second), (second, first)):
        if (mark := asking.question_mark) and other.is_statement:
            last = other.tokens[-1]
            if found.is_near or last.kind is TokenKind.PUNCTUATION:
                return unknown("question", *(([mark], [last])[:: 1 if asking is first else -1]))
    return None


def _differing_labels(own: Sides) -> Sides | None:
    """The codes, links, emoji or bounds that differ, if each text has one of the same kind."""

    def is_label(token: Token) -> bool:
        if token.kind is WORD:
            return False
        if token.kind is TokenKind.CODE:  # unlike "30rs", which may be an amount
            return token.form[0].isalpha() or token.form.count(".") > 1 or token.form[:2] == "0x"
        return token.kind in (TokenKind.LINK, TokenKind.EMOJI) or token.form in _BOUNDS

    if not all(own) or not (ours := list(filter(is_label, own[0]))):
        return None
    theirs = list(filter(is_label, own[1]))
    kinds = {token.kind for token in ours} & {token.kind for token in theirs}
    rivals = [t for t in ours if t.kind in kinds], [t for t in theirs if t.kind in kinds]
    return rivals if kinds else None


def _changes_a_symbol(gap: Gap, first: Text, second: Text, language: PlugIn) -> bool:
    """Whether the gap exchanges tokens that the networks cannot tell apart, or adds a sign."""
    if all(gap.sides):
        is_one_swap = len(gap.first) == len(gap.second) == 1
        is_rounded = is_one_swap and compare_values(gap.first[0], gap.second[0]) is Agreement.ROUGH
        # A unit on one side is no rounding: the "A" of "21A" may not be a unit at all.
        is_rounded &= (
            len({bool(t.quantity and t.quantity.unit) for t in gap.first + gap.second}) == 1
        )
        return not is_rounded and all(any(map(language.is_opaque, side)) for side in gap.sides)
    # An added link or smile leaves the meaning alone. An added sign, or one more star, does not.
    other = second if gap.first else first
    return any(
        token.kind is TokenKind.SIGN
        or (token.kind is TokenKind.EMOJI and token.form in other.forms)
        for token in gap.first or gap.second
    )


def _moves_symbols(first: Text, found: Diff) -> bool:
    """Whether the texts differ only in the order of a formula, as "a - b" and "b - a" do."""
    if any(found.own) or not any(found.moved):
        return False
    start, end = place_of(found.moved[0])
    nearby = (t for t in first.compared if start - 2 <= t.end and t.start <= end + 2)
    return any(t.kind is TokenKind.SIGN and t.form not in "&%$" for t in nearby)


def _reorders_sentences(first: Text, second: Text) -> bool:
    """Whether the sentences that both have word for word are in another order."""
    if not first.compared[-1].sentence:
        return False
    ours, theirs = (
        dict.fromkeys(tuple(t.form for t in its) for _, its in groupby(text.compared, _SENTENCE))
        for text in (first, second)
    )
    return [its for its in ours if its in theirs] != [its for its in theirs if its in ours]


def _moves_between_sentences(first: Text, second: Text, found: Diff) -> bool:
    """Whether words have moved to another sentence, as when two answers change places."""
    moved = found.moved
    is_chance = len(moved[0]) < 2 and any(found.own)  # a rewording may reuse a word elsewhere
    if (
        not moved[0]
        or is_chance
        or not 0 < first.compared[-1].sentence == second.compared[-1].sentence
    ):
        return False
    ours, theirs = (Counter((token.form, token.sentence) for token in side) for side in moved)
    return ours != theirs


def _conflict(gap: Gap) -> Difference | None:
    """A conflict within one gap: two unequal values in digits, or two opposite signs."""
    if not all(gap.sides):
        return None
    if {gap.first[0].form, gap.second[0].form} in _OPPOSITE_SIGNS:
        return gap.difference("antonym", Status.CONFLICTING)
    ours, theirs = ([t for t in side if t.kind in VALUES and not t.is_spelt] for side in gap.sides)
    if ours and theirs and compare_values(ours[0], theirs[0]) is not Agreement.ROUGH:
        kind = "date" if ours[0].dates and theirs[0].dates else "number"
        return gap.difference(kind, Status.CONFLICTING)
    return None
