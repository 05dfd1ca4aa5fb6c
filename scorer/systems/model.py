"""A trained system, and its file: safetensors with a JSON header. See docs/formats.md."""

import hashlib
import json
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import asdict, dataclass, field, replace
from pathlib import Path
from typing import Any, Self

import numpy as np
from safetensors import SafetensorError, safe_open
from safetensors.numpy import save

from indexer.arrays import Array
from indexer.disk import local_path, replacing
from indexer.errors import ModelError
from indexer.stores import Address
from indexer.text.tokens import folded_tokens, is_blank
from indexer.threads import cached_property
from scorer.decision.evidence import Evidence
from scorer.decision.policy import limited
from scorer.encoders.threads import one_blas_thread
from scorer.features import GROUPS, Needs, learnt_group, named_columns
from scorer.learners import LATER_STAGES, LEARNERS, Predictor, make_predictor, under
from scorer.limits import MAX_SCORE
from scorer.systems.calibration import Calibration
from scorer.systems.domains import Domain, nearest, top_words
from scorer.systems.migrations import migrated
from scorer.systems.system import BUILT_IN, System
from scorer.text import Pair
from scorer.text.identity import are_identical

FORMAT_VERSION = 3
"""Only a model with a user's encoder is written as 3, which an earlier release would misread."""
CONFLICT_KNEE = 3.0
"""On the STS scale, the grade of texts that roughly agree but differ in something important."""
EARLIER_SCORE = "earlier_score"
"""The column in which a stage gets the score of the stage before it."""

_BEST_IF_DIFFERENT = 4.99
SHIPPED = {
    name: Path(__file__).with_name(f"{name}.safetensors")
    for name in ("default", "precise", "fast", "multilingual")
}


