"""Lists: what `pairs` misses, both commands beside their peers, and search latency."""

import json
import random
import time
from collections.abc import Iterator, Mapping, Sequence
from itertools import combinations
from statistics import median

import numpy as np

from indexer.arrays import Array
from scorer import Scorer
from scorer.encoders import MINILM
from scorer.evaluation.metrics import average_precision
from scorer.matching.neighbourhoods import Neighbourhoods
from tools.benchmark.context import Context, output_of
from tools.markdown import markdown
from tools.teaching.texts import wikipedia_sentences

_Links = Sequence[Sequence[float]]
"""Each has two rows and a score."""

_CUT = 3.5
_LIST_SIZE = 220
_DENSE = {
    "MSRvid, people cooking": ("sts/2012/MSRvid.test.tsv", ("slic", "cut", "peel", "chop", "pour")),
    "answers-students": ("sts/2015/answers-students.test.tsv", ("",)),
    "Quora, on programming": ("duplicates/quora.tsv", ("programming",)),
}


def recall(context: Context) -> Iterator[str]:
    """What the search of a short list misses.

    Each list has up to 220 texts on one topic. `pairs` is compared with scoring every pair.
    """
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


def beside_semhash(context: Context) -> Iterator[str]:
    """Removing duplicate questions, beside semhash.

    The list is the 38,084 questions of the Quora sample, which is unusually full of close pairs.
    semhash runs at a threshold of 0.8 on all-MiniLM-L6-v2, our own encoder. Its default, a far
    faster static model, could not be downloaded. Each side is timed after it has loaded.

    Recall and precision are over the judged pairs of the held-out quarter. A pair counts as found
    only if one of its rows is dropped for the other, and not if both go to a third. For the last
    two columns, the side that finds more is cut to the other's recall. The settings of our search
    were chosen on this list, though not with its labels.
    """
    questions = _Questions(context)
    started = time.perf_counter()
    dropped = context.scorer.dedupe(questions.rows).dropped
    ours = time.perf_counter() - started, [(int(d.id), int(d.kept), d.score) for d in dropped]
    both, labels = {"semhash": questions.peer("semhash"), "`dedupe`": ours}, questions.labels
    hits = min(int(labels[questions.scores(links) > 0].sum()) for _, links in both.values())
    rows = []
    for name, (seconds, links) in both.items():
        scores = questions.scores(links)
        taken = np.searchsorted(labels[np.argsort(-scores)].cumsum(), hits) + 1
        own = labels[scores > 0].sum() / labels.sum(), labels[scores > 0].mean()
        shares = (f"{share:.3f}" for share in (*own, hits / labels.sum(), hits / taken))
        rows.append([name, f"{seconds:.0f} s", f"{len(links):,}", *shares])
    head = ["", "Time", "Dropped", "Recall", "Precision", "Equal recall", "Precision there"]
    yield markdown(head, rows)
    yield _left_behind(context, {row.text for row in dropped}, questions)


def _left_behind(context: Context, dropped: set[str], questions: "_Questions") -> str:
    """Tells the matches that the list holds back from those that the search does not find."""
    in_list = Neighbourhoods(questions.texts)
    pairs = context.gold.quora[1].pairs
    results = zip(pairs, context.scorer.score_pairs(pairs), strict=True)
    alone = [(pair, result) for pair, result in results if result]
    wanted = [pair for pair, result in alone if in_list(pair, result)]
    found = sum(not dropped.isdisjoint(pair) for pair in wanted)
    return (
        f"Shown each judged pair alone, the model would merge {len(alone):,}. The test of the "
        f"crowd holds back {len(alone) - len(wanted):,} of those. `dedupe` drops a row of "
        f"{found / len(wanted):.1%} of the rest."
    )


def beside_mining(context: Context) -> Iterator[str]:
    """Listing duplicate questions, beside `paraphrase_mining`.

    The list is the 38,084 questions of the Quora sample. The peer, from sentence-transformers, only
    encodes each text, while samesense also scores each likely pair.

    Average precision is over the judged pairs of the held-out quarter, and a pair that is not
    returned ranks last. `pairs` returns only what it would call a match, so it leaves out many
    judged duplicates. The last column cuts the peer's list to the length of ours.
    """
    questions = _Questions(context)

    def precision(links: _Links) -> str:
        return f"{average_precision(questions.scores(links), questions.labels):.3f}"

    seconds, theirs = questions.peer("paraphrase_mining")
    table = [["`paraphrase_mining`", f"{seconds:.0f} s", f"{len(theirs):,}", precision(theirs), ""]]
    started = time.perf_counter()
    found = context.scorer.pairs(questions.rows)
    seconds = time.perf_counter() - started
    ours = [(int(match.left), int(match.right), match.score) for match in found]
    figures = precision(ours), precision(theirs[: len(ours)])
    table.append(["`pairs`", f"{seconds:.0f} s", f"{len(ours):,}", *figures])
    yield markdown(["", "Time", "Pairs", "Average precision", "The peer's, of as many"], table)


class _Questions:
    """Quora's questions as one list, with the pairs of the held-out quarter."""

    def __init__(self, context: Context) -> None:
        texts, judged = _texts(context, "duplicates/quora.tsv"), context.gold.quora[1]
        self.rows = [{"id": row, "text": text} for row, text in enumerate(texts)]
        self.texts, self.labels = texts, judged.labels
        self._context, self._path = context, context.scratch / "questions.json"
        self._path.write_text(json.dumps(texts))
        row_of = {text: row for row, text in enumerate(texts)}
        self._judged = [frozenset(row_of[text] for text in pair) for pair in judged.pairs]

    def scores(self, links: _Links) -> Array:
        """For each judged pair, its link's score, or 0."""
        scores: Mapping[object, float] = {frozenset(link[:2]): link[2] for link in links}
        return np.array([scores.get(pair, 0) for pair in self._judged])

    def peer(self, name: str) -> tuple[float, _Links]:
        arguments = str(self._path), MINILM.repository, MINILM.revision, name
        output = output_of(self._context.other_peer("mining_peer.py", *arguments))
        seconds, links = json.loads(output)
        return seconds, links


def search(context: Context) -> Iterator[str]:
    """Searching a collection.

    A collection in a folder is searched for 200 other texts, after loading. Each search returns the
    top 10, scored by the model. The figure is the median.
    """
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
