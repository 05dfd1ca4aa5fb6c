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
_EPOCHS, _BATCHES, _RATE = 3, 40, 0.005
_AROUND = 4000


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


def tuned_table(table: Array, counts: Any, embeddings: Array, pairs: Array) -> Array:
    """The table, moved so that the (pair, side) texts get the cosines that their embeddings have.

    The regression gets each text roughly right. This weighs what close texts differ in.
    """
    embeddings = unit_rows(embeddings)
    embeddings = unit_rows(embeddings - embeddings.mean(axis=0))
    wanted = np.einsum("pi,pi->p", embeddings[pairs[:, 0]], embeddings[pairs[:, 1]])
    table, squares = table.copy(), np.zeros((len(table), 1), np.float32)
    random = np.random.default_rng(0)
    for _ in range(_EPOCHS):  # Adagrad
        for some in np.array_split(random.permutation(len(pairs)), _BATCHES):
            sides = [counts[texts] for texts in pairs[some].T]
            sums = [side @ table for side in sides]
            units = list(map(unit_rows, sums))
            cosines = np.einsum("pi,pi->p", *units)[:, None]
            errors, slope = cosines - wanted[some, None], np.zeros_like(table)
            for side, total, own, other in zip(sides, sums, units, units[::-1], strict=True):
                length = np.linalg.norm(total, axis=1, keepdims=True) + 1e-6
                slope += side.T @ (errors * (other - cosines * own) / length)
            squares += (slope**2).mean(axis=1, keepdims=True)
            table -= _RATE * slope / np.sqrt(squares + 1e-6)
    return table


def neighbours(table: Array, counts: Any) -> Array:
    """(pair, side): each text with its nearest among the few thousand around it."""
    found = []
    for start in range(0, counts.shape[0], _AROUND):
        vectors = unit_rows(counts[start : start + _AROUND] @ table)
        cosines = vectors @ vectors.T
        np.fill_diagonal(cosines, -1)
        found.append(start + np.column_stack([np.arange(len(vectors)), cosines.argmax(axis=1)]))
    return np.concatenate(found)
