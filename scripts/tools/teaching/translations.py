"""Graded pairs in two languages, made from XQuAD's translated paragraphs.

An English clause is paired with itself, with an edited copy or with a neighbour, and an English
model grades the pair. Then the clause is replaced by its translation, and the grade is kept.
"""

import json
import random
import re
from collections.abc import Iterator
from itertools import pairwise

import numpy as np

from scorer.documents.paragraphs import Paragraph
from scorer.documents.sentences import sentences_of
from scorer.encoders import MULTILINGUAL, embeddings, open_encoder
from scorer.files.sources import DataSet
from scorer.systems import Model
from scorer.text import Pair
from tools.gold import Gold
from tools.tables import Tables
from tools.teaching.lessons import labelled_by
from tools.teaching.rewrites import Rewriter

_LANGUAGES = ("de", "es", "zh")
_FEWEST_WORDS, _MOST_WORDS = 3, 14
_LEAST_COSINE = 0.6
"""Under this, two clauses in the same place are seldom translations."""
_COPIES, _EACH_EDIT, _NEIGHBOURS = 700, 90, 500
_TRANSLATION = 4.8


def across_languages(gold: Gold, teacher: Model, tables: Tables) -> DataSet:
    chance, translations = random.Random(0), _translated_clauses(gold)
    clauses = list(translations)
    english = [
        *Rewriter(clauses, tables.knowledge.lexicon, chance).pairs(_EACH_EDIT),
        *chance.sample(list(pairwise(clauses)), _NEIGHBOURS),
    ]
    (graded,) = labelled_by(teacher, [DataSet("", english, np.zeros(len(english)))], tables)
    english += [(clause, clause) for clause in chance.sample(clauses, _COPIES)]
    pairs = [(chance.choice(translations[clause]), other) for clause, other in english]
    return DataSet("xquad", pairs, np.append(graded.labels, [_TRANSLATION] * _COPIES))


def _translated_clauses(gold: Gold) -> dict[str, list[str]]:
    english = _paragraphs(gold, "en")
    both = [
        pair
        for language in _LANGUAGES
        for paragraphs in zip(english, _paragraphs(gold, language), strict=True)
        for pair in _clause_pairs(*paragraphs)
        if _FEWEST_WORDS <= len(pair[0].split()) <= _MOST_WORDS and pair[0] != pair[1]
    ]
    texts = list(dict.fromkeys(text for pair in both for text in pair))
    vectors = dict(zip(texts, embeddings(open_encoder(MULTILINGUAL), texts), strict=True))
    translations: dict[str, list[str]] = {}
    for clause, translation in both:
        if vectors[clause] @ vectors[translation] >= _LEAST_COSINE:
            translations.setdefault(clause, []).append(translation)
    return translations


def _paragraphs(gold: Gold, language: str) -> list[list[str]]:
    lines = (gold.folder / "languages" / "xquad" / f"{language}.jsonl").read_bytes().splitlines()
    paragraphs = (Paragraph(json.loads(line)["text"]) for line in lines)
    return [[sentence.text.strip() for sentence in sentences_of([its])] for its in paragraphs]


def _clause_pairs(english: list[str], translated: list[str]) -> Iterator[Pair]:
    """Only where both versions are cut into as many parts."""
    for sentences in (
        zip(english, translated, strict=True) if len(english) == len(translated) else ()
    ):
        ours, theirs = (re.split(r"[,;:] |[\uff0c\uff1b\uff1a]", its) for its in sentences)
        if len(ours) == len(theirs):
            yield from ((a, b) for a, b in zip(ours, theirs, strict=True) if b.strip())
