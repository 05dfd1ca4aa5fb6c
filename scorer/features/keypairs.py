"""NUIG's keypairs: the pairs of words, one from each text, that go most with high or low labels."""

from collections.abc import Mapping, Sequence

import numpy as np

from indexer.arrays import Array, Ragged, largest
from indexer.text.tokens import folded_words
from scorer.features import Features
from scorer.text import Pair

KEYPAIRS = 20


def learn(pairs: Sequence[Pair], labels: Array) -> dict[str, Array]:
    from scipy.sparse import diags_array, triu
    from sklearn.preprocessing import MultiLabelBinarizer

    texts = [folded_words(text) for pair in pairs for text in pair]
    bags = (binarizer := MultiLabelBinarizer(sparse_output=True)).fit_transform(texts)
    first, second = bags[::2], bags[1::2]
    both, excess = first.multiply(second), diags_array(labels - labels.mean())
    # A pair counts once, whichever text has which word, even if both have both.
    one_way = first.T @ excess @ second
    sums = triu(one_way + one_way.T - both.T @ excess @ both, format="csr").sorted_indices().tocoo()
    best = largest(np.abs(sums.data).round(9), KEYPAIRS)
    words = Ragged.from_strings(binarizer.classes_[np.ravel([sums.row[best], sums.col[best]], "F")])
    return {"offsets": words.offsets, "words": words.values, "sums": sums.data[best]}


def keypairs(learnt: Mapping[str, Array]) -> list[tuple[str, str]]:
    words = Ragged(learnt["offsets"], learnt["words"])
    return [(words.string(at), words.string(at + 1)) for at in range(0, len(words), 2)]


def apply(learnt: Mapping[str, Array], pairs: Sequence[Pair]) -> Features:
    keys = keypairs(learnt)
    counts = [
        sum((a in first and b in second) or (b in first and a in second) for a, b in keys)
        for first, second in ([set(folded_words(text)) for text in pair] for pair in pairs)
    ]
    return {"count": np.array(counts)}
