"""What a sentence-transformers model does around its transformer, from prompt to last module."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from indexer.arrays import Array, unit_rows

NORMALIZE = "Normalize"
ACTIVATIONS: dict[str, Callable[[Array], Array]] = {
    "Identity": lambda values: values,
    "Tanh": np.tanh,
    "ReLU": lambda values: np.maximum(values, 0),
    "Sigmoid": lambda values: (1 + np.tanh(values / 2)) / 2,
}

POOLINGS: dict[str, Callable[[Array, Array], Array]] = {
    "cls": lambda states, _: states[0] * len(states),
    "max": lambda states, _: states.max(axis=0),
    "mean": lambda states, _: states.sum(axis=0),
    "mean_sqrt_len_tokens": lambda states, _: states.sum(axis=0) * len(states) ** 0.5,
    "weightedmean": lambda states, places: (states * places / places.mean()).sum(axis=0),
    "lasttoken": lambda states, _: states[-1] * len(states),
}
"""From (position, window, width) states to a row for each window. All but `max` are multiplied by
the window's length, so that the windows of a long text can be averaged."""


@dataclass(frozen=True)
class Modules:
    """The defaults are those of the shipped multilingual encoder."""

    root: str = ""
    """The subfolder of the transformer's files, with its slash."""
    window: int = 128
    """How many word pieces are read together, the prompt and the two markers included."""
    prompt: str = ""
    lower_case: bool = False
    pooling: tuple[str, ...] = ("mean",)
    """Their results are joined end to end."""
    pools_prompt: bool = True
    head: tuple[tuple[str, str], ...] = ()
    """In order: a dense layer's activation and its weights' file, or `NORMALIZE` and nothing."""
    dimensions: int | None = None
    """How many of the last module's outputs to keep, if not all."""
    tokenizer: tuple[tuple[str, str, bool | None], ...] = ()
    """A part of the tokenizer, a setting and its value, where `tokenizer.json` is overruled."""

    @classmethod
    def from_dict(cls, declared: Mapping[str, Any]) -> Self:
        lists = {"pooling": tuple(declared["pooling"]), "head": tuple(map(tuple, declared["head"]))}
        lists["tokenizer"] = tuple(map(tuple, declared.get("tokenizer", ())))
        return cls(**{**declared, **lists})

    @property
    def files(self) -> list[str]:
        """Those that are compiled: the transformer's three, and then the dense layers'."""
        own = ("config.json", "tokenizer.json", "model.safetensors")
        return [*(self.root + name for name in own), *(file for _, file in self.head if file)]


class Pool:
    """Gathers the last states of some texts' windows into a vector for each text."""

    def __init__(self, modes: tuple[str, ...], texts: int, width: int, skipped: int = 0) -> None:
        self._skipped = skipped
        self._counts = np.zeros((texts, 1), dtype=np.float32)
        self._totals = [
            (mode, np.full((texts, width), -np.inf if mode == "max" else 0, dtype=np.float32))
            for mode in modes
        ]

    def add(self, texts: Array, states: Array) -> None:
        """`states` is (position, window, width), and `texts` says whose each window is."""
        start = min(self._skipped, len(states) - 1)
        places = np.arange(start + 1, len(states) + 1, dtype=np.float32)[:, None, None]
        for mode, totals in self._totals:
            gather = np.maximum if mode == "max" else np.add
            gather.at(totals, texts, POOLINGS[mode](states[start:], places))
        np.add.at(self._counts, texts, len(places))

    def vectors(self) -> Array:
        return np.hstack([its if m == "max" else its / self._counts for m, its in self._totals])


def through_head(vectors: Array, modules: Modules, weights: Mapping[str, Array]) -> Array:
    """Pooled vectors, after the modules that follow pooling. `weights` has `FILE.linear.*`."""
    for kind, file in modules.head:
        if kind == NORMALIZE:
            vectors = unit_rows(vectors)
        else:
            # Not a matrix product, whose rounding would depend on the size of the batch.
            products = np.einsum("ti,oi->to", vectors, weights[f"{file}.linear.weight"])
            vectors = ACTIVATIONS[kind](products + weights.get(f"{file}.linear.bias", 0))
    return vectors[:, : modules.dimensions]
