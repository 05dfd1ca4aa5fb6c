"""Finding the model and the store that a user means, and naming them."""

import os
import warnings

from indexer.errors import InputError
from indexer.stores import STARTER, Address, KnowledgeBase, Store, store_at
from indexer.stores.protocols import language_of
from indexer.text.language import name_of
from scorer.systems import Model, System
from scorer.systems.model import SHIPPED
from scorer.version import VERSION


class KnowledgeBaseWarning(UserWarning):
    """A model is being used with another knowledge base than it was trained with."""


def model_address(model: Address | None) -> Address:
    return model or os.environ.get("SAMESENSE_MODEL") or "default"


def load_model(model: Address | None) -> Model:
    return Model.load(model_address(model))


def choose_system(name: Address | None, model: Address | None) -> System:
    """The named system, or else the model's."""
    if name is None:
        address = model_address(model)
        # Naming the declaration spares training from scratch any need of the shipped model.
        return System.named(address) if address in SHIPPED else load_model(address).system
    system = System.named(name)
    if model is not None and load_model(model).system.name != system.name:
        raise InputError(f"{model} is not a model of '{name}'. Leave out the model or the system.")
    return system


def open_store(store: Address | None) -> Store:
    return store_at((os.environ.get("SAMESENSE_STORE") or STARTER) if store is None else store)


def wrong_language(model: Model, store_name: str, knowledge: KnowledgeBase) -> str:
    """What to say if the model needs a knowledge base in another language; else nothing."""
    needed, held = language_of(model.knowledge_base), knowledge.manifest.language
    if needed == held:
        return ""
    return (
        f"The model needs a knowledge base in {name_of(needed)} ({needed}), but that of "
        f"{store_name} is in {name_of(held)} ({held}), so its scores are not to be trusted. Give "
        f"a store in {name_of(needed)}, or train a model with this one and --from-scratch."
    )


def warn_of_other_knowledge(model: Model, store_name: str, knowledge: KnowledgeBase) -> None:
    if model.system.name == "multilingual":  # its learner ignores all that comes from a corpus
        return
    if problem := wrong_language(model, store_name, knowledge):
        warnings.warn(problem, KnowledgeBaseWarning, stacklevel=3)
    elif model.knowledge_base != knowledge.manifest.fingerprint:
        warnings.warn(
            f"The model was trained with another knowledge base ({model.knowledge_base}) than "
            f"{store_name} holds ({knowledge.manifest.fingerprint}), so scores may shift. "
            "To fit a model to this store, train with it.",
            KnowledgeBaseWarning,
            stacklevel=3,
        )


def encoder_name(model: Model) -> str:
    return model.system.encoder.name if model.system.encoder else "none"


def signature(model: Model, knowledge: KnowledgeBase, *, lacks_judge: bool = False) -> str:
    system = model.system
    parts = {
        "samesense": VERSION,
        "model": f"{system.name}@{model.fingerprint}",
        "encoder": encoder_name(model),
        "knowledge": knowledge.manifest.fingerprint,
        "large_encoder": system.large_encoder and system.large_encoder.name,
        "judge": system.judge and ("missing" if lacks_judge else system.judge.name),
        **dict(sorted(system.resources.items())),
    }
    return "|".join(f"{part}:{name}" for part, name in parts.items() if name)
