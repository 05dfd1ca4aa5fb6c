"""NUIG's BiLSTM soft alignment: the cosine of every two words' states."""

from scorer.aligners import bilstm
from scorer.analysis import Pairs
from scorer.analysis.words import for_each_word
from scorer.features import Features
from scorer.features.sparsity import table_features


def compute(pairs: Pairs) -> Features:
    words = pairs.analysis.words
    inputs = for_each_word(words, bilstm.inputs_for)
    edition = pairs.analysis.resources.editions["bilstm"]
    states = [bilstm.states(inputs[text], edition) for text in range(len(words))]
    return table_features(pairs, (first @ second.T for first, second in pairs.each(states)), words)
