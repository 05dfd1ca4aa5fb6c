"""The word alignment that an explanation shows: a CRF over the encoder's states and the lexicon.

It needs no parser. A system without MiniLM gets a second CRF, which does without the states.
"""

from collections.abc import Iterator, Sequence
from functools import cache
from pathlib import Path

import numpy as np

from indexer.arrays import Array
from indexer.text.tokens import Token
from scorer.aligners.crf import Crf, Evidence
from scorer.aligners.relations import Entry, look_up, meet, relate, shifted
from scorer.analysis import Resources
from scorer.encoders import MINILM
from scorer.text.passages import forms, paired_passages

Passage = Sequence[Token]

WEIGHTS = {
    True: Path(__file__).with_name("shown.safetensors"),
    False: Path(__file__).with_name("shown-lexical.safetensors"),
}
"""By whether the encoder's states are at hand."""

_CLASSES = [
    set(words.split())
    for words in (
        "a an",
        "the",
        "is are was were be been",
        "has have had",
        "of",
        "to",
        "in on at by for with from",
        "and or",
        ".",
        ",",
        "- / '",
    )
]


def link_tokens(
    first: Passage, second: Passage, resources: Resources
) -> Iterator[tuple[Token, Token, float]]:
    """Each link, with how alike its tokens are. The shorter passage's tokens get one at most."""
    for ours, theirs in paired_passages(first, second):
        if forms(ours) == forms(theirs):
            yield from ((a, b, 1.0) for a, b in zip(ours, theirs, strict=True))
        elif ours and theirs:
            short, long = sorted((ours, theirs), key=lambda text: (len(text), forms(text)))
            found, similarity = evidence(short, long, resources)
            for row, column in np.argwhere(_shipped(has_states(resources)).links(found)):
                a, b = (short[row], long[column])[:: 1 if short is ours else -1]
                yield a, b, float(similarity[row, column])


def has_states(resources: Resources) -> bool:
    return resources.encoder is not None and resources.encoder.spec == MINILM


def evidence(first: Passage, second: Passage, resources: Resources) -> tuple[Evidence, Array]:
    """What the CRF weighs, and a table of how alike the tokens are."""
    entry_of = resources.remembering(look_up)
    texts: list[list[Entry]] = [list(map(entry_of, forms(text))) for text in (first, second)]
    relations = relate(*texts)
    is_content = [np.array([bool(entry.term) for entry in text]) for text in texts]
    content, other = np.outer(*is_content), np.outer(~is_content[0], ~is_content[1])
    alike = relations.same_lemma | relations.same_term | relations.same_number
    related = relations.same_sense | relations.derivation
    near = (alike | related) * np.where(content, 1, 0.5)
    same_prefix = meet(*([[entry.form[:4]] for entry in text] for text in texts))
    places = [np.linspace(0, 1, len(text)) for text in texts]
    tables = [
        *(table & ~alike for table in (*relations[4:-1], same_prefix)),
        *(relations.same_form, alike, alike / alike.sum(axis=0).clip(1), np.ones(near.shape)),
        *(~alike * np.maximum(relations.spelling - cut, 0) / (1 - cut) for cut in (0, 0.8)),
        *(shifted(near, step, step) for step in (-2, -1, 1, 2)),
        shifted(near, -1, -1) * shifted(near, 1, 1),
        shifted(near, -1, 1) + shifted(near, 1, -1),
        *(shifted(near, *steps) + shifted(near, *steps[::-1]) for steps in ((1, 2), (-1, -2))),
        np.abs(np.subtract.outer(*places)),
        np.outer(places[0] == 1, places[1] == 1),
    ]
    similarity = np.where(related, 0.8, relations.spelling / 2)
    if has_states(resources):
        layers = _cosines(first, second, resources)
        similarity = layers[:-1].mean(axis=0).clip(0, 1)
        is_best = (similarity == similarity.max(axis=0)) & (
            similarity.max(axis=1) == similarity.T
        ).T
        tables += [*layers, *(layers * ~alike), is_best & ~alike]
        tables += [~alike * np.maximum(similarity - 0.5, 0) * 2]
        tables += [shifted(similarity, step, step) for step in (-1, 1)]
    features = [table * kind for kind in (content, other) for table in tables]
    classes = np.array([[entry.form in words for words in _CLASSES] for entry in texts[0]])
    features += [alike * is_class[:, None] for is_class in classes.T]
    features += [near.any(axis=0) & ~alike, ~content & ~other]
    unlinked = np.column_stack([classes, is_content[0], alike.any(axis=1)]).astype(np.float32)
    linked = np.stack(features, axis=2, dtype=np.float32)
    return Evidence(linked, unlinked), np.where(relations.same_form, 1, similarity)


def _cosines(first: Passage, second: Passage, resources: Resources) -> Array:
    """(layer, first's token, second's token)."""
    assert resources.encoder
    every = [range(len(first)), range(len(second))]
    states = resources.encoder.start([forms(first), forms(second)], every)().states
    cosines: Array = np.einsum("alw,blw->lab", states[: len(first)], states[len(first) :])
    return cosines


@cache
def _shipped(with_states: bool) -> Crf:
    return Crf.load(WEIGHTS[with_states])
