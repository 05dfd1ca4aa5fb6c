"""A cross-encoder that gives a pair's grade, odds of a match and relation from one reading."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from indexer.arrays import Array
from indexer.threads import cached_property
from scorer.encoders.files import TUNED_JUDGE, EncoderSpec, encoder_files
from scorer.encoders.session import Session, in_calls

if TYPE_CHECKING:
    from tokenizers import Tokenizer

RELATIONS = ("same", "more", "less", "conflict", "different")
"""With "more", the first text says all that the second says, and more."""
MOST_PIECES = 253
"""Of both texts together. Three markers fill the graph's window."""

_MOST_CHARACTERS = 4000
_TURNED = [0, 1, 2, 4, 3, 5, 6]
"""The outputs as they are for the texts in the other order: "more" and "less" change places."""


@dataclass(frozen=True)
class Judgements:
    """A row for each pair. All is NaN for a pair that is too long to be read at once."""

    grade: Array
    """From 0 to 5."""
    match_log_odds: Array
    relations: Array
    """(pair, relation): a probability for each of `RELATIONS`."""

    @property
    def was_read(self) -> Array:
        was_read: Array = ~np.isnan(self.grade)
        return was_read

    @property
    def match(self) -> Array:
        """The probability that the texts are duplicates, which allows unimportant details."""
        match: Array = (1 + np.tanh(self.match_log_odds / 2)) / 2
        return match

    @property
    def entailment(self) -> Array:
        """(pair, side): the probability that this side says all that the other says."""
        entailment: Array = self.relations[:, :1] + self.relations[:, 1:3]
        return entailment

    @property
    def contradiction(self) -> Array:
        return self.relations[:, RELATIONS.index("conflict")]

    @property
    def relation(self) -> list[str | None]:
        """The likeliest for each pair that was read."""
        likeliest = zip(self.relations.argmax(axis=1), self.was_read, strict=True)
        return [RELATIONS[number] if was_read else None for number, was_read in likeliest]


class TunedJudge:
    def __init__(self, spec: EncoderSpec = TUNED_JUDGE) -> None:
        self.spec, self._files = spec, encoder_files(spec)

    @cached_property
    def _session(self) -> Session:
        return Session(self._files)

    def read(self, pairs: Sequence[tuple[str, str]]) -> Judgements:
        return self.start(pairs)()

    def start(self, pairs: Sequence[tuple[str, str]]) -> Callable[[], Judgements]:
        """Start reading the pairs, on every core. Call the result to wait.

        The longer text is always read first, so the order of the arguments cannot matter.
        """
        session, by_length = self._session, defaultdict(list)
        short = {n: pair for n, pair in enumerate(pairs) if sum(map(len, pair)) <= _MOST_CHARACTERS}
        texts = list({text for pair in short.values() for text in pair})
        pieces = dict(zip(texts, pieces_of(session.tokenizer, texts), strict=True))
        turned_share = np.zeros((len(pairs), 1), dtype=np.float32)
        for number, pair in short.items():
            first, second = (pieces[text] for text in pair)
            if (len(first), first) < (len(second), second):
                first, second, turned_share[number] = second, first, 1
            elif first == second:
                turned_share[number] = 0.5
            if len(first) + len(second) <= MOST_PIECES:
                marked = [session.opening, *first, session.closing, *second, session.closing]
                by_length[len(marked)].append([number, *marked])
        longest_first = sorted(by_length.items(), reverse=True)
        batches = [part for length, rows in longest_first for part in in_calls(rows, length)]
        results = session.start([batch[:, 1:].copy() for batch in batches])

        def finish() -> Judgements:
            outputs = np.full((len(pairs), len(_TURNED)), np.nan, dtype=np.float32)
            for batch, result in zip(batches, results, strict=True):
                outputs[batch[:, 0]] = result[:, : len(_TURNED)]
            odds = np.exp(outputs[:, 2:] - outputs[:, 2:].max(axis=1, keepdims=True))
            outputs[:, 2:] = odds / odds.sum(axis=1, keepdims=True)
            outputs = outputs * (1 - turned_share) + outputs[:, _TURNED] * turned_share
            return Judgements(outputs[:, 0].clip(0, 5), outputs[:, 1], outputs[:, 2:])

        return finish


def pieces_of(tokenizer: "Tokenizer", texts: Sequence[str]) -> list[list[int]]:
    """As the judge learnt to read them. It knows few words in capitals."""
    tokenizer.encode_special_tokens = True  # so that a text cannot spell a marker
    valid = (text.encode(errors="replace").decode() for text in texts)
    plain = (" ".join((text.lower() if text.isupper() else text).split()) for text in valid)
    return [tokenizer.encode(text, add_special_tokens=False).ids for text in plain]
