"""Word states in context, from a two-way LSTM that was trained as a language model."""

from collections.abc import Mapping, Sequence
from functools import cache
from typing import NamedTuple

import numpy as np

from indexer.arrays import Array, unit_rows
from indexer.stores import STARTER, KnowledgeBase, store_at
from scorer.aligners.editions import NEWEST, load_edition
from scorer.analysis.words import word_vectors

WIDTH = 128


class Trace(NamedTuple):
    """Arrays of (step, ..., width). Training needs more than the states."""

    states: Array
    cells: Array
    gates: Array
    """Input, forget and output gates and the candidate, side by side, after their activations."""


def inputs_for(words: Sequence[str]) -> Array:
    """Always from the starter: the weights fit its axes, which no other store's LSA shares."""
    vectors: Array = word_vectors(_starter(), "lsa", words, WIDTH) * np.float32(np.sqrt(WIDTH))
    return vectors


def read(weights: Mapping[str, Array], direction: str, inputs: Array) -> Trace:
    """Run one direction's LSTM over (step, ..., width) inputs, from the first step on."""
    gates = inputs @ weights[f"{direction}.input"] + weights[f"{direction}.bias"]
    recurrent = weights[f"{direction}.recurrent"]
    width = len(recurrent)
    states, cells = np.zeros((2, len(inputs) + 1, *inputs.shape[1:-1], width), dtype=gates.dtype)
    for step, gate in enumerate(gates):
        gate += states[step] @ recurrent
        gate[..., : 3 * width] = 0.5 + 0.5 * np.tanh(0.5 * gate[..., : 3 * width])  # the sigmoid
        gate[..., 3 * width :] = np.tanh(gate[..., 3 * width :])
        let_in, keep, let_out, candidate = (
            gate[..., n * width : (n + 1) * width] for n in range(4)
        )
        cells[step + 1] = keep * cells[step] + let_in * candidate
        states[step + 1] = let_out * np.tanh(cells[step + 1])
    return Trace(states[1:], cells[1:], gates)


def states(inputs: Array, edition: str = NEWEST["bilstm"]) -> Array:
    """A unit vector for each word of one text: its forward and backward states, joined."""
    forward = read(_shipped(edition), "forward", inputs).states
    backward = read(_shipped(edition), "backward", inputs[::-1]).states[::-1]
    return unit_rows(np.hstack([forward, backward]))


@cache
def _shipped(edition: str) -> dict[str, Array]:
    weights = load_edition("bilstm", edition)
    return {name: array.astype(np.float32) for name, array in weights.items()}


@cache
def _starter() -> KnowledgeBase:
    return store_at(STARTER).knowledge_base()
