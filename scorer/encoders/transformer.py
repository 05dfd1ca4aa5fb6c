"""Running a transformer over tokenised texts of any length."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import chain, pairwise
from math import ceil
from typing import NamedTuple

import numpy as np

from indexer.arrays import Array, offsets_of
from indexer.text.tokens import folded_tokens
from scorer.encoders.files import EncoderSpec, encoder_files
from scorer.encoders.protocol import Awaited, Encoding, Places, Tokens, to_unit_length
from scorer.encoders.session import Session, in_calls

WINDOW = 254
"""Word pieces encoded together: with the two markers, the peer's own limit of 256."""


class _Batch(NamedTuple):
    texts: Array
    """(window,): the text that each window is from."""
    positions: Array
    """(window, length): where its pieces are among all the pieces."""


class TransformerEncoder:
    def __init__(self, spec: EncoderSpec) -> None:
        self.spec = spec
        self._files = encoder_files(spec)
        self.session = Session(self._files)
        self._tokenizer, self.width = self.session.tokenizer, self.session.width
        self._opening, self._closing = self.session.opening, self.session.closing
        self._unknown = self._tokenizer.encode("[UNK]").ids[1]
        self._sentence_ends = {self._tokenizer.token_to_id(mark) for mark in ".!?"}
        self._pieces_of = lru_cache(maxsize=1 << 13)(self._split)
        self._window = WINDOW

    def split(self, text: str) -> list[str]:
        return folded_tokens(text)

    def start(self, texts: Sequence[Tokens], wanted: Sequence[Places] = ()) -> Awaited:
        """Start encoding texts on every core. A token's state is the sum over its word pieces."""
        split = [self._pieces_of(token) for token in chain.from_iterable(texts)]
        token_offsets = offsets_of([len(ids) for ids in split])
        text_offsets = offsets_of([len(text) for text in texts])
        pieces = np.fromiter(chain.from_iterable(split), dtype=np.int64)
        batches = self._batches(pieces, token_offsets[text_offsets])
        inputs = [self._marked(pieces[batch.positions]) for batch in batches]
        outputs = self.session.start(inputs)

        def finish() -> Encoding:
            kept = np.fromiter(chain.from_iterable(wanted), dtype=np.int64)
            kept += np.repeat(text_offsets[: len(wanted)], np.fromiter(map(len, wanted), int))
            starts, ends = token_offsets[kept], token_offsets[kept + 1]
            rows = _rows_with_first(starts, len(pieces))
            states = np.empty((len(pieces), len(self.spec.layers), self.width), dtype=np.float32)
            totals = np.zeros((len(texts), self.width), dtype=np.float32)
            counts = np.zeros((len(texts), 1), dtype=np.float32)
            for batch, output in zip(batches, outputs, strict=True):
                if wanted:
                    states[rows[batch.positions.T]] = output[1:-1]
                np.add.at(totals, batch.texts, output[:, :, -1].sum(axis=0))
                np.add.at(counts, batch.texts, len(output))
            for token in np.flatnonzero(ends - starts > 1):
                states[token] = states[rows[starts[token] : ends[token]]].sum(axis=0)
            states = states[: len(kept)]
            salience = to_unit_length(states)[:, -1]
            return Encoding(states, salience, totals / np.maximum(counts, 1))

        return finish

    def _batches(self, pieces: Array, text_offsets: Array) -> list[_Batch]:
        """Windows of equal length go together, so that nothing is padded."""
        windows_by_length = defaultdict(list)
        for text, span in enumerate(pairwise(text_offsets.tolist())):
            for start, end in self._windows(pieces, *span):
                windows_by_length[end - start].append((text, start))
        # Sorted, so that a long text's windows are always added up in one order.
        return [
            _Batch(texts=part[:, 0], positions=part[:, 1:] + np.arange(length))
            for length, windows in sorted(windows_by_length.items(), reverse=True)
            for part in in_calls(windows, length)
        ]

    def _windows(self, pieces: Array, start: int, end: int) -> Iterator[tuple[int, int]]:
        """Cut a long text into even windows, at the end of a sentence where one is near."""
        while end - start > self._window:
            cut = start + (end - start) // ceil((end - start) / self._window)
            nearby = range(cut, (start + cut) // 2, -1)
            cut = next((at for at in nearby if pieces[at - 1] in self._sentence_ends), cut)
            yield start, cut
            start = cut
        if end > start:
            yield start, end

    def _split(self, token: str) -> list[int]:
        ids: list[int] = self._tokenizer.encode(token, add_special_tokens=False).ids
        return ids or [self._unknown]

    def _marked(self, pieces: Array) -> Array:
        marked = np.empty((len(pieces), pieces.shape[1] + 2), dtype=np.int64)
        marked[:, 0], marked[:, 1:-1], marked[:, -1] = self._opening, pieces, self._closing
        return marked


def _rows_with_first(first: Array, count: int) -> Array:
    """A row for each piece. The wanted tokens' first pieces lead, so they need not be copied."""
    return np.argsort(np.concatenate([first, np.delete(np.arange(count), first)]))
