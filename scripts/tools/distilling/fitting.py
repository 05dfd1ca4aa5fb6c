"""Fitting a vector to each word piece, so that their sum points where a text's embedding does."""

from typing import Any

import numpy as np
from scipy.sparse import diags_array

from indexer.arrays import Array, unit_rows

WIDTH = 256
_PRIOR, _STEPS = 0.05, 14
_COMMON = 1e-3
"""A piece that is this share of all pieces starts at half the length of a rare one."""
_SHORTEST = 0.3


def fitted_table(counts: Any, embeddings: Array, alone: Array) -> Array:
    """(piece, WIDTH), from (text, piece) counts, the texts' embeddings and each lone piece's.

    It is a ridge regression towards the lone embeddings, which are all that an unseen piece has.
    Only the direction of a sum matters, so each text's counts are scaled to a sum of length 1.
    """
    embeddings, alone = unit_rows(embeddings), unit_rows(alone)
    axes = np.linalg.eigh(np.cov(embeddings[::4].T)).eigenvectors[:, ::-1][:, :WIDTH].astype("f")
    targets = unit_rows((embeddings - embeddings.mean(axis=0)) @ axes)
    shares = counts.sum(axis=0) / counts.sum()
    start = unit_rows((alone - alone.mean(axis=0)) @ axes)
    start *= (_COMMON / (_COMMON + shares))[:, None]
    sums = counts @ start
    design = diags_array(1 / np.maximum(np.linalg.norm(sums, axis=1), _SHORTEST)) @ counts
    targets /= np.einsum("ij,ij->i", unit_rows(sums), targets).mean()
    return start + _ridge(design, targets - design @ start)


def _ridge(design: Any, targets: Array) -> Array:
    """Conjugate gradients. SciPy's would take the columns one at a time."""
    back = design.T.tocsr()
    diagonal = ((design**2).sum(axis=0) + _PRIOR).astype("f")[:, None]
    residual = back @ targets
    solution, direction = np.zeros(residual.shape, np.float32), residual / diagonal
    size = np.vdot(residual, direction)
    for _ in range(_STEPS):
        image = back @ (design @ direction) + _PRIOR * direction
        rate = size / np.vdot(direction, image)
        solution += rate * direction
        residual -= rate * image
        size, earlier = np.vdot(residual, residual / diagonal), size
        direction = residual / diagonal + size / earlier * direction
    return solution
