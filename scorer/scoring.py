"""The `Scorer`: a model and a knowledge base, ready to score."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

import numpy as np

from indexer.progress import Progress, silent
from indexer.stores import Address
from indexer.text.tokens import is_blank
from scorer.evaluation import Evaluation, evaluate
from scorer.extraction import Extractor
from scorer.files.columns import USUAL_COLUMNS, Columns
from scorer.files.sources import DataSets, Source, open_source, read_data_sets, read_pairs
from scorer.files.writing import extend_file, free_name
from scorer.limits import check_text
from scorer.loading import load_model, open_knowledge, signature, warn_of_other_knowledge
from scorer.pairs import Pair
from scorer.systems import Model
from scorer.systems.domains import warn_if_too_few

if TYPE_CHECKING:
    from pandas import DataFrame


@dataclass(frozen=True)
class Result:
    score: float
    """From 0, for unrelated texts, to 5, for identical ones."""
    warnings: tuple[str, ...] = ()

    def __float__(self) -> float:
        return self.score


class Scorer:
    """Scores pairs of texts. Get one from `Scorer.load()`. Threads may share it."""

    def __init__(self, model: Model, extractor: Extractor) -> None:
        self._model = model
        self._extractor = extractor

    @classmethod
    def load(cls, model: Address | None = None, store: Address | None = None) -> Self:
        """Load a model (`default`, or a file's path) and open a store (`starter`, or an address).

        Either one left out comes from `SAMESENSE_MODEL` or `SAMESENSE_STORE`, if that is set.
        """
        loaded, (store_name, knowledge) = load_model(model), open_knowledge(store)
        extractor = Extractor(loaded.system, knowledge, store_name)
        warn_of_other_knowledge(loaded, store_name, knowledge)
        return cls(loaded, extractor)

    def save(self, path: Address) -> None:
        """Write the model as one file, for `Scorer.load`."""
        self._model.save(Path(path).expanduser())

    @property
    def signature(self) -> str:
        """Names all that a score depends on. Quote it beside any figure."""
        return signature(self._model, self._extractor.resources.knowledge)

    def score(self, text1: str, text2: str) -> Result:
        pair = check_text(text1, "The first text"), check_text(text2, "The second text")
        (result,) = self._results([pair])
        return result

    def score_pairs(self, pairs: Source, *, columns: Columns = USUAL_COLUMNS) -> Iterator[Result]:
        """A result for each pair, in order. The pairs are read a batch at a time."""
        with open_source(pairs, columns) as table:
            yield from self._results(pair for _, pair in read_pairs(table, columns))

    def score_frame(self, frame: "DataFrame", *, columns: Columns = USUAL_COLUMNS) -> "DataFrame":
        """A copy of the frame with `score` and `warnings` columns, named as in `score_file`."""
        results = list(self.score_pairs(frame, columns=columns))
        taken = list(map(str, frame.columns))
        scored = frame.copy()
        scored[free_name("score", taken)] = np.array([result.score for result in results])
        scored[free_name("warnings", taken)] = [" ".join(result.warnings) for result in results]
        return scored

    def score_file(
        self,
        source: Address,
        output: Address | None = None,
        *,
        columns: Columns = USUAL_COLUMNS,
        as_json: bool = False,
        progress: Progress = silent,
    ) -> int:
        """Stream a table to `output` (or standard output), and return the number of rows.

        Each row gains `score` and `warnings`, prefixed with `samesense_` if the name is taken.
        """

        def results(pairs: Iterable[Pair]) -> Iterator[Mapping[str, Any]]:
            return map(asdict, self._results(pairs))

        return extend_file(
            source, output, ["score", "warnings"], results, columns, as_json, progress
        )

    def evaluate(
        self, data: DataSets, *, columns: Columns = USUAL_COLUMNS, progress: Progress = silent
    ) -> Evaluation:
        """Correlate scores with labels. Each file, frame or list of rows is one data set."""
        return evaluate(self._model, self._extractor, read_data_sets(data, columns), progress)

    def _results(self, pairs: Iterable[Pair]) -> Iterator[Result]:
        model = self._model
        if len(model.domains) > 1:
            pairs = list(pairs)
            model = model.for_input(pairs)
            warn_if_too_few(len(pairs), model.domains[0])
        for batch in self._extractor.batches(pairs):
            scores = model.score(batch.pairs, self._extractor.names, batch.table)
            yield from map(Result, scores.tolist(), map(_warnings, batch.pairs))


def _warnings(pair: Pair) -> tuple[str, ...]:
    blank = [name for name, text in zip(("first", "second"), pair, strict=True) if is_blank(text)]
    if len(blank) == 2:
        return ("Both texts are blank, so the score is 0.",)
    return tuple(f"The {name} text is blank, so the score is 0." for name in blank)
