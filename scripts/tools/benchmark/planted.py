"""A long list of Wikipedia's sentences, with pairs of a known kind planted in it."""

import random
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import chain, compress, islice

from indexer.lexicon import Lexicon
from scorer.files.sources import DataSet
from scorer.text import Pair
from tools.distilling.texts import every_sentence
from tools.gold import Gold, text_key
from tools.teaching.rewrites import Rewriter

Offered = dict[tuple[str, bool], Iterator[Pair]]

_MADE_SHARE = 0.01
"""Of the rows: the made rewordings, and as many made contradictions."""
_ALIKE = 4.5


@dataclass(frozen=True)
class Planted:
    texts: list[str]
    pairs: dict[tuple[str, bool], list[Pair]]
    """By where they come from, and whether their texts mean the same. No text is in two pairs."""


def planted_list(gold: Gold, lexicon: Lexicon, size: int) -> Planted:
    """The sentences are those of whole articles, so the list has their templates and repeats."""
    chance, sentences = random.Random(0), list(islice(every_sentence(), size))
    rewriter = Rewriter(chance.sample(sentences, size // 10), lexicon, chance)
    offered: Offered = {
        ("People's pairs", True): chain(_labelled(gold.paws[1], True), _graded_alike(gold)),
        ("People's pairs", False): _contradictions(gold),
        ("Pairs made by rules", True): rewriter.made_by(rewriter.rewordings),
        ("Pairs made by rules", False): rewriter.made_by(rewriter.contradictions),
    }
    return _planted(offered, int(size * _MADE_SHARE), sentences, chance)


def planted_by_source(gold: Gold, size: int) -> Planted:
    """Only people's pairs. PAWS and Quora bring their own pairs that differ in meaning."""
    offered: Offered = {
        ("STS Benchmark, refutations and edits", True): _graded_alike(gold),
        ("STS Benchmark, refutations and edits", False): _contradictions(gold),
    }
    for name, data in {"PAWS": gold.paws[1], "Quora": gold.quora[1]}.items():
        offered |= {(name, is_same): _labelled(data, is_same) for is_same in (True, False)}
    return _planted(offered, size, list(islice(every_sentence(), size)), random.Random(0))


def _labelled(data: DataSet, is_same: bool) -> Iterator[Pair]:
    return compress(data.pairs, (data.labels > 0) == is_same)


def _graded_alike(gold: Gold) -> Iterator[Pair]:
    test = gold.held_out[1]
    return compress(test.pairs, test.labels >= _ALIKE)


def _contradictions(gold: Gold) -> Iterator[Pair]:
    edits, labels = gold.inferences("edits.test")
    yield from gold.inferences("refutations.test")[0]
    yield from compress(edits, labels == "contradiction")


def _planted(offered: Offered, most: int, sentences: list[str], chance: random.Random) -> Planted:
    """Up to `most` pairs of each kind take the place of some of the sentences."""
    seen: set[str] = set()

    def apart(pairs: Iterator[Pair]) -> Iterator[Pair]:
        for pair in pairs:
            if len(keys := set(map(text_key, pair))) == 2 and seen.isdisjoint(keys):
                seen.update(keys)
                yield pair

    pairs = {kind: list(islice(apart(its), most)) for kind, its in offered.items()}
    texts = [text for its in pairs.values() for pair in its for text in pair]
    others = (text for text in sentences if text_key(text) not in seen)
    texts += islice(others, len(sentences) - len(texts))
    chance.shuffle(texts)
    return Planted(texts, pairs)
