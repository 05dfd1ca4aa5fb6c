"""UNIBA's annotation features: shared lemmas, tags, entities, first senses and supersenses."""

from collections.abc import Hashable

from indexer.lexicon import Lexicon
from indexer.text.annotation import Annotation
from scorer.analysis import Pairs
from scorer.features import Features, gathered
from scorer.features.overlap import jaccard

_WORDNET_POS = {"NOUN": "n", "PROPN": "n", "VERB": "v", "ADJ": "a", "ADV": "r"}


def compute(pairs: Pairs) -> Features:
    lexicon = pairs.analysis.resources.knowledge.lexicon
    layers = [_layers(text, lexicon) for text in pairs.analysis.annotations]
    return gathered(
        {f"{name}_jaccard": jaccard(first[name], second[name]) for name in first}
        for first, second in pairs.each(layers)
    )


def _layers(text: Annotation, lexicon: Lexicon) -> dict[str, set[Hashable]]:
    senses = [
        sense
        for word in text.words
        if word.pos in _WORDNET_POS
        for sense in lexicon.senses(word.lemma, _WORDNET_POS[word.pos])[:1]
    ]
    names = ((text.tokens[at] for at in entity) for entity in text.entities)
    return {
        "lemma": {word.lemma for word in text.words},
        "tag": {word.tag for word in text.words},
        "entity": {tuple(token.form for token in name if token.term) for name in names},
        "sense": set(senses),
        "supersense": set(map(lexicon.supersense, senses)),
    }
