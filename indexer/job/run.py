"""The indexing job, from source files to a live knowledge base."""

import shutil
import time
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from os import PathLike
from pathlib import Path

from indexer.corpus.sources import find_files, read_articles
from indexer.errors import InputError
from indexer.job.chunks import invert
from indexer.parallel import batches, ordered_map, process_pool, usable_cores
from indexer.progress import Progress, silent
from indexer.spaces import space_builders
from indexer.stores import STARTER, Address, Manifest, store_at
from indexer.stores.arrays import ArrayFolder

CHUNK_CHARACTERS = 12_000_000


@dataclass(frozen=True)
class IndexReport:
    store: str
    manifest: Manifest
    skipped: dict[str, int]
    """How many pages were left out, by reason."""
    seconds: float


def build_index(
    sources: Address | Iterable[Address],
    store: Address,
    *,
    spaces: Iterable[str] = ("lsa",),
    progress: Progress = silent,
) -> IndexReport:
    """Build a knowledge base from articles, and make it the store's live one.

    If the job fails or is killed, the store keeps the knowledge base that it had.
    """
    from indexer.job.assemble import assemble  # imports SciPy, which scoring does without

    started = time.monotonic()
    files = find_files(map(Path, [sources] if isinstance(sources, str | PathLike) else sources))
    builders = space_builders([spaces] if isinstance(spaces, str) else spaces)
    if store == STARTER:
        raise InputError(
            "The starter cannot be rebuilt. For a folder of that name, give ./starter."
        )
    target = store_at(store)
    with target.workspace() as workspace:
        shutil.rmtree(workspace)
        chunks, skipped = _write_chunks(files, workspace / "chunks", progress)
        if not chunks:
            raise InputError(f"No article with any text was found in {files[0]}. Check the files.")
        build = assemble(chunks, workspace, builders, progress)
        target.publish(build, progress)
    return IndexReport(target.name, build.manifest, dict(skipped), time.monotonic() - started)


def _write_chunks(
    files: Sequence[Path], folder: Path, progress: Progress
) -> tuple[list[ArrayFolder], Counter[str]]:
    chunks: list[ArrayFolder] = []
    skipped: Counter[str] = Counter()
    groups = batches(read_articles(files, progress), lambda a: len(a.text) + 100, CHUNK_CHARACTERS)
    with process_pool() as pool:
        for arrays, left_out in ordered_map(pool, invert, groups, ahead=usable_cores()):
            skipped += left_out
            if len(arrays["terms"]):
                chunks.append(ArrayFolder(folder / str(len(chunks))))
                chunks[-1].update(arrays)
    return chunks, skipped
