"""What the lexicon says of one word, and so whether two words agree or are opposites."""

from collections.abc import Callable
from itertools import chain
from typing import NamedTuple

from indexer.lexicon import Lexicon
from indexer.stores import KnowledgeBase
from indexer.text.tokens import term_of
from scorer.differences.english.words import NAMES, POLES, PRONOUNS

_COMMON_SENSES = 3
_NEGATING_PREFIXES = ("un", "dis", "non")
_PLACES = tuple("country kingdom state city capital continent province town river".split())


class Meaning(NamedTuple):
    """It holds tuples, which are smaller than sets, since thousands stay in memory."""

    keys: tuple[str, ...]
    """Two words with one of these in common are forms of one word."""
    senses: tuple[int | str, ...]
    """Its common WordNet senses, its keys, and its sides in `words.POLES`."""
    near: tuple[int | str, ...]
    """Another word is a near synonym if one of its `senses` is here."""
    opposite: tuple[int | str, ...]
    """Another word is an opposite if one of its `senses` is here."""
    is_content: bool
    is_known: bool
    is_noun: bool
    is_verb: bool
    is_place: bool
    is_name: bool
    tense: str
    """Of a verb: `ing`, `past`, or empty for its plain forms."""


MeaningOf = Callable[[str], Meaning]


def look_up(knowledge: KnowledgeBase, form: str) -> Meaning:
    term, lexicon = term_of(form), knowledge.lexicon
    lemmas = lexicon.lemmas(form) if term else []
    keys = tuple(dict.fromkeys([term or PRONOUNS.get(form, form), *lemmas]))
    senses = [sense for lemma in lemmas for sense in lexicon.senses(lemma)[:_COMMON_SENSES]]
    poles = {pole for lemma in lemmas or [form] for pole in POLES.get(lemma, ())}
    derivations = [other for lemma in lemmas for other in lexicon.derivations(lemma)]
    # Only adjectives: for a verb, the lexicon's `similar` includes those that it merely entails.
    similar = [s for sense in senses if lexicon.pos(sense) == "a" for s in lexicon.similar(sense)]
    broader = [s for sense in senses[:1] for s in lexicon.hypernyms(sense)]
    antonyms = [other for lemma in lemmas for other in lexicon.antonyms(lemma)]
    antonyms += [
        form.removeprefix(prefix)
        for prefix in _NEGATING_PREFIXES
        if form.startswith(prefix)
        and len(form) > len(prefix) + 3
        and _negates(lexicon, form, prefix)
    ]
    # An adjective also opposes those that are like its antonym: "huge" is like "large".
    first_opposed = chain.from_iterable(lexicon.senses(other, "a")[:1] for other in antonyms)
    opposed = [s for sense in first_opposed for s in (sense, *lexicon.similar(sense))]
    is_inflected = any(lemma != form and lexicon.senses(lemma, "v") for lemma in lemmas)
    is_place = any(_is_place(lexicon, lemma) for lemma in [form, *derivations] if term)
    if is_place:  # so "British" agrees with "UK", by way of "Britain"
        similar += [sense for other in derivations for sense in lexicon.senses(other)[:1]]
    return Meaning(
        keys=keys,
        senses=(*keys, *senses, *(f"pole {pole}" for pole in poles)),
        near=(*senses, *derivations, *similar, *broader, *(f"pole {pole}" for pole in poles)),
        opposite=(*antonyms, *opposed, *(f"pole {-pole}" for pole in poles)),
        is_content=bool(term),
        is_known=bool(lemmas) or not term,
        is_noun=any(lexicon.pos(sense) == "n" for sense in senses) or bool(term and not lemmas),
        is_verb=is_inflected or any(lexicon.pos(sense) == "v" for sense in senses),
        is_place=is_place,
        is_name=is_place or form in NAMES,
        tense=("ing" if form.endswith("ing") else "past") * (is_inflected and form[-1] != "s"),
    )


def is_known(knowledge: KnowledgeBase, form: str) -> bool:
    """`Meaning.is_known`, in a tenth of the time."""
    return not term_of(form) or bool(knowledge.lexicon.lemmas(form))


def agree(first: Meaning, second: Meaning) -> bool:
    return not (
        set(first.near).isdisjoint(second.senses) and set(second.near).isdisjoint(first.senses)
    )


def _negates(lexicon: Lexicon, form: str, prefix: str) -> bool:
    """Whether the prefix negates the rest of the word, as it does not in "discover".

    It is trusted on adjectives, and on words that the lexicon lacks.
    """
    is_trusted = not lexicon.lemmas(form) or bool(lexicon.senses(form, "a"))
    return is_trusted and bool(lexicon.lemmas(form.removeprefix(prefix)))


def _is_place(lexicon: Lexicon, lemma: str) -> bool:
    return any(
        lexicon.supersense(sense) in ("noun.location", "noun.object")
        and lexicon.hyponym_count(sense) < 4
        and not lemma.endswith(_PLACES)
        and any(w.endswith(_PLACES) for up in lexicon.hypernyms(sense) for w in lexicon.words(up))
        for sense in lexicon.senses(lemma)[:1]
    )
