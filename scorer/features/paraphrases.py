"""UNIBA's paraphrase count: the share of words that have a paraphrase in the other text."""

import numpy as np

from scorer.aligners.relations import look_up
from scorer.analysis import Pairs
from scorer.features import Features


def compute(pairs: Pairs) -> Features:
    entry_of = pairs.analysis.resources.remembering(look_up)
    texts = [list(map(entry_of, words)) for words in pairs.analysis.words]
    shares = []
    for own, other in pairs.each_way(texts):
        lemmas = {lemma for entry in other for lemma in (entry.form, *entry.lemmas)}
        shares.append(np.mean([not lemmas.isdisjoint(entry.paraphrases) for entry in own]))
    return {"share": np.reshape(shares, (-1, 2)).mean(axis=1)}
