"""Near neighbours in a list of requests, within an intent and across intents."""

from collections.abc import Iterator, Sequence

import numpy as np
from spacy.language import Language

from scorer.encoders import MINILM, embeddings, open_encoder
from tools.gold import Gold
from tools.judge.held_out import HeldOut, fields
from tools.judge.labels import COMPATIBLE, NO, NOT_SAME, Example, Label

_WITHIN = Label((3.4, 5), (0.75, 1), COMPATIBLE)
_ACROSS = Label((0, 3.2), NO, NOT_SAME)


def training_requests(gold: Gold, held: HeldOut) -> list[list[str]]:
    """The (intent, text) rows of clinc150 that have an intent and may be learnt from."""
    rows = fields(gold.folder / "lists/clinc150.train.tsv")
    return [row for row in rows if row[0] != "oos" and not held.has_text(row[1])]


def neighbours(rows: Sequence[Sequence[str]], within: int) -> Iterator[tuple[int, int]]:
    """Each (intent, text) row with its nearest in its own intent, and its nearest in another."""
    intents = np.unique([intent for intent, _ in rows], return_inverse=True)[1]
    vectors = embeddings(open_encoder(MINILM), [text for _, text in rows])
    found = set()
    for start in range(0, len(rows), 1024):
        for row, cosines in enumerate(vectors[start : start + 1024] @ vectors.T, start):
            cosines[row] = -1
            own = np.flatnonzero(intents == intents[row])
            nearest = own[np.argsort(-cosines[own])[:within]].tolist()
            cosines[own] = -1
            found |= {(min(row, n), max(row, n)) for n in (*nearest, int(cosines.argmax()))}
    return iter(sorted(found))


def request_pairs(rows: Sequence[Sequence[str]], parser: Language) -> Iterator[Example]:
    """One intent covers "a taxi to Leeds" and "a taxi to York", so such pairs are left out."""
    things = [
        {token.lemma_ for token in doc if token.pos_ in ("NOUN", "PROPN", "NUM", "ADJ")}
        for doc in parser.pipe((text for _, text in rows), disable=["parser", "ner"])
    ]
    for one, other in neighbours(rows, within=3):
        if rows[one][0] != rows[other][0]:
            yield Example(rows[one][1], rows[other][1], _ACROSS)
        elif len(things[one] ^ things[other]) <= 1:
            yield Example(rows[one][1], rows[other][1], _WITHIN)
