"""Telling when a text is not readable English, so that its score would mean little."""

from collections.abc import Callable

from indexer.stores import KnowledgeBase
from indexer.text.stop_words import STOP_WORDS
from indexer.text.tokens import folded_tokens, term_of, without_links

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


def why_unreadable(
    text: str, is_in_lexicon: Callable[[str], bool], knowledge: KnowledgeBase
) -> str:
    """What is wrong with a text that is not blank, or an empty string if nothing is."""
    tokens = folded_tokens(without_links(text))
    words = [token for token in tokens if token[0].isalpha() and token[-1].isalpha()]
    if not words:
        return "" if any(token[0].isalnum() for token in tokens) else NO_WORDS
    foreign = sum(word in _FOREIGN for word in words)
    unlisted = [word for word in words if not is_in_lexicon(word.removesuffix("'s"))]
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
    is_lost = 2 * unknown > len(words) or (
        unknown > 1 and not english and 2 * unknown == len(words)
    )
    return f"{UNKNOWN_WORDS} ({unknown} of {len(words)})" if is_lost else ""
