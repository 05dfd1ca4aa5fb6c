"""A transformer that reads each text as it was written, as sentence-transformers would."""

from collections.abc import Sequence
from itertools import chain, pairwise

import numpy as np

from indexer.arrays import Array, offsets_of
from scorer.encoders.files import EncoderSpec
from scorer.encoders.protocol import Awaited, Encoding, Places, Tokens, to_unit_length
from scorer.encoders.transformer import TransformerEncoder
from scorer.text.scripts import SPACELESS, token_places

_SENTENCE_ENDS = ".!?\u3002\u061f\u0964"
_WINDOW = 126


class VerbatimEncoder(TransformerEncoder):
    """Its tokens keep their case, their accents and the space before them."""

    def __init__(self, spec: EncoderSpec) -> None:
        super().__init__(spec)
        self._window = _WINDOW
        self._sentence_ends = set(map(self._tokenizer.token_to_id, _SENTENCE_ENDS))
        self._tokenizer.encode_special_tokens = True  # "</s>" in a user's text is only text

    def split(self, text: str) -> list[str]:
        """In a script with no spaces, the encoder's own word pieces serve as words."""
        text = " ".join(text.encode(errors="replace").decode().split())
        piece_starts = set()
        if SPACELESS.search(text):
            piece_starts = {start for start, _ in self._tokenizer.encode(text).offsets}
        ends: list[int] = [0]
        for (start, end), goes_on in token_places(text):
            if goes_on and start not in piece_starts:
                ends.pop()
            ends.append(end)
        return [text[start:end] for start, end in pairwise(ends)] or [text]

    def start(self, texts: Sequence[Tokens], wanted: Sequence[Places] = ()) -> Awaited:
        """A token's state is the sum over the word pieces that overlap it."""
        read = [self._tokenizer.encode("".join(text), add_special_tokens=False) for text in texts]
        split = [its.ids or [self._unknown] for its in read]
        text_offsets = offsets_of(list(map(len, split)))
        pieces = np.fromiter(chain.from_iterable(split), dtype=np.int64)
        batches = self._batches(pieces, text_offsets)
        outputs = self.session.start([self._marked(pieces[batch.positions]) for batch in batches])

        def finish() -> Encoding:
            shape = len(pieces) if wanted else 0, len(self.spec.layers), self.width
            of_pieces = np.empty(shape, dtype=np.float32)
            totals = np.zeros((len(texts), self.width), dtype=np.float32)
            counts = np.zeros((len(texts), 1), dtype=np.float32)
            for batch, output in zip(batches, outputs, strict=True):
                if wanted:
                    of_pieces[batch.positions.T] = output[1:-1]
                np.add.at(totals, batch.texts, output[:, :, -1].sum(axis=0))
                np.add.at(counts, batch.texts, len(output))
            ranges = [
                _piece_ranges(texts[at], read[at].offsets)[list(places)] + text_offsets[at]
                for at, places in enumerate(wanted)
            ]
            starts, ends = np.concatenate([np.empty((0, 2), int), *ranges]).T
            states = of_pieces[starts]
            for token in np.flatnonzero(ends - starts > 1):
                states[token] = of_pieces[starts[token] : ends[token]].sum(axis=0)
            return Encoding(states, to_unit_length(states)[:, -1], totals / np.maximum(counts, 1))

        return finish


def _piece_ranges(tokens: Tokens, piece_places: Sequence[tuple[int, int]]) -> Array:
    """(token, 2): its first piece, and the one after its last. It has one at least."""
    piece_starts, piece_ends = np.array(piece_places or [(0, 0)]).T
    bounds = offsets_of(list(map(len, tokens)))
    first = np.minimum(np.searchsorted(piece_ends, bounds[:-1], "right"), len(piece_ends) - 1)
    return np.column_stack(
        [first, np.maximum(np.searchsorted(piece_starts, bounds[1:]), first + 1)]
    )
