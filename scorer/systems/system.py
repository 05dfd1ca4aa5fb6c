"""A system's declaration."""

import tomllib
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field, fields, replace
from functools import reduce
from operator import or_
from pathlib import Path
from typing import Any, Self

from indexer.disk import local_path
from indexer.errors import InputError
from indexer.stores import STARTER, Address, store_at
from indexer.threads import cached_property
from scorer.aligners.editions import NEWEST
from scorer.encoders import (
    INFERENCE,
    JUDGE,
    MINILM,
    MPNET,
    MULTILINGUAL,
    STATIC,
    TUNED_JUDGE,
    EncoderSpec,
)
from scorer.encoders.modules import Modules
from scorer.features import GROUPS, Needs
from scorer.features.sparsity import WEIGHTINGS
from scorer.learners import LATER_STAGES, LEARNERS

BUILT_IN = {path.stem: path for path in sorted(Path(__file__).parent.glob("*.toml"))}
_TRAININGS = ("macro", "micro", "pooled")
_ENCODERS = {
    "encoder": (Needs.ENCODER, MINILM),
    "large_encoder": (Needs.LARGE_ENCODER, MPNET),
    "judge": (Needs.JUDGE, INFERENCE),
}
"""For each key that names a pretrained model: when it is needed, and the one to use by default."""
_VERDICT_GROUPS = ("embedding", "lexical", "conflicts", "edits")
_SCREEN_GROUPS = ("quick_lexical", "conflicts", "edits")
_PARSER = "en_core_web_sm 3.8"


@dataclass(frozen=True)
class LearnerSpec:
    name: str
    settings: dict[str, Any] = field(default_factory=dict)


@dataclass(frozen=True)
class System:
    """docs/training.md explains each key."""

    name: str
    features: tuple[str, ...]
    learner: LearnerSpec
    encoder: EncoderSpec | None
    spaces: tuple[str, ...]
    weightings: tuple[str, ...]
    training: str
    conflict_penalty: float
    large_encoder: EncoderSpec | None
    judge: EncoderSpec | None
    resources: dict[str, str]
    """The edition of each shipped resource that its features read."""
    judges_all: bool = False

    @property
    def unlearnt(self) -> Self:
        """Without the tuned judge, which has learnt from most public sets of labelled pairs."""
        if Needs.TUNED_JUDGE not in self.needs:
            return self
        features = tuple(group for group in self.features if group != "judge")
        return replace(self, features=features, judge=JUDGE)

    @property
    def encoders(self) -> list[EncoderSpec]:
        """Every pretrained model that its features read."""
        return [spec for spec in (self.encoder, self.large_encoder, self.judge) if spec]

    @property
    def is_static(self) -> bool:
        """Whether all that it reads is a table of word vectors, so that it runs no network."""
        return [spec.repository for spec in self.encoders] == [STATIC.repository]

    @cached_property
    def needs(self) -> Needs:
        return _needs(self.features)

    @property
    def needed_spaces(self) -> list[str]:
        declared = self.spaces if Needs.SPACES in self.needs else ()
        return list(dict.fromkeys([*declared, *["lsa"] * (Needs.LSA in self.needs)]))

    @property
    def is_unsupervised(self) -> bool:
        return self.learner.name == "fixed" and Needs.LABELS not in self.needs

    @classmethod
    def named(cls, name_or_path: Address) -> Self:
        """A built-in system, or the one that a TOML file declares."""
        path = BUILT_IN.get(str(name_or_path)) or local_path(name_or_path)
        if not path.is_file():
            raise InputError(
                f"There is no system called '{name_or_path}'. Choose from: {', '.join(BUILT_IN)}; "
                "or give the path of a .toml file."
            )
        try:
            return cls.from_dict({"name": path.stem, **tomllib.loads(path.read_text("utf-8-sig"))})
        except InputError as error:
            raise InputError(f"{path}: {error}") from None
        except (ValueError, KeyError, TypeError) as error:
            raise InputError(
                f"{path} does not declare a system ({error}). It needs a list of features, and a "
                f"[learner] with a name, as in {BUILT_IN['nuig-m5all3']}"
            ) from None

    @classmethod
    def from_dict(cls, declared: Mapping[str, Any]) -> Self:
        _check("key", declared, [key.name for key in fields(cls)])
        features = _check("feature group", _names(declared["features"]), GROUPS)
        learner = LearnerSpec(**declared["learner"])
        _check("learner", [learner.name], [name for name in LEARNERS if name not in LATER_STAGES])
        spaces = _names(declared.get("spaces", ["lsa"]))
        if not features or not spaces or not isinstance(learner.settings, dict):
            raise TypeError("features or spaces is empty, or settings is not a table")
        needs = _needs(features)
        encoders = {
            key: _encoder(declared.get(key)) or usual if need in needs else None
            for key, (need, usual) in _ENCODERS.items()
        }
        if Needs.ANY_LANGUAGE in needs:
            encoders["encoder"] = _encoder(declared.get("encoder")) or MULTILINGUAL
            if "edits" not in features or Needs.VERDICT in needs:
                raise InputError("the group 'languages' needs 'edits', and cannot have a judge.")
        (training,) = _check("training", [declared.get("training", "macro")], _TRAININGS)
        if Needs.VERDICT in needs:
            encoders["judge"] = _judge(features, _encoder(declared.get("judge")), training)
        if encoders["encoder"] and len(encoders["encoder"].layers) < 2:
            raise TypeError("the encoder needs at least two layers")
        weightings = _check("weighting", _names(declared.get("weightings", ["df"])), WEIGHTINGS)
        if Needs.SCREEN in needs and (
            Needs.VERDICT in needs or training != "macro" or set(_SCREEN_GROUPS) - set(features)
        ):
            raise InputError(
                "the group 'screen' needs 'quick_lexical', 'conflicts', 'edits' and macro "
                "training, and cannot have a judge."
            )
        penalty = float(declared.get("conflict_penalty", 0))
        if not 0 <= penalty <= 1 or (penalty and "conflicts" not in features):
            raise InputError("conflict_penalty is from 0 to 1, and needs the group 'conflicts'.")
        return cls(
            name=declared["name"],
            features=features,
            learner=learner,
            spaces=spaces,
            weightings=weightings,
            training=training,
            conflict_penalty=penalty,
            resources=_newest_resources(features) | dict(declared.get("resources", {})),
            judges_all=bool(declared.get("judges_all")),
            **encoders,
        )


