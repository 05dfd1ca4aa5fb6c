"""Writing BERT, RoBERTa or MPNet weights as an 8-bit ONNX graph that no batch can influence.

Stock dynamic quantisation picks one scale for a whole batch, so a text's states change with its
neighbours. Here each token has its own scale, and a batch holds texts of one length, unpadded.
"""

from collections.abc import Mapping, Sequence
from functools import partial
from typing import Any, NamedTuple

import numpy as np
from onnx import ModelProto, TensorProto, helper, numpy_helper

from indexer.arrays import Array
from indexer.threads import cached_property

# Without VNNI, x86 adds two 8-bit products in 16 bits. Weights this small cannot overflow that,
# so every processor gets the same integers.
_WEIGHT_RANGE = 64
_GELU_MINIMUM = -0.17
_GELU_ZERO = 16
MAX_PIECES = 256
_BERT_NAMES = {
    "roberta.": "",
    "bert.": "",
    "mpnet.": "",
    "LayerNorm.gamma": "LayerNorm.weight",
    "LayerNorm.beta": "LayerNorm.bias",
    "attn.q.": "self.query.",
    "attn.k.": "self.key.",
    "attn.v.": "self.value.",
    "attn.o.": "output.dense.",
    "attention.LayerNorm": "attention.output.LayerNorm",
}


def _as_in_bert(name: str) -> str:
    for theirs, berts in _BERT_NAMES.items():
        name = name.replace(theirs, berts)
    return name


def _distance_buckets(count: int, pieces: int) -> Array:
    """(query, key). Half are for each direction; near distances get one each, far ones share."""
    ahead = np.arange(pieces) - np.arange(pieces)[:, None]
    distance, near = np.abs(ahead), count // 4
    far = near + (np.log2(np.maximum(distance, near) / near) / np.log2(128 / near) * near)
    buckets = np.where(distance < near, distance, np.minimum(far.astype(int), 2 * near - 1))
    directed: Array = np.where(ahead > 0, buckets + 2 * near, buckets)
    return directed


class _Quantized(NamedTuple):
    levels: str
    steps: str
    zero: np.uint8


