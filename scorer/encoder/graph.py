"""Writing a BERT encoder's weights as an 8-bit ONNX graph that no batch can influence.

Stock dynamic quantisation picks one scale for a whole batch, so a text's states change with its
neighbours. Here each token has its own scale, and a batch holds texts of one length, unpadded.
"""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from onnx import ModelProto, TensorProto, helper, numpy_helper

from indexer.arrays import Array

# Without VNNI, x86 adds two 8-bit products in 16 bits. Weights this small cannot overflow that,
# so every processor gets the same integers.
_WEIGHT_RANGE = 64
_GELU_MINIMUM = -0.17
_GELU_ZERO = 16


class _Graph:
    def __init__(self, weights: Mapping[str, Array]) -> None:
        self.weights = weights
        self.nodes: list[Any] = []
        self.constants: list[TensorProto] = []

    def op(self, kind: str, *inputs: str | Array | np.generic, **attributes: Any) -> str:
        names = [value if isinstance(value, str) else self._constant(value) for value in inputs]
        output = f"{kind}{len(self.nodes)}"
        self.nodes.append(helper.make_node(kind, names, [output], **attributes))
        return output

    def _constant(self, value: Array | np.generic) -> str:
        name = f"constant{len(self.constants)}"
        self.constants.append(numpy_helper.from_array(np.asarray(value), name))
        return name

    def normalize(self, states: str, layer: str, epsilon: float) -> str:
        scale, shift = self.weights[f"{layer}.weight"], self.weights[f"{layer}.bias"]
        return self.op("LayerNormalization", states, scale, shift, epsilon=epsilon)

    def linear(self, states: str, *layers: str, after_gelu: bool = False) -> str:
        """The named linear layers of one input, their outputs side by side."""
        weight = np.concatenate([self.weights[f"{layer}.weight"] for layer in layers]).T
        bias = np.concatenate([self.weights[f"{layer}.bias"] for layer in layers])
        column_scales = np.maximum(np.abs(weight).max(axis=0), 1e-9) / _WEIGHT_RANGE
        if after_gelu:  # never far below zero, so most of the byte can go to positive values
            zero = np.uint8(_GELU_ZERO)
            peaks = self.op("ReduceMax", states, np.array([-1]))
            peaks = self.op("Max", peaks, np.float32(-_GELU_MINIMUM * (255 - zero) / zero))
        else:
            zero = np.uint8(128)
            peaks = self.op("ReduceMax", self.op("Abs", states), np.array([-1]))
        steps = self.op("Mul", peaks, np.float32(1 / (255 - zero)))
        row_steps = self.op("Reshape", steps, np.array([-1]))
        row_zeros = self.op("Expand", zero, self.op("Shape", row_steps))
        product = self.op(
            "MatMulIntegerToFloat",
            self.op("QuantizeLinear", states, row_steps, row_zeros, axis=0),
            np.round(weight / column_scales).astype(np.int8),
            np.float32(1),
            column_scales,
            zero,
            domain="com.microsoft",
        )
        return self.op("Add", self.op("Mul", product, steps), bias)

    def embed(self, pieces: str) -> str:
        words = self.weights["embeddings.word_embeddings.weight"].astype(np.float16)
        positions = self.weights["embeddings.position_embeddings.weight"]
        first_segment = self.weights["embeddings.token_type_embeddings.weight"][0]
        length = self.op("Shape", pieces, start=1)
        summed = self.op(
            "Add",
            self.op("Cast", self.op("Gather", words, pieces), to=TensorProto.FLOAT),
            self.op("Slice", positions + first_segment, np.array([0]), length),
        )
        return self.op("Flatten", summed, axis=2)

    def by_text(self, rows: str, *trailing: int) -> str:
        """Rows of tokens, regrouped as (text, position, *trailing)."""
        shape = self.op("Concat", self.op("Shape", "pieces"), np.array(trailing), axis=0)
        return self.op("Reshape", rows, shape)

    def attend(self, states: str, layer: str, heads: int, width: int) -> str:
        projected = self.linear(states, *(f"{layer}.{part}" for part in ("query", "key", "value")))
        by_head = self.by_text(projected, 3, heads, width // heads)
        stacked = self.op("Transpose", by_head, perm=[2, 0, 3, 1, 4])
        query, key, value = (self.op("Gather", stacked, np.int64(part)) for part in range(3))
        scale = (width // heads) ** -0.5
        logits = self.op("FusedMatMul", query, key, alpha=scale, transB=1, domain="com.microsoft")
        mixed = self.op("MatMul", self.op("Softmax", logits), value)
        return self.op("Flatten", self.op("Transpose", mixed, perm=[0, 2, 1, 3]), axis=2)


def bert_graph(
    weights: Mapping[str, Array], config: Mapping[str, Any], layers: Sequence[int]
) -> ModelProto:
    """A graph from `pieces` (text, position) to `states` (text, position, layer, width).

    Layer 0 is the embeddings' output.
    """
    graph = _Graph(weights)
    epsilon, width = config["layer_norm_eps"], config["hidden_size"]
    outputs = [graph.normalize(graph.embed("pieces"), "embeddings.LayerNorm", epsilon)]
    for number in range(max(layers)):
        layer, states = f"encoder.layer.{number}", outputs[-1]
        attended = graph.attend(
            states, f"{layer}.attention.self", config["num_attention_heads"], width
        )
        states = graph.op("Add", graph.linear(attended, f"{layer}.attention.output.dense"), states)
        states = graph.normalize(states, f"{layer}.attention.output.LayerNorm", epsilon)
        wide = graph.linear(states, f"{layer}.intermediate.dense")
        # The tanh form is faster, and its error is far below that of rounding to a byte.
        wide = graph.op("FastGelu", wide, domain="com.microsoft")
        states = graph.op(
            "Add", graph.linear(wide, f"{layer}.output.dense", after_gelu=True), states
        )
        outputs.append(graph.normalize(states, f"{layer}.output.LayerNorm", epsilon))
    chosen = [graph.by_text(outputs[layer], 1, width) for layer in layers]
    graph.nodes.append(helper.make_node("Concat", chosen, ["states"], axis=2))
    shape: list[str | int] = ["text", "position", len(layers), width]
    return helper.make_model(
        helper.make_graph(
            graph.nodes,
            "encoder",
            [helper.make_tensor_value_info("pieces", TensorProto.INT64, ["text", "position"])],
            [helper.make_tensor_value_info("states", TensorProto.FLOAT, shape)],
            graph.constants,
        ),
        opset_imports=[helper.make_opsetid("", 18), helper.make_opsetid("com.microsoft", 1)],
        ir_version=8,
    )
