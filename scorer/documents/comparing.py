"""Judging each edit between two versions, and putting the changes in order."""

import re
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

from rapidfuzz.distance import Indel

from indexer.errors import InputError
from indexer.progress import Progress, counted
from scorer.decision import Decision, check_threshold
from scorer.documents.alignment import Link, align, in_order
from scorer.documents.changes import Change, Comparison, Kind, Line, Place
from scorer.documents.reading import Document
from scorer.documents.sentences import Sentence, sentences_of, wording
from scorer.engine import Engine
from scorer.limits import MAX_DOCUMENT_SENTENCES, MAX_SCORE
from scorer.text.scripts import tokens_of
from scorer.text.spans import Span

_NUMBER = re.compile(r"\d+(?:\.\d+)*")
_REFERENCE = re.compile(
    r"((?:\b(?:clause|section|article|paragraph|step|item|chapter|part)s?|\u00a7) ?)"
    r"(\d++(?:\.\d+)*+)(?! of (?!this|these))",
    re.IGNORECASE,
)
"""To a clause of the same document, and not "section 5 of the Act"."""


class _Version:
    def __init__(self, document: Document) -> None:
        self.name, self.sentences = document.name, sentences_of(document.paragraphs)
        if len(self.sentences) > MAX_DOCUMENT_SENTENCES:
            raise InputError(
                f"{self.name} has {len(self.sentences):,} sentences, and the limit is "
                f"{MAX_DOCUMENT_SENTENCES:,}. Compare it in parts."
            )
        self.warnings = document.warnings + (f"{self.name} has no text.",) * (not self.sentences)
        self._clauses = {its.paragraph: its.number for its in self.sentences if its.number}

    def __getitem__(self, run: range) -> list[Sentence]:
        return self.sentences[run.start : run.stop]

    def text(self, run: range) -> str:
        return " ".join(sentence.text for sentence in self[run])

    def place(self, run: range) -> Place:
        paragraph = self.sentences[run.start].paragraph
        return Place(paragraph, self._clauses.get(paragraph, ""), run)


def compare(
    engine: Engine, documents: Sequence[Document], threshold: float, progress: Progress
) -> Comparison:
    check_threshold(threshold)
    old, new = map(_Version, documents)
    links = align(old.sentences, new.sentences, engine.retriever, progress)
    by_old = sorted(links, key=lambda link: link.old.start)
    kept = in_order(by_old, sorted(links, key=lambda link: link.new.start))
    moved = set(links) - {by_old[at] for at, _ in kept}
    changes = dict(_judged(engine, old, new, links, threshold, progress))
    for link in moved:
        change = changes.get(link) or _change(Kind.MOVED, old, new, link)
        changes[link] = replace(change, is_moved=True)
    lines = tuple(_lines(old, new, links, changes))
    same = [link for link in links if link not in changes]
    return Comparison(
        _score(lines),
        tuple(line.change for line in lines if line.change and not line.is_trace),
        (len(old.sentences), len(new.sentences)),
        (sum(len(link.old) for link in same), sum(len(link.new) for link in same)),
        old.warnings + new.warnings,
        (old.name, new.name),
        lines,
    )


def _judged(
    engine: Engine,
    old: _Version,
    new: _Version,
    links: Sequence[Link],
    threshold: float,
    progress: Progress,
) -> Iterator[tuple[Link, Change]]:
    numbers = _renumbering(old, new, links)
    edits = [link for link in links if not link.is_copy]
    pairs = [(old.text(link.old), new.text(link.new)) for link in edits]
    results = counted(engine.results(pairs), "Judging", progress, len(pairs))
    for link, (text1, text2), result in zip(edits, pairs, results, strict=True):
        went, came = _differences(text1, text2)
        change = replace(_change(Kind.REWORDED, old, new, link), went=went, came=came)
        followed = _REFERENCE.sub(lambda found: found[1] + numbers.get(found[2], found[2]), text1)
        if wording(followed) != wording(text2):
            is_code = any(sentence.is_code for sentence in old[link.old] + new[link.new])
            is_same = not is_code and result.decide(threshold) == Decision.MATCH
            change = replace(
                change,
                kind=Kind.REWORDED if is_same else Kind.CHANGED,
                score=result.score,
                conflicts=result.conflicts,
                warnings=result.warnings,
            )
        yield link, change


def _renumbering(old: _Version, new: _Version, links: Sequence[Link]) -> dict[str, str]:
    """Each clause's new number by its old one, if only one clause had that."""
    firsts = ((old[link.old][0].number, new[link.new][0].number) for link in links)
    found = ((_NUMBER.search(before), _NUMBER.search(after)) for before, after in firsts)
    pairs = [(before[0], after[0]) for before, after in found if before and after]
    uses = Counter(before for before, _ in pairs)
    return {before: after for before, after in pairs if uses[before] == 1}


def _change(kind: Kind, old: _Version, new: _Version, link: Link) -> Change:
    places = old.place(link.old), new.place(link.new)
    return Change(kind, old.text(link.old), new.text(link.new), *places, MAX_SCORE)


def _differences(text1: str, text2: str) -> tuple[tuple[Span, ...], tuple[Span, ...]]:
    """The runs of words that only one text has."""
    first, second = tokens_of(text1), tokens_of(text2)
    steps = Indel.opcodes(
        [text1[token.start : token.end] for token in first],
        [text2[token.start : token.end] for token in second],
    )
    went = [first[step.src_start : step.src_end] for step in steps if step.tag != "equal"]
    came = [second[step.dest_start : step.dest_end] for step in steps if step.tag != "equal"]
    return (
        tuple(Span.of(text1, run[0].start, run[-1].end) for run in went if run),
        tuple(Span.of(text2, run[0].start, run[-1].end) for run in came if run),
    )


def _lines(
    old: _Version, new: _Version, links: Sequence[Link], changes: Mapping[Link, Change]
) -> Iterator[Line]:
    """One walk through both versions, so that every sentence is met once."""
    of_old = {link.old.start: link for link in links}
    of_new = {link.new.start: link for link in links}
    moved = {link for link, change in changes.items() if change.is_moved}
    a = b = 0
    while a < len(old.sentences) or b < len(new.sentences):
        if a < len(old.sentences) and a not in of_old:
            run, a = range(a, a + 1), a + 1
            yield Line(Change(Kind.REMOVED, old.text(run), "", old.place(run), None))
        elif of_old.get(a) in moved:
            yield Line(changes[of_old[a]], is_trace=True)
            a = of_old[a].old.stop
        elif b not in of_new:
            run, b = range(b, b + 1), b + 1
            yield Line(Change(Kind.ADDED, "", new.text(run), None, new.place(run)))
        else:
            link = of_new[b]
            a, b = a if link in moved else link.old.stop, link.new.stop
            if link in changes:
                yield Line(changes[link])
            else:
                yield Line(None, new.text(link.new), old.place(link.old), new.place(link.new))


def _score(lines: Sequence[Line]) -> float:
    length, lost = 0, 0.0
    for line in lines:
        length += 2 * len(line.text)
        if line.change and not line.is_trace:
            size = len(line.change.text1) + len(line.change.text2)
            length, lost = length + size, lost + size * (MAX_SCORE - (line.change.score or 0))
    return MAX_SCORE - lost / length if length else 0.0
