"""Distributional spaces. A builder reads the merged statistics and returns a vector a term."""

from collections.abc import Callable, Iterable
from pkgutil import resolve_name

from indexer.arrays import Array
from indexer.errors import InputError
from indexer.progress import Progress
from indexer.stores.arrays import ArrayFolder

SpaceBuilder = Callable[[ArrayFolder, Progress], tuple[Array, Array]]
"""Returns the space's terms, sorted, and their vectors."""

_BUILDERS = {"lsa": "indexer.spaces.lsa:build_lsa"}


def space_builders(names: Iterable[str]) -> dict[str, SpaceBuilder]:
    wanted = set(names)
    if unknown := wanted - {*_BUILDERS, "all"}:
        raise InputError(
            f"There is no space called '{min(unknown)}'. Choose from: {', '.join(_BUILDERS)}, all."
        )
    return {name: resolve_name(path) for name, path in _BUILDERS.items() if wanted & {name, "all"}}
