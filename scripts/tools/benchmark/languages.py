"""`multilingual` beside its encoder's cosine: correlations, decisions and speed."""

import json
import sys
from collections.abc import Iterator, Sequence
from functools import cache

import numpy as np

from indexer.arrays import Array, unit_rows
from indexer.stores import STARTER
from scorer.decision import Decision
from scorer.encoders import MULTILINGUAL
from scorer.engine import Engine
from scorer.engine.extraction import Extractor
from scorer.files.sources import DataSet
from scorer.systems import Model
from scorer.text import Pair
from tools.benchmark.context import Context, output_of
from tools.benchmark.speed import alternating, distinct
from tools.gold import Gold
from tools.markdown import markdown
from tools.train_multilingual import trained

_LANGUAGES = ("de", "es", "fr", "ja", "ru", "zh")
_TIMED_PAIRS = 700


def accuracy(context: Context) -> Iterator[str]:
    """Other languages.

    The first six sets are machine translations of STS Benchmark test, and the next six pair one
    English text with one translated text. JSTS was written in Japanese. The figures are Pearson's
    correlation, beside the cosine of the model's own encoder from sentence-transformers. The last
    two columns give the share of pairs with those grades that `dedupe` would merge.

    The model trained on no translation of STS Benchmark. But its settings were chosen on those of
    the dev set, and its English training pairs are from the same sources, so expect less on other
    text.

    The second table pairs each English sentence with its own translation. Every conflict there is a
    false one, or a fault of the translation.
    """
    gold = context.gold
    english, japanese = gold.read("stsb/test.tsv"), gold.read("languages/jsts.test.tsv")
    sets = {code: _translated(gold, code) for code in _LANGUAGES}
    sets |= {f"en with {code}": _mixed(english, sets[code]) for code in _LANGUAGES}
    sets |= {"JSTS": japanese, "English": english}
    cosines = _peer_cosines(context, [pair for data in sets.values() for pair in data.pairs])
    rows, gains = [], []

    def add(name: str, data: DataSet, engine: Engine) -> None:
        results = list(engine.results(data.pairs))
        peer = _pearson([cosines[pair] for pair in data.pairs], data.labels)
        own = _pearson([result.score for result in results], data.labels)
        merged = np.array([result.decision is Decision.MATCH for result in results])
        shares = (merged[chosen].mean() for chosen in (data.labels >= 4.5, data.labels < 3))
        figures = [f"{peer:.3f}", f"{own:.3f}", f"{own - peer:+.3f}"]
        rows.append([name, *figures, *(f"{share:.1%}" for share in shares)])
        gains.append(own - peer)

    for name, data in sets.items():
        add(name, data, _engine())
    mean = np.mean(gains[:-1])
    without = trained(gold, context.tables, with_japanese=False)
    add("JSTS, trained with no Japanese", japanese, Engine(without, _engine().extractor))
    heads = ["Pairs", "Cosine", "`multilingual`", "Gain", "Merged of 4.5+", "Merged of under 3"]
    yield markdown(heads, rows)
    yield f"Mean gain on the {len(sets) - 1} sets that are not only English: {mean:+.3f}"
    yield _translations(gold, english)


def _translations(gold: Gold, english: DataSet) -> str:
    """Each sentence with its own translation, and how often the two differ in negations."""
    rows = []
    for code in _LANGUAGES:
        both = zip(english.pairs, _translated(gold, code).pairs, strict=True)
        results = list(_engine().results({(ours[0], theirs[0]) for ours, theirs in both}))
        decisions = [result.decision for result in results]
        wanted = (Decision.MATCH, Decision.CONFLICT, Decision.UNREADABLE)
        rows.append([code, *(f"{decisions.count(its) / len(results):.1%}" for its in wanted)])
    return markdown(["A sentence and its translation", "Match", "Conflict", "Not checked"], rows)


def speed(context: Context) -> Iterator[str]:
    """Speed of `multilingual`.

    The scoring alone is timed, beside sentence-transformers with the same encoder. The figures are
    medians of three runs.
    """
    rows = []
    for code in ("en", "de", "zh"):
        pairs = distinct(_translated(context.gold, code).pairs)
        pairs = pairs[:: max(len(pairs) // _TIMED_PAIRS, 1)]
        path = str(context.write_pairs("timed.jsonl", pairs))
        peer, own = alternating(
            lambda command: float(output_of(command)),
            [*_peer(context), "time", path],
            [sys.executable, "-m", "tools.benchmark.timed", "multilingual", path],
        )
        rates = (f"{len(pairs) / seconds:.0f}" for seconds in (peer, own))
        rows.append([f"{code} ({len(pairs):,} pairs)", *rates, f"{peer / own:.2f}"])
    yield markdown(["Pairs a second", "Peer", "`multilingual`", "Ratio"], rows)


@cache
def _engine() -> Engine:
    model = Model.load("multilingual")
    return Engine(model, Extractor.open(model.system, STARTER).remembering())


def _translated(gold: Gold, code: str) -> DataSet:
    return gold.read("stsb/test.tsv" if code == "en" else f"languages/stsb-mt/{code}.test.tsv")


def _mixed(english: DataSet, other: DataSet) -> DataSet:
    pairs = [(a, b) for (a, _), (_, b) in zip(english.pairs, other.pairs, strict=True)]
    return DataSet(other.name, pairs, english.labels)


def _peer(context: Context) -> list[str]:
    command = context.other_peer("peer.py", MULTILINGUAL.repository, MULTILINGUAL.revision)
    output_of([*command, "download"])
    return command


def _peer_cosines(context: Context, pairs: Sequence[Pair]) -> dict[Pair, float]:
    texts, path = sorted({text for pair in pairs for text in pair}), context.scratch / "texts.jsonl"
    path.write_text("".join(json.dumps(text) + "\n" for text in texts), encoding="utf-8")
    output_of([*_peer(context), "encode", str(path)])
    vectors = dict(zip(texts, unit_rows(np.load(path.with_suffix(".npy"))), strict=True))
    return {(a, b): float(vectors[a] @ vectors[b]) for a, b in pairs}


def _pearson(scores: Sequence[float], labels: Array) -> float:
    return float(np.corrcoef(scores, labels)[0, 1])
