"""What a job has finished, so that the same command can take up an interrupted one."""

import hashlib
import json
import shutil
from collections import Counter
from collections.abc import Sequence
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any, Self

from indexer.corpus.sources import Position, SourceFile
from indexer.disk import replacing
from indexer.job.recipe import Recipe
from indexer.stores.protocols import FORMAT_VERSION

_FILE = "journal.json"


@dataclass
class Journal:
    """Saved only once the work that it records is on disk: work may repeat, but never doubles."""

    sources: str
    """A digest of the files' names, sizes and times, and of how they are to be read."""
    position: Sequence[int] = Position()
    chunks: int = 0
    skipped: dict[str, int] = field(default_factory=dict)
    sampled: dict[str, int] = field(default_factory=dict)
    """As `Inverted` has it, over all the chunks."""
    manifest: dict[str, Any] | None = None
    """Of the merged build, once there is one."""
    recipe: str = ""
    """A digest of what that build was asked to hold."""

    @classmethod
    def open(cls, workspace: Path, files: Sequence[SourceFile], recipe: Recipe) -> Self:
        """The earlier job's journal if it read these same files; else a clean start."""
        stamps = [(str(p.resolve()), p.stat().st_size, p.stat().st_mtime_ns) for p, _ in files]
        reading = recipe.parse_words, recipe.language.code, sorted(recipe.language.stop_words)
        sources = hashlib.sha256(json.dumps([FORMAT_VERSION, stamps, reading]).encode()).hexdigest()
        try:
            journal = cls(**json.loads((workspace / _FILE).read_bytes()))
            if journal.sources == sources:
                return journal
        except (FileNotFoundError, ValueError, TypeError):
            pass
        shutil.rmtree(workspace)
        workspace.mkdir()
        return cls(sources)

    def add_counts(self, skipped: Counter[str], sampled: Counter[str]) -> None:
        self.skipped = dict(Counter(self.skipped) + skipped)
        self.sampled = dict(Counter(self.sampled) + sampled)

    def save(self, workspace: Path) -> None:
        with replacing(workspace / _FILE) as scratch:
            scratch.write_text(json.dumps(asdict(self)), encoding="utf-8")
