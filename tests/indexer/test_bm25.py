import numpy as np
import pytest

from indexer.arrays import largest
from indexer.stores import bm25


def test_lengths_are_quantised_as_lucene_does():
    lengths = np.array([1, 23, 24, 39, 40, 41, 100, 1000])
    # 100: 76 is 1001100 in binary, kept as 1001000 = 72. 1000: 976 is kept as 960.
    assert bm25.stored_lengths(lengths).tolist() == [1, 23, 24, 39, 40, 40, 96, 984]


def test_a_terms_score():
    idf = bm25.idf(np.array([2]), articles=9)  # ln(1 + 7.5 / 2.5)
    norms = bm25.inverse_norms(np.array([20]), mean_length=10)  # 1.2 * (0.25 + 0.75 * 2) = 2.1
    assert bm25.term_scores(idf, np.array([3]), norms) == pytest.approx(np.log(4) * 3 / 5.1)


def test_ties_at_the_cut_go_to_the_earliest():
    assert largest(np.array([1, 2, 9, 2, 2, 0]), 3).tolist() == [1, 2, 3]


def test_a_query_with_too_many_terms_keeps_the_weightiest(starter):
    unknown = [f"qqz{number}" for number in range(2000)]
    query = bm25.query_of([*unknown, "guitar", "guitar"], starter)
    assert len(query) == bm25.MAX_QUERY_TERMS
    assert query["guitar"] == 2
