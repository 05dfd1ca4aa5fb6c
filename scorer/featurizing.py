"""A system's feature table, for users' own learners. It needs no trained model."""

import warnings
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import partial
from typing import Any, Self, Unpack

import numpy as np

from indexer.arrays import Array
from indexer.progress import Progress, silent
from indexer.stores import Address
from scorer.engine.extraction import Extractor
from scorer.engine.pickling import Reloading, shared_extractor
from scorer.features import Needs
from scorer.files.arguments import PairNames, pair_columns
from scorer.files.columns import USUAL_COLUMNS, Columns
from scorer.files.frames import Frame, matrix_frame
from scorer.files.result_tables import copy_with_results
from scorer.files.sources import Source, whole_pairs
from scorer.files.writing import OutputFiles
from scorer.systems import Stage, System
from scorer.systems.loading import choose_system, load_model, open_store
from scorer.text import Pair


class Featurizer(Reloading):
    """Computes features. Get one from `Featurizer.load()`."""

    def __init__(self, extractor: Extractor, fitted: Stage | None, store: str) -> None:
        self._extractor = extractor
        self._fitted = fitted
        self._store = store

    @classmethod
    def load(
        cls,
        system: Address | None = None,
        store: Address | None = None,
        *,
        model: Address | None = None,
    ) -> Self:
        """The features of the named system, or else those of the model's system."""
        declared, fitted = choose_system(system, model), None
        extractor = Extractor.open(declared, store)
        if Needs.LABELS in declared.needs and (model or system is None):
            fitted = load_model(model).stages[0]
        if Needs.LABELS in declared.needs and (fitted is None or fitted.domain):
            fitted = None
            warnings.warn(
                "Keypairs are learnt from labels, so they are left out. For them, give a model "
                "with macro training.",
                stacklevel=2,
            )
        return cls(extractor, fitted, open_store(store).address)

    @property
    def names(self) -> list[str]:
        return [*self._extractor.names, *self._learnt([])]

    def features(
        self, pairs: Source, *, columns: Columns = USUAL_COLUMNS, **named: Unpack[PairNames]
    ) -> Frame:
        """A row for each pair, on the frame's index if it has one. A blank text gives zeros."""
        table, read = whole_pairs(pairs, pair_columns(columns, named))
        values = np.array(list(self._rows(read)), np.float32).reshape(len(read), len(self.names))
        return matrix_frame(values, self.names, table)

    def features_file(
        self,
        source: Address,
        output: Address | None = None,
        *,
        columns: Columns = USUAL_COLUMNS,
        as_json: bool = False,
        progress: Progress = silent,
        **named: Unpack[PairNames],
    ) -> int:
        """Like `Scorer.score_file`, with a column for each feature."""
        names, columns = self.names, pair_columns(columns, named)

        def results(pairs: Iterable[Pair]) -> Iterator[Mapping[str, Any]]:
            return (dict(zip(names, row.tolist(), strict=True)) for row in self._rows(pairs))

        with OutputFiles() as files:
            return copy_with_results(
                files, source, output, names, results, columns, as_json, progress
            )

    def _loader(self) -> Callable[[], Self]:
        system, knowledge = self._extractor.system, self._extractor.resources.knowledge
        fingerprint = knowledge.manifest.fingerprint
        return partial(self._from_recipe, system, self._fitted, self._store, fingerprint)

    @classmethod
    def _from_recipe(cls, system: System, fitted: Stage | None, store: str, knowledge: str) -> Self:
        return cls(shared_extractor(system, store, knowledge), fitted, store)

    def _rows(self, pairs: Iterable[Pair]) -> Iterator[Array]:
        for batch in self._extractor.batches(pairs):
            yield from np.column_stack([batch.table, *self._learnt(batch.pairs).values()])

    def _learnt(self, pairs: Sequence[Pair]) -> dict[str, Array]:
        groups = self._extractor.system.features
        return self._fitted.learnt_features(groups, pairs) if self._fitted else {}
