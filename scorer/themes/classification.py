"""A label for each row of a list, from labelled examples."""

from collections import Counter
from dataclasses import dataclass, field
from typing import Any, ClassVar
from unicodedata import normalize

import numpy as np

from indexer.errors import InputError
from indexer.progress import Progress
from indexer.stores import Address
from indexer.text.tokens import is_blank
from scorer.decision import check_threshold
from scorer.encoders import Encoder
from scorer.files.cells import NoValue, as_text, is_filled, plain
from scorer.files.columns import Columns, ListShape
from scorer.files.lists import Id, TextList
from scorer.files.writing import OutputFiles, refuse_overwriting
from scorer.text.spans import tidy
from scorer.themes.rows import RowResults, blank_warning

Label = str | int | float | bool

MAX_LABELS = 2000


@dataclass(frozen=True)
class Prediction:
    id: Id
    text: str
    label: Label | None
    """None if the confidence is under the threshold."""
    confidence: float
    """The chance that `guess` is right."""
    guess: Label | None
    """The likeliest label, however low the confidence. None for a blank text."""
    example: str | None
    """The nearest of the examples that have that label."""


@dataclass(frozen=True)
class Classification(RowResults):
    _COLUMNS: ClassVar[tuple[str, ...]] = ("label", "confidence", "guess", "example")
    _WRITTEN_BACK: ClassVar[str] = "label"

    rows: tuple[Prediction, ...]
    threshold: float
    warnings: tuple[str, ...]
    _texts: TextList = field(repr=False, compare=False)
    _examples_name: str = field(repr=False, compare=False)

    def save(self, output: Address | None = None, *, as_json: bool = False) -> None:
        """Write the table with its labels to `output`, or to standard output."""
        refuse_overwriting([output], [self._texts.table.name, self._examples_name])
        with OutputFiles() as files:
            self._write(files, output, as_json)

    def _example(self, key: str) -> Any:
        guesses = (row.guess for row in self.rows if row.guess is not None)
        return next(guesses, None) if key == "label" else super()._example(key)


def classify(
    encoder: Encoder,
    examples: TextList,
    columns: Columns,
    texts: TextList,
    threshold: float,
    progress: Progress,
) -> Classification:
    from scorer.themes.router import Router  # scikit-learn is slow to import

    check_threshold(threshold, most=1, usual=0.5)
    column = ListShape(columns).find_label(examples.table)
    if column in examples.text_columns:
        raise InputError(
            f"{examples.table.name}: the labels in {column!r} would be read as texts too. Name "
            "their column with --label, and another with --text."
        )
    labelled, notes = _labelled(examples, column)
    labelled, respelt = _in_one_spelling(labelled)
    labels = list(dict.fromkeys(label for _, label in labelled))
    if len(labels) > MAX_LABELS:
        raise InputError(
            f"{examples.table.name} has {len(labels):,} different labels, and the limit is "
            f"{MAX_LABELS:,}. Check --label; to find a text among many, use search."
        )
    number_of = {label: number for number, label in enumerate(labels)}
    numbers = np.array([number_of[label] for _, label in labelled])
    router = Router(encoder, [t for t, _ in labelled], numbers, list(map(str, labels)), progress)
    found = router.predict(encoder, texts.texts, progress)
    rows = []
    for id_, text, confidence, nearest in zip(
        texts.ids, texts.texts, found.confidence.tolist(), found.nearest.tolist(), strict=True
    ):
        example, guess = (None, None) if is_blank(text) else labelled[nearest]
        label = guess if confidence >= threshold else None
        rows.append(Prediction(id_, text, label, confidence, guess, example))
    notes += respelt + blank_warning(texts, "gets no label")
    return Classification(tuple(rows), threshold, notes, texts, examples.table.name)


def _labelled(examples: TextList, column: str) -> tuple[list[tuple[str, Label]], tuple[str, ...]]:
    """The usable examples, and a warning about any others."""
    usable, unusable = [], []
    for row, text in zip(examples.rows, examples.texts, strict=True):
        cell = plain(row.cells.get(column))
        if is_blank(text) or not is_filled(cell) or isinstance(cell, NoValue):
            unusable.append(row)
        else:
            usable.append((text, cell if isinstance(cell, int | float) else tidy(as_text(cell))))
    note = f"{examples.table.places(unusable)}: an example with no text or no label is not used."
    return usable, (note,) if unusable else ()


def _in_one_spelling(
    labelled: list[tuple[str, Label]],
) -> tuple[list[tuple[str, Label]], tuple[str, ...]]:
    """Labels typed by hand vary in case and final stop. Each takes its commonest spelling."""
    usual: dict[str, Label] = {}
    meant: dict[Label, Label] = {}
    for label, _ in Counter(label for _, label in labelled).most_common():
        meant[label] = usual.setdefault(normalize("NFKC", str(label)).casefold().rstrip("."), label)
    notes = (f"The label {a!r} is read as {b!r}." for a, b in meant.items() if a != b)
    return [(text, meant[label]) for text, label in labelled], tuple(notes)
