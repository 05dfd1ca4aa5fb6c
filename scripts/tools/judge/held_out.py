"""Everything that figures are reported on, which the judge must not learn from."""

import csv
import gzip
import json
import re
import zlib
from collections.abc import Iterable, Iterator
from pathlib import Path

from scorer.text import Pair
from tools.gold import Gold


def key(text: str) -> str:
    """Blind to punctuation too, since the sets tokenise the same sentence differently."""
    return re.sub(r"\W", "", text.lower()) or text


def fields(path: Path) -> list[list[str]]:
    return [line.decode("utf-8-sig").split("\t") for line in path.read_bytes().splitlines()]


def records(path: Path) -> list[dict[str, str]]:
    return [json.loads(line) for line in path.read_bytes().splitlines()]


class HeldOut:
    def __init__(self, pairs: Iterable[Pair], texts: Iterable[str] = ()) -> None:
        self._pairs = {frozenset(map(key, pair)) for pair in pairs}
        self._texts = {*map(key, texts), *(text for pair in self._pairs for text in pair)}

    @classmethod
    def of(cls, gold: Gold) -> "HeldOut":
        return cls(_pairs(gold), _texts(gold))

    def has_pair(self, first: str, second: str) -> bool:
        return frozenset((key(first), key(second))) in self._pairs

    def has_text(self, *texts: str) -> bool:
        return any(key(text) in self._texts for text in texts)

    def refuse(self, pairs: Iterable[Pair]) -> None:
        if leaked := sum(self.has_pair(*pair) for pair in pairs):
            raise ValueError(f"{leaked} held-out pairs are among the judge's training pairs")


def _pairs(gold: Gold) -> Iterator[Pair]:
    """`formats/` also has two SemEval files in their native form, which `sts/` lets us use."""
    folder = gold.folder
    for data in (*gold.held_out, gold.read("formats/quora-questions.csv")):
        yield from data.pairs
    tests = [path for path in folder.glob("*/*.test.tsv") if path.parent.name != "lists"]
    for path in (*tests, *folder.glob("languages/stsb-mt/*"), folder / "documents/lee50.tsv"):
        yield from ((first, second) for _, first, second in fields(path))
    for name, at in (("msr-para-test.tsv", 3), ("glue-qqp-sample.tsv", 3), ("SICK_trial.txt", 1)):
        yield from ((row[at], row[at + 1]) for row in fields(folder / "formats" / name)[1:])
    for path in folder.glob("alignment/*.test.jsonl"):
        yield from ((" ".join(row["source"]), " ".join(row["target"])) for row in records(path))
    for path in (folder.parents[1] / "cases").glob("*pairs.jsonl"):
        yield from ((row["text1"], row["text2"]) for row in records(path))


def _texts(gold: Gold) -> Iterator[str]:
    for name in ("clinc150.val", "clinc150.test", "hwu64"):
        yield from (row[1] for row in fields(gold.folder / "lists" / f"{name}.tsv"))
    yield from (row["question"] for row in records(gold.folder / "answers/evouna.test.jsonl"))
    csv.field_size_limit(1 << 24)
    with gzip.open(gold.folder / "lists/bugs-hadoop.csv.gz", "rt", encoding="utf-8") as lines:
        yield from (row["title"] for row in csv.DictReader(lines))


def is_reserved(first: str, second: str) -> bool:
    """A fixed fifth of all pairs, which the judge leaves for the stage that stacks it."""
    letters = sorted(re.sub("[^a-z]", "", text.lower()) for text in (first, second))
    return zlib.crc32(" ".join(letters).encode()) % 5 == 0
