"""A linear-chain conditional random field that labels each word with a place in another text."""

from dataclasses import dataclass
from pathlib import Path
from typing import Self

import numpy as np
from safetensors.numpy import load_file

from indexer.arrays import Array

_FARTHEST_JUMP = 4
TRANSITIONS = 2 * _FARTHEST_JUMP + 4


@dataclass(frozen=True)
class Evidence:
    """What speaks for each label of each word."""

    linked: Array
    """(word, place in the other text, feature)."""
    unlinked: Array
    """(word, feature)."""


@dataclass(frozen=True)
class Crf:
    linked: Array
    unlinked: Array
    transitions: Array

    @classmethod
    def load(cls, path: Path) -> Self:
        return cls(**load_file(path))

    def potentials(self, evidence: Evidence) -> tuple[Array, Array]:
        """The scores of (word, label) and of (label, next label). The last label is no link."""
        emissions = [evidence.linked @ self.linked, evidence.unlinked @ self.unlinked]
        kinds = transition_kinds(evidence.linked.shape[1])
        return np.column_stack(emissions), self.transitions[kinds]

    def links(self, evidence: Evidence) -> Array:
        """The best labelling of the whole text, as a table of words by places."""
        emissions, transitions = self.potentials(evidence)
        table: Array = best_path(emissions, transitions)[:, None] == np.arange(len(transitions) - 1)
        return table


def transition_kinds(places: int) -> Array:
    """For each label and the next: the length of the jump, or which of them is no link."""
    labels = np.arange(places + 1)
    kinds: Array = (
        np.clip(labels - labels[:, None], -_FARTHEST_JUMP, _FARTHEST_JUMP) + _FARTHEST_JUMP
    )
    kinds[-1], kinds[:, -1], kinds[-1, -1] = range(TRANSITIONS - 3, TRANSITIONS)
    return kinds


def best_path(emissions: Array, transitions: Array) -> Array:
    """Viterbi's algorithm."""
    scores, came_from = emissions[0], []
    for emission in emissions[1:]:
        steps = scores[:, None] + transitions
        came_from.append(steps.argmax(axis=0))
        scores = steps.max(axis=0) + emission
    path = [scores.argmax()]
    for previous in reversed(came_from):
        path.append(previous[path[-1]])
    return np.array(path[::-1])
