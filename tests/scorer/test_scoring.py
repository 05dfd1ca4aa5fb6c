import itertools

import numpy as np
import pandas as pd
import pytest

from samples import SENTENCES
from scorer import Columns, InputError, KnowledgeBaseWarning, Scorer, StoreError, info


@pytest.mark.parametrize(
    ("text", "closer", "further"),
    [
        ("A physician bought a car.", "A doctor purchased a vehicle.", "A doctor sold his house."),
        ("The gate is locked.", "The gate has been locked.", "The gate is not locked."),
        ("Six people were hurt.", "6 people were hurt.", "Sixty people were hurt."),
        ("How do I reset my password?", "How can I change my password?", "How do I boil eggs?"),
    ],
)
def test_meaning_orders_the_scores(scorer, text, closer, further):
    assert scorer.score(text, closer).score > scorer.score(text, further).score + 0.3


def test_the_scale_is_the_sts_scale(scorer):
    assert scorer.score("Tulips open in April", "The invoice is overdue").score < 1
    assert scorer.score("The shop closes at noon.", "The store shuts at noon.").score > 4


def test_pairs_are_read_lazily(scorer):
    endless = zip(itertools.cycle(SENTENCES), map(str, itertools.count()))
    assert len(list(itertools.islice(scorer.score_pairs(endless), 3))) == 3


@pytest.mark.parametrize("pairs", [["one", "two"], [("only",)], [("a", ["b"])]])
def test_what_is_not_a_pair_is_refused(scorer, pairs):
    with pytest.raises(InputError, match="row 1"):
        list(scorer.score_pairs(pairs))


def test_a_frame_keeps_its_rows_index_and_columns(scorer):
    frame = pd.DataFrame(
        {"ours": SENTENCES[:3], "theirs": [SENTENCES[1], None, np.nan], "score": [1, 2, 3]},
        index=[7, 7, 2],
    )
    scored = scorer.score_frame(frame, columns=Columns("ours", "theirs"))
    pd.testing.assert_frame_equal(scored[frame.columns], frame)
    expected = [scorer.score(*SENTENCES[:2]).score, 0, 0]
    assert scored["samesense_score"].tolist() == pytest.approx(expected, abs=1e-3)
    assert ["blank" in warning for warning in scored["warnings"]] == [False, True, True]


def test_a_model_says_so_when_given_another_knowledge_base(small_store):
    with pytest.warns(KnowledgeBaseWarning, match="another knowledge base"):
        scorer = Scorer.load(store=small_store)
    assert scorer.score("A dog barks.", "A puppy is barking.").score > 3


def test_the_shipped_model_was_trained_with_the_shipped_starter(recwarn):
    assert info(verify=True).store == "starter"
    assert not recwarn.list


def test_the_environment_names_the_store(tmp_path, monkeypatch):
    monkeypatch.setenv("SAMESENSE_STORE", str(tmp_path))
    with pytest.raises(StoreError, match="no manifest"):
        Scorer.load()
