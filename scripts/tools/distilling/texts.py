"""The sentences on which the table learns to imitate the transformer. No label is read."""

import gzip
import json
import random
import re
from collections.abc import Iterator, Sequence
from itertools import chain

import numpy as np

from indexer.arrays import Array
from scorer.text import Pair
from tools.gold import ARTICLES, Gold, text_key

_SENTENCE = re.compile(r"(?:^|(?<=[a-z\d)]\. ))[A-Z][^.\n]{20,160}[a-z\d)]\.(?= [A-Z]|$)", re.M)
_FROM_WIKIPEDIA = 130_000
_LONGEST = 300
"""Characters."""


def teaching_texts(gold: Gold) -> list[str]:
    """None of them is in any pair that figures are reported on."""
    pairs = _pairs(gold)
    sampled = random.Random(0).sample(list(every_sentence()), _FROM_WIKIPEDIA)
    held = set[str]().union(*gold.forbidden)
    distinct = {text_key(text): text for text in chain(*pairs, sampled) if len(text) <= _LONGEST}
    return [text for key, text in distinct.items() if key and key not in held]


def paired_rows(gold: Gold, texts: Sequence[str]) -> Array:
    """(pair, side): which of the texts the data sets have as pairs."""
    row_of = {text_key(text): row for row, text in enumerate(texts)}
    rows = [[row_of.get(text_key(text), -1) for text in pair] for pair in _pairs(gold)]
    return np.unique([both for both in rows if min(both) >= 0], axis=0)


def _pairs(gold: Gold) -> Iterator[Pair]:
    return chain(
        *(data.pairs for data in (*gold.training, gold.quora[0], gold.read("sick/train.tsv"))),
        *(gold.inferences(f"{name}.train")[0] for name in ("inference", "snli-counterfactual")),
    )


def every_sentence() -> Iterator[str]:
    """Of the Wikipedia articles, in order. Those with an abbreviation in them are left out."""
    for path in sorted(ARTICLES.glob("*.jsonl.gz")):
        with gzip.open(path, "rt", encoding="utf-8") as lines:
            for line in lines:
                yield from _SENTENCE.findall(json.loads(line)["text"])
