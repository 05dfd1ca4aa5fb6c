"""Letting cheap scores rule out what a long search need not read. See docs/matching.md."""

from collections.abc import Sequence
from contextlib import closing
from dataclasses import replace
from functools import partial
from itertools import chain

import numpy as np

from indexer.arrays import Array
from indexer.progress import Progress
from indexer.stores import STARTER
from scorer.decision import THRESHOLD
from scorer.decision.evidence import Evidence
from scorer.engine import Engine
from scorer.engine.extraction import STATIC_BATCH_CHARACTERS, Extractor, pair_batches
from scorer.engine.workers import Workers
from scorer.learners.kernel_predictor import row_blocks
from scorer.limits import MAX_SCORE
from scorer.matching.candidates import Candidates, Proposer, places_of
from scorer.matching.journal import Arrays, Journal
from scorer.matching.neighbourhoods import Neighbourhoods
from scorer.matching.options import SearchOptions
from scorer.matching.search_keys import SearchKeys, read
from scorer.systems import Model
from scorer.text import Pair

SCREENED_FROM = 20_000
"""Distinct texts."""
_SCREENED_MODELS = ("default", "precise")
"""They have the rules of `fast`, and no user's labels that could overrule those."""
_WORTH_JUDGING = [60, 130, 200], [2.6, 3.2, 3.45]
"""From a pair's characters to the grade that it needs from the first stage, if it is to be judged.
A short rewording may share few words, so the judge can lift it from lower down. Each bar here is
set to keep about 99% of the matches in lists of short requests, of questions and of sentences."""
_ALWAYS_JUDGED = 3.95
"""So that no pair is given a score of 4 or more without the judge."""
_WORTH_ENCODING = [100, 200], [2.0, 3.2]
"""Likewise, to the score that `fast` must give a text with some other, if it is to be encoded."""
_WORTH_SCORING = [100, 200], [0.5, 0.65]
"""And to the promise that it needs, if even `fast` is to score it."""
_LOOKS_ALIKE = 0.8
"""A candidate with this promise passes without a score."""
_PROMISE_A_POINT = 0.3
_NEIGHBOURS, _LEAST_COSINE = 2, 0.6
_SAVED_TOGETHER = 20_000


def is_screened(engine: Engine, texts: int, options: SearchOptions) -> bool:
    return (
        texts >= SCREENED_FROM
        and options.threshold >= THRESHOLD
        and not (options.exhaustive or options.block)
        and engine.model.address() in _SCREENED_MODELS
    )


def sparing_the_judge(engine: Engine) -> Engine:
    """It gives a match the same result. A pair that is hardly likely to match is not judged."""

    def is_hopeless(pairs: Sequence[Pair], names: Sequence[str], table: Array) -> Array:
        stage = engine.model.stages[0]
        grades = stage.predictor.predict(table[:, list(map(names.index, stage.features))])
        is_far = grades < _least_to_judge(pairs, engine)
        found: Array = is_far | Evidence.of(dict(zip(names, table.T, strict=True))).is_overlooked
        return found

    return replace(engine, extractor=engine.extractor.sparing(is_hopeless))


def _least_to_judge(pairs: Sequence[Pair], engine: Engine) -> Array:
    least = np.interp([len(first) + len(second) for first, second in pairs], *_WORTH_JUDGING)
    least += _handicaps(engine, list(chain(*pairs)), np.arange(2 * len(pairs)).reshape(-1, 2))
    capped: Array = np.minimum(least, _ALWAYS_JUDGED)
    return capped


def handicapped(candidates: Candidates, texts: Sequence[str], engine: Engine) -> Candidates:
    """A pair that needs extra points in its crowd has less promise."""
    points = _handicaps(engine, texts, candidates.pairs).astype(np.float32)
    promise = candidates.promise - _PROMISE_A_POINT * points
    order = np.argsort(-promise, kind="stable")
    clues = np.column_stack([candidates.clues, points])
    return replace(candidates, clues=clues, promise=promise).only(order)


def _handicaps(engine: Engine, texts: Sequence[str], pairs: Array) -> Array:
    if not isinstance(in_list := engine.in_list, Neighbourhoods):
        return np.zeros(len(pairs))
    return in_list.handicaps(in_list.rows(texts)[pairs])


def read_promising(
    texts: Sequence[str],
    sides: Sequence[Array],
    workers: Workers,
    journal: Journal,
    progress: Progress,
) -> tuple[SearchKeys, Array]:
    """A reading, and whether each text may have a match. The others' vectors are zeros."""

    def screening(stage: str, done: int, total: int | None) -> None:
        progress(f"Screening: {stage.lower()}", done, total)

    model = Model.load("fast")
    with closing(Workers(Engine(model, Extractor.open(model.system, STARTER), STARTER))) as fast:
        its_journal = journal.section(f"screen-{model.fingerprint}")
        rough = read(texts, fast, None, its_journal, screening)
        proposer = Proposer(rough, np.array(list(map(len, texts))), screening, its_journal)
        candidates = proposer.propose(sides, _NEIGHBOURS, _LEAST_COSINE)
        best = _margins(texts, candidates, fast, its_journal, screening)
    is_promising = best > 0
    vectors = np.zeros((len(texts), workers.engine.retriever.width), np.float32)
    # The likeliest go last, so that their encodings are still in memory when they are scored.
    rows = np.argsort(best, kind="stable")[np.count_nonzero(~is_promising) :]
    if len(rows):
        vectors[rows] = read([texts[row] for row in rows], workers, None, journal, progress).vectors
    return SearchKeys(vectors, rough.keywords), is_promising


def _margins(
    texts: Sequence[str],
    candidates: Candidates,
    fast: Workers,
    journal: Journal,
    progress: Progress,
) -> Array:
    """For each text, by how much `fast` finds it worth encoding, or 0.

    The pairs of a text and its nearest are scored. Texts that look alike need no score, and rank
    above all the others.
    """

    def score(pairs: Array) -> Arrays:
        parts = pair_batches(((texts[a], texts[b]) for a, b in pairs), STATIC_BATCH_CHARACTERS)
        return {"scores": np.concatenate(list(fast.map(Engine.scores, parts)))}

    pairs, best = candidates.pairs, np.zeros(len(texts))
    lengths = np.array(list(map(len, texts)))
    is_nearest = places_of(pairs, len(texts)).min(axis=1) == 0
    is_alike = candidates.promise >= _LOOKS_ALIKE
    above_all = MAX_SCORE + candidates.promise[is_alike]
    np.maximum.at(best, pairs[is_alike].ravel(), above_all.repeat(2))
    is_far = candidates.promise < np.interp(lengths[pairs].sum(axis=1), *_WORTH_SCORING)
    due = pairs[is_nearest & ~is_far & (best[pairs] == 0).any(axis=1)]
    progress("Scoring", 0, len(due))
    for block in row_blocks(len(due), _SAVED_TOGETHER):
        saved = journal.step(f"scores-{block.start}", partial(score, due[block]))
        needed = np.interp(lengths[due[block]].sum(axis=1), *_WORTH_ENCODING)
        np.maximum.at(best, due[block].ravel(), (saved["scores"] - needed).repeat(2))
        progress("Scoring", min(block.stop, len(due)), len(due))
    return best
