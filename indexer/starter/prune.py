"""Cutting a full knowledge base down to the starter.

The statistics stay those of the whole corpus, so a term weighs the same in both, and a model
trained on one scores nearly alike on the other.
"""

from pathlib import Path

import numpy as np

from indexer.arrays import Array, Ragged, find_sorted, largest, offsets_of
from indexer.job.assemble import describe
from indexer.progress import silent
from indexer.stores import Build, bm25
from indexer.stores.arrays import ArrayFolder
from indexer.stores.embedded import EmbeddedStore

CONCEPTS = 45_000
MIN_ARTICLES_OF_TERM = 8
POSTINGS_OF_TERM = 200
COMMON_TERMS = 30_000
NEIGHBOURS_OF_TERM = 20
DIMENSIONS = 256


def prune(full_store: Path, starter_store: Path) -> None:
    source, target = EmbeddedStore(full_store), EmbeddedStore(starter_store)
    full, manifest = source.arrays(), source.knowledge_base().manifest
    with target.workspace() as workspace:
        pruned = ArrayFolder(workspace / "pruned")
        _prune_concepts(full, pruned)
        frequencies = full["document_frequencies"][find_sorted(full["terms"], full["common_terms"])]
        common = largest(frequencies, COMMON_TERMS)
        _prune_pmi(full, pruned, common, frequencies)
        vectors = full["space.lsa.vectors"][common, :DIMENSIONS].astype(np.float32)
        peaks = np.maximum(np.abs(vectors).max(axis=1, keepdims=True), 1e-9)
        pruned["space.lsa.vectors"] = np.round(vectors / peaks * 127).astype(np.int8)
        pruned["space.lsa.terms"] = pruned["common_terms"]
        pruned["lexicon"] = full["lexicon"]
        pruned_manifest = describe(pruned, ["lsa"], manifest.corpus_articles)
        target.publish(Build(pruned_manifest, pruned.path, chunks=[]), silent)


def _prune_concepts(full: ArrayFolder, pruned: ArrayFolder) -> None:
    """Keep the longest articles, and for each term those in which it scores best."""
    norms, titles = full["inverse_norms"], full.ragged("titles")
    concepts = largest(-norms, CONCEPTS)
    renumbered = find_sorted(concepts, np.arange(len(norms)))
    terms = np.flatnonzero(full["document_frequencies"] >= MIN_ARTICLES_OF_TERM)
    all_articles, all_counts = (
        full.ragged("postings", "articles"),
        full.ragged("postings", "counts"),
    )
    articles, counts = [], []
    for term in terms.tolist():
        kept = np.flatnonzero(renumbered[all_articles[term]] >= 0)
        scores = bm25.term_scores(1, all_counts[term][kept], norms[all_articles[term][kept]])
        kept = kept[largest(scores, POSTINGS_OF_TERM)]
        articles.append(renumbered[all_articles[term][kept]])
        counts.append(np.minimum(all_counts[term][kept], 255))
    kept_titles = Ragged.from_strings(map(titles.string, concepts))
    pruned.update(
        {
            "terms": full["terms"][terms],
            "document_frequencies": full["document_frequencies"][terms],
            "postings.offsets": _narrow(offsets_of([len(row) for row in articles])),
            "postings.articles": _narrow(np.concatenate(articles)),
            "postings.counts": _narrow(np.concatenate(counts)),
            "inverse_norms": norms[concepts],
            "titles.offsets": _narrow(kept_titles.offsets),
            "titles.values": kept_titles.values,
        }
    )


def _prune_pmi(full: ArrayFolder, pruned: ArrayFolder, common: Array, frequencies: Array) -> None:
    renumbered = find_sorted(common, np.arange(len(frequencies)))
    all_neighbours, all_values = full.ragged("pmi", "terms"), full.ragged("pmi")
    neighbours, values = [], []
    for term in common:
        row, pmi = all_neighbours[term], all_values[term].astype(np.float32)
        evidence = pmi * np.exp(pmi) * frequencies[row]  # about the pair's count times its PMI
        kept = np.flatnonzero(renumbered[row] >= 0)
        kept = kept[largest(evidence[kept], NEIGHBOURS_OF_TERM)]
        neighbours.append(renumbered[row[kept]])
        values.append(all_values[term][kept])
    pruned.update(
        {
            "common_terms": full["common_terms"][common],
            "pmi.offsets": _narrow(offsets_of([len(row) for row in values])),
            "pmi.terms": _narrow(np.concatenate(neighbours)),
            "pmi.values": np.concatenate(values),
        }
    )


def _narrow(integers: Array) -> Array:
    return integers.astype(np.min_scalar_type(integers.max(initial=0)))
