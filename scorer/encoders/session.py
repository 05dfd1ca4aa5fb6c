"""A compiled graph with its tokenizer, run a batch to a core."""

import os
from collections.abc import Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from math import ceil

import numpy as np

from indexer.arrays import Array
from indexer.parallel import usable_cores
from scorer.encoders.files import EncoderSpec, encoder_files

_PIECES_A_CALL = 180
_MAX_THREADS = 8  # enough to outrun the one thread that computes features


class Session:
    def __init__(self, spec: EncoderSpec) -> None:
        import onnxruntime
        from tokenizers import Tokenizer

        files = encoder_files(spec)
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1  # whole batches in parallel scale better
        options.enable_mem_pattern = False  # it would keep a plan for every shape of batch
        self._session = onnxruntime.InferenceSession(
            files.graph, options, providers=["CPUExecutionProvider"]
        )
        self.width: int = self._session.get_outputs()[0].shape[-1]
        self.tokenizer = Tokenizer.from_file(str(files.tokenizer))
        self.tokenizer.no_padding()
        self.tokenizer.no_truncation()
        self.opening, self.closing = self.tokenizer.encode("").ids

    def start(self, batches: Iterable[Array]) -> Iterator[Array]:
        """Start on all the (text, position) batches at once. Their outputs come in order."""
        return _threads(os.getpid()).map(self._run, batches)

    def _run(self, pieces: Array) -> Array:
        states: Array = self._session.run(None, {"pieces": pieces})[0]
        return states


def in_calls(rows: Sequence[Sequence[int]], length: int) -> list[Array]:
    """Rows that each stand for `length` pieces, in even parts of a size that runs fastest."""
    return np.array_split(np.array(rows), min(ceil(len(rows) * length / _PIECES_A_CALL), len(rows)))


@cache
def _threads(process: int) -> ThreadPoolExecutor:
    """One queue, so that earlier calls finish first. A forked process needs its own."""
    return ThreadPoolExecutor(min(usable_cores(), _MAX_THREADS), "encoder")
