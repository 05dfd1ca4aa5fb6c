"""Weighing the evidence on an answer. The judge is asked only what the reader cannot settle."""

import json
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from itertools import islice
from math import log, tanh
from pathlib import Path
from typing import NamedTuple

import numpy as np

from scorer.answers.finding import Finding, Objection, find
from scorer.answers.objections import objections
from scorer.answers.outline import Outline
from scorer.answers.reading import Reading, meaning_of, starter
from scorer.encoders import MINILM, Encoder, TunedJudge, embeddings, open_encoder
from scorer.text import Pair
from scorer.text.legibility import NOT_ENGLISH, why_unreadable
from scorer.text.tokens import Token

WEIGHTS = Path(__file__).with_name("weights.json")
"""A logistic regression for each case, written by scripts/train-grader."""
JUDGED = ("phrase", "statement")
"""The cases that the reader leaves open, by the kind of reference."""

_QUESTION, _REFERENCE, _ANSWER = 160, 240, 400
"""How many characters of each the judge reads at once."""
_IN_PASSING = [100, _ANSWER], [-2, -3]
"""From an answer's length to the judge's log-odds of a match, under which it only mentions the
reference. The judge has lower odds for any long answer."""
_ENOUGH_WORDS = 30
"""A curt answer is less often right, but padding one earns nothing. A reference's length is
capped too, since the weights were fitted on short ones."""


class Item(NamedTuple):
    answer: str
    references: Sequence[str]
    question: str = ""


@dataclass
class Evidence:
    found: Finding
    case: str
    """`quoted`, `objection`, or one of `JUDGED`."""
    measures: dict[str, float]
    objection: Objection | None = None
    may_be_in_passing: bool = False

    def chance(self) -> float:
        """That people would call the answer correct."""
        weights, measures = _weights()[self.case], self.measures | {"bias": 1}
        odds = sum(weight * measures[name] for name, weight in weights.items())
        return (1 + tanh(odds / 2)) / 2


def weigh(items: Sequence[Item]) -> list[Evidence]:
    every = list(map(_read, items))
    if open_cases := [its for its in every if its.case in JUDGED or its.may_be_in_passing]:
        _ask_the_judge(open_cases)
    for its in open_cases:
        least = np.interp(len(its.found.answer.given), *_IN_PASSING)
        if its.case == "quoted" and its.measures["match"] < least:
            its.case, its.objection = "objection", Objection("in passing", its.found.sentence)
    return every


def _read(item: Item) -> Evidence:
    question, answer = (
        Reading(item.question),
        Reading(item.answer, " ".join(item.references).lower()),
    )
    found = find(question, answer, list(map(Reading, item.references)))
    if found.is_copy and answer.forms:
        return Evidence(found, "quoted", {})
    new = [word for word in answer.words if not (question.has(word) or word in found.hits)]
    outline = Outline(found)
    objection = next(objections(found, outline), None)
    if not (new or found.hits or answer.poles):
        objection = Objection("no answer", answer.text.tokens)
    elif _is_foreign(answer, found.reference):
        objection = Objection("unreadable", answer.text.tokens)
    if objection:
        return Evidence(found, "objection", {}, objection)
    if found.is_quoted() and not (found.is_statement or (found.is_asked and new)):
        return Evidence(found, "quoted", {}, may_be_in_passing=outline.may_be_in_passing())
    measures = {"share": found.share, "any": bool(found.hits), "all": not found.missing}
    measures |= {"precision": len(found.hits) / (len(found.hits) + len(new) or 1)}
    measures |= {
        "points": log(min(len(found.points) or 1, _ENOUGH_WORDS // 2)),
        "length": log(1 + min(len(answer.forms), _ENOUGH_WORDS)),
    }
    return Evidence(found, JUDGED[found.is_statement], measures)


def _is_foreign(answer: Reading, reference: Reading) -> bool:
    """Its negations would be missed. Names, and the reference's words, may be in any language."""
    own = (w.written for w in answer.text.compared if not (reference.has(w) or w.quantity))
    text = " ".join(word for word in own if word == word.lower())
    return why_unreadable(text, lambda word: meaning_of(word).is_known, starter()) == NOT_ENGLISH


def _ask_the_judge(cases: Sequence[Evidence]) -> None:
    """A long reference is read in parts, and the part that is given worst counts."""
    (judge, encoder), parts = _networks(), [list(_parts(its.found)) for its in cases]
    asked = (its.found.question.given.strip().rstrip("?")[-_QUESTION:] for its in cases)
    leads = (f"{question}? " * bool(question) for question in asked)
    said = judge.read([(q + a, q + b) for q, its in zip(leads, parts, strict=True) for a, b in its])
    vectors = embeddings(encoder, (text for its in parts for pair in its for text in pair))
    chances = np.c_[said.entailment, said.contradiction, said.match].clip(1e-3, 1 - 1e-3)
    table = np.c_[np.log(chances / (1 - chances)), np.sum(vectors[::2] * vectors[1::2], axis=1)]
    rows, names = iter(table.tolist()), ("entails", "entailed", "conflict", "match", "cosine")
    for evidence, its in zip(cases, parts, strict=True):
        own = list(islice(rows, len(its)))
        evidence.measures |= zip(names, min(own), strict=True)
        if np.isnan(own).any():  # not words, but hundreds of word pieces
            evidence.case, evidence.measures = "objection", {}
            evidence.objection = Objection("unreadable", ())


def _parts(found: Finding) -> Iterator[Pair]:
    """Each part of the reference, after the two passages of the answer that give most of it."""
    answer, passages = found.answer, list(_windows(found.answer, _ANSWER // 2))
    for part in _windows(found.reference, _REFERENCE):
        hits = {hit: word for word in part for hit in found.credits.get(word, ())}
        given = [-len({hits[word] for word in its if word in hits}) for its in passages]
        best = (answer.span(passages[at]).text for at in sorted(np.argsort(given, stable=True)[:2]))
        text = answer.given if len(answer.given) <= _ANSWER else " ".join(best)
        yield text, found.reference.span(part).text


def _windows(text: Reading, size: int) -> Iterator[list[Token]]:
    """Whole sentences, as far as they fit."""
    window: list[Token] = []
    for sentence in text.sentences:
        for word in sentence:
            if (
                window
                and (sentence[-1] if word is sentence[0] else word).end > window[0].start + size
            ):
                yield window
                window = []
            window.append(word)
    yield window


@cache
def _networks() -> tuple[TunedJudge, Encoder]:
    return TunedJudge(), open_encoder(MINILM)


@cache
def _weights() -> dict[str, dict[str, float]]:
    return dict(json.loads(WEIGHTS.read_bytes())["cases"])
