"""An encoder that is only a table: a vector for each word piece, which ships in the package."""

from collections.abc import Sequence
from functools import lru_cache
from itertools import chain
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
from safetensors.numpy import load_file

from indexer.arrays import Array, offsets_of, row_sums, unit_rows
from indexer.errors import ModelError
from indexer.spaces.index_vectors import index_vectors
from indexer.text.tokens import folded_tokens
from scorer.encoders.files import EncoderSpec
from scorer.encoders.protocol import Awaited, Encoding, Places, Tokens, to_unit_length

if TYPE_CHECKING:
    from tokenizers import Tokenizer

STATIC = EncoderSpec("samesense/static", "1", (0, 1))
"""Layer 0 is a word's own vector, and layer 1 adds a share of its text's.

Saved models and collections name the revision, so another table is a new file beside this one.
"""

_UNKNOWN = "[UNK]"
_CONTEXT_SHARE = 0.3
_REMEMBERED_WORDS = 1 << 17


def table_path(spec: EncoderSpec) -> Path:
    return Path(__file__).with_name(f"static-{spec.revision}.safetensors")


class StaticEncoder:
    """A word's vector is the sum over its pieces, and a text's is the mean over its tokens."""

    def __init__(self, spec: EncoderSpec = STATIC) -> None:
        if spec.layers != STATIC.layers or not table_path(spec).is_file():
            raise ModelError(
                f"This samesense has no encoder {spec.name} with the layers {list(spec.layers)}. "
                f"Upgrade samesense, or name revision {STATIC.revision} and the layers [0, 1]."
            )
        self.spec, arrays = spec, load_file(table_path(spec))
        self._table, self._scales = arrays["vectors"], arrays["scales"]
        self.width: int = self._table.shape[1]
        self._tokenizer = word_piece_tokenizer(arrays["pieces"].tobytes().decode().split("\n"))
        self._unknown: int = self._tokenizer.get_vocab()[_UNKNOWN]
        self._pieces_of = lru_cache(maxsize=_REMEMBERED_WORDS)(self._cut)

    def split(self, text: str) -> list[str]:
        return folded_tokens(text)

    def start(self, texts: Sequence[Tokens], wanted: Sequence[Places] = ()) -> Awaited:
        """There is nothing to wait for, so the work is left until its result is asked for."""

        def finish() -> Encoding:
            tokens = list(chain.from_iterable(texts))
            row_of = {word: row for row, word in enumerate(dict.fromkeys(tokens))}
            vectors = self._word_vectors(list(row_of))
            rows = np.fromiter(map(row_of.__getitem__, tokens), np.intp, len(tokens))
            offsets = offsets_of(list(map(len, texts)))
            means = row_sums(vectors, rows, offsets)
            means /= np.maximum(np.diff(offsets), 1).astype(np.float32)[:, None]
            owners = np.repeat(np.arange(len(wanted)), np.fromiter(map(len, wanted), np.intp))
            own = vectors[rows[np.fromiter(chain.from_iterable(wanted), np.intp) + offsets[owners]]]
            states = np.stack([own, own + _CONTEXT_SHARE * means[owners]], axis=1)
            return Encoding(states, to_unit_length(states)[:, -1], means)

        return finish

    def _word_vectors(self, words: Sequence[str]) -> Array:
        cut = list(map(self._pieces_of, words))
        pieces = np.fromiter(chain.from_iterable(cut), np.intp)
        offsets = offsets_of(list(map(len, cut)))
        scaled = self._table[pieces] * self._scales[pieces, None]
        vectors = row_sums(scaled, np.arange(len(pieces)), offsets)
        # Two emoji, or two words of a script that the table lacks, must not look alike.
        unknown = np.flatnonzero(pieces[offsets[:-1]] == self._unknown).tolist()
        seeds = [ascii(words[at]) for at in unknown]
        lengths = np.linalg.norm(vectors[unknown], axis=1, keepdims=True)
        vectors[unknown] += lengths * unit_rows(index_vectors(seeds, self.width))
        return vectors

    def _cut(self, token: str) -> list[int]:
        ids: list[int] = self._tokenizer.encode(token.encode(errors="replace").decode()).ids
        return ids or [self._unknown]


def word_piece_tokenizer(pieces: Sequence[str]) -> "Tokenizer":
    """BERT's, which numbers the pieces in this order."""
    from tokenizers import Tokenizer, models, normalizers, pre_tokenizers

    numbers = dict(zip(pieces, range(len(pieces)), strict=True))
    tokenizer = Tokenizer(models.WordPiece(numbers, unk_token=_UNKNOWN))
    tokenizer.normalizer = normalizers.BertNormalizer()
    tokenizer.pre_tokenizer = pre_tokenizers.BertPreTokenizer()
    return tokenizer
