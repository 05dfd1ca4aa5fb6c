"""A question, an answer or a reference as the one reader gives it, and its words' meanings."""

import re
from collections.abc import Sequence
from functools import cache, lru_cache
from itertools import groupby, pairwise

from indexer.stores import STARTER, KnowledgeBase, store_at
from indexer.text.tokens import MAX_TERM_BYTES
from scorer.differences.english import English
from scorer.differences.english.meanings import Meaning, look_up
from scorer.text.languages import ENGLISH
from scorer.text.markup import readable
from scorer.text.reader import read
from scorer.text.spans import Span
from scorer.text.tokens import VALUES, Token, TokenKind

_LAYOUT = re.compile(
    r"(?m)^[-*\u2022](?= )|^\d\d?[.)](?= .*\n)|(?<=\n)\d\d?[.)](?= )|(?<=[\w*.])\[\d+\]"
)
"""The bullets and numbers of a list, and the numbers of citations."""
_GLUED = re.compile(
    r"\b[a-z]{2,}(?=[A-Z][a-z])|[a-z]{2}(?=[1-9]\d{0,3}(?:[.,](?!\d)|$))|\d{4}(?=[A-Za-z][a-z])"
    r"|(?<=in |\d, )(?:1\d|20)\d\d(?=[1-9]{1,3}\.(?!\d))"
)
"""Text that is copied from a page loses spaces before links and footnotes: "byFord1, in 19391."."""
_POLES = {"yes": True, "true": True, "no": False, "false": False}


class Reading:
    def __init__(self, given: str, references: str | None = None) -> None:
        """An answer's glued words are parted, unless its `references` have them as they are."""

        def parted(glued: re.Match[str]) -> str:
            both = glued.string[glued.start() : glued.end() + 1].lower()
            return glued[0] if references is None or both in references else f"{glued[0]} "

        plain = readable(given).replacing(_LAYOUT, lambda _: " ").replacing(_GLUED, parted)
        self.given, self._plain, self.text = given, plain, read(plain.text, ENGLISH)
        self.words = list(filter(has_substance, self.text.compared))
        self.keys = {key for word in self.text.compared for key in keys_of(word)}
        self.forms = self.text.forms or [token.form for token in self.text.tokens]
        self.following = dict(pairwise(self.text.tokens))
        self.preceding = {after: before for before, after in self.following.items()}
        self.poles: dict[Token, bool] = {}
        """Each yes or no that stands by itself, unlike the one in "no idea"."""
        line, places = 0, {}
        for word in self.text.tokens:
            before, after = self.preceding.get(word, word), self.following.get(word)
            line += "\n" in plain.text[before.end : word.start]
            places[word] = line, word.sentence
            if word.form in _POLES and (not after or after.kind is TokenKind.PUNCTUATION):
                self.poles[word] = _POLES[word.form] != before.form.endswith(("not", "n't"))
        self.sentences = [list(its) for _, its in groupby(places, places.__getitem__)]
        """A line of a list counts as one."""

    def has(self, word: Token) -> bool:
        return not self.keys.isdisjoint(keys_of(word))

    def span(self, words: Sequence[Token]) -> Span:
        """From the first to the last, in the text as it was given."""
        place = min((w.start for w in words), default=0), max((w.end for w in words), default=0)
        return Span.of(self.given, *(self._plain.original(place) if words else place))


@cache
def starter() -> KnowledgeBase:
    """Always this one, so that a grade does not depend on the store."""
    return store_at(STARTER).knowledge_base()


@lru_cache(maxsize=1 << 15)
def meaning_of(form: str) -> Meaning:
    return look_up(starter(), form.removesuffix("'s"))


WORDS = English(meaning_of)
"""For questions about words. One that compares whole texts would keep them."""


def keys_of(word: Token) -> tuple[str, ...]:
    if word.kind is not TokenKind.WORD:
        return (word.form,)
    return ("not",) if ENGLISH.is_negation(word.form) else meaning_of(word.form).keys


@lru_cache(maxsize=1 << 15)
def are_two_words(first: str, second: str) -> bool:
    """As "iron" and "ironic" are, though they have one stem."""
    ours, theirs = (set(starter().lexicon.lemmas(form)) for form in (first, second))
    return bool(ours and theirs) and ours.isdisjoint(theirs) and not ENGLISH.is_negation(first)


def has_substance(word: Token) -> bool:
    is_word = word.kind is not TokenKind.PUNCTUATION
    is_long = len(word.form.encode()) > MAX_TERM_BYTES  # the lexicon would take it for a stop word
    return is_word and (WORDS.has_substance(word) or ENGLISH.is_negation(word.form) or is_long)


def is_definite(word: Token) -> bool:
    """A value or a name, which excludes another as a common word need not."""
    return word.kind in VALUES or not word.written.islower() or meaning_of(word.form).is_name


def senses(phrase: Sequence[Token]) -> set[int]:
    """What the lexicon has for the words as one entry, such as Mark Twain or sea lion."""
    lexicon, entry = starter().lexicon, "_".join(word.form for word in phrase)
    return {sense for lemma in lexicon.lemmas(entry) for sense in lexicon.senses(lemma)}


def kinds(meant: set[int]) -> set[int]:
    return {kind for sense in meant for kind in starter().lexicon.hypernyms(sense)}
