"""`dedupe` on long lists: `fast` beside semhash, and `default` beside the last release."""

import json
import subprocess
import sys
from collections.abc import Iterator, Mapping, Sequence
from itertools import chain
from pathlib import Path
from typing import Any
from unittest.mock import patch

import numpy as np

from indexer.arrays import Array
from scorer import Decision
from scorer.encoders import MINILM
from scorer.matching import screen
from scorer.matching.neighbourhoods import Neighbourhoods
from scorer.matching.resolving import keepers_among
from scorer.matching.scored_pairs import Link
from scorer.text import Pair
from scorer.version import VERSION
from tools.benchmark.context import SAMESENSE, Context, output_of
from tools.benchmark.matching import many_texts
from tools.benchmark.planted import Planted, planted_by_source, planted_list
from tools.benchmark.processes import Cost, cost_of
from tools.gold import text_key
from tools.judge.held_out import fields
from tools.markdown import markdown

Dropped = Mapping[str, tuple[str, float]]
"""For each dropped text, the one that it matched and their score."""

_SIZES = (10_000, 100_000, 1_000_000)
_BY_SOURCE_SIZE = 50_000
_RELEASE, _RELEASE_COMMIT, _ITS_SIZE = "0.2.0", "5a1511e", 200_000
_CHECKED_NEIGHBOURS = 10
_ROOT = Path(__file__).parents[3]


def million(context: Context) -> Iterator[str]:
    """A million rows, beside semhash.

    `dedupe --model fast` and semhash run at their defaults, each from its start until its files are
    written. The list is made of the sentences of whole Wikipedia articles. semhash's own static
    model could not be downloaded. So it gets one of the same size as ours, which model2vec distils
    from the same encoder.

    Pairs of a known kind are planted in the list. People wrote some: the rewordings are mostly from
    PAWS, and the contradictions are refutations and edits. Rules made the others from the list's
    own sentences. The same rules made some of the training pairs of `fast`, so those favour it.

    For precision at one recall, semhash's threshold is raised until it merges as many rewordings as
    `fast` does. Most of people's rewordings here are the same words in another order, to which a
    static encoder gives its highest cosine, and the list has no such pair with another meaning. All
    tables but the first are for the million rows, and the stages are from a second run.
    """
    rows = []
    for size in _SIZES:
        planted = planted_list(context.gold, context.tables.knowledge.lexicon, size)
        source = _written(context, planted.texts)
        costs, dropped = _both_sides(context, source)
        rows.append([f"{len(planted.texts):,}", *chain(*map(_cells, costs))])
    yield markdown(["Rows", "semhash", "Its memory", "`fast`", "Its memory"], rows)
    yield _merges(planted, dropped)
    yield _at_one_recall(planted, dropped)
    yield _staged(context, "fast", source)[1]


def by_source(context: Context) -> Iterator[str]:
    """`fast` beside semhash, one source at a time.

    A list of 50,000 rows has each source's rewordings planted together with that source's own pairs
    that differ. semhash's threshold is raised until it merges as many rewordings as `fast` does.
    semhash's own static model could not be downloaded. So it gets one of the same size as ours,
    which model2vec distils from the same encoder.

    This split was chosen with the results of [the million rows](million.md) in view, so it is not a
    blind test. No text is planted twice, which leaves PAWS only 91 pairs that differ against 519
    that do not.
    """
    planted = planted_by_source(context.gold, _BY_SOURCE_SIZE)
    _, dropped = _both_sides(context, _written(context, planted.texts))
    yield _merges(planted, dropped)
    yield _at_one_recall(planted, dropped)


def planted_beside_release(context: Context) -> Iterator[str]:
    """`default` on 200,000 sentences, beside the last release.

    Each version runs `dedupe`, from its start until its files are written. The release runs from
    this clone's history. The list is planted as for [the million rows](million.md), and a sample of
    its other sentences shaped the search. The two versions have different models, so they do not
    drop the same rows.
    """
    planted = planted_list(context.gold, context.tables.knowledge.lexicon, _ITS_SIZE)
    tables, dropped = _beside_release(context, planted.texts)
    yield from tables
    yield _merges(planted, dropped)
    yield _found_of_planted(context, planted, dropped[VERSION])


def mixed_beside_release(context: Context) -> Iterator[str]:
    """`default` on 200,000 sentences and questions, beside the last release.

    The method is that for [sentences alone](last-release.md). This list mixes Quora's questions
    with Wikipedia's sentences, so it has many more close pairs.
    """
    yield from _beside_release(context, many_texts(context, _ITS_SIZE))[0]


