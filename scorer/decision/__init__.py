"""The one policy: score, differences and judge in; decision, relation and reasons out.

`policy` has every rule. `evidence` gathers what it reads, and `reasons` puts its answer in words.
"""

from scorer.decision.outcomes import (
    THRESHOLD,
    Conflict,
    Decision,
    Reason,
    Relation,
    check_threshold,
)
from scorer.decision.policy import decide

__all__ = ["THRESHOLD", "Conflict", "Decision", "Reason", "Relation", "check_threshold", "decide"]
