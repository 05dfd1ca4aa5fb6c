"""From chunks to all the arrays of a knowledge base."""

import hashlib
import shutil
from collections.abc import Iterable, Sequence

import numpy as np

from indexer.arrays import Array, unit_rows
from indexer.job.cooccurrence import build_pmi
from indexer.job.merge import merge_articles, merge_terms
from indexer.job.parsing import parse_sample
from indexer.job.recipe import Recipe
from indexer.progress import Progress, counted
from indexer.spaces import build_space
from indexer.spaces.contexts import Contexts
from indexer.stores import Manifest
from indexer.stores.arrays import ArrayFolder
from indexer.text.language import ENGLISH

# Integers and text only: floating-point results differ in their last bits between processors.
_IDENTIFYING = ("terms", "titles.values", "postings.articles", "postings.counts", "lexicon")


def assemble(
    chunks: Sequence[ArrayFolder], merged: ArrayFolder, recipe: Recipe, progress: Progress
) -> Manifest:
    if recipe.parse_words:
        parse_sample(chunks, recipe.parse_words, progress)
    shutil.rmtree(merged.path, ignore_errors=True)
    merge_articles(chunks, merged)
    merge_terms(chunks, merged, recipe.kept_terms, progress)
    build_pmi(chunks, merged, merged.path.with_name("counts"), progress)
    contexts = Contexts(merged, chunks)
    for name in counted(recipe.spaces, "Building spaces", progress, len(recipe.spaces)):
        _add_space(merged, name, contexts.terms, build_space(name, contexts))
    for name, (terms, vectors) in recipe.imported.items():
        _add_space(merged, name, terms, vectors)
    merged["lexicon"] = np.frombuffer(recipe.lexicon, dtype=np.uint8)
    spaces = [*recipe.spaces, *recipe.imported]
    manifest = describe(merged, spaces, len(merged["inverse_norms"]), recipe.variant)
    if recipe.language == ENGLISH:
        return manifest
    merged["stop_words"] = np.frombuffer(recipe.language.to_bytes(), dtype=np.uint8)
    return manifest.in_language(recipe.language.code)


def _add_space(merged: ArrayFolder, name: str, terms: Array, vectors: Array) -> None:
    merged[f"space.{name}.terms"] = terms
    merged[f"space.{name}.vectors"] = unit_rows(vectors).astype(np.float16)


def describe(
    arrays: ArrayFolder, spaces: Iterable[str], corpus_articles: int, variant: bytes = b""
) -> Manifest:
    dimensions = {name: arrays[f"space.{name}.vectors"].shape[1] for name in spaces}
    digest = hashlib.sha256(repr(sorted(dimensions.items())).encode() + variant)
    for name in _IDENTIFYING:
        digest.update(arrays.digest(name))
    return Manifest(
        fingerprint=digest.hexdigest()[:12],
        articles=len(arrays["inverse_norms"]),
        corpus_articles=corpus_articles,
        terms=len(arrays["terms"]),
        spaces=dimensions,
    )