@dataclass(frozen=True)
class Stage:
    """One fitted learner. Training on top of a model adds a stage that corrects its score."""

    learner: str
    features: tuple[str, ...]
    pairs: int
    """How many labelled pairs it learnt from."""
    arrays: Mapping[str, Array]
    """The learner's; `typical`, each feature's median; and `learnt.GROUP.*` of fitted groups."""
    domain: Domain | None = None
    """In micro or pooled training, the data set that it stands for."""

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
    calibration: Calibration | None = None
    _files: dict[str, object] = field(default_factory=dict, init=False, repr=False, compare=False)
    """Where it was loaded from or saved to, with each file's stamp at the time."""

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
            if any(map(is_blank, pair)):
                scores[row] = 0
            elif are_identical(*pair):
                scores[row] = MAX_SCORE
            elif Needs.POLICY not in self.system.needs and _differ_in_accents(*pair):
                scores[row] = _BEST_IF_DIFFERENT  # its features cannot tell the two apart
        return scores

    def predict(self, pairs: Sequence[Pair], names: Sequence[str], table: Array) -> Array:
        """What the learners say, before the rules for blank and identical texts."""
        model = self.for_input(pairs)
        return model.predict_table(*model.with_learnt(pairs, names, table))

    def with_learnt(
        self, pairs: Sequence[Pair], names: Sequence[str], table: Array
    ) -> tuple[list[str], Array]:
        """The names and the table, with the features that were fitted to labels."""
        learnt = self.stages[0].learnt_features(self.system.features, pairs)
        return [*names, *learnt], np.column_stack([table, *learnt.values()])

    def predict_table(self, names: Sequence[str], table: Array) -> Array:
        column_of = {name: column for column, name in enumerate([*names, EARLIER_SCORE])}
        scores = np.zeros(len(table))
        # The policy follows the system's own stages, so that a user's labels can overrule it.
        last_own = self.stages[sum(stage.learner in LATER_STAGES for stage in self.stages)]
        for stage in self.stages:
            whole = np.column_stack([table, scores]).astype(np.float32)
            features = whole[:, [column_of[name] for name in stage.features]]
            scores = np.clip(stage.predictor.predict(features), 0, MAX_SCORE)
            if stage is last_own and Needs.POLICY in self.system.needs:
                scores = limited(scores, Evidence.of(dict(zip(names, table.T, strict=True))))
            if stage is last_own and (penalty := self.system.conflict_penalty):
                excess = np.maximum(scores - CONFLICT_KNEE, 0)
                scores -= penalty * excess * table[:, column_of["conflicts.weight"]]
        return scores

    def intervals(self, names: Sequence[str], table: Array, scores: Array) -> Array:
        """(pair, end). A model that has seen no labels cannot narrow the scale."""
        if self.calibration is None:
            return np.tile([0, MAX_SCORE], (len(scores), 1))
        return self.calibration.intervals(names, table, scores)

    @cached_property
    def fingerprint(self) -> str:
        return _digest(self._header(), self._arrays())[:12]

    def save(self, path: Path) -> None:
        header, arrays = self._header(), self._arrays()
        metadata = {"samesense": header, "sha256": _digest(header, arrays)}
        with replacing(path) as scratch:
            scratch.write_bytes(save(arrays, metadata))
        self._files[str(path.absolute())] = _stamp(path)

    def address(self) -> str | None:
        """A name or a path that `load` would still find this model under."""
        for address, stamp in self._files.items():
            if stamp and stamp == _stamp(SHIPPED.get(address) or Path(address)):
                return address
        return None

    @classmethod
    def load(cls, name_or_path: Address) -> Self:
        path = SHIPPED.get(name_or_path) if isinstance(name_or_path, str) else None
        path = path or local_path(name_or_path)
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
        stamp = _stamp(path)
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
            model = cls._from_parts(migrated(header), arrays)
        except (SafetensorError, ValueError, KeyError, TypeError) as error:
            raise ModelError(
                f"{path} is damaged, or is not a samesense model. Restore it from a copy, "
                "or train it again."
            ) from error
        model._files[str(name_or_path if name_or_path in SHIPPED else path.absolute())] = stamp
        return model

    @classmethod
    def _from_parts(cls, header: Mapping[str, Any], arrays: Mapping[str, Array]) -> Self:
        stages = []
        for number, stage in enumerate(header["stages"]):
            own, named = under(str(number), arrays), stage.get("domain")
            domain = named and Domain(named["name"], tuple(named["words"]))
            stages.append(
                Stage(stage["learner"], tuple(stage["features"]), stage["pairs"], own, domain)
            )
        measured = header.get("calibration")
        calibration = measured and Calibration(
            tuple(measured["features"]), under("calibration", arrays)
        )
        system = System.from_dict(header["system"])
        return cls(system, tuple(stages), header["knowledge_base"], calibration)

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
                "version": 3 if any(spec.modules for spec in self.system.encoders) else 2,
                "system": asdict(self.system, dict_factory=_without_later_defaults),
                "knowledge_base": self.knowledge_base,
                "stages": stages,
                "calibration": self.calibration and {"features": self.calibration.features},
            }
        )

    def _arrays(self) -> dict[str, Array]:
        parts = {str(number): stage.arrays for number, stage in enumerate(self.stages)}
        parts["calibration"] = self.calibration.arrays if self.calibration else {}
        return {
            f"{part}.{name}": np.ascontiguousarray(array)
            for part, arrays in parts.items()
            for name, array in arrays.items()
        }


def _without_later_defaults(items: list[tuple[str, Any]]) -> dict[str, Any]:
    """So that a model from before a key was added keeps its fingerprint."""
    later = ("verbatim", False), ("modules", None), ("tokenizer", ()), ("judges_all", False)
    return dict(item for item in items if item not in later)


def _stamp(path: Path) -> tuple[int, int, int] | None:
    if not path.is_file():
        return None
    status = path.stat()
    return status.st_ino, status.st_size, status.st_mtime_ns


def _differ_in_accents(first: str, second: str) -> bool:
    return folded_tokens(first) == folded_tokens(second)


def _digest(header: str, arrays: Mapping[str, Array]) -> str:
    digest = hashlib.sha256(header.encode())
    for name, array in sorted(arrays.items()):
        digest.update(f"{name} {array.dtype} {array.shape}".encode())
        digest.update(array.data)
    return digest.hexdigest()


def _too_new(path: Path, need: str) -> ModelError:
    return ModelError(f"{path} needs {need}, which this samesense lacks. Upgrade samesense.")
