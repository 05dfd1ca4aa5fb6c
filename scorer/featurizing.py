"""A system's feature table, for users' own learners. It needs no trained model."""

from collections.abc import Iterable, Iterator, Mapping
from itertools import chain
from typing import TYPE_CHECKING, Any, Self

from indexer.progress import Progress, silent
from indexer.stores import Address
from scorer.extraction import Extractor
from scorer.files.columns import USUAL_COLUMNS, Columns
from scorer.files.sources import Source, open_source, read_pairs
from scorer.files.writing import extend_file
from scorer.loading import choose_system, open_knowledge
from scorer.pairs import Pair

if TYPE_CHECKING:
    from pandas import DataFrame


class Featurizer:
    """Computes features. Get one from `Featurizer.load()`."""

    def __init__(self, extractor: Extractor) -> None:
        self._extractor = extractor

    @classmethod
    def load(
        cls,
        system: str | None = None,
        store: Address | None = None,
        *,
        model: Address | None = None,
    ) -> Self:
        """The features of the named system, or else those of the model's system."""
        return cls(Extractor.for_system(choose_system(system, model), open_knowledge(store)[1]))

    @property
    def names(self) -> list[str]:
        return list(self._extractor.names)

    def features(self, pairs: Source, *, columns: Columns = USUAL_COLUMNS) -> "DataFrame":
        """A row for each pair, on the frame's index if given a frame. A blank text gives zeros."""
        from pandas import DataFrame

        with open_source(pairs, columns) as table:
            values = self._extractor.table(pair for _, pair in read_pairs(table, columns))
        index = pairs.index if isinstance(pairs, DataFrame) else None
        return DataFrame(values, columns=self.names, index=index)

    def features_file(
        self,
        source: Address,
        output: Address | None = None,
        *,
        columns: Columns = USUAL_COLUMNS,
        as_json: bool = False,
        progress: Progress = silent,
    ) -> int:
        """Like `Scorer.score_file`, with a column for each feature."""
        names = self.names

        def results(pairs: Iterable[Pair]) -> Iterator[Mapping[str, Any]]:
            rows = chain.from_iterable(table for _, table in self._extractor.tables(pairs))
            return (dict(zip(names, row.tolist(), strict=True)) for row in rows)

        return extend_file(source, output, names, results, columns, as_json, progress)
