"""Sentences from many domains, and the near neighbours among them."""

import gzip
import json
import random
import re
from collections.abc import Sequence
from itertools import islice

import numpy as np

from scorer.encoders import MINILM, embeddings, open_encoder
from scorer.text import Pair
from tools.gold import ARTICLES, Gold, pair_key, text_key

_WIKIPEDIA_SENTENCES = 2500
_SENTENCE = re.compile(r"(?<=[a-z]\. )[A-Z][^.()\n]{20,90}[a-z]\.(?= [A-Z])")
_COSINES = np.linspace(0.4, 0.95, 12)


def usable_texts(gold: Gold, chance: random.Random) -> list[str]:
    """The training sets' texts and some of Wikipedia's, less any that a held-out pair has."""
    held = {text_key(text) for data in gold.held_out for pair in data.pairs for text in pair}
    texts = [text for data in gold.training for pair in data.pairs for text in pair]
    found = wikipedia_sentences(300, 3)
    texts += chance.sample(found, min(len(found), _WIKIPEDIA_SENTENCES))
    distinct = {text_key(text): text for text in texts if len(text.split()) <= 22}
    return [text for key, text in distinct.items() if key not in held]


def wikipedia_sentences(articles_a_file: int | None, each: int) -> list[str]:
    found = []
    for path in sorted(ARTICLES.glob("*.jsonl.gz")):
        with gzip.open(path, "rt", encoding="utf-8") as lines:
            articles = (json.loads(line)["text"] for line in islice(lines, articles_a_file))
            found += [sentence for text in articles for sentence in _SENTENCE.findall(text)[:each]]
    return found


def neighbours(texts: Sequence[str], gold: Gold, count: int, chance: random.Random) -> list[Pair]:
    """Pairs without a label, spread evenly from loosely related to nearly alike."""
    vectors = embeddings(open_encoder(MINILM), texts)
    labelled = {pair_key(pair) for data in gold.training for pair in data.pairs}
    bands: list[list[Pair]] = [[] for _ in _COSINES]
    for start in range(0, len(texts), 1024):
        for row, cosines in enumerate(vectors[start : start + 1024] @ vectors.T, start):
            nearest = np.argpartition(-cosines, 12)[:12]
            for other in chance.sample(nearest.tolist(), 4):
                pair = texts[row], texts[other]
                if other != row and cosines[other] > _COSINES[0] and pair_key(pair) not in labelled:
                    labelled.add(pair_key(pair))
                    bands[int(np.searchsorted(_COSINES, cosines[other])) - 1].append(pair)
    share = count // (len(bands) - 1)
    return [pair for band in bands[:-1] for pair in chance.sample(band, min(len(band), share))]
