"""One version of a document: its sentences, and what each of them stands under."""

import re
from collections.abc import Container, Iterator
from dataclasses import replace
from itertools import groupby

from indexer.errors import InputError
from scorer.documents.changes import Place, shortened
from scorer.documents.paragraphs import LINK, Level, Mark
from scorer.documents.reading import Document
from scorer.documents.sentences import Sentence, sentences_of
from scorer.limits import MAX_DOCUMENT_SENTENCES

ADDRESS = re.compile(r"\b(?:https?://|www\.)[^\s<>\"]*[^\s<>\".,;:!?)\]'\u201d\u2019]")
TOP = 0
"""Stands for the paragraph above those that are under none."""

_LONGEST_HEADING = 80


class Version:
    def __init__(
        self, document: Document, compounds: Container[tuple[str, str]], ignored: Container[str]
    ) -> None:
        """`ignored` has the kinds of mark that are not to be compared."""
        self.name, self.sentences = document.name, sentences_of(document.paragraphs, compounds)
        if len(self.sentences) > MAX_DOCUMENT_SENTENCES:
            raise InputError(
                f"{self.name} has {len(self.sentences):,} sentences, and the limit is "
                f"{MAX_DOCUMENT_SENTENCES:,}. Compare it in parts."
            )
        if ignored:
            self.sentences = [_without(ignored, sentence) for sentence in self.sentences]
        self.wordings = [sentence.wording for sentence in self.sentences]
        self.warnings = () if self.sentences else (f"{self.name} has no text.",)
        self.paragraphs = {
            number: list(its) for number, its in groupby(self.sentences, lambda s: s.paragraph)
        }
        self.parents = dict(self._parents())
        """For each paragraph, the one that it is read under."""
        self._headings = {TOP: ""}

    def __getitem__(self, run: range) -> list[Sentence]:
        return self.sentences[run.start : run.stop]

    def text(self, run: range) -> str:
        return " ".join(sentence.text for sentence in self[run])

    def marks(self, run: range) -> set[tuple[Mark, str]]:
        return {mark for sentence in self[run] for mark in sentence.marks}

    def place(self, run: range) -> Place:
        paragraph = self.sentences[run.start].paragraph
        return Place(paragraph, self.paragraphs[paragraph][0].number, run, self.heading(paragraph))

    def heading(self, paragraph: int) -> str:
        """All that it stands under, from the top down."""
        if (parent := self.parents[paragraph]) not in self._headings:
            its = self.paragraphs[parent]
            text = its[-1].text if its[-1].text.endswith(":") else its[0].text
            name = f"{its[0].number} {shortened(text, _LONGEST_HEADING)}".strip()
            self._headings[parent] = " \u203a ".join(filter(None, [self.heading(parent), name]))
        return self._headings[parent]

    def in_context(self) -> list[object]:
        """Equal for sentences with the same wording and marks, under the same wordings."""
        above = {TOP: 0}
        for paragraph, parent in self.parents.items():
            opening = self.paragraphs[parent][0].wording if parent != TOP else ""
            above[paragraph] = hash((above[parent], opening))
        return [
            (above[sentence.paragraph], wording, sentence.marks)
            for sentence, wording in zip(self.sentences, self.wordings, strict=True)
        ]

    def _parents(self) -> Iterator[tuple[int, int]]:
        above: list[Sentence] = []
        for paragraph, (first, *_) in self.paragraphs.items():
            if first.level == Level.ASIDE:
                yield paragraph, TOP
                continue
            while above and above[-1].level >= first.level:
                above.pop()
            yield paragraph, above[-1].paragraph if above else TOP
            above.append(first)


def _without(kinds: Container[str], sentence: Sentence) -> Sentence:
    text = sentence.text
    if LINK in kinds:
        for address in {mark.key for mark, _ in sentence.marks if mark.kind == LINK}:
            text = text.replace(f" ({address})", "")
        text = ADDRESS.sub("[link]", text)
    marks = frozenset((mark, on) for mark, on in sentence.marks if mark.kind not in kinds)
    return replace(sentence, text=text, marks=marks)
