"""The cost of indexing the whole corpus, and the quality of what it builds."""

import warnings
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from indexer.starter import STARTER_FOLDER
from indexer.stores import STARTER, KnowledgeBase, store_at
from indexer.text.tokens import terms_of
from scorer import KnowledgeBaseWarning, Scorer
from scorer.analysis import cosine
from scorer.evaluation.metrics import spearman
from scorer.features.esa import concept_cosine
from tools.benchmark.context import Context
from tools.gold import ARTICLES, DATA
from tools.markdown import markdown


def measure(context: Context) -> Iterator[str]:
    """The starter beside a full knowledge base.

    The full store is built from all of our Wikipedia articles, which have 60 million words. The
    figures for WordSim-353 are Spearman over all 353 pairs. One with an unknown word counts as 0.
    """
    full, cost = context.indexed(ARTICLES)
    yield f"Indexing took {cost.seconds:.0f} s and at most {cost.megabytes:,.0f} MB."

    columns = []
    for address, folder in ((str(full), full), (STARTER, STARTER_FOLDER)):
        knowledge = store_at(address).knowledge_base()
        with warnings.catch_warnings(action="ignore", category=KnowledgeBaseWarning):
            scorer = Scorer.load("default", address)
        test = scorer.evaluate(DATA / "gold" / "stsb" / "test.tsv").weighted_pearson
        columns.append(
            [
                f"{knowledge.manifest.articles:,}",
                f"{_megabytes(folder):.1f} MB",
                *(f"{figure:.3f}" for figure in _word_similarity(knowledge)),
                f"{test:.4f}",
            ]
        )
    names = [
        "Articles",
        "Size",
        "ESA, WordSim-353",
        "LSA, WordSim-353",
        "`default`, STS Benchmark test",
    ]
    yield markdown(["", "Full store", "Starter"], zip(names, *columns, strict=True))


def _word_similarity(knowledge: KnowledgeBase) -> tuple[float, float]:
    """Spearman for ESA and LSA over all the pairs: one with an unknown word counts as 0."""
    lines = (DATA / "gold" / "words" / "wordsim353.tsv").read_text("utf-8").splitlines()
    rows = [line.split("\t") for line in lines]
    labels = np.array([float(row[2]) for row in rows])
    pairs = [[terms_of(word) for word in row[:2]] for row in rows]
    esa = [concept_cosine(*knowledge.concepts(pair)) for pair in pairs]
    vectors = [[knowledge.vectors("lsa", terms).sum(axis=0) for terms in pair] for pair in pairs]
    return spearman(np.array(esa), labels), spearman(cosine(np.array(vectors)), labels)


def _megabytes(folder: Path) -> float:
    return sum(path.stat().st_size for path in folder.rglob("*")) / 1e6
