"""Negated opposites, which the gold data hardly has, with grades by construction."""

import random
from collections.abc import Iterable

import numpy as np

from indexer.lexicon import Lexicon
from indexer.text.stop_words import STOP_WORDS
from scorer.files.sources import DataSet

_CANCELLED, _CONTRARY = 4.0, 2.2
_SUBJECTS = (
    "it is|this is|he was|she is|they are|that was|the room is|the result was|our plan is|"
    "the water is|my order was|the road seems to be"
).split("|")


def negations(words: Iterable[str], lexicon: Lexicon, count: int, chance: random.Random) -> DataSet:
    """For this many adjectives: "is wet" against "is not dry", "is dry" and "is not wet"."""

    def is_adjective(word: str) -> bool:
        senses = lexicon.senses(word)
        return word not in STOP_WORDS and bool(senses) and lexicon.pos(senses[0]) == "a"

    common = set(filter(is_adjective, set(words)))
    opposites = sorted(
        (word, other) for word in common for other in lexicon.antonyms(word) & common
    )
    pairs, labels = [], []
    for word, other in chance.sample(opposites, count):
        subject = chance.choice(_SUBJECTS)
        pairs += [
            (f"{subject} {word}", f"{subject} {s}") for s in (f"not {other}", other, f"not {word}")
        ]
        labels += [_CANCELLED, _CONTRARY, _CONTRARY]
    return DataSet("negations", pairs, np.array(labels))
