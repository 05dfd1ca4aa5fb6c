"""A trained system, and its file: safetensors with a JSON header. See docs/formats.md."""

import hashlib
import json
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import asdict, dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Any, Self

import numpy as np
from safetensors import SafetensorError, safe_open
from safetensors.numpy import save

from indexer.arrays import Array
from indexer.disk import replacing
from indexer.errors import ModelError
from indexer.stores import Address
from indexer.text.tokens import folded_tokens
from scorer.blas import one_blas_thread
from scorer.features import GROUPS, learnt_group, named_columns
from scorer.learners import LEARNERS, Predictor, make_predictor, under
from scorer.pairs import Pair
from scorer.systems.domains import Domain, nearest, top_words
from scorer.systems.system import BUILT_IN, System

FORMAT_VERSION = 1
MAX_SCORE = 5.0
EARLIER_SCORE = "earlier_score"
"""The column in which a stage gets the score of the stage before it."""

_BEST_IF_DIFFERENT = 4.99
SHIPPED = {"default": Path(__file__).parent / "default.safetensors"}


@dataclass(frozen=True)
class Stage:
    """One fitted learner. Training on top of a model adds a stage that corrects its score."""

    learner: str
    features: tuple[str, ...]
    pairs: int
    """How many labelled pairs it learnt from."""
    arrays: Mapping[str, Array]
    """The learner's, and under `learnt.GROUP.` those of the groups that are fitted with it."""
    domain: Domain | None = None
    """In micro training, the one data set that it learnt from."""

    def learnt_features(self, groups: Iterable[str], pairs: Sequence[Pair]) -> dict[str, Array]:
        columns: dict[str, Array] = {}
        for group in groups:
            if learnt := under(f"learnt.{group}", self.arrays):
                columns |= named_columns(group, learnt_group(group).apply(learnt, pairs))
        return columns

    @cached_property
    def predictor(self) -> Predictor:
        return make_predictor(self.learner, self.arrays)


@dataclass(frozen=True)
class Model:
    """Whole in itself: one built on a shipped model holds a copy, so upgrades do not change it."""

    system: System
    stages: tuple[Stage, ...]
    knowledge_base: str
    """The fingerprint of the one that it was trained with."""

    @property
    def domains(self) -> list[Domain]:
        """Micro training gives a first stage for each. `for_input` keeps one of them."""
        return [stage.domain for stage in self.stages if stage.domain]

    def for_input(self, pairs: Iterable[Pair]) -> Self:
        if len(domains := self.domains) < 2:
            return self
        chosen = self.stages[nearest(domains, top_words(pairs))]
        return replace(self, stages=(chosen, *self.stages[len(domains) :]))

    def score(self, pairs: Sequence[Pair], names: Sequence[str], table: Array) -> Array:
        """The pairs' scores, from their feature table, whose columns have these names."""
        with one_blas_thread():
            scores = np.minimum(self.predict(pairs, names, table), _BEST_IF_DIFFERENT)
        for row, pair in enumerate(pairs):
            first, second = map(folded_tokens, pair)
            if not first or not second:
                scores[row] = 0
            elif first == second:
                scores[row] = MAX_SCORE
        return scores

    def predict(self, pairs: Sequence[Pair], names: Sequence[str], table: Array) -> Array:
        """What the learners say, before the rules for blank and identical texts."""
        scores = np.zeros(len(table))
        for stage in self.for_input(pairs).stages:
            more = stage.learnt_features(self.system.features, pairs) | {EARLIER_SCORE: scores}
            column_of = {name: column for column, name in enumerate([*names, *more])}
            whole = np.column_stack([table, *more.values()]).astype(np.float32)
            features = whole[:, [column_of[name] for name in stage.features]]
            scores = np.clip(stage.predictor.predict(features), 0, MAX_SCORE)
        return scores

    @cached_property
    def fingerprint(self) -> str:
        return _digest(self._header(), self._arrays())[:12]

    def save(self, path: Path) -> None:
        header, arrays = self._header(), self._arrays()
        metadata = {"samesense": header, "sha256": _digest(header, arrays)}
        with replacing(path) as scratch:
            scratch.write_bytes(save(arrays, metadata))

    @classmethod
    def load(cls, name_or_path: Address) -> Self:
        path = SHIPPED.get(name_or_path) if isinstance(name_or_path, str) else None
        path = path or Path(name_or_path).expanduser()
        if not path.is_file() and (str(path) in BUILT_IN or path.suffix == ".toml"):
            raise ModelError(
                f"{path} is a system, not a model. Make one with: samesense train FILE --system "
                f"{path} --output my.model"
            )
        if not path.is_file():
            raise ModelError(
                f"{path} is not a model file. Give {', '.join(SHIPPED)}, or the path of a file "
                "that samesense train wrote."
            )
        try:
            with safe_open(path, framework="numpy") as file:
                metadata = file.metadata() or {}
                arrays = {name: file.get_tensor(name) for name in file.keys()}  # noqa: SIM118
            header = json.loads(metadata["samesense"])
            if header["version"] > FORMAT_VERSION:
                raise _too_new(path, f"model format {header['version']}")
            if metadata["sha256"] != _digest(metadata["samesense"], arrays):
                raise ValueError("checksum mismatch")
            needs = {*header["system"]["features"], *(s["learner"] for s in header["stages"])}
            if unknown := needs - {*GROUPS, *LEARNERS}:
                raise _too_new(path, f"'{min(unknown)}'")
            return cls._from_parts(header, arrays)
        except (SafetensorError, ValueError, KeyError, TypeError) as error:
            raise ModelError(
                f"{path} is damaged, or is not a samesense model. Restore it from a copy, "
                "or train it again."
            ) from error

    @classmethod
    def _from_parts(cls, header: Mapping[str, Any], arrays: Mapping[str, Array]) -> Self:
        stages = []
        for number, stage in enumerate(header["stages"]):
            own, named = under(str(number), arrays), stage.get("domain")
            domain = named and Domain(named["name"], tuple(named["words"]))
            stages.append(
                Stage(stage["learner"], tuple(stage["features"]), stage["pairs"], own, domain)
            )
        return cls(System.from_dict(header["system"]), tuple(stages), header["knowledge_base"])

    def _header(self) -> str:
        stages = [
            {
                "learner": s.learner,
                "features": s.features,
                "pairs": s.pairs,
                "domain": s.domain and asdict(s.domain),
            }
            for s in self.stages
        ]
        return json.dumps(
            {
                "version": FORMAT_VERSION,
                "system": asdict(self.system),
                "knowledge_base": self.knowledge_base,
                "stages": stages,
            }
        )

    def _arrays(self) -> dict[str, Array]:
        return {
            f"{number}.{name}": np.ascontiguousarray(array)
            for number, stage in enumerate(self.stages)
            for name, array in stage.arrays.items()
        }


def _digest(header: str, arrays: Mapping[str, Array]) -> str:
    digest = hashlib.sha256(header.encode())
    for name, array in sorted(arrays.items()):
        digest.update(f"{name} {array.dtype} {array.shape}".encode())
        digest.update(array.data)
    return digest.hexdigest()


def _too_new(path: Path, need: str) -> ModelError:
    return ModelError(f"{path} needs {need}, which this samesense lacks. Upgrade samesense.")
