"""Pickles that say how to load an object again, and hold none of its weights."""

import warnings
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import TYPE_CHECKING, Any, Self

from cachetools import LRUCache, cached

from indexer.errors import ModelError
from indexer.forks import fork_safe_lock
from indexer.stores import Address, Store
from scorer.engine import Engine
from scorer.engine.extraction import Extractor
from scorer.systems import Model, System
from scorer.systems.loading import KnowledgeBaseWarning

_KEPT = 2
"""A worker gets a new pickle with every task, so it keeps this many of the things it has loaded."""


class Reloading:
    """An unpickled object loads on first use. An error while unpickling would hang a pool."""

    def _loader(self) -> Callable[[], Self]:
        """A function that makes this object again, and can be pickled."""
        raise NotImplementedError

    def __getstate__(self) -> dict[str, Any]:
        return {"_load": vars(self).get("_load") or self._loader()}

    def __copy__(self) -> Self:
        twin = object.__new__(type(self))
        vars(twin).update(vars(self))
        return twin

    def __deepcopy__(self, memo: object) -> Self:
        """What was loaded never changes, so copies share it."""
        return self.__copy__()

    if not TYPE_CHECKING:  # or mypy would accept any attribute

        def __getattr__(self, name):
            if not name.startswith("__") and (load := vars(self).get("_load")):
                vars(self).update(vars(load()))
                vars(self).pop("_load", None)
            return object.__getattribute__(self, name)


@dataclass(frozen=True)
class EngineRecipe:
    model: Callable[[], Model]
    store: str
    knowledge: str

    @classmethod
    def of(cls, engine: Engine, store: Store) -> Self:
        """Only a model that no file holds is put in whole."""
        model, knowledge = engine.model, engine.extractor.resources.knowledge
        address = model.address()
        find = partial(_model_at, address, model.fingerprint) if address else partial(_given, model)
        return cls(find, store.address, knowledge.manifest.fingerprint)

    def load(self) -> Engine:
        model = self.model()
        return Engine(model, shared_extractor(model.system, self.store, self.knowledge))


@cached(LRUCache(_KEPT), key=lambda *arguments: repr(arguments), lock=fork_safe_lock())
def shared_extractor(system: System, store: Address | None, knowledge: str | None) -> Extractor:
    """`knowledge` is the fingerprint that the store's knowledge base should have, if known."""
    extractor = Extractor.open(system, store)
    if knowledge not in (None, extractor.resources.knowledge.manifest.fingerprint):
        warnings.warn(
            "The store has been rebuilt since the original of this pickle was loaded, so their "
            "scores may differ. Load the original again.",
            KnowledgeBaseWarning,
            stacklevel=2,
        )
    return extractor


@cached(LRUCache(_KEPT), lock=fork_safe_lock())
def _model_at(address: str, fingerprint: str) -> Model:
    if (model := Model.load(address)).fingerprint != fingerprint:
        raise ModelError(
            f"{address} is now another model ({model.fingerprint}) than the one that was pickled "
            f"({fingerprint}). Put that one back, or use the new one with Scorer.load."
        )
    return model


def _given(model: Model) -> Model:
    return model
