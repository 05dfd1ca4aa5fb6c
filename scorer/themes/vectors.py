"""The rows of a list as vectors, for users' own tools."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np

from indexer.arrays import Array, offsets_of, unit_rows
from indexer.disk import local_path
from indexer.errors import InputError
from indexer.progress import Progress
from indexer.stores import Address, KnowledgeBase
from scorer.analysis.words import idf
from scorer.engine import Engine
from scorer.files.frames import Frame
from scorer.files.lists import Id, TextList
from scorer.files.table import Library, OutputTable, Row
from scorer.files.writing import Destination, OutputFiles, refuse_overwriting
from scorer.learners.kernel_predictor import row_blocks
from scorer.themes.rows import encoded

ENCODER, CONCEPTS = "encoder", "concepts"
_BLOCK = 256


@dataclass(frozen=True)
class Vectors:
    space: str
    ids: tuple[Id, ...]
    matrix: Any = field(repr=False, compare=False)
    """A float32 row for each id. For concepts, a SciPy CSR array with a column for each title."""
    titles: tuple[str, ...] = field(repr=False)
    warnings: tuple[str, ...]
    _source: str = field(repr=False, compare=False)
    _library: Library | None = field(repr=False, compare=False)

    def to_frame(self) -> Frame:
        """`id` and `vector`; or `id`, `concepts` and `weights`, the strongest first."""
        arrow = self._arrow()
        return self._library.from_arrow(arrow) if self._library else arrow.to_pandas()

    def save(self, output: Address) -> list[Path]:
        """Write Parquet, or a `.npy` matrix with its ids in a file beside it. Return the paths."""
        from pyarrow.parquet import write_table

        paths = files_for(output, self.space)
        refuse_overwriting(paths, [self._source])
        with OutputFiles() as files:
            if len(paths) == 1:
                with files.writing(paths[0]) as scratch:
                    write_table(self._arrow(), scratch, row_group_size=10_000)
            else:
                rows = [Row(number, {"id": id_}) for number, id_ in enumerate(self.ids, 1)]
                files.write_table(Destination.of(paths[1]), OutputTable(["id"], rows))
                with files.writing(paths[0]) as scratch, scratch.open("wb") as stream:
                    np.save(stream, self.matrix)
        return paths

    def _arrow(self) -> Any:
        import pyarrow as pa

        are_numbers = all(isinstance(id_, int) and abs(id_) < 2**63 for id_ in self.ids)
        ids, matrix = self.ids if are_numbers else list(map(str, self.ids)), self.matrix
        if self.space != CONCEPTS:
            vectors = pa.FixedSizeListArray.from_arrays(matrix.ravel(), matrix.shape[1])
            return pa.table({"id": pa.array(ids), "vector": vectors})
        order = np.lexsort((-matrix.data, matrix.tocoo().row))
        titles = pa.array(self.titles, pa.large_string()).take(matrix.indices[order])
        concepts = pa.ListArray.from_arrays(matrix.indptr, titles)
        weights = pa.ListArray.from_arrays(matrix.indptr, matrix.data[order])
        return pa.table({"id": pa.array(ids), "concepts": concepts, "weights": weights})


def files_for(output: Address, space: str) -> list[Path]:
    path = local_path(output)
    if path.suffix.lower() == ".parquet":
        return [path]
    if path.suffix.lower() != ".npy":
        raise InputError(f"{path} is not a name for vectors. End it in .parquet or .npy.")
    if space == CONCEPTS:
        raise InputError(f"{path} cannot hold the concepts' titles. End the name in .parquet.")
    return [path, path.with_suffix(".ids.csv")]


def vectors_of(
    engine: Engine, texts: TextList, space: str, top: int, progress: Progress
) -> Vectors:
    knowledge, titles = engine.extractor.resources.knowledge, tuple[str, ...]()
    if space == ENCODER:
        matrix = encoded(engine.retriever, texts.texts, progress)
    elif space == CONCEPTS:
        matrix, titles = _concepts(knowledge, texts.texts, top, progress)
    elif space in knowledge.manifest.spaces:
        matrix = _sums(knowledge, space, texts.texts, progress)
    else:
        known = ", ".join([ENCODER, CONCEPTS, *knowledge.manifest.spaces])
        raise InputError(
            f"The store has no space called {space!r}. Choose one of {known}, or build a store "
            "that has it with `samesense index --spaces`."
        )
    empty = [texts.rows[row] for row in np.flatnonzero(abs(matrix).sum(axis=1) == 0)]
    note = f"{texts.table.places(empty)}: a text that is blank or has no known word gets zeros."
    notes, table = (note,) if empty else (), texts.table
    return Vectors(space, tuple(texts.ids), matrix, titles, notes, table.name, table.library)


def _sums(knowledge: KnowledgeBase, space: str, texts: Sequence[str], progress: Progress) -> Array:
    """Each text's sum of its words' vectors, weighted by IDF."""
    matrix = np.zeros((len(texts), knowledge.manifest.spaces[space]), np.float32)
    for block in _blocks(len(texts), progress):
        split = list(map(knowledge.language.words_of, texts[block]))
        if known := list({word for words in split for word in words}):
            place = {word: at for at, word in enumerate(known)}
            vectors = knowledge.vectors(space, list(map(knowledge.language.term_of, known)))
            vectors = vectors * idf(knowledge, known)[:, None]
            sums = [vectors[[place[word] for word in words]].sum(axis=0) for words in split]
            matrix[block] = unit_rows(np.array(sums))
    return matrix


def _concepts(
    knowledge: KnowledgeBase, texts: Sequence[str], top: int, progress: Progress
) -> tuple[Any, tuple[str, ...]]:
    from scipy.sparse import csr_array  # SciPy is slow to import

    if top < 1:
        raise InputError(f"The number of concepts is {top}. Give 1 or more.")
    articles, weights = [np.empty(0, np.int32)], [np.empty(0, np.float32)]
    for block in _blocks(len(texts), progress):
        for vector in knowledge.concepts(list(map(knowledge.language.terms_of, texts[block]))):
            best = np.argsort(-vector.weights, kind="stable")[:top]
            articles.append(vector.articles[best])
            weights.append(unit_rows(vector.weights[best]).astype(np.float32))
    used, columns = np.unique(np.concatenate(articles), return_inverse=True)
    parts = np.concatenate(weights), columns, offsets_of(list(map(len, articles[1:])))
    return csr_array(parts, shape=(len(texts), len(used))), tuple(knowledge.titles(used.tolist()))


def _blocks(count: int, progress: Progress) -> Iterator[slice]:
    for block in row_blocks(count, _BLOCK):
        progress("Looking up", block.start, count)
        yield block
    progress("Looking up", count, count)
