"""`dedupe` on long lists: `fast` beside semhash, and `default` beside the first release."""

import json
import subprocess
import sys
import time
from collections.abc import Iterator, Mapping, Sequence
from itertools import chain
from pathlib import Path
from typing import Any

import numpy as np

from indexer.arrays import Array
from scorer import Decision
from scorer.encoders import MINILM
from scorer.text import Pair
from tools.benchmark.context import SAMESENSE, Context, output_of
from tools.benchmark.matching import many_texts
from tools.benchmark.planted import Planted, planted_by_source, planted_list
from tools.benchmark.processes import Cost, cost_of
from tools.markdown import markdown
from tools.teaching.texts import wikipedia_sentences

Dropped = Mapping[str, tuple[str, float]]
"""For each dropped text, the one that it matched and their score."""

_SIZES = (10_000, 100_000, 1_000_000)
_BY_SOURCE_SIZE = 50_000
_FIRST_RELEASE, _ITS_SIZE = "22076a9", 200_000
_CHECKED_SIZE, _CHECKED_NEIGHBOURS = 22_000, 10
_ROOT = Path(__file__).parents[3]


def million(context: Context) -> Iterator[str]:
    rows = []
    for size in _SIZES:
        planted = planted_list(context.gold, context.tables.knowledge.lexicon, size)
        source = _written(context, planted.texts)
        costs, dropped = _both_sides(context, source)
        rows.append([f"{len(planted.texts):,}", *chain(*map(_cells, costs))])
    yield markdown(["Rows", "semhash", "Its memory", "`fast`", "Its memory"], rows)
    yield _merges(planted, dropped)
    yield _at_one_recall(planted, dropped)
    yield _stages(context, "fast", source)


def by_source(context: Context) -> Iterator[str]:
    planted = planted_by_source(context.gold, _BY_SOURCE_SIZE)
    _, dropped = _both_sides(context, _written(context, planted.texts))
    yield _merges(planted, dropped)
    yield _at_one_recall(planted, dropped)


def beside_first_release(context: Context) -> Iterator[str]:
    """On questions and Wikipedia's sentences. The first release runs from this clone's history."""
    (folder := context.scratch / "first-release").mkdir()
    archive = subprocess.check_output(["git", "-C", _ROOT, "archive", _FIRST_RELEASE])
    subprocess.run(["tar", "-x", "-C", folder], input=archive, check=True)
    then = ["env", f"PYTHONPATH={folder}", sys.executable, "-P", "-m", "scorer"]
    source, rows = _written(context, many_texts(context, _ITS_SIZE)), []
    output, record = (str(context.scratch / name) for name in ("clean.txt", "dropped.jsonl"))
    for name, program in {"Now": SAMESENSE, f"At {_FIRST_RELEASE}": then}.items():
        output_of([*program, "score", "a warm start", "a start that is warm"])
        cost = cost_of([*program, "dedupe", source, "--output", output, "--record", record], 0.2)
        rows.append([name, *_cells(cost), f"{len(_dropped(record)):,}"])
    yield markdown([f"{_ITS_SIZE:,} rows", "Time", "Peak memory", "Dropped"], rows)
    yield _stages(context, "default", source)


def recall_of_screen(context: Context) -> Iterator[str]:
    """The list has the held-out pairs, since the static encoder has read the others' texts."""
    pairs = chain(*(data.pairs for data in context.gold.held_out))
    texts = list(dict.fromkeys(chain(*pairs, wikipedia_sentences(1000, 8))))[:_CHECKED_SIZE]
    searches: dict[str, dict[str, Any]] = {
        f"Each text's {_CHECKED_NEIGHBOURS} nearest, all scored": {
            "exhaustive": True,
            "neighbours": _CHECKED_NEIGHBOURS,
        },
        "The usual search": {},
    }
    rows, every = [], set[object]()
    for name, options in searches.items():
        started, found = time.perf_counter(), context.scorer.pairs(texts, **options)
        seconds = time.perf_counter() - started
        matches = {(m.left, m.right) for m in found if m.decision is Decision.MATCH}
        every = every or set(matches)
        share = f"{len(matches & every) / len(every):.1%}"
        rows.append([name, f"{seconds:.0f} s", f"{found.scored:,}", f"{len(matches):,}", share])
    yield markdown([f"{len(texts):,} texts", "Time", "Pairs weighed", "Matches", "Recall"], rows)


