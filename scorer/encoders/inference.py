"""A cross-encoder that judges whether one text follows from another, or contradicts it."""

from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from math import ceil

import numpy as np

from indexer.arrays import Array
from indexer.threads import cached_property
from scorer.encoders.files import INFERENCE, LABELS, EncoderSpec, encoder_files
from scorer.encoders.session import Session, in_calls

_WINDOW = 126
"""Word pieces of each text that are read together. The model learnt from sentences."""
_MOST_PIECES, _MOST_CHARACTERS = 256, 3000


class Judge:
    def __init__(self, spec: EncoderSpec = INFERENCE) -> None:
        self._files = encoder_files(spec)

    @cached_property
    def _session(self) -> Session:
        """It takes most of a second to load, and many runs have no pair that needs it."""
        session = Session(self._files)
        session.tokenizer.encode_special_tokens = True  # so that a text cannot spell a marker
        return session

    @cached_property
    def _gap(self) -> list[int]:
        markers: list[int] = self._session.tokenizer.encode("", "").ids
        return markers[1:-1]

    def ask(self, questions: Sequence[tuple[str, str]]) -> Callable[[], Array]:
        """Start reading each premise and claim, on every core. Call the result to wait.

        It gives (question, label): a logit for each of `LABELS`, or NaN for texts that are too
        long to be read together.
        """
        by_length = defaultdict(list)
        for number, question in enumerate(questions):
            if sum(map(len, question)) <= _MOST_CHARACTERS:
                # The model knows few words in capitals.
                texts = (text.lower() if text.isupper() else text for text in question)
                marked = self._marked(*map(self._pieces, texts))
                if len(marked) <= _MOST_PIECES:
                    by_length[len(marked)].append([number, *marked])
        batches = _batches(by_length)
        outputs = self._session.start([batch[:, 1:].copy() for batch in batches])

        def finish() -> Array:
            logits = np.full((len(questions), len(LABELS)), np.nan, dtype=np.float32)
            for batch, output in zip(batches, outputs, strict=True):
                logits[batch[:, 0]] = output[:, : len(LABELS)]
            return logits

        return finish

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
                    marked = self._marked(premise, claim)
                    by_length[len(marked)].append([number, side, len(sections), *marked])
        batches = _batches(by_length)
        outputs = session.start([batch[:, 3:].copy() for batch in batches])

        def finish() -> Array:
            means = np.zeros((len(pairs), 2, session.width), dtype=np.float32)
            for batch, output in zip(batches, outputs, strict=True):
                np.add.at(means, (batch[:, 0], batch[:, 1]), output / batch[:, 2:3])
            return means

        return finish

    def _marked(self, premise: list[int], claim: list[int]) -> list[int]:
        return [self._session.opening, *premise, *self._gap, *claim, self._session.closing]

    def _pieces(self, text: str) -> list[int]:
        plain = text.encode(errors="replace").decode().replace("<", "< ")
        ids: list[int] = self._session.tokenizer.encode(plain, add_special_tokens=False).ids
        return ids


def _batches(by_length: Mapping[int, list[list[int]]]) -> list[Array]:
    """Rows of one length go together, so that nothing is padded."""
    return [
        part
        for length, rows in sorted(by_length.items(), reverse=True)
        for part in in_calls(rows, length)
    ]


def _sections(first: list[int], second: list[int]) -> list[tuple[list[int], list[int]]]:
    """Both texts in as many equal parts. A text that fits the window is whole in every part."""
    count = ceil(max(len(first), len(second)) / _WINDOW)

    def parts(pieces: list[int]) -> list[list[int]]:
        if len(pieces) <= _WINDOW:
            return [pieces] * count
        return [part.tolist() for part in np.array_split(pieces, count)]

    return list(zip(parts(first), parts(second), strict=True))
