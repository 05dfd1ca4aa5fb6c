"""NUIG's measures of how much a table of word similarities looks like a clean alignment.

Not a group: each aligner's group passes its tables through them.
"""

from collections.abc import Callable, Iterable, Sequence
from functools import partial

import numpy as np

from indexer.arrays import Array
from scorer.analysis import Pairs
from scorer.analysis.words import for_each_word, frequencies, idf
from scorer.features import Features, gathered

WEIGHTINGS = ("df", "idf")

_LEAST = 1e-12
"""Keeps a logarithm finite. The weighted entries of two stop words may be smaller still."""

_NOISE = 1e-4
"""A similarity below this is rounding error, which a logarithm or a root would magnify."""


def table_features(
    pairs: Pairs, tables: Iterable[Array], words: Sequence[Sequence[str]], *, is_hard: bool = False
) -> Features:
    """`tables` has one for each pair; `words` has what each text's rows or columns stand for."""
    knowledge, weightings = pairs.analysis.resources.knowledge, pairs.analysis.resources.weightings
    look_ups: dict[str, Callable[[list[str]], Array]] = {
        "df": lambda found: 1 / frequencies(knowledge, found),
        "idf": partial(idf, knowledge),
    }
    weights = {name: for_each_word(words, look_ups[name]) for name in weightings}

    def measure(table: Array, sides: list[int]) -> dict[str, float | Sequence[float]]:
        sizes = np.abs(table, dtype=np.float64)
        sizes[sizes < _NOISE] = 0
        found = measures(sizes)
        if is_hard:
            found["aligned"] = _linked_shares(table, *map(np.ones, table.shape))
        for weighting, per_text in weights.items():
            rows, columns = (per_text[side] for side in sides)
            weighted = measures(sizes * np.outer(rows, columns))
            if is_hard:
                weighted["aligned"] = _linked_shares(table, rows, columns)
            found |= {f"{weighting}_{name}": value for name, value in weighted.items()}
        return found

    return gathered(map(measure, tables, pairs.sides.tolist()))


def measures(sizes: Array) -> dict[str, float | Sequence[float]]:
    """Of a table of absolute values. Those over rows are taken over columns too."""
    views = sizes, sizes.T
    return {
        **{f"m{phi:g}": [peak_share(view, phi) for view in views] for phi in (0.1, 0.5, 1, 2)},
        "hg": -2 * np.log(np.maximum(sizes, _LEAST)).sum(),
        "l2": np.sqrt((sizes**2).sum()),
        **{f"col_l{p}": [mean_row_norm(view, p) for view in views] for p in (2, 10)},
    }


def peak_share(sizes: Array, phi: float) -> float:
    """m_phi: the mean share that a row's largest entry has of the row. An empty row gives 0."""
    powers = sizes**phi
    return float(np.mean(powers.max(axis=1) / np.maximum(powers.sum(axis=1), 1e-300)))


def mean_row_norm(sizes: Array, p: float) -> float:
    return float(np.mean((sizes**p).sum(axis=1) ** (1 / p)))


def _linked_shares(links: Array, rows: Array, columns: Array) -> Sequence[float]:
    return rows @ links.any(axis=1) / rows.sum(), columns @ links.any(axis=0) / columns.sum()