def _beside_release(context: Context, texts: Sequence[str]) -> tuple[list[str], dict[str, Dropped]]:
    (folder := context.scratch / "release").mkdir(exist_ok=True)
    archive = subprocess.check_output(["git", "-C", _ROOT, "archive", _RELEASE_COMMIT])
    subprocess.run(["tar", "-x", "-C", folder], input=archive, check=True)
    then = ["env", f"PYTHONPATH={folder}", sys.executable, "-P", "-m", "scorer"]
    for program in (SAMESENSE, then):
        output_of([*program, "score", "a warm start", "a start that is warm"])
    output, record = (str(context.scratch / name) for name in ("clean.txt", "dropped.jsonl"))
    now, stages = _staged(context, "default", source := _written(context, texts))
    dropped = {VERSION: _dropped(record)}
    before = cost_of([*then, "dedupe", source, "--output", output, "--record", record], 0.2)
    dropped[_RELEASE] = _dropped(record)
    rows = [
        [side, *_cells(cost), f"{cost.processor_seconds:.0f} s", f"{len(its):,}"]
        for (side, its), cost in zip(dropped.items(), (now, before), strict=True)
    ]
    times = before.seconds / now.seconds, before.processor_seconds / now.processor_seconds
    rows.append(["Times quicker", f"{times[0]:.2f}", "", f"{times[1]:.2f}", ""])
    head = [f"{len(texts):,} rows", "Time", "Peak memory", "Processor time", "Dropped"]
    return [markdown(head, rows), stages], dropped


def _found_of_planted(context: Context, planted: Planted, dropped: Dropped) -> str:
    """The search's recall: a pair counts if the model, shown just that pair, would merge it."""
    pairs = [pair for (_, is_same), its in planted.pairs.items() if is_same for pair in its]
    lost = [pair for pair, score in zip(pairs, _scores(pairs, dropped), strict=True) if not score]
    in_list = Neighbourhoods(planted.texts)
    missed = sum(map(bool, map(in_list, lost, context.scorer.score_pairs(lost))))
    found = len(pairs) - len(lost)
    return (
        f"The model would merge {found + missed:,} of the planted rewordings if it were shown each "
        f"pair. The search of the list merged {found / (found + missed):.1%} of those."
    )


def recall_of_screen(context: Context) -> Iterator[str]:
    """What the search of a long list misses.

    A long list is searched with cheap scores first. Here that screen is turned on for a list short
    enough to check. It has every third request of hwu64, and the held-out texts of STS Benchmark
    test and PAWS. The screen's settings were chosen on other texts, but a first choice was given up
    because of its recall here.

    The first row scores each text with all of its 10 nearest neighbours, and recall is the share of
    that row's matches. The search finds some others too, because it looks at up to 100 neighbours.
    """
    gold, scorer = context.gold, context.scorer
    requests = (row[-1] for row in fields(gold.folder / "lists/hwu64.tsv")[::3])
    every_text = chain(requests, *gold.held_out[1].pairs, *gold.paws[1].pairs)
    texts = list({text_key(text): text for text in every_text}.values())

    def search(**options: Any) -> tuple[int, dict[Link, float]]:
        found = scorer.pairs(texts, **options)
        matches = (match for match in found if match.decision is Decision.MATCH)
        return found.scored, {(int(m.left) - 1, int(m.right) - 1): m.score for m in matches}

    with patch.object(screen, "SCREENED_FROM", 0):
        by_dedupe = {int(row.id) - 1 for row in scorer.dedupe(texts).dropped}
        searches = {
            "Every candidate": search(exhaustive=True, neighbours=_CHECKED_NEIGHBOURS),
            "The search": search(),
        }
    every = {link: score for _, found in searches.values() for link, score in found.items()}
    wanted = searches["Every candidate"][1].keys()
    rows = [
        [name, f"{scored:,}", f"{len(found):,}", f"{len(found.keys() & wanted) / len(wanted):.1%}"]
        for name, (scored, found) in searches.items()
    ]
    yield markdown([f"{len(texts):,} texts", "Pairs scored", "Matches", "Recall"], rows)
    dropped = set(np.flatnonzero(keepers_among(len(texts), every) != np.arange(len(texts))))
    yield (
        f"With the matches of both rows, {len(dropped):,} rows would be dropped. `dedupe` drops "
        f"{len(dropped & by_dedupe) / len(dropped):.1%} of them, and {len(by_dedupe):,} in all."
    )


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


def _staged(context: Context, model: str, source: str) -> tuple[Cost, str]:
    """What it costs to clean the list, and a table of its stages."""
    files = [context.scratch / name for name in ("clean.txt", "dropped.jsonl", "stages.json")]
    command = [sys.executable, "-m", "tools.benchmark.staged", model, source, *map(str, files)]
    cost, seconds = cost_of(command, 0.2), json.loads(files[-1].read_bytes())
    total = sum(seconds.values())
    rows = [[stage, f"{its:.0f} s", f"{its / total:.0%}"] for stage, its in seconds.items()]
    return cost, markdown([f"Stage of `{model}`", "Time", "Share"], rows)
