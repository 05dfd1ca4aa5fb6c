"""What every kind of store provides. Code above this package sees nothing else."""

from collections.abc import Sequence
from contextlib import AbstractContextManager
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import Any, Protocol, Self

import numpy as np

from indexer.arrays import Array, unit_rows
from indexer.errors import InputError, StoreError
from indexer.lexicon import Lexicon
from indexer.progress import Progress
from indexer.spaces import BUILDERS
from indexer.stores.items import Encoded, Items
from indexer.text.language import ENGLISH, Language

FORMAT_VERSION = 1
LANGUAGE_VERSION = 2
"""Of a knowledge base that is not English, so that an earlier release cannot misread it."""
STARTER = "starter"
"""The address of the knowledge base in the package."""


@dataclass(frozen=True)
class Manifest:
    """What a knowledge base says of itself."""

    fingerprint: str
    """Follows from the content alone: one corpus gives one fingerprint in any store."""
    articles: int
    """How many articles it holds as concepts."""
    corpus_articles: int
    """How many articles its statistics were counted over; more than it holds, if pruned."""
    terms: int
    spaces: dict[str, int]
    """Each distributional space, with its number of dimensions."""
    language: str = ENGLISH.code

    def in_language(self, code: str) -> Self:
        """The fingerprint starts with the code, so whatever records it records the language too."""
        return replace(self, language=code, fingerprint=f"{code}-{self.fingerprint}")

    @property
    def version(self) -> int:
        return 1 if self.language == ENGLISH.code else LANGUAGE_VERSION

    def stored(self) -> dict[str, Any]:
        """Version 1 has no key for the language."""
        return {k: v for k, v in asdict(self).items() if k != "language" or self.version > 1}


def language_of(fingerprint: str) -> str:
    return fingerprint.rpartition("-")[0] or ENGLISH.code


@dataclass(frozen=True)
class ConceptVector:
    """A text's best articles, by ascending number, and their BM25 scores scaled to length 1."""

    articles: Array
    weights: Array

    @classmethod
    def from_scores(cls, articles: Array, scores: Array) -> Self:
        return cls(articles.astype(np.int32), unit_rows(scores))


class KnowledgeBase(Protocol):
    """One build of a corpus. Calls take batches, and may come from several threads at once."""

    @property
    def manifest(self) -> Manifest: ...

    @property
    def lexicon(self) -> Lexicon: ...

    @property
    def language(self) -> Language:
        """It makes the terms that the calls below take."""

    def concepts(self, texts: Sequence[Sequence[str]]) -> list[ConceptVector]:
        """The ESA vector of each text, given as its terms."""

    def titles(self, articles: Sequence[int]) -> list[str]: ...

    def document_frequencies(self, terms: Sequence[str]) -> Array:
        """How many articles of the corpus have each term; 0 for an unknown one."""

    def pmi(self, terms: Sequence[str], others: Sequence[str]) -> Array:
        """Positive pointwise mutual information within a window: terms by others."""

    def vectors(self, space: str, terms: Sequence[str]) -> Array:
        """A unit float32 row for each term; zeros for an unknown one."""

    def verify(self) -> None:
        """Check all that is stored, however long it takes, and raise `StoreError` on damage."""


@dataclass(frozen=True)
class Build:
    """A finished knowledge base on local disk, for a store to take in."""

    manifest: Manifest
    arrays: Path
    chunks: Sequence[Path]
    """The tokenised articles, for a store that makes its own inverted index."""


@dataclass(frozen=True)
class Layout:
    """How a cluster spreads a new build over its nodes. `None` leaves the choice to the store."""

    shards: int | None = None
    replicas: int | None = None

    def __post_init__(self) -> None:
        if (self.shards is not None and self.shards < 1) or (self.replicas or 0) < 0:
            raise InputError("Give at least 1 shard, and at least 0 replicas.")


class Store(Protocol):
    """A place that holds one knowledge base at a time, and any number of collections."""

    @property
    def name(self) -> str:
        """The address, fit to be shown: without credentials."""

    @property
    def address(self) -> str:
        """What opens it again from any working folder. It may hold a password: never show it."""

    def knowledge_base(self) -> KnowledgeBase:
        """The live build. It stays that build even if another is published meanwhile."""

    def workspace(self) -> AbstractContextManager[Path]:
        """A local folder for one indexing job, which no other job can use until the block ends."""

    def publish(self, build: Build, progress: Progress) -> None:
        """Make a build live in one step. Until then, and on failure, the old one stays whole."""

    def establish(self) -> None:
        """If there is no store here, make one whose knowledge base is the starter."""

    def collections(self) -> list[str]:
        """The names, including those of collections that cannot be read."""

    def collection(self, name: str, create: Encoded | None = None) -> Items:
        """With `create`, it is made if it does not exist."""


def missing_spaces(store: str, manifest: Manifest, needed: Sequence[str]) -> StoreError:
    """The remedy is a rebuild, so the command that it gives keeps the spaces already there."""
    missing = [space for space in needed if space not in manifest.spaces]
    wanted = dict.fromkeys([*missing, *manifest.spaces])
    built = [space for space in wanted if space in BUILDERS]
    options = [f"--spaces {'all' if len(built) == len(BUILDERS) else ','.join(built) or 'lsa'}"]
    options += [f"--import-space {space}=FILE" for space in wanted if space not in BUILDERS]
    options += [f"--language {manifest.language}"] * (manifest.language != ENGLISH.code)
    return StoreError(
        f"{store} has no {' or '.join(map(repr, missing))} space. "
        f"Build one with: samesense index SOURCE --store STORE {' '.join(options)}"
    )


class NewerStoreError(StoreError):
    """A store from a later release, which this one must neither read nor replace."""


def check_format_version(store: str, version: int, newest: int = FORMAT_VERSION) -> None:
    if version > newest:
        raise NewerStoreError(
            f"{store} has store format {version}, and this samesense reads up to "
            f"{newest}. Upgrade samesense."
        )
