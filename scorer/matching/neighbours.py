"""Each vector's nearest others: exactly in a short list, and cell by cell in a long one."""

from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from itertools import pairwise

import numpy as np

from indexer.arrays import Array, offsets_of
from indexer.forks import load_faiss
from indexer.parallel import ordered_map, usable_cores
from scorer.encoders.threads import one_blas_thread
from scorer.learners.kernel_predictor import row_blocks

Neighbours = tuple[Array, Array, Array]
"""Some texts, with (text, rank) cosines and numbers of their nearest."""

_EXACT_UP_TO = 25_000
_PROBES = [200_000, 1_000_000], [24, 10]
"""From the length of a list to how many cells each text looks in."""
_SAMPLE_FOR_A_CELL, _ROUNDS = 30, 6
_ASKING_AT_ONCE, _TILE = 16_384, 1024
_MOST_THREADS = 8


def nearest_vectors(
    vectors: Array, asking: Array, asked: Array, count: int, least: float = -2
) -> Iterator[Neighbours]:
    """Neighbours with a cosine under `least` may be left out. Their places then have -inf."""
    count = min(count, len(asked))
    if len(asking) * len(asked) > _EXACT_UP_TO**2 and len(asked) > _EXACT_UP_TO // 5:
        search = partial(_Cells(vectors, asked).nearest, count, least)
        threads = min(usable_cores(), _MOST_THREADS)
        with one_blas_thread(), ThreadPoolExecutor(threads) as pool:
            blocks = (asking[block] for block in row_blocks(len(asking), _ASKING_AT_ONCE))
            yield from ordered_map(pool, search, blocks, threads)
        return
    index = load_faiss().IndexFlatIP(vectors.shape[1])
    index.add(vectors[asked])
    for block in row_blocks(len(asking), 4096):
        cosines, found = index.search(vectors[asking[block]], count)
        yield asking[block], cosines, asked[found]


class _Cells:
    """An inverted file over Faiss's k-means.

    Faiss's own index scans the cells for one text at a time. Here all the texts that look in a
    cell meet it in one matrix product, which suits a list that is searched against itself.
    """

    def __init__(self, vectors: Array, asked: Array) -> None:
        cells = int(2 * len(asked) ** 0.5)
        size = min(_SAMPLE_FOR_A_CELL * cells, len(asked))
        settings = {"niter": _ROUNDS, "spherical": True, "min_points_per_centroid": 1}
        means = load_faiss().Kmeans(vectors.shape[1], cells, **settings)
        means.train(vectors[np.random.default_rng(0).choice(asked, size, replace=False)])
        self._vectors, self._centres = vectors, means.centroids.T.copy()
        self._probes = min(int(np.interp(len(asked), *_PROBES)), cells - 1)
        parts = (vectors[asked[block]] for block in row_blocks(len(asked), _TILE))
        homes = np.concatenate([(part @ self._centres).argmax(axis=1) for part in parts])
        self._members = asked[np.argsort(homes, kind="stable")]
        self._offsets = offsets_of(np.bincount(homes, minlength=cells))
        self._ordered = vectors[self._members]

    def nearest(self, count: int, least: float, asking: Array) -> Neighbours:
        own = self._vectors[asking]
        floors = np.full(len(asking), least, np.float32)
        found = []
        for cell, rows in self._visits(own):
            start, end = self._offsets[cell : cell + 2].tolist()
            for first in range(start, end, _TILE):
                table = own[rows] @ self._ordered[first : min(first + _TILE, end)].T
                is_near = table >= floors[rows, None]
                if np.count_nonzero(is_near) > count * len(rows) // 4 and table.shape[1] > count:
                    # In a crowd, only each text's best can be among its nearest.
                    last = np.partition(table, -count, axis=1)[:, -count]
                    floors[rows] = np.maximum(floors[rows], last)
                    is_near = table >= floors[rows, None]
                row, column = np.divmod(hits := np.flatnonzero(is_near), table.shape[1])
                found.append((rows[row], first + column, table.ravel()[hits]))
        rows, columns, values = (np.concatenate(part) for part in zip(*found, strict=True))
        order = np.flatnonzero(values >= floors[rows])
        order = order[np.argsort(4.0 * rows[order] - values[order], kind="stable")]
        ranks = np.arange(len(order)) - offsets_of(np.bincount(rows[order]))[rows[order]]
        order, ranks = order[ranks < count], ranks[ranks < count]
        cosines = np.full((len(asking), count), -np.inf, np.float32)
        others = np.repeat(asking[:, None], count, axis=1)
        cosines[rows[order], ranks] = values[order]
        others[rows[order], ranks] = self._members[columns[order]]
        return asking, cosines, others

    def _visits(self, own: Array) -> Iterator[tuple[int, Array]]:
        """Each cell, with the rows that look in it."""
        probed = np.concatenate(
            [
                np.argpartition(own[block] @ self._centres, -self._probes)[
                    :, -self._probes :
                ].copy()
                for block in row_blocks(len(own), _TILE)
            ]
        ).ravel()
        rows = np.argsort(probed, kind="stable") // self._probes
        for cell, (start, end) in enumerate(pairwise(offsets_of(np.bincount(probed)).tolist())):
            for first in range(start, end, _TILE):
                yield cell, rows[first : min(first + _TILE, end)]
