"""Writing a DeBERTa-v3 classifier as the same kind of 8-bit graph as the other encoders.

DeBERTa has no vectors for positions. Instead, attention adds two terms for how far apart a query
and a key are: the query times a vector for that distance, and the key times another.
"""

from collections.abc import Mapping, Sequence
from functools import partial
from typing import Any

import numpy as np
from onnx import ModelProto, TensorProto

from indexer.arrays import Array
from indexer.threads import cached_property
from scorer.encoders.graph import MAX_PIECES, Graph


class _Deberta(Graph):
    def embed(self) -> str:
        words = self.weights["embeddings.word_embeddings.weight"].astype(np.float16)
        rows = self.op("Cast", self.op("Gather", words, self.pieces), to=TensorProto.FLOAT)
        return self.normalize(self.op("Flatten", rows, axis=2), "embeddings.LayerNorm")

    def attend(self, states: str, layer: str) -> str:
        heads, width = self.config["num_attention_heads"], self.config["hidden_size"]
        quantized = self.quantize(states)
        query, key, value = (
            self.by_position(self.linear(quantized, f"{layer}.{part}_proj"), heads, width // heads)
            for part in ("query", "key", "value")
        )
        product = partial(self.op, "FusedMatMul", transBatchB=1, domain="com.microsoft")
        logits = product(query, key, alpha=(3 * width // heads) ** -0.5, transBatchA=1, transB=1)
        logits = self.op("Add", logits, self._by_distance(query, f"{layer}.key_proj", -1))
        from_keys = self._by_distance(key, f"{layer}.query_proj", 1)
        logits = self.op("Add", logits, self.op("Transpose", from_keys, perm=[0, 1, 3, 2]))
        mixed = product(self.op("Softmax", logits), value)
        return self.op("Flatten", self.op("Transpose", mixed, perm=[2, 0, 1, 3]), axis=2)

    def _by_distance(self, tokens: str, projection: str, direction: int) -> str:
        """(text, head, token, other token): each token times the vector for their distance."""
        weight, bias = (self.weights[f"{projection}.{part}"] for part in ("weight", "bias"))
        buckets = self._buckets(direction * np.arange(-MAX_PIECES, MAX_PIECES))
        vectors = (self._distance_vectors @ weight.T + bias)[buckets]
        by_head = vectors.reshape(len(buckets), self.config["num_attention_heads"], -1)
        table = by_head.transpose(1, 2, 0)[None] / np.sqrt(3 * by_head.shape[2])
        length, first, last, shifted_shape = self._sizes
        needed = self.op("Slice", table.astype(np.float32), first, last, np.array([3]))
        every = self.op("FusedMatMul", tokens, needed, transBatchA=1, domain="com.microsoft")
        # Cutting the rows one shorter shifts each by its own place, which is faster than a gather.
        flat = self.op("Reshape", every, np.array([0, 0, -1]))
        flat = self.op("Slice", flat, length, np.array([1 << 30]), np.array([2]))
        shifted = self.op("Reshape", flat, shifted_shape)
        return self.op("Slice", shifted, np.array([0]), length, np.array([3]))

    def _buckets(self, distances: Array) -> Array:
        """Near distances get a vector each, and far ones share."""
        count, farthest = self.config["position_buckets"], self.config["max_position_embeddings"]
        near = count // 2
        share = np.log(np.maximum(np.abs(distances), near) / near) / np.log((farthest - 1) / near)
        far = np.sign(distances) * (near + np.ceil(share * (near - 1)))
        buckets: Array = np.where(np.abs(distances) <= near, distances, far).astype(int) + count
        return buckets

    @cached_property
    def _distance_vectors(self) -> Array:
        raw = self.weights["encoder.rel_embeddings.weight"]
        deviation = np.sqrt(raw.var(axis=1, keepdims=True) + self.config["layer_norm_eps"])
        standard = (raw - raw.mean(axis=1, keepdims=True)) / deviation
        scale, shift = (self.weights[f"encoder.LayerNorm.{part}"] for part in ("weight", "bias"))
        vectors: Array = standard * scale + shift
        return vectors

    @cached_property
    def _sizes(self) -> tuple[str, str, str, str]:
        length, middle = self.op("Shape", "pieces", start=1), np.array([MAX_PIECES])
        shape = self.op("Concat", np.array([0, 0]), length, np.array([-1]), axis=0)
        return length, self.op("Sub", middle, length), self.op("Add", middle, length), shape


def deberta_graph(
    weights: Mapping[str, Array], config: Mapping[str, Any], labels: Sequence[str] = ()
) -> ModelProto:
    """Each text's output is a logit for each of the labels, then the state that they come from.

    With no labels, it has all of the head's outputs, in their own order.
    """
    own = {name.removeprefix("deberta."): w.astype(np.float32) for name, w in weights.items()}
    rows = [config["label2id"][label] for label in labels] or slice(None)
    own |= {name: own[name][rows] for name in ("classifier.weight", "classifier.bias")}
    graph, depth = _Deberta(own, config), config["num_hidden_layers"]
    states = graph.embed()
    for number in range(depth):
        states = graph.layer(states, number, first_token_only=number == depth - 1)
    pooled = graph.linear(graph.quantize(states), "pooler.dense")
    pooled = graph.op("FastGelu", pooled, domain="com.microsoft")
    output = graph.op("Concat", graph.linear(graph.quantize(pooled), "classifier"), states, axis=1)
    return graph.model(output, ["text", len(own["classifier.bias"]) + config["hidden_size"]])
