"""Which judge a system reads, and about which pairs."""

import numpy as np
import pytest

from indexer.errors import InputError
from scorer.encoders import JUDGE, TUNED_JUDGE
from scorer.engine.extraction import Extractor
from scorer.learners.documents_predictor import FIRST_COLUMNS, VIEWS, DocumentPredictor
from scorer.learning import starting_point
from scorer.systems import System

NEEDED = ["embedding", "lexical", "conflicts", "edits", "judgement"]


def declared(*groups, **keys):
    features = [*NEEDED, *groups]
    return System.from_dict({"name": "x", "features": features, "learner": {"name": "m5"}, **keys})


@pytest.mark.parametrize("name", ["default", "precise"])
def test_training_from_scratch_reads_no_judge_that_has_learnt_from_our_labels(name):
    assert starting_point(None, name, from_scratch=False).system.judge == TUNED_JUDGE
    assert starting_point(None, name, from_scratch=True).judge == JUDGE


def test_a_system_has_one_judge():
    assert (declared("judge").judge, declared().judge) == (TUNED_JUDGE, JUDGE)
    untuned = {"repository": JUDGE.repository, "revision": JUDGE.revision, "layers": []}
    for groups, keys in ((["judge", "inference"], {}), (["judge"], {"judge": untuned})):
        with pytest.raises(InputError, match="one judge"):
            declared(*groups, **keys)


@pytest.mark.parametrize(("name", "asked"), [("default", [1, 0]), ("precise", [1, 1])])
def test_only_precise_has_distant_pairs_judged(name, asked):
    extractor = Extractor.open(System.named(name), None)
    pairs = [
        ("The shop shuts at noon.", "The store closes at midday."),
        ("Otters swim.", "Tax law"),
    ]
    assert extractor.table(pairs)[:, extractor.names.index("judgement.asked")].tolist() == asked


@pytest.mark.parametrize(
    ("earlier", "words", "wanted"),
    [(2, 200, 1), (2, 400, 0.15 * 1 + 0.85 * 3.9 * 0.6), (4.4, 400, 4.4)],
)
def test_a_text_longer_than_any_in_training_falls_back_towards_the_cosine(earlier, words, wanted):
    ones = np.ones(len(VIEWS))
    arrays = {"mean": ones, "deviation": ones, "slopes": 0 * ones, "intercept": np.zeros(1)}
    arrays |= {"line": np.array([0, 1]), "longest": np.log([200])}
    row = dict.fromkeys([*FIRST_COLUMNS, *VIEWS], np.log(words))
    row |= {"earlier_score": earlier, "embedding.cosine": 0.6}
    (score,) = DocumentPredictor(arrays).predict(np.array([list(row.values())]))
    assert score == pytest.approx(wanted)
