"""Lists: what `pairs` misses, both commands beside their peers, and search latency."""

import json
import random
import time
from collections.abc import Iterator, Mapping, Sequence
from itertools import combinations
from statistics import median
from typing import Any

import numpy as np

from indexer.arrays import Array
from scorer import Scorer
from scorer.encoders import MINILM
from scorer.evaluation.metrics import average_precision
from tools.benchmark.context import Context, output_of
from tools.markdown import markdown
from tools.teaching.texts import wikipedia_sentences

_CUT = 3.5
_LIST_SIZE = 220
_DENSE = {
    "MSRvid, people cooking": ("sts/2012/MSRvid.test.tsv", ("slic", "cut", "peel", "chop", "pour")),
    "answers-students": ("sts/2015/answers-students.test.tsv", ("",)),
    "Quora, on programming": ("duplicates/quora.tsv", ("programming",)),
}


def recall(context: Context) -> Iterator[str]:
    rows = []
    for name, (file, words) in _DENSE.items():
        texts = [t for t in _texts(context, file) if any(w in t for w in words)][:_LIST_SIZE]
        every = list(combinations(texts, 2))
        wanted = sum(result.score >= _CUT for result in context.scorer.score_pairs(every))
        found = context.scorer.pairs(texts, threshold=_CUT)
        rows.append(
            [name, f"{len(every):,}", f"{found.scored:,}", wanted, f"{len(found) / wanted:.1%}"]
        )
    yield markdown(["List", "Pairs", "Scored", f"At least {_CUT}", "Found"], rows)


def quora(context: Context) -> Iterator[str]:
    texts, judged = _texts(context, "duplicates/quora.tsv"), context.gold.quora[1]
    (path := context.scratch / "questions.json").write_text(json.dumps(texts))
    row_of = {text: row for row, text in enumerate(texts)}
    keys = [frozenset(row_of[text] for text in pair) for pair in judged.pairs]

    def on_judged(links: Sequence[Sequence[float]]) -> Array:
        scores: Mapping[object, float] = {frozenset(link[:2]): link[2] for link in links}
        return np.array([scores.get(key, 0) for key in keys])

    def peer(name: str) -> Any:
        arguments = str(path), MINILM.repository, MINILM.revision, name
        return json.loads(output_of(context.other_peer("mining_peer.py", *arguments)))

    def precision(links: Sequence[Sequence[float]]) -> str:
        return f"{average_precision(on_judged(links), judged.labels):.3f}"

    rows = [{"id": row, "text": text} for row, text in enumerate(texts)]
    seconds, theirs = peer("paraphrase_mining")
    table = [["`paraphrase_mining`", f"{seconds:.0f} s", f"{len(theirs):,}", precision(theirs), ""]]
    started = time.perf_counter()
    found = context.scorer.pairs(rows)
    seconds = time.perf_counter() - started
    ours = [(int(match.left), int(match.right), match.score) for match in found]
    figures = precision(ours), precision(theirs[: len(ours)])
    table.append(["`pairs`", f"{seconds:.0f} s", f"{len(ours):,}", *figures])
    yield markdown(["", "Time", "Pairs", "Average precision", "The peer's, of as many"], table)

    seconds, theirs = peer("semhash")
    both = {"semhash": (seconds, on_judged(theirs))}
    started = time.perf_counter()
    ours = [(int(d.id), int(d.kept), d.score) for d in context.scorer.dedupe(rows).dropped]
    both["`dedupe`"] = time.perf_counter() - started, on_judged(ours)
    hits = min(int(judged.labels[scores > 0].sum()) for _, scores in both.values())
    table = []
    for name, (seconds, scores) in both.items():
        taken = np.searchsorted(judged.labels[np.argsort(-scores)].cumsum(), hits) + 1
        table.append(
            [name, f"{seconds:.0f} s", f"{hits / judged.labels.sum():.3f}", f"{hits / taken:.3f}"]
        )
    yield markdown(["", "Time", "Recall", "Precision"], table)


def search(context: Context) -> Iterator[str]:
    texts = many_texts(context, 100_200)
    scorer = Scorer.load("default", context.scratch / "collections", create=True)
    collection = scorer.collection("texts", create=True)
    collection.add(texts[200:])
    seconds = []
    for query in texts[:200]:
        started = time.perf_counter()
        collection.search(query)
        seconds.append(time.perf_counter() - started)
    yield f"A warm search of {len(collection):,} texts takes {1000 * median(seconds):.0f} ms."


def _texts(context: Context, file: str) -> list[str]:
    return list(dict.fromkeys(text for pair in context.gold.read(file).pairs for text in pair))


def many_texts(context: Context, count: int) -> list[str]:
    texts = list(
        dict.fromkeys([*_texts(context, "duplicates/quora.tsv"), *wikipedia_sentences(None, 8)])
    )
    return random.Random(0).sample(texts, count)
