"""The pairs that the shipped models learn from besides the gold data."""

import random
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from indexer.lexicon import Lexicon
from indexer.text.tokens import folded_words
from scorer.files.sources import DataSet
from scorer.systems import Model
from tools.gold import Gold, keep, pair_key, source_of
from tools.tables import Tables
from tools.teaching.everyday import everyday
from tools.teaching.negations import negations
from tools.teaching.untidy import NOISES, noisy, products

_EACH_NOISE, _PRODUCTS, _ADJECTIVES = 250, 300, 70
_SHORT = 24


def made_sets(gold: Gold, lexicon: Lexicon) -> list[DataSet]:
    """Short gold pairs made untidy, which keep their labels, and pairs graded by their making."""
    chance = random.Random(0)
    short = [
        (pair, label)
        for data in gold.training
        if source_of(data) not in ("quora", "train")
        for pair, label in zip(data.pairs, data.labels, strict=True)
        if len(" ".join(pair).split()) <= _SHORT
    ]

    def sample() -> DataSet:
        pairs, labels = zip(*chance.sample(short, _EACH_NOISE), strict=True)
        return DataSet("", pairs, np.array(labels))

    untidy = [*(noisy(sample(), noise, chance) for noise in NOISES), products(_PRODUCTS, chance)]
    words = (word for pair, _ in short for text in pair for word in folded_words(text))
    made = [*untidy, negations(words, lexicon, _ADJECTIVES, chance), everyday()]
    return [keep(data, lambda pair: pair_key(pair) not in gold.forbidden) for data in made]


def labelled_by(teacher: Model, data_sets: Sequence[DataSet], tables: Tables) -> list[DataSet]:
    return [
        replace(d, labels=tables.examples(teacher.system, [d]).scores(teacher)) for d in data_sets
    ]
