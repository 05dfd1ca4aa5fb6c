import pytest

from scorer import Conflict, Decision, Result, Scorer
from scorer.text.spans import Span

NEGATION = (Conflict("negation", Span("is", 0, 2), Span("is not", 0, 6)),)


@pytest.mark.parametrize(
    ("score", "conflicts", "warnings", "expected"),
    [
        (4.0, (), (), "match"),
        (3.99, (), (), "different"),
        (4.8, NEGATION, (), "conflict"),
        (1.0, NEGATION, (), "conflict"),
        (4.8, NEGATION, ("The first text has no words.",), "unreadable"),
    ],
)
def test_a_match_needs_the_score_no_conflict_and_no_warning(score, conflicts, warnings, expected):
    assert Result(score, (0, 5), conflicts, warnings).decision == expected


def test_another_threshold_moves_only_the_cut():
    assert Result(3.5, (0, 5), (), ()).decide(3.5) is Decision.MATCH
    assert Result(3.5, (0, 5), NEGATION, ()).decide(3.5) is Decision.CONFLICT


def test_every_job_gives_one_decision_and_still_lists_a_conflict(tmp_path):
    scorer = Scorer.load(store=tmp_path / "store", create=True)
    claim, negation = "The lift is working today.", "The lift is not working today."
    notices = scorer.collection("notices", create=True)
    notices.add([negation, claim])
    why = scorer.explain(claim, negation)
    (listed,) = scorer.pairs([claim, negation], threshold=0)
    assert why.decision is listed.decision is Decision.CONFLICT
    assert [hit.decision for hit in notices.search(claim)] == ["match", "conflict"]
    assert scorer.dedupe([claim, negation], threshold=0).kept == (1, 2)
    assert "in conflict" in why._repr_html_()
