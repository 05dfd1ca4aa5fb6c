"""DeBERTa-v3 in torch, as `scorer/encoders/deberta.py` writes it for ONNX Runtime."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import torch

from tools.judge.course import Array

functional = torch.nn.functional

WORDS = "embeddings.word_embeddings.weight"
_WEIGHT_RANGE = 64
"""The graph's own, so that compiling the shipped weights rounds nothing again."""


class Network:
    def __init__(self, weights: Mapping[str, torch.Tensor], config: Mapping[str, Any]) -> None:
        self.weights, self.config = dict(weights), config

    def __call__(self, pieces: torch.Tensor) -> torch.Tensor:
        """(pair, output), from (pair, position)."""
        states = self._normalize(self.weights[WORDS][pieces], "embeddings.LayerNorm")
        padding = (pieces == 0)[:, None, None, :]
        table = self._normalize(self.weights["encoder.rel_embeddings.weight"], "encoder.LayerNorm")
        distances = table[self._buckets(pieces.shape[1], pieces.device)][None]
        depth = self.config["num_hidden_layers"]
        for number in range(depth):
            layer = f"encoder.layer.{number}"
            attended = self._attend(states, distances, padding, f"{layer}.attention.self")
            if number == depth - 1:  # only the first position is read from here on
                states, attended = states[:, :1], attended[:, :1]
            states = self._add(states, attended, f"{layer}.attention.output")
            wide = functional.gelu(self._linear(states, f"{layer}.intermediate.dense"))
            states = self._add(states, wide, f"{layer}.output")
        with torch.autocast(pieces.device.type, enabled=False):  # a grade needs more than 8 bits
            pooled = functional.gelu(self._linear(states[:, 0].float(), "pooler.dense"))
            return self._linear(pooled, "classifier")

    def _attend(
        self, states: torch.Tensor, distances: torch.Tensor, padding: torch.Tensor, layer: str
    ) -> torch.Tensor:
        def by_head(rows: torch.Tensor, part: str) -> torch.Tensor:
            projected = self._linear(rows, f"{layer}.{part}_proj")
            return projected.unflatten(2, (self.config["num_attention_heads"], -1)).transpose(1, 2)

        def by_distance(tokens: torch.Tensor, vectors: torch.Tensor) -> torch.Tensor:
            length = tokens.shape[2]
            every = (tokens @ vectors.mT).flatten(2)
            return every[..., length:].unflatten(2, (length, -1))[..., :length]

        query, key, value = (by_head(states, part) for part in ("query", "key", "value"))
        logits = query @ key.mT + by_distance(query, by_head(distances.flip(1), "key")[:, :, :-1])
        logits = logits + by_distance(key, by_head(distances, "query")[:, :, :-1]).mT
        logits = (logits * (3 * query.shape[3]) ** -0.5).masked_fill(padding, -torch.inf)
        return (logits.softmax(3, dtype=value.dtype) @ value).transpose(1, 2).flatten(2)

    def _buckets(self, length: int, device: torch.device) -> torch.Tensor:
        count, farthest = self.config["position_buckets"], self.config["max_position_embeddings"]
        near, distances = count // 2, torch.arange(-length, length + 1, device=device)
        share = (distances.abs().clamp(min=near) / near).log() / np.log((farthest - 1) / near)
        far = distances.sign() * (near + (share * (near - 1)).ceil().long())
        return torch.where(distances.abs() <= near, distances, far) + count

    def _add(self, states: torch.Tensor, update: torch.Tensor, layer: str) -> torch.Tensor:
        update = self._linear(update, f"{layer}.dense")
        return self._normalize(states + update, f"{layer}.LayerNorm")

    def _linear(self, rows: torch.Tensor, layer: str) -> torch.Tensor:
        return functional.linear(rows, *self._parts(layer))

    def _normalize(self, rows: torch.Tensor, layer: str) -> torch.Tensor:
        epsilon = self.config["layer_norm_eps"]
        return functional.layer_norm(rows, rows.shape[-1:], *self._parts(layer), epsilon)

    def _parts(self, layer: str) -> tuple[torch.Tensor, torch.Tensor]:
        return self.weights[f"{layer}.weight"], self.weights[f"{layer}.bias"]

    def shipped(self) -> dict[str, Array]:
        """All but the frozen word vectors. A layer's matrix is bytes, with a step for each row."""
        arrays: dict[str, Array] = {}
        for name, tensor in self.weights.items():
            weight = tensor.detach().cpu().numpy()
            if weight.ndim == 2 and name.startswith("encoder.layer."):
                steps = np.maximum(np.abs(weight).max(axis=1, keepdims=True), 1e-9) / _WEIGHT_RANGE
                arrays |= {name: np.round(weight / steps).astype(np.int8), f"{name}.steps": steps}
            elif name != WORDS:
                arrays[name] = weight
        return arrays
