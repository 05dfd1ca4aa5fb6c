"""Scoring candidates in order of promise, until they stop yielding matches."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from math import isfinite

import numpy as np
from scipy.sparse import coo_array
from scipy.sparse.csgraph import reverse_cuthill_mckee

from indexer.arrays import Array, unit_rows
from indexer.errors import InputError
from indexer.parallel import batches, one_ahead
from indexer.progress import Progress, counted
from indexer.text.tokens import is_blank
from scorer.analysis import Analysis, Resources
from scorer.engine import Engine
from scorer.engine.results import Result
from scorer.files.lists import TextList
from scorer.matching.candidates import Candidates, propose
from scorer.matching.forecast import Forecast

_CHARACTERS_AT_ONCE = 20_000
_FIRST_ROUND = 1000
_LEAST_GROWTH, _MOST_GROWTH = 0.1, 2
_LIKELY_WITHIN = 0.25
"""A round takes all that are forecast this near the threshold: large rounds share more texts."""
_SPENT = 0.005
"""The search ends with the first round to bring under this share of the matches."""
_NEAR_THE_HORIZON = 0.02


@dataclass(frozen=True)
class Mined:
    copies: list[list[int]]
    """The rows of each distinct text that is not blank, in the order of their lists."""
    links: list[tuple[int, int, Result]]
    """The matches, as places in `copies`, the lower first."""
    scored: int
    warnings: tuple[str, ...]


def mine(
    engine: Engine, lists: Sequence[TextList], threshold: float, neighbours: int, progress: Progress
) -> Mined:
    """The matches within one list, or across two."""
    if not (isfinite(threshold) and 0 <= threshold <= 5):
        raise InputError(f"The threshold is {threshold:g}. Give a score from 0 to 5, such as 4.")
    if neighbours < 1:
        raise InputError(f"The number of neighbours is {neighbours}. Give at least 1.")
    distinct = list(map(_rows_by_text, lists))
    texts = [text for rows_of in distinct for text in rows_of]
    copies = [rows for rows_of in distinct for rows in rows_of.values()]
    warnings = tuple(filter(None, map(_blank_warning, lists)))
    if len(texts) < 2 or not all(distinct):
        return Mined(copies, [], 0, warnings)

    engine = Engine(engine.model, engine.extractor.remembering())
    vectors = _vectors(engine, counted(texts, "Encoding", progress, len(texts)))
    split = len(distinct[0]) if len(lists) == 2 else None
    is_tiny = (split * (len(texts) - split) if split else len(texts) ** 2 // 2) <= _FIRST_ROUND
    least_cosine = -2 if is_tiny else _least_cosine(threshold)
    candidates = propose(texts, vectors, split, neighbours, least_cosine)
    links, scored = _score(engine, texts, vectors, candidates, threshold, progress)

    crowded = {
        text
        for a, b, _ in links
        for text in (a, b)
        if np.isfinite(horizon := candidates.horizon[text])
        and vectors[a] @ vectors[b] < horizon + _NEAR_THE_HORIZON
    }
    if crowded:
        warnings += (
            f"{len(crowded):,} texts still had matches at the end of their {neighbours:,} nearest "
            "neighbours, so some pairs may be missing. Raise --neighbours, or the threshold.",
        )
    return Mined(copies, sorted(links, key=lambda link: link[:2]), scored, warnings)


def _vectors(engine: Engine, texts: Iterable[str]) -> Array:
    """The texts are encoded as scoring encodes them, so that it finds them in memory."""
    resources = Resources(engine.extractor.resources.knowledge, engine.retriever, (), ())
    parts = batches(texts, lambda text: len(text) + 10, _CHARACTERS_AT_ONCE)
    analyses = one_ahead(Analysis(part, resources) for part in parts)
    return np.concatenate([unit_rows(analysis.embeddings) for analysis in analyses])


def _least_cosine(threshold: float) -> float:
    """About 0.2 under the lowest cosine of a match in dense lists of captions and questions."""
    return 0.2 * threshold - 0.25


def _score(
    engine: Engine,
    texts: Sequence[str],
    vectors: Array,
    candidates: Candidates,
    threshold: float,
    progress: Progress,
) -> tuple[list[tuple[int, int, Result]], int]:
    pairs = candidates.pairs
    engine = engine.for_input([(texts[a], texts[b]) for a, b in pairs[:_FIRST_ROUND]])
    forecast = Forecast(pairs, candidates.clues, vectors)
    links: list[tuple[int, int, Result]] = []
    waiting, scored, size = np.arange(len(pairs)), 0, _FIRST_ROUND
    while len(waiting):
        chosen, waiting = np.split(waiting, [size])
        chosen = chosen[_together(pairs[chosen], len(texts))]
        results = engine.results((texts[a], texts[b]) for a, b in pairs[chosen])
        scores, before = [], len(links)
        for (a, b), result in zip(pairs[chosen].tolist(), results, strict=True):
            progress("Scoring candidates", scored := scored + 1, None)
            scores.append(result.score)
            if result.score >= threshold:
                links.append((a, b, result))
        if len(links) - before <= _SPENT * len(links):
            break
        forecast.learn(chosen, np.array(scores))
        expected = forecast.scores()[waiting]
        waiting = waiting[np.argsort(-expected, kind="stable")]
        likely = int(np.count_nonzero(expected >= threshold - _LIKELY_WITHIN))
        size = max(min(likely, scored * _MOST_GROWTH), int(scored * _LEAST_GROWTH), _FIRST_ROUND)
    return links, scored


def _together(pairs: Array, texts: int) -> Array:
    """An order in which the pairs of a text fall in one batch, which then analyses it once."""
    graph = coo_array((np.ones(len(pairs)), tuple(pairs.T)), shape=(texts, texts)).tocsr()
    place = np.argsort(reverse_cuthill_mckee(graph))[pairs]
    order: Array = np.lexsort((place.max(axis=1), place.min(axis=1)))
    return order


def _rows_by_text(texts: TextList) -> dict[str, list[int]]:
    rows_of: dict[str, list[int]] = {}
    for row, text in enumerate(texts.texts):
        if not is_blank(text):
            rows_of.setdefault(text, []).append(row)
    return rows_of


def _blank_warning(texts: TextList) -> str:
    blank = texts.blank_rows()
    return blank and f"{blank}: a blank text matches nothing."
