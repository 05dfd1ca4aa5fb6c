"""Distributional spaces. A builder turns a corpus's contexts into a vector for each common term."""

from collections.abc import Callable, Iterable
from pkgutil import resolve_name
from typing import TYPE_CHECKING

from indexer.arrays import Array
from indexer.errors import InputError

if TYPE_CHECKING:
    from indexer.spaces.contexts import Contexts

DIMENSIONS = 500

BUILDERS = {
    "lsa": "indexer.spaces.lsa:build",
    "ri": "indexer.spaces.random_indexing:build",
    "lsa-ri": "indexer.spaces.lsa_over_ri:build",
    "permutation": "indexer.spaces.permutation:build",
    "convolution": "indexer.spaces.convolution:build",
}
SYNTACTIC = frozenset({"permutation", "convolution"})
"""These need a parsed sample of the corpus."""


def chosen_spaces(names: Iterable[str]) -> tuple[str, ...]:
    wanted = set(names)
    if unknown := wanted - {*BUILDERS, "all"}:
        raise InputError(
            f"There is no space called '{min(unknown)}'. Choose from: {', '.join(BUILDERS)}, all."
        )
    return tuple(name for name in BUILDERS if wanted & {name, "all"})


def build_space(name: str, contexts: "Contexts") -> Array:
    build: Callable[[Contexts], Array] = resolve_name(BUILDERS[name])
    return build(contexts)
