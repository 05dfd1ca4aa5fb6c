"""A cross-encoder that judges whether one text follows from another, or contradicts it."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from math import ceil

import numpy as np

from indexer.arrays import Array
from scorer.encoders.files import INFERENCE, EncoderSpec
from scorer.encoders.session import Session, in_calls

LABELS = ("contradiction", "entailment", "neutral")
_WINDOW = 126
"""Word pieces of each text that are read together. The model learnt from sentences."""


class Judge:
    def __init__(self, spec: EncoderSpec = INFERENCE) -> None:
        self._session = Session(spec)

    def start(self, pairs: Sequence[tuple[str, str]]) -> Callable[[], Array]:
        """Start reading each pair both ways, on every core. Call the result to wait.

        It gives (pair, premise's side, output): a logit for each of `LABELS`, then the state
        that they come from. Long texts are read in matching sections, and the outputs averaged.
        """
        session, by_length = self._session, defaultdict(list)
        for number, pair in enumerate(pairs):
            sections = _sections(*map(self._pieces, pair))
            for section in sections:
                for side, (premise, claim) in enumerate([section, section[::-1]]):
                    gap = [session.closing] * 2
                    marked = [session.opening, *premise, *gap, *claim, session.closing]
                    by_length[len(marked)].append([number, side, len(sections), *marked])
        batches = [
            part
            for length, rows in sorted(by_length.items(), reverse=True)
            for part in in_calls(rows, length)
        ]
        outputs = session.start([batch[:, 3:].copy() for batch in batches])

        def finish() -> Array:
            means = np.zeros((len(pairs), 2, session.width), dtype=np.float32)
            for batch, output in zip(batches, outputs, strict=True):
                np.add.at(means, (batch[:, 0], batch[:, 1]), output / batch[:, 2:3])
            return means

        return finish

    def _pieces(self, text: str) -> list[int]:
        # Spaced out, so that a text cannot spell one of the tokenizer's own markers.
        plain = text.encode(errors="replace").decode().replace("<", "< ")
        ids: list[int] = self._session.tokenizer.encode(plain, add_special_tokens=False).ids
        return ids


def _sections(first: list[int], second: list[int]) -> list[tuple[list[int], list[int]]]:
    """Both texts in as many equal parts. A text that fits the window is whole in every part."""
    count = ceil(max(len(first), len(second)) / _WINDOW)

    def parts(pieces: list[int]) -> list[list[int]]:
        if len(pieces) <= _WINDOW:
            return [pieces] * count
        return [part.tolist() for part in np.array_split(pieces, count)]

    return list(zip(parts(first), parts(second), strict=True))
