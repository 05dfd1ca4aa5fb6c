"""Latent Semantic Analysis: a truncated SVD of the positive PMI table."""

import numpy as np
from scipy.sparse import csr_array
from sklearn.utils.extmath import randomized_svd

from indexer.arrays import Array
from indexer.progress import Progress
from indexer.stores.arrays import ArrayFolder

DIMENSIONS = 500


def build_lsa(statistics: ArrayFolder, progress: Progress) -> tuple[Array, Array]:
    progress("Building the LSA space", 0, 1)
    terms = statistics["common_terms"]
    pmi = csr_array(
        (
            statistics["pmi.values"].astype(np.float32),
            statistics["pmi.terms"].astype(np.int32),
            statistics["pmi.offsets"].astype(np.int32),
        ),
        shape=(len(terms), len(terms)),
    )
    left, singular_values, _ = randomized_svd(
        pmi, min(DIMENSIONS, len(terms)), n_iter=4, random_state=0
    )
    progress("Building the LSA space", 1, 1)
    return terms, left * np.sqrt(singular_values)
