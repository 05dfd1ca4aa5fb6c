"""Running the encoder over tokenised texts of any length."""

import os
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import cache, lru_cache
from itertools import chain, pairwise
from math import ceil
from typing import NamedTuple

import numpy as np

from indexer.arrays import Array, offsets_of
from indexer.parallel import usable_cores
from scorer.encoder.files import EncoderSpec, encoder_files

WINDOW = 254
"""Word pieces encoded together: with the two markers, the peer's own limit of 256."""

_PIECES_A_CALL = 180
_MAX_THREADS = 8  # enough to outrun the one thread that computes features


@dataclass(frozen=True)
class Encoding:
    """What the encoder made of some texts. A token's state is the sum over its word pieces."""

    states: Array
    """(token, layer, width), scaled to length 1."""
    salience: Array
    """(token,): the length that the last layer's state had."""
    embeddings: Array
    """(text, width): the mean of the last layer, as sentence-transformers pools it."""


class _Batch(NamedTuple):
    texts: Array
    """(window,): the text that each window is from."""
    positions: Array
    """(window, length): where its pieces are among all the pieces."""


class Encoder:
    def __init__(self, spec: EncoderSpec) -> None:
        import onnxruntime
        from tokenizers import Tokenizer

        files = encoder_files(spec)
        self.spec = spec
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1  # whole batches in parallel scale better
        options.enable_mem_pattern = False  # it would keep a plan for every shape of batch
        self._session = onnxruntime.InferenceSession(
            files.graph, options, providers=["CPUExecutionProvider"]
        )
        self._width: int = self._session.get_outputs()[0].shape[-1]
        self._tokenizer = Tokenizer.from_file(str(files.tokenizer))
        self._tokenizer.no_padding()
        self._tokenizer.no_truncation()
        self._opening, self._closing = self._tokenizer.encode("").ids
        self._unknown = self._tokenizer.encode("[UNK]").ids[1]
        self._sentence_ends = {self._tokenizer.token_to_id(mark) for mark in ".!?"}
        self._pieces_of = lru_cache(maxsize=1 << 13)(self._split)

    def start(self, texts: Sequence[Sequence[str]], wanted: Array) -> Callable[[], Encoding]:
        """Start encoding texts, given as their tokens, on every core. Call the result to wait.

        `wanted` says whose states to keep, numbering all the texts' tokens end to end.
        No text's encoding depends on the others.
        """
        split = [self._pieces_of(token) for token in chain.from_iterable(texts)]
        token_offsets = offsets_of([len(ids) for ids in split])
        pieces = np.fromiter(chain.from_iterable(split), dtype=np.int64)
        batches = self._batches(pieces, token_offsets[offsets_of([len(text) for text in texts])])
        inputs = [self._marked(pieces[batch.positions]) for batch in batches]
        outputs = _threads(os.getpid()).map(self._run, inputs)

        def finish() -> Encoding:
            states = np.empty((len(pieces), len(self.spec.layers), self._width), dtype=np.float32)
            totals = np.zeros((len(texts), self._width), dtype=np.float32)
            counts = np.zeros((len(texts), 1), dtype=np.float32)
            for batch, output in zip(batches, outputs, strict=True):
                states[batch.positions] = output[:, 1:-1]
                np.add.at(totals, batch.texts, output[:, :, -1].sum(axis=1))
                np.add.at(counts, batch.texts, output.shape[1])
            states = _sum_pieces(states, token_offsets[wanted], token_offsets[wanted + 1])
            lengths = np.sqrt(np.einsum("tlw,tlw->tl", states, states))
            states /= lengths[:, :, None]
            return Encoding(states, lengths[:, -1], totals / np.maximum(counts, 1))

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
            for part in np.array_split(windows, ceil(len(windows) * length / _PIECES_A_CALL))
        ]

    def _windows(self, pieces: Array, start: int, end: int) -> Iterator[tuple[int, int]]:
        """Cut a long text into even windows, at the end of a sentence where one is near."""
        while end - start > WINDOW:
            cut = start + (end - start) // ceil((end - start) / WINDOW)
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

    def _run(self, marked: Array) -> Array:
        states: Array = self._session.run(None, {"pieces": marked})[0]
        return states


@cache
def _threads(process: int) -> ThreadPoolExecutor:
    """One queue, so that earlier calls finish first. A forked process needs its own."""
    return ThreadPoolExecutor(min(usable_cores(), _MAX_THREADS), "encoder")


def _sum_pieces(states: Array, starts: Array, ends: Array) -> Array:
    # np.add.reduceat does this, but takes several times as long on wide rows.
    tokens: Array = states[starts]
    for token in np.flatnonzero(ends - starts > 1):
        tokens[token] = states[starts[token] : ends[token]].sum(axis=0)
    return tokens
