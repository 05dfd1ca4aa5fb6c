"""Fit the weights of `grade`, and print how they do on each source when it is left out.

The judge is surer of the pairs that it learnt from. So where it is asked, only the reserved fifth
of the training pairs is used.
"""

import json
import random
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
from scipy.special import expit
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score

from indexer.arrays import Array
from indexer.parallel import batches
from scorer.answers.grader import JUDGED, WEIGHTS, Item, weigh
from scorer.encoders import TUNED_JUDGE
from tools.gold import Gold
from tools.judge.held_out import fields, is_reserved, records
from tools.judge.public import answer_pair, nearest_reference
from tools.markdown import markdown

_INFERENCE = ("edits", "refutations", "snli-counterfactual", "negnli")
_OF_EACH = 50
"""These pairs teach that a sentence with the reference's words may still contradict it."""
_STRENGTH = 0.1
_UNUSED = {"statement": ("share", "all", "cosine")}
"""Beside the judge these add nothing, and would get weights that count against the answer."""
_LENIENCE = {"phrase": 0.4}
"""Log-odds. Many answers that people accept are no more than likely, and at even odds every
system's share correct would come out two points too low. This removes most of that, and costs no
agreement."""


class Answer(NamedTuple):
    source: str
    item: Item
    is_correct: bool


class Row(NamedTuple):
    source: str
    case: str
    measures: dict[str, float]
    is_correct: bool


def reserved_answers(gold: Gold) -> Iterator[Answer]:
    for row in records(gold.folder / "answers/evouna.train.jsonl"):
        question, answer, references = row["question"], row["answer"], row["references"]
        if is_reserved(*answer_pair(question, answer, nearest_reference(answer, references))):
            item = Item(answer, list(filter(str.strip, references)), question)
            yield Answer(row["source"], item, bool(row["correct"]))
    for label, reference, answer in fields(gold.folder / "conflicts/scientsbank.train.tsv"):
        if is_reserved(answer, reference):
            yield Answer("scientsbank", Item(answer, [reference]), label == "correct")
    for name in _INFERENCE:
        lines = [
            it for it in fields(gold.folder / f"conflicts/{name}.train.tsv") if is_reserved(*it[1:])
        ]
        for label, premise, hypothesis in random.Random(0).sample(lines, _OF_EACH):
            yield Answer("inference", Item(premise, [hypothesis]), label == "entailment")


def fit(rows: Sequence[Row], case: str) -> dict[str, float]:
    own = [row for row in rows if row.case == case]
    labels = np.array([row.is_correct for row in own])
    if case not in JUDGED:  # the reader has decided, so all that is left is how often it is right
        return {"bias": float(np.log((labels.sum() + 1) / ((~labels).sum() + 1)))}
    names = [name for name in own[0].measures if name not in _UNUSED.get(case, ())]
    table = np.array([[row.measures[name] for name in names] for row in own], float)
    middle, spread = table.mean(axis=0), table.std(axis=0).clip(0.1)
    model = LogisticRegression(C=_STRENGTH).fit((table - middle) / spread, labels)
    slopes = model.coef_[0] / spread
    bias = float(model.intercept_[0] - slopes @ middle) + _LENIENCE.get(case, 0)
    return {"bias": bias} | dict(zip(names, slopes.tolist(), strict=True))


def chances(training: Sequence[Row], rows: Sequence[Row]) -> Array:
    weights = {case: fit(training, case) for case in {row.case for row in rows}}
    sums = [
        sum(
            weight * (row.measures | {"bias": 1})[name]
            for name, weight in weights[row.case].items()
        )
        for row in rows
    ]
    return np.array(expit(sums))


def main() -> None:
    answers = list(reserved_answers(Gold()))
    rows = [
        Row(answer.source, evidence.case, evidence.measures, answer.is_correct)
        for batch in batches(answers, lambda _: 1, 200)
        for answer, evidence in zip(batch, weigh([its.item for its in batch]), strict=True)
    ]
    figures = []
    for source in dict.fromkeys(row.source for row in rows):
        own = [row for row in rows if row.source == source]
        labels, others = [row.is_correct for row in own], [r for r in rows if r.source != source]
        figures.append([source, str(len(own))])
        for found in chances(rows, own), chances(others, own):
            figures[-1] += (
                f"{np.mean((found > 0.5) == labels):.3f}",
                f"{roc_auc_score(labels, found):.3f}",
            )
    print(markdown(["Source", "Rows", "Agreement", "AUC", "Left out: agreement", "AUC"], figures))
    cases = {
        case: {name: round(weight, 4) for name, weight in fit(rows, case).items()}
        for case in ("quoted", "objection", *JUDGED)
    }
    WEIGHTS.write_text(json.dumps({"judge": TUNED_JUDGE.revision, "cases": cases}, indent=1) + "\n")


if __name__ == "__main__":
    main()
