"""`grade`, beside recall of the reference's words."""

import re
import time
from collections.abc import Iterator
from itertools import pairwise
from typing import Any

import numpy as np
from sklearn.metrics import roc_auc_score

from indexer.arrays import Array
from tools.benchmark.context import Context
from tools.judge.held_out import fields, records
from tools.markdown import markdown

Rows = list[dict[str, Any]]

_BANDS = (0, 0.1, 0.25, 0.5, 0.75, 0.9, 1.01)


def measure(context: Context) -> Iterator[str]:
    """Grading answers.

    `grade` is compared with people's verdicts on two test files. EVOUNA has five systems' answers
    to questions with short references. SciEntsBank has pupils' explanations, on topics that its
    training file lacks. The peer is word recall: the share of the reference's words that the answer
    has, at the cut that is best on the training file. No language model was run as a peer.

    Settings and weights were chosen on the training files, which the judge learnt from too. One
    variant, in which the judge also reads each clause of a reference, was rejected on SciEntsBank's
    test file: it was slower, and no better.

    The second table gives each of EVOUNA's systems its share of correct answers. The third sets the
    confidence beside the share of answers that people called correct.
    """
    sets, rows, bands = _sets(context, "test"), [], []
    context.scorer.grade([{"answer": "a dog", "reference": "a cat"}])  # loads the networks
    for (name, answers), training in zip(
        sets.items(), _sets(context, "train").values(), strict=True
    ):
        started, busy = time.perf_counter(), time.process_time()
        grades = context.scorer.grade(answers).rows
        seconds = time.perf_counter() - started, time.process_time() - busy
        people, chances = _labels(answers), np.array([its.confidence for its in grades])
        ours, recall = np.array([its.correct for its in grades]), _recall(answers)
        theirs = recall >= _best_cut(_recall(training), _labels(training))
        figures = [np.mean(theirs == people), np.mean(ours == people)]
        figures += [roc_auc_score(people, its) for its in (recall, chances)]
        speeds = (f"{len(answers) / its:.0f}" for its in seconds)
        rows.append([name, f"{len(answers):,}", *(f"{its:.3f}" for its in figures), *speeds])
        band = np.digitize(chances, _BANDS[1:])
        bands.append([_band(chances[band == n], people[band == n]) for n in range(len(_BANDS) - 1)])
        if name == "EVOUNA":
            systems = np.array([row["system"] for row in answers])
            shares = [
                [
                    system,
                    *(f"{its[systems == system].mean():.1%}" for its in (people, theirs, ours)),
                ]
                for system in dict.fromkeys(systems)
            ]
    measures = ["Agreement: word recall", "`grade`", "AUC: word recall", "`grade`"]
    yield markdown(["Answers", "Rows", *measures, "A second", "A second of CPU"], rows)
    yield markdown(["System", "Correct, by people", "By word recall", "By `grade`"], shares)
    names = [f"{low:g} to {min(high, 1):g}" for low, high in pairwise(_BANDS)]
    header = ["Confidence", *(f"{name}: rows, mean confidence, share correct" for name in sets)]
    yield markdown(header, zip(names, *bands, strict=True))


def _sets(context: Context, split: str) -> dict[str, Rows]:
    folder = context.gold.folder
    pupils = fields(folder / f"conflicts/scientsbank.{split}.tsv")
    return {
        "EVOUNA": records(folder / f"answers/evouna.{split}.jsonl"),
        "SciEntsBank": [
            {"answer": answer, "references": [reference], "correct": label == "correct"}
            for label, reference, answer in pupils
        ],
    }


def _labels(answers: Rows) -> Array:
    return np.array([row["correct"] for row in answers])


def _recall(answers: Rows) -> Array:
    """Of the words of the reference that the answer has most of, without articles."""

    def words(text: str) -> set[str]:
        return set(re.findall(r"\w+", text.lower())) - {"a", "an", "the"}

    def recall(answer: set[str], references: Iterator[set[str]]) -> float:
        return max(len(answer & its) / max(len(its), 1) for its in references)

    return np.array(
        [recall(words(row["answer"]), map(words, row["references"])) for row in answers]
    )


def _best_cut(recall: Array, labels: Array) -> float:
    return float(max(np.unique(recall), key=lambda cut: np.mean((recall >= cut) == labels)))


def _band(chances: Array, labels: Array) -> str:
    return f"{len(labels):,}, {chances.mean():.2f}, {labels.mean():.2f}" if len(labels) else "0"
