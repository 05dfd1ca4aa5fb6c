"""Pairs that the judge never learnt from, for the stage that weighs it beside the features."""

import random

import numpy as np
import spacy

from indexer.text.annotation import MODEL
from scorer.files.sources import DataSet
from tools.gold import Gold
from tools.judge.held_out import HeldOut, is_reserved
from tools.judge.labels import Example, Label
from tools.judge.public import labelled_sets
from tools.judge.requests import request_pairs, training_requests

_SIZES = {"quora": 2200, "paws": 1100, "mrpc": 700, "clinc150": 1200, "arxiv": 100}
_SIZES |= {"asset": 250, "jfleg": 200, "refutations": 300, "edits": 400, "scientsbank": 300}
_SOURCES = {"paws": "paws-wiki"}


def reserved_sets(gold: Gold) -> list[DataSet]:
    """The sets that say only whether a pair is a match. Each label becomes a grade on its side."""
    held, chance = HeldOut.of(gold), random.Random(0)
    sets = labelled_sets(gold, held, chance)
    sets["clinc150"] = list(request_pairs(training_requests(gold, held), spacy.load(MODEL)))
    data_sets = []
    for name, size in _SIZES.items():
        usable: list[Example] = [
            e for e in sets[name] if is_reserved(*e[:2]) and _is_clear(e.label)
        ]
        chosen = chance.sample(usable, min(size, len(usable)))
        grades = np.array([_grade(example.label) for example in chosen])
        data_sets.append(
            DataSet(_SOURCES.get(name, name), [example[:2] for example in chosen], grades)
        )
    return data_sets


def _is_clear(label: Label) -> bool:
    return label.match[0] >= 0.5 or label.match[1] < 0.5


def _grade(label: Label) -> float:
    return 4.5 if label.match[0] >= 0.5 else 2.5
