"""A transformer that reads each text as it was written, as sentence-transformers would."""

from collections.abc import Sequence
from itertools import chain, pairwise

import numpy as np
from safetensors.numpy import load_file
from tokenizers import normalizers

from indexer.arrays import Array, offsets_of
from indexer.errors import InputError
from scorer.encoders.files import EncoderSpec
from scorer.encoders.modules import Modules, Pool, through_head
from scorer.encoders.protocol import Awaited, Encoding, Places, Tokens, to_unit_length
from scorer.encoders.transformer import TransformerEncoder
from scorer.text.scripts import SPACELESS, token_places

_SENTENCE_ENDS = ".!?\u3002\u061f\u0964"
_LEAST_ROOM = 8


class VerbatimEncoder(TransformerEncoder):
    """Its tokens keep their case, their accents and the space before them."""

    def __init__(self, spec: EncoderSpec) -> None:
        super().__init__(spec)
        modules = self._modules = spec.modules or Modules()
        self._sentence_ends = set(map(self._tokenizer.token_to_id, _SENTENCE_ENDS))
        self._tokenizer.encode_special_tokens = True  # "</s>" in a user's text is only text
        for part, setting, value in modules.tokenizer:
            setattr(getattr(self._tokenizer, part), setting, value)
        if modules.lower_case:
            steps = filter(None, [normalizers.Lowercase(), self._tokenizer.normalizer])
            self._tokenizer.normalizer = normalizers.Sequence(list(steps))
        self._prompt = self._split(modules.prompt.rstrip()) if modules.prompt.strip() else []
        self._unpooled = 0
        if modules.prompt and not modules.pools_prompt:
            self._unpooled = len(self._tokenizer.encode(modules.prompt).ids) - 1
        self._window = modules.window - 2 - len(self._prompt)
        if self._window < _LEAST_ROOM:
            raise InputError(
                f"The prompt takes {len(self._prompt)} of the {modules.window} word pieces that "
                f"{spec.repository} reads at once. Give a shorter one."
            )
        self._dense = load_file(self._files.dense) if self._files.dense else {}
        pooled = np.zeros((0, self.width * len(modules.pooling)), dtype=np.float32)
        self.width = through_head(pooled, modules, self._dense).shape[1]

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
        prompt, lead = self._modules.prompt, len(self._prompt)
        # The prompt is cut together with the text, since its last space may join the first word.
        joined = (prompt + "".join(text) for text in texts)
        read = [self._tokenizer.encode(text, add_special_tokens=False) for text in joined]
        ids = [its.ids if len(its) > lead else [*self._prompt, self._unknown] for its in read]
        prompts = np.array([its[:lead] for its in ids], dtype=np.int64)
        text_offsets = offsets_of([len(its) - lead for its in ids])
        pieces = np.fromiter(chain.from_iterable(its[lead:] for its in ids), dtype=np.int64)
        batches = self._batches(pieces, text_offsets)
        outputs = self.session.start(
            [self._marked(np.hstack([prompts[b.texts], pieces[b.positions]])) for b in batches]
        )

        def finish() -> Encoding:
            shape = len(pieces) if wanted else 0, len(self.spec.layers), self.session.width
            of_pieces = np.empty(shape, dtype=np.float32)
            pool = Pool(self._modules.pooling, len(texts), self.session.width, self._unpooled)
            for batch, output in zip(batches, outputs, strict=True):
                if wanted:
                    of_pieces[batch.positions.T] = output[1 + lead : -1]
                pool.add(batch.texts, output[:, :, -1])
            ranges = [
                _piece_ranges(texts[at], read[at].offsets[lead:], len(prompt))[list(places)]
                + text_offsets[at]
                for at, places in enumerate(wanted)
            ]
            starts, ends = np.concatenate([np.empty((0, 2), int), *ranges]).T
            states = of_pieces[starts]
            for token in np.flatnonzero(ends - starts > 1):
                states[token] = of_pieces[starts[token] : ends[token]].sum(axis=0)
            vectors = through_head(pool.vectors(), self._modules, self._dense)
            return Encoding(states, to_unit_length(states)[:, -1], vectors)

        return finish


def _piece_ranges(tokens: Tokens, piece_places: Sequence[tuple[int, int]], start: int) -> Array:
    """(token, 2): its first piece, and the one after its last. It has one at least."""
    piece_starts, piece_ends = np.array(piece_places or [(0, 0)]).T
    bounds = start + offsets_of(list(map(len, tokens)))
    first = np.minimum(np.searchsorted(piece_ends, bounds[:-1], "right"), len(piece_ends) - 1)
    return np.column_stack(
        [first, np.maximum(np.searchsorted(piece_starts, bounds[1:]), first + 1)]
    )
