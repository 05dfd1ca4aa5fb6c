"""The public sets that people labelled, each in the judge's terms."""

import random
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace

import numpy as np
from scipy.special import expit

from scorer.files.sources import DataSet
from scorer.text import Pair
from tools.gold import Gold, source_of
from tools.judge.held_out import HeldOut, fields, key, records
from tools.judge.labels import COMPATIBLE, NO, NOT_SAME, RELATIONS, UNKNOWN, YES, Example, Label

_FOLLOWS, _DOES_NOT_FOLLOW = ("same", "more"), ("less", "conflict", "different")
_INFERENCE = {
    "entailment": Label((2, 5), UNKNOWN, _FOLLOWS),
    "neutral": Label((0.5, 4.2), (0, 0.25), ("less", "different")),
    "contradiction": Label((0, 3.5), NO, ("conflict",)),
}
_QUORA = {
    "1": Label((3.7, 5), (0.93, 1), COMPATIBLE),
    "0": Label((0, 3.7), (0, 0.03), NOT_SAME),
}
_PAWS = {"1": Label((4.4, 5), YES, ("same",)), "0": Label((2.4, 3.7), NO, NOT_SAME[2:])}
# Its "duplicate" allows added detail.
_MRPC = {"1": Label((3.3, 5), (0.7, 1), RELATIONS), "0": Label((1, 3.7), (0, 0.05), NOT_SAME)}
_REWRITES = {
    "wording": Label((4.4, 5), YES, ("same",)),
    "content": Label((2, 4.3), (0, 0.4), NOT_SAME),
    "other": Label((3.5, 5), UNKNOWN, COMPATIBLE),
    "simplified": Label((3.6, 5), (0.5, 1), _FOLLOWS),
    "corrected": Label((4.3, 5), (0.9, 1), COMPATIBLE),
}
_PUPILS = {
    "correct": Label((2.8, 5), UNKNOWN, _FOLLOWS),
    "contradictory": Label((0, 3.4), NO, ("conflict",)),
    "incorrect": Label((0, 3.8), (0, 0.1), ("less", "different")),
}
_RIGHT, _WRONG = Label((2, 5), UNKNOWN, _FOLLOWS), Label((0, 3.8), (0, 0.05), _DOES_NOT_FOLLOW)


def graded_sets(gold: Gold, held: HeldOut) -> dict[str, list[Example]]:
    """These use a sentence in many pairs, so only the held-out pairs themselves are removed."""
    sick = gold.read("sick/train.tsv")
    scaled = [
        replace(sick, name="sick", labels=(sick.labels - 1) * 1.25),
        replace(gold.paragraphs, labels=gold.paragraphs.labels * 1.25),
    ]
    sets: dict[str, list[Example]] = {}
    for data in (*gold.semeval, *scaled):
        sets.setdefault(source_of(data), []).extend(
            Example(*pair, graded(float(grade)))
            for pair, grade in zip(data.pairs, data.labels, strict=True)
            if not held.has_pair(*pair)
        )
    return {name: examples for name, examples in sets.items() if examples}


def graded(grade: float) -> Label:
    match = float(expit((grade - 3.8) / 0.22))
    bands = ((4.8, ("same",)), (4.4, COMPATIBLE), (3.8, RELATIONS), (1.8, NOT_SAME))
    relations = next((names for least, names in bands if grade >= least), ("different",))
    return Label((grade, grade), (match, match), relations)


def labelled_sets(gold: Gold, held: HeldOut, chance: random.Random) -> dict[str, list[Example]]:
    """No pair of these shares a text with anything that is held out."""

    def rows(name: str) -> list[list[str]]:
        return fields(gold.folder / f"{name}.tsv")

    pupils = (
        [label, answer, wanted] for label, wanted, answer in rows("conflicts/scientsbank.train")
    )
    sets = {
        "quora": _labelled(_rows(gold.quora[0]), _QUORA),
        "paws": _labelled(_rows(gold.paws[0]), _PAWS),
        "mrpc": _labelled(rows("duplicates/mrpc.train"), _MRPC),
        "scientsbank": _labelled(pupils, _PUPILS),
        "evouna": list(_answers(gold, held, chance)),
    }
    for name in ("refutations", "edits", "inference", "snli-counterfactual", "negnli"):
        sets[name] = _labelled(rows(f"conflicts/{name}.train"), _INFERENCE)
    for name in ("arxiv.train", "asset", "jfleg"):
        sets[source_of(name)] = _labelled(rows(f"rewrites/{name}"), _REWRITES)
    return {
        name: [example for example in examples if not held.has_text(example.first, example.second)]
        for name, examples in sets.items()
    }


def answer_pair(question: str, answer: str, reference: str) -> Pair:
    """The answer is right if the first text says all that the second says."""
    asked = question.strip().rstrip("?")
    return f"{asked}? {answer}", f"{asked}? {reference}"


def nearest_reference(answer: str, references: Sequence[str]) -> str:
    """The one that the answer has most of, since a verdict does not say which it rests on."""
    words = set(re.findall(r"\w+", answer.lower()))

    def recall(reference: str) -> float:
        return float(
            np.mean([w in words for w in re.findall(r"\w+", reference.lower())] or [False])
        )

    return max(references, key=recall)


def _answers(gold: Gold, held: HeldOut, chance: random.Random) -> Iterator[Example]:
    for row in records(gold.folder / "answers/evouna.train.jsonl"):
        if held.has_text(row["question"]):
            continue
        answer, reference = row["answer"], nearest_reference(row["answer"], row["references"])
        label = _RIGHT if row["correct"] else _WRONG
        yield Example(*answer_pair(row["question"], answer, reference), label)
        # With no question, only an answer that needs no knowledge of it can be judged.
        if bool(row["correct"]) == (key(reference) in key(answer)) and chance.random() < 0.3:
            yield Example(answer, reference, label._replace(grade=(0, label.grade[1])))


def _rows(data: DataSet) -> Iterator[list[str]]:
    return ([str(int(label)), *pair] for label, pair in zip(data.labels, data.pairs, strict=True))


def _labelled(rows: Iterable[list[str]], labels: Mapping[str, Label]) -> list[Example]:
    return [Example(first, second, labels[name]) for name, first, second in rows]
