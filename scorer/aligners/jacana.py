"""A token aligner after Jacana (Yao et al. 2013): a CRF over spelling, WordNet and tags."""

import numpy as np

from indexer.arrays import Array
from indexer.text.annotation import Annotation
from scorer.aligners.crf import Crf, Evidence
from scorer.aligners.editions import NEWEST, load_edition
from scorer.aligners.relations import Relations, meet, shifted

_CLASSES = ("NOUN", "PROPN", "VERB", "AUX", "ADJ", "NUM", "DET", "ADP", "PRON", "PUNCT")


def align(
    first: Annotation, second: Annotation, relations: Relations, edition: str = NEWEST["jacana"]
) -> Array:
    """Which tokens are linked. The shorter text's tokens are the ones that get labels."""
    if len(first.tokens) > len(second.tokens):
        return align(second, first, Relations(*(table.T for table in relations)), edition).T
    return Crf(**load_edition("jacana", edition)).links(evidence(first, second, relations))


def evidence(first: Annotation, second: Annotation, relations: Relations) -> Evidence:
    texts = first.tokens, second.tokens
    is_content = [np.array([bool(token.term) for token in text]) for text in texts]
    content, other = np.outer(*is_content), np.outer(~is_content[0], ~is_content[1])
    same_lemma = meet(*([[token.lemma] for token in text] for text in texts))
    same_pos = meet(*([[token.pos] for token in text] for text in texts))
    same_role = meet(*([[token.relation] for token in text] for text in texts))
    same_prefix = meet(*([[token.form[:4]] for token in text] for text in texts))
    alike = same_lemma | relations.same_form | relations.same_term | relations.same_number
    near = (alike | relations.same_sense | relations.derivation) * np.where(content, 1, 0.5)
    heads = np.ix_(*([token.head for token in text] for text in texts))
    dependents = np.zeros(near.shape)
    np.add.at(dependents, heads, near * content)
    places = [np.linspace(0, 1, len(text)) for text in texts]

    of_words = [
        *(table & ~alike for table in relations[:-1]),
        *(relations.same_form, alike, same_pos, same_role, same_prefix & ~alike),
        *(~alike * np.maximum(relations.spelling - cut, 0) / (1 - cut) for cut in (0, 0.8)),
        alike / alike.sum(axis=0).clip(1),
        np.ones(near.shape),
    ]
    of_contexts = [
        *(shifted(near, step, step) for step in (-2, -1, 1, 2)),
        shifted(near, -1, -1) * shifted(near, 1, 1),
        shifted(near, -1, 1) + shifted(near, 1, -1),
        *(shifted(near, *steps) + shifted(near, *steps[::-1]) for steps in ((1, 2), (-1, -2))),
        *(near[heads], near[heads] * same_role, np.minimum(dependents, 2)),
        np.abs(np.subtract.outer(*places)),
        np.outer(places[0] == 1, places[1] == 1),
    ]
    features = [table * kind for kind in (content, other) for table in of_words + of_contexts]
    classes = np.array([[token.pos == pos for pos in _CLASSES] for token in first.tokens])
    features += [alike * is_class[:, None] for is_class in classes.T]
    features += [near.any(axis=0) & ~alike, ~content & ~other]
    unlinked = np.column_stack([classes, is_content[0], alike.any(axis=1)])
    return Evidence(np.stack(features, axis=2, dtype=np.float32), unlinked.astype(np.float32))
