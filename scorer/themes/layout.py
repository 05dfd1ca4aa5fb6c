"""A map of themes: a disc for each, near the themes that it is like, and covering none."""

from typing import NamedTuple

import numpy as np
from sklearn.manifold import TSNE

from indexer.arrays import Array

WIDTH, HEIGHT = 920, 620
_COVERED = 0.42
"""The share of the map that the discs take."""
_GAP, _NUDGES = 3, 300
_FEW = 4


class Disc(NamedTuple):
    x: float
    y: float
    radius: float


def discs(centres: Array, sizes: Array) -> list[Disc]:
    """A disc's area follows its theme's size."""
    if not len(centres):
        return []
    radii = np.sqrt(sizes / sizes.sum() * _COVERED * WIDTH * HEIGHT / np.pi)
    radii = np.maximum(radii * min(1, HEIGHT / 3.5 / radii.max()), 4)
    places, corner = _flattened(centres), np.array([WIDTH, HEIGHT])
    places = (places - places.min(axis=0)) / np.maximum(np.ptp(places, axis=0), 1e-9)
    places = (0.2 + 0.6 * places) * corner
    for _ in range(_NUDGES):
        apart = places[:, None] - places
        distances = np.maximum(np.linalg.norm(apart, axis=2), 1e-9)
        overlaps = np.maximum(radii[:, None] + radii + _GAP - distances, 0)
        places += 0.5 * (apart * (overlaps / distances)[:, :, None]).sum(axis=1)
        places = np.clip(places, radii[:, None] + 1, corner - radii[:, None] - 1)
    return [Disc(*disc) for disc in np.column_stack([places, radii]).tolist()]


def _flattened(centres: Array) -> Array:
    if len(centres) <= _FEW:
        angles = 2 * np.pi * np.arange(len(centres)) / len(centres) + 0.5
        return np.column_stack([np.cos(angles), np.sin(angles)])
    perplexity = min(10, len(centres) / 3)
    return np.array(
        TSNE(perplexity=perplexity, method="exact", random_state=0).fit_transform(centres)
    )
