"""What every edit of a parsed sentence needs: its parts, other words, and a way to splice them."""

import random
import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from functools import cache

from spacy.tokens import Doc, Span, Token

from indexer.lexicon import Lexicon

_WORDNET_POS = {"NOUN": "n", "VERB": "v", "ADJ": "a", "ADV": "r"}
_FEW_SENSES = 5


def spliced(doc: Doc, *changes: tuple[Token | Span, str]) -> str:
    """The sentence with new text in these places, and its capital and articles put right."""
    text = doc.text
    spans = [(doc[p.i : p.i + 1] if isinstance(p, Token) else p, new) for p, new in changes]
    for span, new in sorted(spans, key=lambda change: -change[0].start):
        before = text[: span.start_char]
        if new and re.search(r"\b[Aa]n? $", before):
            before = before.rstrip("n ") + ("n " if new[0].lower() in "aeiou" else " ")
        text = before + new + text[span.end_char :]
    text = re.sub(r",(?=[,.?])", "", re.sub(r" +(?=[ ,.?])", "", text)).lstrip(", ").strip()
    return text[:1].upper() + text[1:] if doc.text[0].isupper() else text


def phrase(token: Token) -> Span:
    return token.doc[token.left_edge.i : token.right_edge.i + 1]


def inner(span: Span) -> str:
    """As it is written in the middle of a sentence."""
    keeps_capital = span.start or span[0].pos_ == "PROPN" or span[0].text == "I"
    return span.text if keeps_capital else span.text[0].lower() + span.text[1:]


def child(token: Token, *roles: str) -> Token | None:
    return next((word for word in token.children if word.dep_ in roles), None)


def root(doc: Doc) -> Token:
    return next(token for token in doc if token.dep_ == "ROOT")


def is_plural(subject: Token) -> bool:
    many = subject.tag_ in ("NNS", "NNPS") or subject.lower_ in ("we", "they", "you", "these")
    return many or bool(subject.conjuncts)


class Alternatives:
    """Groups of phrases, written as `a/b|c/d`, of which one may take another's place."""

    def __init__(self, groups: str) -> None:
        self._others: dict[str, list[str]] = defaultdict(list)
        for group in (group.split("/") for group in groups.split("|")):
            for member in group:
                self._others[member] += [other for other in group if other != member]
        longest_first = sorted(self._others, key=len, reverse=True)
        self._pattern = re.compile(rf"(?<![\w'-])(?i:{'|'.join(longest_first)})(?![\w'-])")

    def exchange(self, doc: Doc, chance: random.Random) -> str | None:
        """A capital after the start marks a name, which is left alone."""
        found = [m for m in self._pattern.finditer(doc.text) if m[0].islower() or not m.start()]
        if not found:
            return None
        one = chance.choice(found)
        span = doc.char_span(*one.span())
        return spliced(doc, (span, chance.choice(self._others[one[0].lower()]))) if span else None


class Words:
    """Inflections, names and related words, limited to those that the sentences themselves use."""

    def __init__(self, docs: Iterable[Doc], lexicon: Lexicon) -> None:
        self._lexicon = lexicon
        self._forms: dict[tuple[str, str], Counter[str]] = defaultdict(Counter)
        self.names: dict[str, list[str]] = defaultdict(list)
        for doc in docs:
            for token in doc:
                if token.pos_ in _WORDNET_POS and token.is_alpha:
                    self._forms[token.lemma_, token.tag_][token.lower_] += 1
            for entity in doc.ents:
                self.names[entity.label_].append(entity.text)
        self._sense = cache(self._first_sense)
        self._kinds: dict[int, list[str]] = defaultdict(list)
        for lemma in sorted(lemma for lemma, tag in self._forms if tag in ("NN", "VB")):
            for pos in "nv":
                for parent in self._parents(lemma, pos):
                    self._kinds[parent].append(lemma)

    def form(self, lemma: str, tag: str) -> str | None:
        forms = self._forms.get((lemma, tag))
        return forms.most_common(1)[0][0] if forms else None

    def synonyms(self, token: Token) -> list[str]:
        """Only words with few senses, of which the first is the same. The others seldom fit."""
        pos = _WORDNET_POS[token.pos_]
        sense = self._sense(token.lemma_, pos)
        words = [] if sense is None else self._lexicon.words(sense)
        plain = [word for word in words if len(self._lexicon.senses(word, pos)) <= _FEW_SENSES]
        alike = [word for word in plain if self._sense(word, pos) == sense]
        return self._like(token, alike) if token.lemma_ in alike else []

    def antonyms(self, token: Token) -> list[str]:
        return self._like(token, sorted(self._lexicon.antonyms(token.lemma_)))

    def siblings(self, token: Token) -> list[str]:
        parents = self._parents(token.lemma_, _WORDNET_POS[token.pos_])
        near = self._lexicon.synonyms(token.lemma_)
        return self._like(token, [w for p in parents for w in self._kinds[p] if w not in near])

    def _like(self, token: Token, lemmas: Sequence[str]) -> list[str]:
        forms = (self.form(lemma, token.tag_) for lemma in lemmas if lemma != token.lemma_)
        return [form for form in forms if form]

    def _parents(self, lemma: str, pos: str) -> list[int]:
        sense = self._sense(lemma, pos)
        return [] if sense is None else self._lexicon.hypernyms(sense)

    def _first_sense(self, lemma: str, pos: str) -> int | None:
        return next(iter(self._lexicon.senses(lemma, pos)), None)


class Editor:
    def __init__(self, words: Words, chance: random.Random) -> None:
        self.words, self.chance = words, chance

    def one_of(self, options: str) -> str:
        return self.chance.choice(options.split("|"))

    def replace_one(
        self, doc: Doc, options: Sequence[tuple[Token | Span, list[str]]]
    ) -> str | None:
        if not (usable := [option for option in options if option[1]]):
            return None
        place, words = self.chance.choice(usable)
        return spliced(doc, (place, self.chance.choice(words)))

    def passive(self, doc: Doc, *, exchanged: bool) -> str | None:
        """A simple active clause in the passive, perhaps with its two parties exchanged."""
        verb = root(doc)
        doer, done_to = child(verb, "nsubj"), child(verb, "dobj")
        participle = self.words.form(verb.lemma_, "VBN")
        is_simple = verb.tag_ in ("VBD", "VBZ", "VBP") and not child(verb, "conj", "prt", "neg")
        if not (doer and done_to and participle and is_simple) or verb.lemma_ == "have":
            return None
        if "PRON" in (doer.pos_, done_to.pos_) or not doer.i < verb.i == done_to.left_edge.i - 1:
            return None
        subject, agent = (doer, done_to) if exchanged else (done_to, doer)
        be = (("is", "are"), ("was", "were"))[verb.tag_ == "VBD"][is_plural(subject)]
        return spliced(
            doc,
            (phrase(doer), inner(phrase(subject))),
            (verb, f"{be} {participle} by"),
            (phrase(done_to), inner(phrase(agent))),
        )
