"""A compiled graph with its tokenizer, run a batch to a core."""

import os
from collections.abc import Iterable, Iterator, Sequence
from math import ceil

import numpy as np

from indexer.arrays import Array
from scorer.encoders.files import EncoderFiles
from scorer.encoders.threads import on_every_core

_PIECES_A_CALL = 180


class Session:
    def __init__(self, files: EncoderFiles) -> None:
        # Otherwise ONNX Runtime stores an identifier for this machine, and reports to Microsoft.
        os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")
        import onnxruntime
        from tokenizers import Tokenizer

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
        return on_every_core(self._run, batches)

    def _run(self, pieces: Array) -> Array:
        states: Array = self._session.run(None, {"pieces": pieces})[0]
        return states


def in_calls(rows: Sequence[Sequence[int]], length: int) -> list[Array]:
    """Rows that each stand for `length` pieces, in even parts of a size that runs fastest."""
    return np.array_split(np.array(rows), min(ceil(len(rows) * length / _PIECES_A_CALL), len(rows)))
