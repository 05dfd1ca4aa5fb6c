"""Corpus in, knowledge base out."""

from indexer.errors import InputError, SamesenseError, StoreError, UnavailableError
from indexer.job.run import IndexReport, build_index

__all__ = [
    "IndexReport",
    "InputError",
    "SamesenseError",
    "StoreError",
    "UnavailableError",
    "build_index",
]
