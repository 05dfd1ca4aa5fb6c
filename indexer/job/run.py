"""The indexing job, from source files to a live knowledge base."""

import time
from collections import deque
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import asdict, dataclass
from functools import partial
from os import PathLike
from pathlib import Path

from indexer.corpus.page import Page
from indexer.corpus.sources import Position, SourceFile, find_files, read_pages
from indexer.disk import local_path
from indexer.errors import InputError
from indexer.job.chunks import invert
from indexer.job.journal import Journal
from indexer.job.parsing import keep_sample
from indexer.job.recipe import PARSE_WORDS, Recipe
from indexer.parallel import batches, ordered_map, process_pool, usable_cores, using_cores
from indexer.progress import Progress, silent
from indexer.stores import STARTER, Address, Build, Layout, Manifest, store_at
from indexer.stores.arrays import ArrayFolder

CHUNK_CHARACTERS = 12_000_000
_PAGE_OVERHEAD = 100  # bounds a chunk of redirects
_LEAST_STOP_WORDS, _ENOUGH_WORDS = 0.15, 500


@dataclass(frozen=True)
class IndexReport:
    store: str
    manifest: Manifest
    skipped: dict[str, int]
    """How many pages were left out, by reason."""
    ignored_files: int
    """How many files in the source folders were not read, being of no use or no known format."""
    resumed: bool
    seconds: float
    warnings: tuple[str, ...] = ()


def build_index(
    sources: Address | Iterable[Address],
    store: Address,
    *,
    language: str = "en",
    spaces: Iterable[str] = ("lsa",),
    parse_words: int = PARSE_WORDS,
    keep_terms: Address | None = None,
    import_spaces: Mapping[str, Address] | None = None,
    paraphrases: Address | None = None,
    shards: int | None = None,
    replicas: int | None = None,
    workers: int | None = None,
    progress: Progress = silent,
) -> IndexReport:
    """Build a knowledge base from articles, and make it the store's live one.

    If the job fails or is killed, the store keeps the knowledge base that it had, and the same
    call resumes the job. `language` is the code of the articles' language, such as `de`. `shards`
    and `replicas` are for a store on a cluster. `workers` is the most cores to use.
    docs/indexing.md explains the other options.
    """
    if workers is not None and workers < 1:
        raise InputError(f"The number of workers is {workers}. Give at least 1.")
    started = time.monotonic()
    names = [spaces] if isinstance(spaces, str) else spaces
    recipe = Recipe.read(names, parse_words, keep_terms, import_spaces or {}, paraphrases, language)
    files, ignored = find_files(
        map(local_path, [sources] if isinstance(sources, str | PathLike) else sources)
    )
    if store == STARTER:
        raise InputError(
            "The starter cannot be rebuilt. For a folder of that name, give ./starter."
        )
    target = store_at(store, Layout(shards, replicas))
    with target.workspace() as workspace, using_cores(workers):
        journal = Journal.open(workspace, files, recipe)
        resumed = journal.chunks > 0
        if journal.manifest is None:
            _write_chunks(files, workspace, journal, recipe, progress)
        if not journal.chunks:
            raise InputError(
                f"No article with any text was found in {files[0].path}. Check the files."
            )
        build = _build(workspace, journal, recipe, progress)
        target.publish(build, progress)
    seconds = time.monotonic() - started
    doubts = _doubts(journal.sampled, recipe.language.name)
    return IndexReport(
        target.name, build.manifest, journal.skipped, ignored, resumed, seconds, doubts
    )


def _doubts(sampled: Mapping[str, int], language: str) -> tuple[str, ...]:
    words, stop_words = sampled.get("words", 0), sampled.get("stop words", 0)
    if words < _ENOUGH_WORDS or stop_words >= _LEAST_STOP_WORDS * words:
        return ()
    return (
        f"The articles do not look like {language}: only {stop_words / words:.0%} of their words "
        "are its stop words. If they are in another language, index them again with --language.",
    )


def _chunk(workspace: Path, number: int) -> ArrayFolder:
    return ArrayFolder(workspace / "chunks" / str(number))


def _write_chunks(
    files: Sequence[SourceFile],
    workspace: Path,
    journal: Journal,
    recipe: Recipe,
    progress: Progress,
) -> None:
    pages = read_pages(files, Position(*journal.position), progress)
    groups = batches(pages, lambda read: len(read[0].text) + _PAGE_OVERHEAD, CHUNK_CHARACTERS)
    ends: deque[Position] = deque()

    def work() -> Iterator[list[Page]]:
        for group in groups:
            ends.append(group[-1][1])
            yield [page for page, _ in group]

    with process_pool() as pool:
        task = partial(invert, with_passages=recipe.parse_words > 0, language=recipe.language)
        inverted = ordered_map(pool, task, work(), ahead=usable_cores())
        for arrays, left_out, passages, sampled in inverted:
            if len(arrays["terms"]):
                chunk = _chunk(workspace, journal.chunks)
                chunk.update(arrays)
                journal.chunks += 1
                # Chunk N is one of at least N, so its share of the sample is at most an Nth.
                keep_sample(chunk, passages, recipe.parse_words / journal.chunks)
                chunk.flush()
            journal.position = ends.popleft()
            journal.add_counts(left_out, sampled)
            journal.save(workspace)


def _build(workspace: Path, journal: Journal, recipe: Recipe, progress: Progress) -> Build:
    from indexer.job.assemble import assemble  # imports SciPy, which scoring does without

    chunks = [_chunk(workspace, number) for number in range(journal.chunks)]
    merged = ArrayFolder(workspace / "merged")
    known = journal.manifest
    if known is None or journal.recipe != recipe.digest or not merged.path.exists():
        journal.manifest = None
        journal.save(workspace)
        with using_cores(None):  # SciPy has loaded a BLAS of its own
            journal.manifest = known = asdict(assemble(chunks, merged, recipe, progress))
        journal.recipe = recipe.digest
        merged.flush()
        journal.save(workspace)
    return Build(Manifest(**known), merged.path, [chunk.path for chunk in chunks])