def _both_sides(context: Context, source: str) -> tuple[list[Cost], dict[str, Dropped]]:
    """What it costs semhash and `fast` to clean the list, and what each drops."""
    semhash, model = context.other_peer("semhash_peer.py"), context.scratch / "static"
    if not model.exists():
        output_of([*semhash, "distil", MINILM.repository, MINILM.revision, str(model)])
    output, record = (str(context.scratch / name) for name in ("clean.txt", "dropped.jsonl"))
    ours = ["dedupe", source, "--model", "fast", "--output", output, "--record", record]
    commands = {
        "semhash": [*semhash, "dedupe", str(model), source, output, record],
        "`fast`": [*SAMESENSE, *ours],
    }
    costs, dropped = [], {}
    for name, command in commands.items():
        costs.append(cost_of(command, 0.2))
        dropped[name] = _dropped(record)
    return costs, dropped


def _written(context: Context, texts: Sequence[str]) -> str:
    (path := context.scratch / "list.txt").write_text("\n".join(texts), "utf-8")
    return str(path)


def _cells(cost: Cost) -> list[str]:
    return [f"{cost.seconds:.0f} s", f"{cost.megabytes:,.0f} MB"]


def _dropped(record: str) -> Dropped:
    rows = map(json.loads, Path(record).read_bytes().splitlines())
    return {row["text"]: (row["kept_text"], row["score"]) for row in rows}


def _scores(pairs: Sequence[Pair], dropped: Dropped) -> Array:
    """The score at which each pair's texts became one row, or 0 if both remain apart."""

    def score(pair: Pair) -> float:
        (a, first), (b, second) = (dropped.get(text, (text, np.inf)) for text in pair)
        return min(first, second) if a == b else 0

    return np.array(list(map(score, pairs)))


def _merges(planted: Planted, dropped: Mapping[str, Dropped]) -> str:
    rows = [
        [
            f"{source}: {'the same' if is_same else 'different'}",
            f"{len(pairs):,}",
            *(f"{np.mean(_scores(pairs, its) > 0):.1%}" for its in dropped.values()),
        ]
        for (source, is_same), pairs in planted.pairs.items()
    ]
    rows.append(["Texts dropped in all", "", *(f"{len(its):,}" for its in dropped.values())])
    return markdown(["Planted, and merged", "Pairs", *dropped], rows)


def _at_one_recall(planted: Planted, dropped: Mapping[str, Dropped]) -> str:
    """The side that merges more rewordings has its threshold raised, until it merges as many."""
    rows = []
    for source in dict.fromkeys(source for source, _ in planted.pairs):
        same, opposed = planted.pairs[source, True], planted.pairs[source, False]
        scores = [(_scores(same, its), _scores(opposed, its)) for its in dropped.values()]
        hits = min(np.count_nonzero(right) for right, _ in scores)
        wrong = (np.sum(its >= np.sort(right)[-hits]) for right, its in scores)
        precisions = (f"{hits / (hits + count):.3f}" for count in wrong)
        rows.append([source, f"{hits / len(same):.3f}", *precisions])
    return markdown(["Precision at one recall", "Recall", *dropped], rows)


def _stages(context: Context, model: str, source: str) -> str:
    files = [source, str(context.scratch / "clean.txt"), str(context.scratch / "dropped.csv")]
    seconds = json.loads(output_of([sys.executable, "-m", "tools.benchmark.staged", model, *files]))
    total = sum(seconds.values())
    rows = [[stage, f"{its:.0f} s", f"{its / total:.0%}"] for stage, its in seconds.items()]
    return markdown([f"Stage of `{model}`", "Time", "Share"], rows)
