"""A system's declaration."""

import tomllib
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

from indexer.errors import InputError
from scorer.encoder import EncoderSpec

_FOLDER = Path(__file__).parent


@dataclass(frozen=True)
class LearnerSpec:
    name: str
    settings: dict[str, Any]


@dataclass(frozen=True)
class System:
    name: str
    features: tuple[str, ...]
    encoder: EncoderSpec
    learner: LearnerSpec

    @classmethod
    def named(cls, name: str) -> Self:
        declared = {path.stem: path for path in _FOLDER.glob("*.toml")}
        if name not in declared:
            raise InputError(
                f"There is no system called '{name}'. Choose from: {', '.join(sorted(declared))}."
            )
        return cls.from_dict({"name": name, **tomllib.loads(declared[name].read_text("utf-8"))})

    @classmethod
    def from_dict(cls, declaration: Mapping[str, Any]) -> Self:
        encoder = declaration["encoder"]
        return cls(
            declaration["name"],
            tuple(declaration["features"]),
            EncoderSpec(encoder["repository"], encoder["revision"], tuple(encoder["layers"])),
            LearnerSpec(**declaration["learner"]),
        )
