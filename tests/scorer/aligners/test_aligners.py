import itertools

import numpy as np
import pytest
from scipy.optimize import approx_fprime

from scorer.aligners import bilstm, jacana, sultan
from scorer.aligners.crf import TRANSITIONS, Crf, Evidence, best_path
from tools.aligners import crf, language_model
from tools.aligners.links import agreement, prepared
from tools.gold import AlignedPair

RANDOM = np.random.default_rng(0)


def links(aligner, first, second):
    a, b = first.split(), second.split()
    (texts,) = prepared([AlignedPair(a, b, None)])
    return [(f"{a[i]}{i}", f"{b[j]}{j}") for i, j in np.argwhere(aligner.align(*texts))]


@pytest.mark.parametrize("aligner", [sultan, jacana])
def test_synonyms_are_linked_and_context_settles_twins(aligner):
    found = links(aligner, "A red car passed a blue car .", "A blue automobile stopped .")
    assert ("car6", "automobile2") in found
    assert not any(word == "car2" or other == "stopped3" for word, other in found)


def test_sultan_links_an_acronym_with_its_name():
    found = links(sultan, "She joined the World Health Organization .", "She works for WHO .")
    assert {("World3", "WHO3"), ("Health4", "WHO3"), ("Organization5", "WHO3")} <= set(found)


@pytest.mark.parametrize(("aligner", "least"), [(sultan, 0.89), (jacana, 0.87)])
def test_agreement_with_peoples_alignments(gold, aligner, least):
    pairs = gold.alignments("msr-rte.test")
    assert agreement((aligner.align(*texts) for texts in prepared(pairs)), pairs).f1 >= least


def test_f1_is_of_averaged_precision_and_recall():
    pairs = [AlignedPair([], [], np.eye(2, dtype=bool))] * 2
    found = agreement([np.ones((2, 2), bool), np.eye(2, dtype=bool)], pairs)
    assert found == pytest.approx((0.75, 1, 6 / 7))


def test_decoding_finds_the_best_of_all_paths():
    emissions, steps = RANDOM.normal(size=(5, 3)), RANDOM.normal(size=(3, 3))
    best = max(
        itertools.product(range(3), repeat=5),
        key=lambda path: emissions[range(5), path].sum() + steps[path[:-1], path[1:]].sum(),
    )
    assert tuple(best_path(emissions, steps)) == best


def test_the_crfs_gradient():
    evidence = Evidence(RANDOM.normal(size=(4, 3, 2)), RANDOM.normal(size=(4, 2)))
    weights = RANDOM.normal(size=4 + TRANSITIONS)

    def loss(at):
        return crf.loss(Crf(*np.split(at, [2, 4])), evidence, np.eye(4, 3, dtype=bool))

    assert loss(weights)[1] == pytest.approx(approx_fprime(weights, lambda w: loss(w)[0]), abs=1e-4)


def test_one_lstm_step():
    weights = {"f.input": np.array([[0, 0, 0, 1.0]]), "f.recurrent": np.zeros((1, 4)), "f.bias": 0}
    states = bilstm.read(weights, "f", np.array([[1.0], [0]])).states
    cell = 0.5 * 0.76159  # every gate is half open, and tanh 1 is the candidate
    assert states.ravel() == pytest.approx(0.5 * np.tanh([cell, cell / 2]), abs=1e-5)


def test_the_language_models_gradient():
    start = language_model.initial_weights(2, 3, 4, RANDOM)
    weights = {name: 10 * array.astype(float) for name, array in start.items()}
    batch = RANDOM.normal(size=(4, 2, 2)), RANDOM.integers(4, size=(4, 2))
    for name, gradient in language_model.loss(weights, *batch)[1].items():

        def loss(flat, name=name):
            changed = {name: flat.reshape(weights[name].shape)}
            return language_model.loss(weights | changed, *batch)[0]

        assert gradient.ravel() == pytest.approx(
            approx_fprime(weights[name].ravel(), loss), abs=1e-5
        )


def test_a_words_state_depends_on_both_sides():
    def middle(text):
        return bilstm.states(bilstm.inputs_for(text.split()))[1]

    for other in ("they bank here", "the bank lends"):
        assert 0.2 < middle("the bank here") @ middle(other) < 0.99
