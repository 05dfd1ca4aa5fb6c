"""English's plug-in for the diff: WordNet, function words and roles."""

from collections.abc import Iterator
from functools import cache

from scorer.differences.difference import Diff, Difference, Structure, unknown
from scorer.differences.english import words
from scorer.differences.english.findings import compare
from scorer.differences.english.function_words import changes_a_function_word, moves_a_scope
from scorer.differences.english.meanings import MeaningOf, agree
from scorer.differences.english.mentions import Mentions
from scorer.differences.english.polarity import undone_by_affix
from scorer.differences.english.respellings import are_respelt, may_start_respellings
from scorer.differences.gaps import Gap, Tokens
from scorer.differences.plug_in import PlugIn
from scorer.text.reader import Text
from scorer.text.tokens import VALUES, WORD, Token, TokenKind


class English(PlugIn):
    """Make one for each batch: it remembers each text's mentions."""

    near_share = 0.2
    may_respell = staticmethod(may_start_respellings)

    def __init__(self, meaning_of: MeaningOf) -> None:
        self._meaning_of = meaning_of
        self._mentions = cache(lambda text: Mentions(text, meaning_of))

    def respells(self, ours: Tokens, theirs: Tokens) -> bool:
        return are_respelt(ours, theirs, self._meaning_of)

    def are_synonyms(self, ours: Tokens, theirs: Tokens) -> bool:
        if [token for token in ours + theirs if token.kind is not WORD]:
            return False
        one, other = "_".join([t.form for t in ours]), "_".join([t.form for t in theirs])
        if one in words.HELPING_VERBS and other in words.HELPING_VERBS:
            return words.HELPING_VERBS[one][0] == words.HELPING_VERBS[other][0]
        a, b = self._meaning_of(one), self._meaning_of(other)
        are_listed = one in words.INTERCHANGEABLE and other in words.INTERCHANGEABLE
        return a.is_content and b.is_content and not are_listed and agree(a, b)

    def differ_in_tense(self, ours: Tokens, theirs: Tokens) -> bool:
        if ours[0].form in words.HELPING_VERBS and theirs[0].form in words.HELPING_VERBS:
            return words.HELPING_VERBS[ours[0].form] != words.HELPING_VERBS[theirs[0].form]
        a, b = (self._meaning_of(side[0].form) for side in (ours, theirs))
        return a.is_verb and b.is_verb and a.tense != b.tense

    def is_filler(self, token: Token) -> bool:
        return token.form in words.FILLERS

    def has_substance(self, token: Token) -> bool:
        is_content = token.kind is not TokenKind.WORD or self._meaning_of(token.form).is_content
        return is_content or token.is_name or token.form in words.SCOPE_WORDS

    def is_opaque(self, token: Token) -> bool:
        if token.kind is not TokenKind.WORD:
            return not token.is_spelt
        meaning = self._meaning_of(token.form.removesuffix("'s"))
        is_letter = len(token.form) == 1 and token.form != "i"
        is_unknown = not meaning.is_known and token.form.isalpha()
        return token.is_name or is_letter or meaning.is_name or is_unknown

    def overlooked(
        self, first: Text, second: Text, found: Diff, gaps: list[Gap]
    ) -> Iterator[Difference]:
        if undone := undone_by_affix(found.own):
            yield unknown("affix", *undone)
        ours, theirs = ([t for t in side if t.is_in_another_script] for side in found.own)
        if (ours and theirs) or (found.is_near and (ours or theirs)):
            yield unknown("symbol", ours, theirs)
        if not found.is_near:
            return
        for gap in gaps:
            if changes_a_function_word(gap, first, second, self._meaning_of):
                yield gap.difference("function word")
            elif _adds_a_letter(gap, first if gap.first else second):
                yield gap.difference("symbol")
        is_reordered = any(found.moved) and not any(found.own)
        if is_reordered and (moves_a_scope(first, second) or _exchanges_values(first, second)):
            yield unknown("word order", *found.moved)

    def structure(self, first: Text, second: Text) -> Structure:
        return compare(self._mentions(first), self._mentions(second), self._meaning_of)


def _adds_a_letter(gap: Gap, text: Text) -> bool:
    """As in "plan B" or "[x]". An initial or a piece of a word does not count."""
    token, *others = gap.first + gap.second
    if others or len(token.form) != 1 or token.form in "ai":
        return False
    is_initial = text.text[token.end : token.end + 2] == ". "
    return token.form.isalpha() and not is_initial and text.text[token.start - 1] not in "'\u2019"


def _exchanges_values(first: Text, second: Text) -> bool:
    """Whether the texts are equal but for two values that have changed places, outside a list."""
    unequal = [a for a, b in zip(first.compared, second.compared, strict=False) if a.form != b.form]
    if len(unequal) != 2 or not all(token.kind in VALUES for token in unequal):
        return False
    between = (t.form for t in first.compared if unequal[0].start < t.start < unequal[1].start)
    return words.JOINERS.isdisjoint(between)
