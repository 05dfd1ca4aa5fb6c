"""Telling when a text is not readable English, so that its score would mean little."""

from collections.abc import Callable, Iterable
from itertools import filterfalse

from indexer.stores import KnowledgeBase
from indexer.text.stop_words import STOP_WORDS
from indexer.text.tokens import folded_tokens, term_of, without_links
from scorer.text.languages import ENGLISH, language_of
from scorer.text.tokens import Token

NO_WORDS = "has no words"
NOT_ENGLISH = "does not look like English"
UNKNOWN_WORDS = "has mostly unknown words"

_FOREIGN = frozenset(
    """
    el la los las del que una por para con es y en al lo le les des du et est une un je il elle nous
    vous pas sur dans au aux ce qui der die das und ist nicht ein eine ich sie mit zu den dem auf
    wie di che non sono della gli per e nao uma da os em het een van niet ik zijn och att ar det
    jag inte nie sie jest bir ve bu yang dan di tidak de se su mi muy como esta
    """.split()
) - (STOP_WORDS - {"per"})
"""The commonest words of other languages. The lexicon has many of them, as rare English ones."""
_ALSO_FOREIGN = frozenset("a was is me do no so am an her".split())
"""English function words that are among the commonest of another language too."""
_LONG_WORD = 7
"""Letters. So long a word is seldom English by chance."""
_VERY_SHORT, _SHORT = 3, 8
"""Words. A longer text has enough function words to show its language."""


def why_unreadable(
    text: str, is_in_lexicon: Callable[[str], bool], knowledge: KnowledgeBase
) -> str:
    """What is wrong with a text that is not blank, or an empty string if nothing is."""
    if _is_plainly_english(text, is_in_lexicon):
        return ""
    tokens = folded_tokens(without_links(text))
    words = [token for token in tokens if token[0].isalpha() and token[-1].isalpha()]
    if not words:
        return "" if any(token[0].isalnum() for token in tokens) else NO_WORDS
    foreign = sum(word in _FOREIGN for word in words)
    unlisted = [word for word in words if not is_in_lexicon(word.removesuffix("'s"))]
    if _is_short_and_foreign(text, words, unlisted, knowledge):
        return NOT_ENGLISH
    if foreign < 2 and 2 * len(unlisted) < len(words):
        return ""
    english = sum(word in STOP_WORDS and len(word) > 2 for word in words)
    if foreign > 2 * english and (foreign > 1 or len(unlisted) > 1) and 6 * foreign >= len(words):
        return NOT_ENGLISH
    is_latin = [word.isascii() for word in unlisted]
    if 2 * is_latin.count(False) >= len(words):
        return NOT_ENGLISH
    # Names are in no lexicon, but the corpus has met them.
    unknown = int((knowledge.document_frequencies(list(map(term_of, unlisted))) == 0).sum())
    is_mostly_unknown = 2 * unknown > len(words) or (
        unknown > 1 and not english and 2 * unknown == len(words)
    )
    return f"{UNKNOWN_WORDS} ({unknown} of {len(words)})" if is_mostly_unknown else ""


def differs_in_a_foreign_word(text: str, own: Iterable[Token], knowledge: KnowledgeBase) -> bool:
    """Whether a very short text is foreign, going by the words that only it has in some pair.

    The text alone cannot show that: "Slecht hotel" looks just like "Zalando hotel". But a name that
    both texts have does no harm, so only an unknown word among `own` counts.
    """
    if text.count(" ") >= _VERY_SHORT or not any(map(str.islower, text.split())):
        return False  # a text that is all capitalised words is taken for a name
    words = [t for t in own if t.written.isalpha() and t.written in text and term_of(t.form)]
    counts = knowledge.document_frequencies([term_of(token.form) for token in words])
    has_unknown = any(
        not (count or knowledge.lexicon.lemmas(token.form))
        for token, count in zip(words, counts, strict=True)
    )
    return has_unknown and language_of(text) is not ENGLISH


def _is_plainly_english(text: str, is_in_lexicon: Callable[[str], bool]) -> bool:
    """A quick test that most texts pass: English function words only, and mostly known words."""
    words = text.lower().split()
    if STOP_WORDS.isdisjoint(words) or not _FOREIGN.isdisjoint(words):
        return False
    needed = len(words) // 2 + 1 - sum(map(STOP_WORDS.__contains__, words))
    for word in filterfalse(STOP_WORDS.__contains__, words):
        if needed <= 0:
            break
        needed -= word.isalpha() and is_in_lexicon(word)
    return needed <= 0


def _is_short_and_foreign(
    text: str, words: list[str], unlisted: list[str], knowledge: KnowledgeBase
) -> bool:
    """Many short foreign words are rare English ones too, as all of "Das Hotel war gut" are.

    The identifier is slow to load, and takes names for foreign words. So it is asked only if the
    text has a foreign function word, or is largely unknown words in lower case.
    """
    if not 1 < len(words) <= _SHORT or not any(map(str.islower, written := text.split())):
        return False
    english = STOP_WORDS.intersection(words)
    if english - _ALSO_FOREIGN or (not unlisted and max(map(len, words)) >= _LONG_WORD):
        return False
    is_suspect = not _FOREIGN.isdisjoint([written[0][0].lower() + written[0][1:], *written])
    if not (is_suspect or english) and (plain := [term_of(w) for w in unlisted if w in text]):
        is_suspect = 3 * int((knowledge.document_frequencies(plain) == 0).sum()) >= len(words)
    return is_suspect and language_of(text) is not ENGLISH
