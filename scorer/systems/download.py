"""Fetching all that use without a network needs."""

from pathlib import Path

from indexer.disk import cache_folder
from indexer.progress import Progress, counted, silent
from indexer.stores import Address
from scorer.encoders.files import INFERENCE, MINILM, MPNET, encoder_files
from scorer.features import Needs
from scorer.systems.loading import load_model


def download(model: Address | None = None, *, progress: Progress = silent) -> Path:
    """Fetch the encoders of one model, or else of all the shipped ones, and return the cache."""
    specs = [MINILM, INFERENCE, MPNET]
    if model is not None:
        system = load_model(model).system
        specs = [system.encoder or MINILM]
        specs += [INFERENCE] * (Needs.JUDGE in system.needs)
        specs += [MPNET] * (Needs.LARGE_ENCODER in system.needs)
    for spec in counted(specs, "Fetching encoders", progress, len(specs)):
        encoder_files(spec)
    return cache_folder()