class Graph:
    """States are rows of tokens: every text's first token, then every text's second, and so on.

    In that order, attention reads each head where it lies, with no copy.
    """

    def __init__(self, weights: Mapping[str, Array], config: Mapping[str, Any]) -> None:
        self.weights = {_as_in_bert(name): array for name, array in weights.items()}
        self.config = config
        self.nodes: list[Any] = []
        self.constants: list[TensorProto] = []
        self._row_zeros: dict[np.uint8, str] = {}
        self.pieces = self.op("Transpose", "pieces")
        self.most_pieces = MAX_PIECES

    def op(self, kind: str, *inputs: str | Array | np.generic, **attributes: Any) -> str:
        names = [value if isinstance(value, str) else self._constant(value) for value in inputs]
        output = f"{kind}{len(self.nodes)}"
        self.nodes.append(helper.make_node(kind, names, [output], **attributes))
        return output

    def _constant(self, value: Array | np.generic) -> str:
        name = f"constant{len(self.constants)}"
        self.constants.append(numpy_helper.from_array(np.asarray(value), name))
        return name

    def normalize(self, states: str, layer: str) -> str:
        scale, shift = self.weights[f"{layer}.weight"], self.weights[f"{layer}.bias"]
        return self.op(
            "LayerNormalization", states, scale, shift, epsilon=self.config["layer_norm_eps"]
        )

    def quantize(self, states: str, *, after_gelu: bool = False) -> _Quantized:
        if after_gelu:  # never far below zero, so most of the byte can go to positive values
            zero = np.uint8(_GELU_ZERO)
            peaks = self.op("ReduceMax", states, np.array([-1]))
            peaks = self.op("Max", peaks, np.float32(-_GELU_MINIMUM * (255 - zero) / zero))
        else:
            zero = np.uint8(128)
            peaks = self.op("ReduceMax", self.op("Abs", states), np.array([-1]))
        steps = self.op("Mul", peaks, np.float32(1 / (255 - zero)))
        row_steps = self.op("Reshape", steps, np.array([-1]))
        if zero not in self._row_zeros:
            self._row_zeros[zero] = self.op("Expand", zero, self.op("Shape", row_steps))
        levels = self.op("QuantizeLinear", states, row_steps, self._row_zeros[zero], axis=0)
        return _Quantized(levels, steps, zero)

    def linear(self, states: _Quantized, layer: str) -> str:
        weight = self.weights[f"{layer}.weight"].T
        column_scales = np.maximum(np.abs(weight).max(axis=0), 1e-9) / _WEIGHT_RANGE
        product = self.op(
            "MatMulIntegerToFloat",
            states.levels,
            np.round(weight / column_scales).astype(np.int8),
            np.float32(1),
            column_scales,
            states.zero,
            domain="com.microsoft",
        )
        return self.op("Add", self.op("Mul", product, states.steps), self.weights[f"{layer}.bias"])

    def gelu(self, states: str) -> str:
        """The tanh form is faster, and its error is far below that of rounding to a byte."""
        return self.op("FastGelu", states, domain="com.microsoft")

    def embed(self) -> str:
        words = self.weights["embeddings.word_embeddings.weight"].astype(np.float16)
        positions = self.weights["embeddings.position_embeddings.weight"]
        if self.config["model_type"] != "bert":  # the others count from after their padding
            positions = positions[self.config["pad_token_id"] + 1 :]
        first_segment = self.weights.get("embeddings.token_type_embeddings.weight", [0])[0]
        length = self.op("Shape", self.pieces, end=1)
        summed = self.op(
            "Add",
            self.op("Cast", self.op("Gather", words, self.pieces), to=TensorProto.FLOAT),
            self.op("Slice", (positions + first_segment)[:, None], np.array([0]), length),
        )
        return self.normalize(self.op("Flatten", summed, axis=2), "embeddings.LayerNorm")

    def by_position(self, rows: str, *trailing: int) -> str:
        """Rows of tokens, regrouped as (position, text, *trailing)."""
        shape = self.op("Concat", self.op("Shape", self.pieces), np.array(trailing), axis=0)
        return self.op("Reshape", rows, shape)

    @cached_property
    def distance_bias(self) -> str:
        """(head, query, key): what MPNet adds to the attention of every layer."""
        by_bucket = self.weights["encoder.relative_attention_bias.weight"]
        whole = by_bucket[_distance_buckets(len(by_bucket), self.most_pieces)].transpose(2, 0, 1)
        length = self.op("Shape", "pieces", start=1)
        ends = self.op("Concat", length, length, axis=0)
        return self.op("Slice", whole, np.array([0, 0]), ends, np.array([1, 2]))

    def attend(self, states: str, layer: str) -> str:
        heads, width = self.config["num_attention_heads"], self.config["hidden_size"]
        quantized = self.quantize(states)
        query, key, value = (
            self.by_position(self.linear(quantized, f"{layer}.{part}"), heads, width // heads)
            for part in ("query", "key", "value")
        )
        product = partial(self.op, "FusedMatMul", transBatchB=1, domain="com.microsoft")
        logits = product(query, key, alpha=(width // heads) ** -0.5, transBatchA=1, transB=1)
        if self.config["model_type"] == "mpnet":
            logits = self.op("Add", logits, self.distance_bias)
        mixed = product(self.op("Softmax", logits), value)
        return self.op("Flatten", self.op("Transpose", mixed, perm=[2, 0, 1, 3]), axis=2)

    def layer(self, states: str, number: int, *, first_token_only: bool = False) -> str:
        layer = f"encoder.layer.{number}"
        attended = self.attend(states, f"{layer}.attention.self")
        if first_token_only:
            attended, states = map(self.first_tokens, (attended, states))
            self._row_zeros.clear()  # there are fewer rows from here on
        update = self.linear(self.quantize(attended), f"{layer}.attention.output.dense")
        states = self.op("Add", update, states)
        states = self.normalize(states, f"{layer}.attention.output.LayerNorm")
        wide = self.linear(self.quantize(states), f"{layer}.intermediate.dense")
        wide = self.gelu(wide)
        update = self.linear(self.quantize(wide, after_gelu=True), f"{layer}.output.dense")
        return self.normalize(self.op("Add", update, states), f"{layer}.output.LayerNorm")

    def first_tokens(self, rows: str) -> str:
        return self.op("Gather", self.by_position(rows, self.config["hidden_size"]), np.int64(0))

    def model(self, output: str, shape: Sequence[str | int]) -> ModelProto:
        self.nodes.append(helper.make_node("Identity", [output], ["states"]))
        return helper.make_model(
            helper.make_graph(
                self.nodes,
                "encoder",
                [helper.make_tensor_value_info("pieces", TensorProto.INT64, ["text", "position"])],
                [helper.make_tensor_value_info("states", TensorProto.FLOAT, shape)],
                self.constants,
            ),
            opset_imports=[helper.make_opsetid("", 18), helper.make_opsetid("com.microsoft", 1)],
            ir_version=8,
        )


class ExactGraph(Graph):
    """In 32 bits, for an encoder of which nobody has measured what rounding costs."""

    def __init__(self, weights: Mapping[str, Array], config: Mapping[str, Any]) -> None:
        super().__init__(weights, {"layer_norm_eps": 1e-12, "pad_token_id": 1, **config})
        self.most_pieces = config["max_position_embeddings"]

    def quantize(self, states: str, *, after_gelu: bool = False) -> _Quantized:
        return _Quantized(states, "", np.uint8(0))

    def linear(self, states: _Quantized, layer: str) -> str:
        product = self.op("MatMul", states.levels, self.weights[f"{layer}.weight"].T)
        return self.op("Add", product, self.weights[f"{layer}.bias"])

    def gelu(self, states: str) -> str:
        is_exact = self.config.get("hidden_act", "gelu") == "gelu"
        return self.op("Gelu" if is_exact else "FastGelu", states, domain="com.microsoft")


def bert_graph(graph: Graph, layers: Sequence[int]) -> ModelProto:
    """A graph from `pieces` (text, position) to `states` (position, text, layer, width).

    Layer 0 is the embeddings' output.
    """
    width, outputs = graph.config["hidden_size"], [graph.embed()]
    for number in range(max(layers)):
        outputs.append(graph.layer(outputs[-1], number))
    chosen = [graph.by_position(outputs[layer], 1, width) for layer in layers]
    states = graph.op("Concat", *chosen, axis=2)
    return graph.model(states, ["position", "text", len(layers), width])


def classifier_graph(weights: Mapping[str, Array], config: Mapping[str, Any]) -> ModelProto:
    """RoBERTa with its head. Each text's output is the logits, then the state they come from."""
    graph, depth = Graph(weights, config), config["num_hidden_layers"]
    states = graph.embed()
    for number in range(depth):
        states = graph.layer(states, number, first_token_only=number == depth - 1)
    pooled = graph.op("Tanh", graph.linear(graph.quantize(states), "classifier.dense"))
    logits = graph.linear(graph.quantize(pooled), "classifier.out_proj")
    output = graph.op("Concat", logits, states, axis=1)
    return graph.model(output, ["text", len(config["id2label"]) + config["hidden_size"]])
