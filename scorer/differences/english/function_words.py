"""Changes of function words, which the judge lets pass.

It finds that "must" follows from "may", and "by 5%" from "to 5%". So any swap of two function words
counts, unless they are known to be interchangeable.
"""

from itertools import pairwise

from scorer.differences.english import words
from scorer.differences.english.meanings import MeaningOf
from scorer.differences.gaps import Gap
from scorer.text.languages import ENGLISH
from scorer.text.reader import Text
from scorer.text.tokens import VALUES, Token, TokenKind

_OPPOSITES = [{"to", "from"}, {"with", "without"}, {"mustn't", "needn't"}]


def changes_a_function_word(gap: Gap, first: Text, second: Text, meaning_of: MeaningOf) -> bool:
    """Whether the gap swaps two function words that differ in meaning, or adds one such as "only".

    Function words lead their phrases, so the two sides are compared from their starts.
    """

    def is_function_word(token: Token) -> bool:
        is_word = token.kind is TokenKind.WORD and not meaning_of(token.form).is_content
        return (is_word and token.form != "s") or token.form in words.INTERCHANGEABLE

    tokens = gap.first + gap.second
    if not all(gap.sides):
        return any(token.form in words.LIMITING_WORDS for token in tokens)
    both_ask_how = first.forms[:1] == second.forms[:1] == ["how"]
    ignored = words.IGNORED_AFTER_HOW if both_ask_how else frozenset()
    for a, b in zip(*gap.sides, strict=False):
        if not (is_function_word(a) and is_function_word(b)):
            return False
        forms = {token.form.removesuffix("'s").removesuffix("'d") for token in (a, b)}
        classes = {words.INTERCHANGEABLE.get(form, form) for form in forms}
        if len(classes) == 1 or classes <= ignored:
            continue
        if forms in _OPPOSITES:
            return True
        if forms <= words.WEAK_PREPOSITIONS:
            return _precedes_a_value(a, first) and _precedes_a_value(b, second)
        # As "at the age of 3" and "when he was 3": the whole phrase is for the judge.
        is_rephrased = len(forms & words.PREPOSITIONS) == 1 and not all(
            map(is_function_word, tokens)
        )
        joins_sentences = "and" in forms and a.sentence != b.sentence
        # Negations have their own test, in `polarity`.
        return not (is_rephrased or joins_sentences or any(map(ENGLISH.is_negation, forms)))
    return False


def moves_a_scope(first: Text, second: Text) -> bool:
    """Whether a word such as "only" or "not" now stands before another word."""

    def scopes(text: Text) -> list[tuple[str, str]]:
        both = pairwise([*text.forms, ""])
        return sorted(b for b in both if b[0] in words.SCOPE_WORDS or ENGLISH.is_negation(b[0]))

    return scopes(first) != scopes(second)


def _precedes_a_value(token: Token, text: Text) -> bool:
    """Perhaps with a hedge between, as in "by about 5%"."""
    after = text.compared[text.compared.index(token) + 1 :]
    following = next((its for its in after if its.form not in ENGLISH.hedges), token)
    return following.kind in VALUES
