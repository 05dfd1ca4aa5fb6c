"""The word alignment that an explanation shows for texts in any language: mutual best matches."""

from collections.abc import Iterator

import numpy as np

from indexer.arrays import offsets_of
from indexer.text.tokens import Token
from scorer.encoders import Encoder
from scorer.learners.kernel_predictor import row_blocks
from scorer.text.spans import untidy_offsets

_LEAST_SIMILARITY = 0.5
_ROWS_AT_ONCE = 256


def tokens_read(text: str, encoder: Encoder) -> list[Token]:
    """A verbatim encoder's tokens, each with its place. A form keeps the space before it."""
    forms, places = encoder.split(text), untidy_offsets(text)
    ends = offsets_of(list(map(len, forms)))[1:].tolist()
    return [
        Token(form, places[end - len(form.lstrip())], places[end - 1] + 1)
        for form, end in zip(forms, ends, strict=True)
    ]


def is_word(token: Token) -> bool:
    return token.form.lstrip()[:1].isalnum()


def link_words(
    first: list[Token], second: list[Token], encoder: Encoder
) -> Iterator[tuple[Token, Token, float]]:
    """Each link, with the cosine of its words in the layers below the last."""
    texts = first, second
    words = [[at for at, token in enumerate(text) if is_word(token)] for text in texts]
    if not all(words):
        return
    states = encoder.start([[token.form for token in text] for text in texts], words)().states
    vectors = states[:, :-1].reshape(len(states), -1) / np.sqrt(states.shape[1] - 1)
    ours, theirs = np.split(vectors, [len(words[0])])
    forth, back = (
        np.concatenate(
            [(a[rows] @ b.T).argmax(axis=1) for rows in row_blocks(len(a), _ROWS_AT_ONCE)]
        )
        for a, b in ((ours, theirs), (theirs, ours))
    )
    for row, column in enumerate(forth.tolist()):
        similarity = min(float(ours[row] @ theirs[column]), 1)
        if back[column] == row and similarity >= _LEAST_SIMILARITY:
            yield first[words[0][row]], second[words[1][column]], similarity
