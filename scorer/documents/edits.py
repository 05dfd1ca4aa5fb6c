"""Whether an edit of a sentence is shown to be harmless. Each test can only find that it is not."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import zip_longest
from typing import NamedTuple

from rapidfuzz.distance import Indel

from indexer.text.tokens import term_of
from scorer.decision import Decision, Reason, Relation
from scorer.documents.changes import Change, Ground, Kind, quoted
from scorer.documents.paragraphs import CODE, HIDDEN, LINK, NOTE, STRUCK, UNREAD, Mark, cells
from scorer.documents.sentences import wording
from scorer.documents.versions import ADDRESS
from scorer.engine.results import Result
from scorer.text import Pair
from scorer.text.scripts import tokens_of
from scorer.text.spans import Span

Marked = set[tuple[Mark, str]]

_JOINS = 1
"""Edits with no more tokens than this between them are told of as one phrase."""
_PHRASE = 2
"""In words of substance."""
_FORCE = {
    word: words
    for words in (
        "must shall",
        "should ought",
        "may might can could",
        "all any each every",
        "some",
        "only",
    )
    for word in words.split()
}
"""Words that say how binding a clause is, or how far it reaches. The judge passes over them."""
_LONG, _CONTEXT = 45, 12
"""In tokens: a sentence whose length may hide an edit, and how much is judged around one."""
_UNREAD_SIGNS = r"[\u00b2\u00b3\u00b9\u2070-\u209f\u202a-\u202e\u2066-\u2069]+|[\^_]\([^()]*\)"
"""Raised and lowered text, and controls that turn text around."""
_PUNCTUATION = set(",;:.'\"")
_MOST_PHRASES = 6
_RELATED, _WORDS_OF_A_VALUE = 2.6, 3
"""Of authors' edits, 99 in 100 score more. Of neighbouring sentences, nine in ten score less."""


class Edit(NamedTuple):
    """Words of the old text, and those in their place. Either may be empty."""

    went: Span
    came: Span
    tokens1: range
    tokens2: range


def edits_between(text1: str, text2: str, joins: int = 0) -> list[Edit]:
    """With `joins`, near edits are one and punctuation is none. Case counts if it is alone."""
    texts, tokens = (text1, text2), (tokens_of(text1), tokens_of(text2))
    forms = [[token.form for token in its] for its in tokens]
    if forms[0] == forms[1]:
        forms = [
            [text[t.start : t.end] for t in its] for text, its in zip(texts, tokens, strict=True)
        ]
    runs: list[tuple[range, range]] = []
    for step in Indel.opcodes(*([wording(its) for its in side] for side in forms)):
        ours, theirs = range(step.src_start, step.src_end), range(step.dest_start, step.dest_end)
        both = forms[0][ours.start : ours.stop] + forms[1][theirs.start : theirs.stop]
        if step.tag != "equal" and not (joins and set(both) <= _PUNCTUATION):
            if runs and ours.start - runs[-1][0].stop <= joins:
                a, b = runs.pop()
                ours, theirs = range(a.start, ours.stop), range(b.start, theirs.stop)
            while ours and theirs and forms[0][ours[-1]] == forms[1][theirs[-1]]:
                ours, theirs = ours[:-1], theirs[:-1]
            runs.append((ours, theirs))

    def span(side: int, run: range) -> Span:
        its = tokens[side][run.start : run.stop]
        return Span.of(texts[side], its[0].start, its[-1].end) if its else Span("", 0, 0)

    return [Edit(span(0, ours), span(1, theirs), ours, theirs) for ours, theirs in runs]


def close_ups(change: Change, is_row: bool) -> list[Pair]:
    """What must keep its meaning too: a row's cells, or the edited spots of a long sentence."""
    texts = change.text1, change.text2
    if is_row:
        return [
            (a, b) for a, b in zip(*map(cells, texts), strict=False) if wording(a) != wording(b)
        ]
    tokens = list(map(tokens_of, texts))
    if min(map(len, tokens)) < _LONG:
        return []
    found = []
    for edit in edits_between(*texts, joins=2 * _CONTEXT):
        old, new = (
            text[near[0].start : near[-1].end]
            for text, its, run in zip(texts, tokens, edit[2:], strict=True)
            for near in [its[max(run.start - _CONTEXT, 0) : run.stop + _CONTEXT]]
        )
        found += [(old, new)] * (len(old) < 0.75 * len(change.text1))
    return found


def judged(change: Change, result: Result, threshold: float) -> Change:
    change = replace(
        change,
        score=result.score,
        conflicts=result.conflicts,
        warnings=result.warnings,
        relation=result.relation,
    )
    if result.relation is Relation.SAME and result.decide(threshold) is Decision.MATCH:
        return failed(change, list(_came_or_went(change)))
    narrow = [its for its in result.reasons if len(its.span1.text) < len(change.text1) - 1]
    if result.conflicts and narrow:
        return failed(change, narrow)
    return failed(change, [*(result.reasons if result.conflicts else ()), *phrases(change)])


