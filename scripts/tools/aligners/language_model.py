"""Training the BiLSTM: each direction learns to predict the word that it will read next."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence

import numpy as np
from scipy.special import log_softmax

from indexer.arrays import Array
from scorer.aligners.bilstm import WIDTH, inputs_for, read

DIRECTIONS = {"forward": 1, "backward": -1}
VOCABULARY = 3000
_OTHER_WORD, _END = 0, 1
_BATCH = 32
_RATE = 0.003

Weights = dict[str, Array]


class LanguageModel:
    def __init__(self, sentences: Sequence[Sequence[str]]) -> None:
        common = Counter(word for sentence in sentences for word in sentence).most_common(
            VOCABULARY
        )
        self._classes = {word: number for number, (word, _) in enumerate(common, _END + 1)}
        self._random = np.random.default_rng(0)
        self._sentences = sentences
        self.weights = initial_weights(WIDTH, WIDTH, len(common) + 2, self._random)

    def perplexity(self, sentences: Sequence[Sequence[str]]) -> float:
        batches = self._batches(sentences)
        losses = [loss(self.weights, *batch)[0] for batch in batches]
        return float(np.exp(np.average(losses, weights=[words.size for _, words in batches])))

    def epochs(self, count: int) -> Iterator[int]:
        """Adam, yielding after each pass."""
        batches, step = self._batches(self._sentences), 0
        means, squares = ({k: np.zeros_like(w) for k, w in self.weights.items()} for _ in range(2))
        for epoch in range(1, count + 1):
            for number in self._random.permutation(len(batches)):
                step += 1
                rate = _RATE * (1 - 0.999**step) ** 0.5 / (1 - 0.9**step)
                for name, gradient in loss(self.weights, *batches[number])[1].items():
                    means[name] += 0.1 * (gradient - means[name])
                    squares[name] += 0.001 * (gradient**2 - squares[name])
                    self.weights[name] -= rate * means[name] / (np.sqrt(squares[name]) + 1e-8)
            yield epoch

    def _batches(self, sentences: Sequence[Sequence[str]]) -> list[tuple[Array, Array]]:
        """Inputs and classes, as (step, sentence, ...). A batch has one length, so no padding."""
        by_length = defaultdict(list)
        for sentence in sentences:
            by_length[len(sentence)].append(sentence)
        batches = []
        for length, same in by_length.items():
            for start in range(0, len(same), _BATCH):
                words = np.transpose(same[start : start + _BATCH]).ravel().tolist()
                classes = np.reshape(
                    [self._classes.get(w, _OTHER_WORD) for w in words], (length, -1)
                )
                batches.append((inputs_for(words).reshape(length, -1, WIDTH), classes))
        return batches


def initial_weights(inputs: int, width: int, classes: int, random: np.random.Generator) -> Weights:
    shapes = {
        "input": (inputs, 4 * width),
        "recurrent": (width, 4 * width),
        "bias": (4 * width,),
        "output": (width, classes),
        "output_bias": (classes,),
    }
    return {
        f"{direction}.{name}": random.normal(scale=0.05, size=shape).astype(np.float32)
        for direction in DIRECTIONS
        for name, shape in shapes.items()
    }


def loss(weights: Mapping[str, Array], inputs: Array, classes: Array) -> tuple[float, Weights]:
    """The cross-entropy a word, averaged over both directions, and its gradient."""
    total = 0.0
    gradients: Weights = {}
    for direction, order in DIRECTIONS.items():
        trace = read(weights, direction, inputs[::order])
        states, output = _flat(trace.states), weights[f"{direction}.output"]
        following = np.append(classes[::order][1:], np.full(classes.shape[1], _END))
        right = np.arange(len(states)), following
        logs = log_softmax(states @ output + weights[f"{direction}.output_bias"], axis=1)
        total -= logs[right].mean() / 2
        errors = np.exp(logs)
        errors[right] -= 1
        errors /= 2 * len(states)
        of_states = (errors @ output.T).reshape(trace.states.shape)
        of_gates = _through_time(
            trace.cells, trace.gates, of_states, weights[f"{direction}.recurrent"]
        )
        gradients |= {
            f"{direction}.output": states.T @ errors,
            f"{direction}.output_bias": errors.sum(axis=0),
            f"{direction}.input": _flat(inputs[::order]).T @ _flat(of_gates),
            f"{direction}.recurrent": _flat(trace.states[:-1]).T @ _flat(of_gates[1:]),
            f"{direction}.bias": _flat(of_gates).sum(axis=0),
        }
    return float(total), gradients


def _through_time(cells: Array, gates: Array, of_states: Array, recurrent: Array) -> Array:
    """The gradient at each step's gates, before their activations."""
    of_gates, of_cell, carried = np.empty_like(gates), 0 * cells[0], 0 * cells[0]
    for step in range(len(gates) - 1, -1, -1):
        let_in, keep, let_out, candidate = np.split(gates[step], 4, axis=1)
        of_state, squashed = of_states[step] + carried, np.tanh(cells[step])
        of_cell = of_cell + of_state * let_out * (1 - squashed**2)
        of_gates[step] = np.hstack(
            [
                of_cell * candidate * let_in * (1 - let_in),
                of_cell * (cells[step - 1] if step else 0) * keep * (1 - keep),
                of_state * squashed * let_out * (1 - let_out),
                of_cell * let_in * (1 - candidate**2),
            ]
        )
        of_cell, carried = of_cell * keep, of_gates[step] @ recurrent.T
    return of_gates


def _flat(array: Array) -> Array:
    return array.reshape(-1, array.shape[-1])
