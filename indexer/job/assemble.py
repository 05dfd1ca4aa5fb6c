"""From chunks to all the arrays of a knowledge base."""

import hashlib
import shutil
from collections.abc import Iterable, Mapping, Sequence

import numpy as np

from indexer.arrays import unit_rows
from indexer.job.cooccurrence import build_pmi
from indexer.job.merge import merge_articles, merge_terms
from indexer.lexicon import COMPILED_WORDNET
from indexer.progress import Progress
from indexer.spaces import SpaceBuilder
from indexer.stores import Manifest
from indexer.stores.arrays import ArrayFolder

# Integers and text only: floating-point results differ in their last bits between processors.
_IDENTIFYING = ("terms", "titles.values", "postings.articles", "postings.counts", "lexicon")


def assemble(
    chunks: Sequence[ArrayFolder],
    merged: ArrayFolder,
    spaces: Mapping[str, SpaceBuilder],
    progress: Progress,
) -> Manifest:
    shutil.rmtree(merged.path, ignore_errors=True)
    merge_articles(chunks, merged)
    merge_terms(chunks, merged, progress)
    build_pmi(chunks, merged, merged.path.with_name("counts"), progress)
    for name, build_space in spaces.items():
        terms, vectors = build_space(merged, progress)
        merged[f"space.{name}.terms"] = terms
        merged[f"space.{name}.vectors"] = unit_rows(vectors).astype(np.float16)
    merged["lexicon"] = np.fromfile(COMPILED_WORDNET, dtype=np.uint8)
    return describe(merged, spaces, corpus_articles=len(merged["inverse_norms"]))


def describe(arrays: ArrayFolder, spaces: Iterable[str], corpus_articles: int) -> Manifest:
    dimensions = {name: arrays[f"space.{name}.vectors"].shape[1] for name in spaces}
    digest = hashlib.sha256(repr(sorted(dimensions.items())).encode())
    for name in _IDENTIFYING:
        digest.update(arrays.digest(name))
    return Manifest(
        fingerprint=digest.hexdigest()[:12],
        articles=len(arrays["inverse_norms"]),
        corpus_articles=corpus_articles,
        terms=len(arrays["terms"]),
        spaces=dimensions,
    )
