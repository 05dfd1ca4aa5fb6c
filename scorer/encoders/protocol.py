"""What the rest of the package may ask of an encoder, be it a transformer or a table of vectors."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import Protocol

import numpy as np

from indexer.arrays import Array, unit_rows
from indexer.parallel import batches, one_ahead
from scorer.encoders.files import EncoderSpec

LEVELS = 1 << 14
"""States are rounded to this many steps, so that two bytes hold one exactly."""

Tokens = Sequence[str]
Places = Sequence[int]
Awaited = Callable[[], "Encoding"]
"""Call it to wait for the result."""


@dataclass(frozen=True)
class Encoding:
    """What the encoder made of some texts."""

    states: Array
    """(token, layer, width), as `to_unit_length` leaves them."""
    salience: Array
    """(token,): the length that the last layer's state had."""
    embeddings: Array
    """(text, width): one vector for each whole text, of any length."""


class Encoder(Protocol):
    spec: EncoderSpec
    """Which encoder this is, and the layers that its states come from."""
    width: int
    """Of a text's vector. A state may have another."""

    def split(self, text: str) -> list[str]:
        """The tokens of a text, in the form that `start` takes."""

    def start(self, texts: Sequence[Tokens], wanted: Sequence[Places] = ()) -> Awaited:
        """Start encoding texts of any length. No text's encoding depends on the others.

        `wanted` has, for each text, the tokens whose states to keep. Without it, none are kept.
        """


def embeddings(encoder: Encoder, texts: Iterable[str]) -> Array:
    """A unit vector for each text."""
    started = (
        encoder.start(list(map(encoder.split, batch)))
        for batch in batches(texts, lambda text: len(text) + 10, 40_000)
    )
    return np.concatenate([unit_rows(wait().embeddings) for wait in one_ahead(started)])


def to_unit_length(states: Array) -> Array:
    """Scale states to length 1 and round them, in place. Return the lengths that they had."""
    lengths: Array = np.sqrt(np.einsum("tlw,tlw->tl", states, states))
    states *= LEVELS / lengths[:, :, None]
    np.rint(states, out=states)
    states *= 1 / LEVELS
    return lengths
