"""How far the judge's outputs are from what is known of a batch, which it read in both orders."""

from typing import NamedTuple

import torch

functional = torch.nn.functional

TURNED = [0, 1, 2, 4, 3, 5, 6]
"""The outputs are a grade, the log odds of a match and a logit for each relation. With the texts
in the other order, "more" and "less" change places."""

_GRADE, _TAUGHT = 1.5, 0.3


class Targets(NamedTuple):
    grades: torch.Tensor
    matches: torch.Tensor
    possible: torch.Tensor
    taught: torch.Tensor | None
    """The untuned judge's probabilities for the possible relations. Without them, any share of
    the probability among those relations is as good as another."""


def taught_relations(
    forward: torch.Tensor, backward: torch.Tensor, possible: torch.Tensor
) -> torch.Tensor:
    """From two readings' logits of contradiction, entailment and neutral, softened."""
    forward, backward = (forward / 1.5).softmax(1), (backward / 1.5).softmax(1)
    conflict = (forward[:, 0] * backward[:, 0]).sqrt()
    ahead, back = forward[:, 1], backward[:, 1]
    ways = [ahead * back, ahead * (1 - back), (1 - ahead) * back, (1 - ahead) * (1 - back)]
    same, more, less, neither = (way * (1 - conflict) for way in ways)
    shares = (torch.stack([same, more, less, conflict, neither], dim=1) + 1e-4) * possible
    return shares / shares.sum(1, keepdim=True)


def loss(outputs: torch.Tensor, targets: Targets) -> torch.Tensor:
    """An output that is within its bounds costs nothing."""
    grade, match, relations = outputs[:, 0], outputs[:, 1], outputs[:, 2:].log_softmax(1)
    nearest_grade = grade.detach().clamp(targets.grades[:, 0], targets.grades[:, 1])
    allowed = relations.masked_fill(~targets.possible, -1e4)
    taught = allowed.detach().softmax(1) if targets.taught is None else targets.taught
    # A pair that is read as the same is a match, as far as its label allows.
    least, most = targets.matches.unbind(1)
    nearest_match = match.detach().sigmoid().clamp(taught[:, 0].clamp(least, most), most)
    return (
        _GRADE * functional.huber_loss(grade, nearest_grade)
        + functional.binary_cross_entropy_with_logits(match, nearest_match)
        - allowed.logsumexp(1).mean() * (1 - _TAUGHT)
        - (relations * taught).sum(1).mean() * _TAUGHT
    )