def _judge(features: Collection[str], declared: EncoderSpec | None, training: str) -> EncoderSpec:
    """The judge of a system that has a stage to weigh its answers."""
    group, usual = ("judge", TUNED_JUDGE) if "judge" in features else ("judgement", JUDGE)
    if missing := {*_VERDICT_GROUPS, "judgement"} - set(features):
        raise InputError(f"the group '{group}' needs the group '{min(missing)}' too.")
    if training != "macro":
        raise InputError(f"the group '{group}' needs macro training.")
    is_tuned = (declared or usual).repository == TUNED_JUDGE.repository
    if is_tuned != (group == "judge") or (is_tuned and "inference" in features):
        raise InputError(
            "a system has one judge. It is the tuned one just when there is the group 'judge', "
            "and the group 'inference' cannot read that one."
        )
    return declared or usual


def _encoder(declared: Mapping[str, Any] | None) -> EncoderSpec | None:
    if not declared:
        return None
    modules = Modules.from_dict(declared["modules"]) if declared.get("modules") else None
    return EncoderSpec(**{**declared, "layers": tuple(declared["layers"]), "modules": modules})


def _newest_resources(groups: Collection[str]) -> dict[str, str]:
    resources = {aligner: edition for aligner, edition in NEWEST.items() if aligner in groups}
    if "bilstm" in groups:
        resources["starter"] = store_at(STARTER).knowledge_base().manifest.fingerprint
    if Needs.PARSER in _needs(groups):
        resources["parser"] = _PARSER
    return resources


def _needs(groups: Collection[str]) -> Needs:
    return reduce(or_, (GROUPS[group] for group in groups), Needs.NOTHING)


def _names(listed: object) -> tuple[str, ...]:
    if not isinstance(listed, list) or not all(isinstance(name, str) for name in listed):
        raise TypeError(f"{listed!r} is not a list of names")
    return tuple(dict.fromkeys(listed))


def _check(kind: str, names: Collection[str], known: Collection[str]) -> tuple[str, ...]:
    if unknown := set(names) - set(known):
        raise InputError(f"there is no {kind} '{min(unknown)}'. Choose from: {', '.join(known)}.")
    return tuple(names)
