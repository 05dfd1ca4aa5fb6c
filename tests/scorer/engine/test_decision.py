import pytest

from scorer import Conflict, Decision, Result, Scorer
from scorer.text.spans import Span

DENIAL = (Conflict("negation", Span("is", 0, 2), Span("is not", 0, 6)),)


@pytest.mark.parametrize(
    ("score", "conflicts", "warnings", "expected"),
    [
        (4.0, (), (), "match"),
        (3.99, (), (), "different"),
        (4.8, DENIAL, (), "conflict"),
        (1.0, DENIAL, (), "conflict"),
        (4.8, DENIAL, ("The first text has no words.",), "unreadable"),
    ],
)
def test_a_match_needs_the_score_no_conflict_and_no_warning(score, conflicts, warnings, expected):
    assert Result(score, (0, 5), conflicts, warnings).decision == expected


def test_another_threshold_moves_only_the_cut():
    assert Result(3.5, (0, 5), (), ()).decide(3.5) is Decision.MATCH
    assert Result(3.5, (0, 5), DENIAL, ()).decide(3.5) is Decision.CONFLICT


def test_every_job_gives_one_decision_and_still_lists_a_conflict(tmp_path):
    scorer = Scorer.load(store=tmp_path / "store", create=True)
    claim, denial = "The lift is working today.", "The lift is not working today."
    notices = scorer.collection("notices", create=True)
    notices.add([denial, claim])
    why = scorer.explain(claim, denial)
    (listed,) = scorer.pairs([claim, denial], threshold=0)
    assert why.decision is listed.decision is Decision.CONFLICT
    assert [hit.decision for hit in notices.search(claim)] == ["match", "conflict"]
    assert scorer.dedupe([claim, denial], threshold=0).kept == (1, 2)
    assert "in conflict" in why._repr_html_()
