"""A long list of Wikipedia's sentences, with pairs of a known kind planted in it."""

import random
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import chain, islice

from indexer.lexicon import Lexicon
from scorer.text import Pair
from tools.distilling.texts import every_sentence
from tools.gold import Gold, text_key
from tools.teaching.rewrites import Rewriter

_MADE_SHARE = 0.01
"""Of the rows: the made rewordings, and as many made contradictions."""
_ALIKE = 4.5


@dataclass(frozen=True)
class Planted:
    texts: list[str]
    pairs: dict[tuple[str, bool], list[Pair]]
    """By who wrote them, and whether their texts mean the same. No text is in two pairs."""


def planted_list(gold: Gold, lexicon: Lexicon, size: int) -> Planted:
    """The sentences are those of whole articles, so the list has their templates and repeats."""
    chance, sentences = random.Random(0), list(islice(every_sentence(), size))
    paws, test = gold.paws[1], gold.held_out[1]
    edits, labels = gold.inferences("edits.test")
    originals = chance.sample(sentences, size // 10)
    rewriter, count = Rewriter(originals, lexicon, chance), int(size * _MADE_SHARE)
    offered = {
        ("people", True): chain(
            (pair for pair, label in zip(paws.pairs, paws.labels, strict=True) if label),
            (pair for pair, label in zip(test.pairs, test.labels, strict=True) if label >= _ALIKE),
        ),
        ("people", False): chain(
            gold.inferences("refutations.test")[0],
            (pair for pair, label in zip(edits, labels, strict=True) if label == "contradiction"),
        ),
        ("rules", True): rewriter.made_by(rewriter.rewordings),
        ("rules", False): rewriter.made_by(rewriter.contradictions),
    }
    seen: set[str] = set()

    def apart(pairs: Iterator[Pair]) -> Iterator[Pair]:
        for pair in pairs:
            if len(keys := set(map(text_key, pair))) == 2 and seen.isdisjoint(keys):
                seen.update(keys)
                yield pair

    pairs = {kind: list(islice(apart(its), count)) for kind, its in offered.items()}
    texts = [text for its in pairs.values() for pair in its for text in pair]
    texts += islice((text for text in sentences if text_key(text) not in seen), size - len(texts))
    chance.shuffle(texts)
    return Planted(texts, pairs)
