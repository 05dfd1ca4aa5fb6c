"""Fetching all that use without a network needs."""

from pathlib import Path

from indexer.disk import cache_folder
from indexer.progress import Progress, counted, silent
from indexer.stores import Address
from scorer.encoders.files import MINILM, encoder_files
from scorer.encoders.published import describe_encoder
from scorer.encoders.static import STATIC
from scorer.systems import System
from scorer.systems.loading import load_model
from scorer.systems.model import SHIPPED


def download(
    model: Address | None = None, *, encoder: Address | None = None, progress: Progress = silent
) -> Path:
    """Fetch the encoders of one model, or else of all the shipped ones, and return the cache.

    With `encoder`, a name or a folder as `train` takes it, fetch that and no shipped one.
    """
    if encoder is not None:
        encoder_files(describe_encoder(encoder))
        if model is None:
            return cache_folder()
    english = (name for name in SHIPPED if name != "multilingual")  # its encoder is the largest
    systems = map(System.named, english) if model is None else [load_model(model).system]
    # A system with no encoder of its own still needs MiniLM to find candidates.
    needed = (spec for system in systems for spec in (system.encoder or MINILM, *system.encoders))
    specs = [spec for spec in dict.fromkeys(needed) if spec.repository != STATIC.repository]
    for spec in counted(specs, "Fetching encoders", progress, len(specs)):
        encoder_files(spec)
    return cache_folder()