def are_unrelated(change: Change) -> bool:
    """Then one was removed and the other added. Short values are paired by their place alone."""
    words1, words2 = change.text1.split(), change.text2.split()
    return (
        (change.score or 0) < _RELATED
        and max(len(words1), len(words2)) > _WORDS_OF_A_VALUE
        and Indel.normalized_similarity(words1, words2) < 0.5
    )


def failed(change: Change, grounds: Sequence[Reason]) -> Change:
    """As a change of meaning, if there are any grounds."""
    if not grounds:
        return change
    relation = Relation.DIFFERENT if change.relation is Relation.SAME else change.relation
    grounds = tuple(dict.fromkeys([*change.grounds, *grounds]))
    return replace(change, kind=Kind.CHANGED, relation=relation, grounds=grounds)


def phrases(change: Change) -> list[Ground]:
    """What went and came, in words. Punctuation is told of only if nothing else differs."""
    texts = change.text1, change.text2
    found = list(map(_told, edits_between(*texts, _JOINS) or edits_between(*texts)))
    if len(found) > _MOST_PHRASES:
        found[_MOST_PHRASES:] = [Ground("wording", sentence="More words differ.")]
    return found or [Ground("wording", sentence="The spacing, or an unseen character, differs.")]


def _told(edit: Edit) -> Ground:
    went, came = (quoted(str(its).strip(", ") or its) for its in edit[:2])
    if edit.went.text and edit.came.text:
        return Ground("wording", *edit[:2], sentence=f"{went} became {came}.")
    said = f"Taken out: {went}." if edit.went.text else f"Put in: {came}."
    return Ground("addition", *edit[:2], sentence=said)


def _came_or_went(change: Change) -> Iterator[Ground]:
    """Phrases with nothing in their place, and words of force, unless they merely moved."""
    terms1, terms2 = _terms(change.text1), _terms(change.text2)
    force1, force2 = _force(change.text1), _force(change.text2)
    for edit in edits_between(change.text1, change.text2):
        went, came = _terms(edit.went.text), _terms(edit.came.text)
        is_lone = not (went and came) and len((went - terms2) | (came - terms1)) >= _PHRASE
        if is_lone or _force(edit.went.text) - force2 or _force(edit.came.text) - force1:
            yield _told(edit)


def _force(text: str) -> set[str]:
    return {_FORCE[token.form] for token in tokens_of(text) if token.form in _FORCE}


def _terms(text: str) -> set[str]:
    return {term for token in tokens_of(text) if (term := term_of(token.form))}


def moved_cells(text1: str, text2: str, head: str) -> Iterator[Ground]:
    """Of two rows. A cell that is filled, emptied or given another's value is never reworded."""
    before, after = ([wording(its) for its in cells(text)] for text in (text1, text2))
    names = cells(head)
    for at, (a, b) in enumerate(zip_longest(before, after)):
        if (
            (a or b)
            and a != b
            and (not a or not b or a in after or b in before or len(before) != len(after))
        ):
            column = quoted(names[at]) if names[at : at + 1] not in ([], [""]) else at + 1
            was, now = (quoted(its) if its else "nothing" for its in (a, b))
            yield Ground("place", sentence=f"Column {column} had {was}, and now has {now}.")


def unequal_marks(text1: str, text2: str, marks1: Marked, marks2: Marked) -> Iterator[Ground]:
    """What must be equal to the letter, since no model can say whether it matters."""
    keys = {mark.key for mark, _ in marks1 | marks2 if mark.kind in (LINK, CODE) and mark.key}
    exact = [rf"(?<!\w){re.escape(key)}(?!\w)" for key in sorted(keys, key=len, reverse=True)]
    pattern = re.compile("|".join([*exact, ADDRESS.pattern, _UNREAD_SIGNS]))
    for a, b in zip_longest(pattern.findall(text1), pattern.findall(text2)):
        if a != b:
            both = " against ".join(quoted(its) for its in (a, b) if its)
            yield Ground("symbol", sentence=f"An address, code or raised text differs: {both}.")
            break
    # Struck text is read as gone, so it may come and go. But it may not be edited unseen.
    is_struck = all(any(mark.kind == STRUCK for mark, _ in its) for its in (marks1, marks2))
    passed = (LINK, CODE) if is_struck else (LINK, CODE, STRUCK)
    for kind in sorted({mark.kind for mark, _ in marks1 ^ marks2}.difference(passed)):
        old, new = (
            {its for its in a - b if its[0].kind == kind}
            for a, b in ((marks1, marks2), (marks2, marks1))
        )
        yield _not_compared(kind, old, new)


def _not_compared(kind: str, old: Marked, new: Marked) -> Ground:
    (mark, on), verb = min(new or old), "differs" if old and new else "came" if new else "went"
    where = f" at {quoted(on)}" * bool(on)
    if kind == UNREAD:
        said = "This page has no text, so it was not compared. Run OCR on the file."
    elif mark == HIDDEN:
        said = f"Text is {'now' if new else 'no longer'} hidden{where}."
    elif mark == NOTE:
        said = f"The mark of a note {verb}{where}."
    else:
        key = f" {quoted(mark.key)}" * (kind in ("style", "markup", "field") and bool(mark.key))
        said = f"Not compared: the {kind}{key}{where} {verb}."
    return Ground("not compared" if mark not in (HIDDEN, NOTE) else kind, sentence=said)
