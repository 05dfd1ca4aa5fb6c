"""Feature groups: each turns a batch of pairs into named numbers.

To add one, write a module with a `compute` function and name it in `GROUPS`. Saved models find
their features by name, so a released feature never changes its meaning: add a new one instead.
"""

from collections.abc import Callable, Iterable, Mapping, Sequence
from enum import Flag, auto
from importlib import import_module
from typing import Protocol, cast

import numpy as np

from indexer.arrays import Array
from indexer.cancelling import stop_if_cancelled
from scorer.analysis import Pairs
from scorer.text import Pair

Features = dict[str, Array]
"""Name -> a value for each pair, or a value for each (pair, side)."""

FeatureGroup = Callable[[Pairs], Features]


class Needs(Flag):
    NOTHING = 0
    ENCODER = auto()
    JUDGE = auto()
    """The inference cross-encoder. The module also has a `start` function, which does not wait."""
    LARGE_ENCODER = auto()
    CORES = auto()
    """Every group of the system reads the texts without their markup and shared wrappers."""
    ANY_LANGUAGE = auto()
    """The diff reads texts in other languages than English too."""
    POLICY = auto()
    """The policy of `decision` limits the system's scores."""
    SCREEN = auto()
    """Only close pairs get a diff."""
    VERDICT = auto()
    """The judge reads close pairs, and its answers go to the policy and the stage that decides."""
    TUNED_JUDGE = auto()
    """The judge is ours, which has learnt from labelled pairs."""
    JUDGE_FIRST = auto()
    """The first stage reads the judge, so the system cannot score without it."""
    PARSER = auto()
    LSA = auto()
    SPACES = auto()
    """Those that the system declares."""
    SHORT_TEXTS = auto()
    """The group holds a whole table of one text's words by the other's."""
    LABELS = auto()
    """The module is a `LearntGroup`."""


GROUPS = {
    "embedding": Needs.ENCODER,
    "alignment": Needs.ENCODER,
    "difference": Needs.ENCODER,
    "lexical": Needs.NOTHING,
    "wordnet": Needs.ENCODER,
    "numbers": Needs.NOTHING,
    "negation": Needs.NOTHING,
    "conflicts": Needs.NOTHING,
    "edits": Needs.POLICY,
    "cores": Needs.CORES,
    "judge": Needs.ENCODER | Needs.JUDGE | Needs.VERDICT | Needs.TUNED_JUDGE,
    "judgement": Needs.ENCODER | Needs.JUDGE | Needs.VERDICT,
    "languages": Needs.ENCODER | Needs.ANY_LANGUAGE,
    "esa": Needs.NOTHING,
    "distributional": Needs.LSA,
    "inference": Needs.JUDGE | Needs.JUDGE_FIRST,
    "large_embedding": Needs.LARGE_ENCODER,
    # fast
    "quick_embedding": Needs.ENCODER,
    "quick_alignment": Needs.ENCODER,
    "quick_difference": Needs.ENCODER,
    "quick_lexical": Needs.NOTHING,
    "quick_lsa": Needs.LSA,
    "screen": Needs.ENCODER | Needs.SCREEN,
    "grammar": Needs.NOTHING,
    # UNIBA-CORE
    "strings": Needs.SHORT_TEXTS,
    "annotations": Needs.PARSER,
    "mihalcea": Needs.SPACES | Needs.SHORT_TEXTS,
    "heads": Needs.PARSER | Needs.SPACES,
    "paraphrases": Needs.NOTHING,
    "lemma_overlap": Needs.PARSER | Needs.SPACES | Needs.SHORT_TEXTS,
    "composition": Needs.SPACES,
    # NUIG-UNLP
    "baseline": Needs.SHORT_TEXTS,
    "keypairs": Needs.LABELS | Needs.SHORT_TEXTS,
    "sultan": Needs.PARSER | Needs.SHORT_TEXTS,
    "jacana": Needs.PARSER | Needs.SHORT_TEXTS,
    "wordsim": Needs.SPACES | Needs.SHORT_TEXTS,
    "bilstm": Needs.SHORT_TEXTS,
}
CONTEXT = ("difference.", "quick_difference.")
"""The starts of the names of features that say what a pair is about, and not how alike it is."""
_AWAITED = Needs.ENCODER | Needs.JUDGE | Needs.LARGE_ENCODER


class LearntGroup(Protocol):
    """A group that depends on labels. It is fitted with the learner, and so inside any fold."""

    def learn(self, pairs: Sequence[Pair], labels: Array) -> dict[str, Array]: ...

    def apply(self, learnt: Mapping[str, Array], pairs: Sequence[Pair]) -> Features: ...


def learnt_group(name: str) -> LearntGroup:
    return cast(LearntGroup, import_module(f"{__name__}.{name}"))


def compute_features(groups: Iterable[str], pairs: Pairs) -> tuple[list[str], Array]:
    """The names `group.feature`, and a (pair, feature) table that ignores the texts' order."""
    found: dict[str, Features] = {g: {} for g in groups if Needs.LABELS not in GROUPS[g]}
    modules = {group: import_module(f"{__name__}.{group}") for group in found}

    def compute(wanted: Iterable[str]) -> None:
        for group in wanted:
            stop_if_cancelled()
            of_group: FeatureGroup = modules[group].compute
            found[group] = named_columns(group, pairs.shared(of_group))

    # Groups that wait for a model go last, so that the others are computed meanwhile.
    judged = [group for group in found if Needs.JUDGE in GROUPS[group]]
    compute(group for group in found if not GROUPS[group] & _AWAITED)
    for group in judged:
        modules[group].start(pairs)
    compute(group for group in found if GROUPS[group] & _AWAITED and group not in judged)
    compute(judged)
    columns = {name: values for named in found.values() for name, values in named.items()}
    return list(columns), np.array(list(columns.values()), np.float32).reshape(-1, len(pairs)).T


def named_columns(group: str, features: Features) -> dict[str, Array]:
    columns = {}
    for name, values in features.items():
        if values.ndim == 1:
            columns[f"{group}.{name}"] = values
        else:
            columns[f"{group}.{name}_min"] = values.min(axis=1)
            columns[f"{group}.{name}_max"] = values.max(axis=1)
    return columns


def gathered(rows: Iterable[Mapping[str, float | Sequence[float]]]) -> Features:
    """From each pair's own named values."""
    listed = list(rows)
    return {name: np.array([row[name] for row in listed]) for name in listed[0]}
