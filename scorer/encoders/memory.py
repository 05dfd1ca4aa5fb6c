"""Keeping recent texts' encodings, for work in which a text is in many pairs."""

from collections.abc import Iterator, Sequence
from itertools import pairwise

import numpy as np
from cachetools import LRUCache

from indexer.arrays import offsets_of
from scorer.encoders.protocol import LEVELS, Awaited, Encoder, Encoding, Places, Tokens

MOST_BYTES = 1_200_000_000
"""About half a million words."""


class RememberingEncoder:
    """Gives the same encodings as the encoder that it wraps, to the bit. For one thread."""

    def __init__(self, encoder: Encoder, most_bytes: int = MOST_BYTES) -> None:
        self.spec, self.width, self._encoder = encoder.spec, encoder.width, encoder
        self._recent: LRUCache[object, Encoding] = LRUCache(most_bytes, _size)

    def split(self, text: str) -> list[str]:
        return self._encoder.split(text)

    def start(self, texts: Sequence[Tokens], wanted: Sequence[Places] = ()) -> Awaited:
        wanted = wanted or [()] * len(texts)
        keys = [(" ".join(text), *places) for text, places in zip(texts, wanted, strict=True)]
        known = {key: self._recent[key] for key in keys if key in self._recent}
        new = [at for at, key in enumerate(keys) if key not in known]
        await_new = self._encoder.start([texts[at] for at in new], [wanted[at] for at in new])

        def finish() -> Encoding:
            packed = _packed(await_new(), [len(wanted[at]) for at in new])
            known.update(zip((keys[at] for at in new), packed, strict=True))
            for key, encoding in known.items():
                if _size(encoding) <= self._recent.maxsize:
                    self._recent[key] = encoding
            return _joined([known[key] for key in keys])

        return finish


def _packed(whole: Encoding, lengths: Sequence[int]) -> Iterator[Encoding]:
    """Each text's own copy, with its states in two bytes."""
    for text, (start, end) in enumerate(pairwise(offsets_of(lengths).tolist())):
        states = (whole.states[start:end] * LEVELS).astype(np.int16)
        yield Encoding(states, whole.salience[start:end].copy(), whole.embeddings[[text]])


def _joined(packed: Sequence[Encoding]) -> Encoding:
    states = np.concatenate([encoding.states for encoding in packed], dtype=np.float32)
    states *= 1 / LEVELS
    return Encoding(
        states,
        np.concatenate([encoding.salience for encoding in packed]),
        np.concatenate([encoding.embeddings for encoding in packed]),
    )


def _size(encoding: Encoding) -> int:
    return encoding.states.nbytes + encoding.embeddings.nbytes
