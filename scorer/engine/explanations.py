"""Why a pair got its score."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, fields

import numpy as np

from indexer.arrays import find_sorted
from indexer.stores import KnowledgeBase
from indexer.text.tokens import Token, fold, is_blank, located_tokens
from scorer.aligners.mutual import is_word, link_words, tokens_read
from scorer.aligners.shown import link_tokens
from scorer.analysis import Resources
from scorer.decision import Decision
from scorer.engine.contributions import contributions
from scorer.engine.extraction import Batch, Extractor
from scorer.engine.results import Result, results_of
from scorer.reports.marking import MarkedText, own_spans
from scorer.systems import Model
from scorer.text import Pair
from scorer.text.spans import Span

RULES = "rules"
"""The contribution of the fixed rules: identical texts get 5, others at most 4.99, blanks 0."""

_ROUNDING = 1e-3
_CONCEPTS = 5
_NOTICEABLE = 0.001


@dataclass(frozen=True)
class Link:
    span1: Span
    span2: Span
    similarity: float
    """Up to 1, which is for the same word."""

    def __str__(self) -> str:
        return f"{self.span1} = {self.span2}"


@dataclass(frozen=True)
class Concept:
    title: str
    """Of an article that both texts call up."""
    weight: float
    """Its part in the cosine of their concept vectors."""

    def __str__(self) -> str:
        return self.title


@dataclass(frozen=True)
class Explanation(Result):
    text1: str
    text2: str
    base: float
    """The score of the model's typical training pair."""
    contributions: dict[str, float]
    """Points by feature group, the largest first. With `base` they add up to `score`."""
    alignment: tuple[Link, ...]
    leftover1: tuple[Span, ...]
    """The first text's content words that have no link."""
    leftover2: tuple[Span, ...]
    concepts: tuple[Concept, ...]

    def marked_texts(self) -> list[MarkedText]:
        """Each text, with its words that are linked, left over, reworded and in conflict."""
        conflicts = () if self.decision is Decision.UNREADABLE else self.conflicts
        reworded = [k for k in self.alignment if fold(k.span1.text) != fold(k.span2.text)]
        texts, leftovers = (self.text1, self.text2), (self.leftover1, self.leftover2)

        def unlinked(side: int) -> list[Span]:
            spans = [(link.span1, link.span2)[side] for link in reworded]
            linked = {at for span in spans for at in range(span.start, span.end)}
            return [
                its for its in own_spans(texts[side], texts[1 - side]) if its.start not in linked
            ]

        return [
            MarkedText(
                texts[side],
                {
                    "linked": [(link.span1, link.span2)[side] for link in self.alignment],
                    "leftover": [*leftovers[side], *unlinked(side)],
                    "reworded": [(link.span1, link.span2)[side] for link in reworded],
                    "conflict": [(found.span1, found.span2)[side] for found in conflicts],
                },
            )
            for side in (0, 1)
        ]

    def to_html(self) -> str:
        """A page that needs no other file."""
        return explanations_page([self])

    def _repr_html_(self) -> str:
        from scorer.reports.pages import fragment

        return fragment("explanation", self)


def explanations_page(explanations: Sequence[Explanation], names: Sequence[str] = ()) -> str:
    from scorer.reports.pages import render

    return render("explanations.html", explanations=explanations, names=names)


def reported_fields(explain: bool) -> list[str]:
    """What scoring adds to a row, which has its texts already."""
    names = (key.name for key in fields(Explanation if explain else Result))
    return [name for name in names if name not in ("text1", "text2")]


def explanations_of(batch: Batch, model: Model, extractor: Extractor) -> Iterator[Explanation]:
    # A knowledge base would take the words of other languages for its own.
    has_concepts = not extractor.resources.any_language or "esa" in model.system.features
    for row, result in enumerate(results_of(batch, model, extractor)):
        pair = batch.pairs[row]
        in_conflict = bool(result.conflicts)
        base, points = contributions(model, pair, extractor.names, batch.table[row], in_conflict)
        if row not in batch.rows:
            points = {}
        if abs(rest := result.score - base - sum(points.values())) > _ROUNDING:
            points[RULES] = rest
        else:
            base += rest
        links, leftovers = _alignment(pair, extractor.resources)
        yield Explanation(
            result.score,
            result.interval,
            result.conflicts,
            result.warnings,
            relation=result.relation,
            reasons=result.reasons,
            text1=pair[0],
            text2=pair[1],
            base=base,
            contributions=dict(sorted(points.items(), key=lambda item: -abs(item[1]))),
            alignment=links,
            leftover1=leftovers[0],
            leftover2=leftovers[1],
            concepts=_shared_concepts(pair, extractor.resources.knowledge) if has_concepts else (),
        )


def _alignment(pair: Pair, resources: Resources) -> tuple[tuple[Link, ...], list[tuple[Span, ...]]]:
    if resources.any_language and (encoder := resources.encoder):
        texts = [[] if is_blank(text) else tokens_read(text, encoder) for text in pair]
        found = list(link_words(texts[0], texts[1], encoder))
    else:
        texts = [located_tokens(text) for text in pair]
        found = sorted(link_tokens(texts[0], texts[1], resources), key=lambda link: link[0].start)
    # An encoder reads all the signs that it does not know as one.
    found = [k for k in found if is_word(k[0]) or is_word(k[1]) or _are_equal(k[0], k[1])]
    links = tuple(
        Link(Span.of(pair[0], a.start, a.end), Span.of(pair[1], b.start, b.end), similarity)
        for a, b, similarity in found
    )
    linked = [{link[side] for link in found} for side in (0, 1)]
    term_of = resources.knowledge.language.term_of
    return links, [
        tuple(
            Span.of(text, t.start, t.end)
            for t in tokens
            if t not in taken and term_of(text[t.start : t.end])
        )
        for text, tokens, taken in zip(pair, texts, linked, strict=True)
    ]


def _are_equal(first: Token, second: Token) -> bool:
    return first.form.strip() == second.form.strip()


def _shared_concepts(pair: Pair, knowledge: KnowledgeBase) -> tuple[Concept, ...]:
    first, second = knowledge.concepts([knowledge.language.terms_of(text) for text in pair])
    found = find_sorted(second.articles, first.articles)
    articles = first.articles[found >= 0]
    weights = first.weights[found >= 0] * second.weights[found[found >= 0]]
    best = np.argsort(-weights, kind="stable")[: 2 * _CONCEPTS]
    best = best[weights[best] >= _NOTICEABLE]
    titled: dict[str, float] = {}  # two Wikipedias may each have the article
    for title, weight in zip(knowledge.titles(articles[best].tolist()), weights[best], strict=True):
        titled[title] = titled.get(title, 0) + float(weight)
    ranked = sorted(titled.items(), key=lambda item: -item[1])
    return tuple(Concept(*item) for item in ranked[:_CONCEPTS])
