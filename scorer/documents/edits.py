"""Whether an edit of a sentence is shown to be harmless. Each test can only find that it is not."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import pairwise, product, zip_longest
from typing import NamedTuple

from rapidfuzz.distance import Indel

from indexer.text.tokens import term_of
from scorer.decision import Decision, Reason, Relation
from scorer.differences.diffing import diff
from scorer.differences.english import English
from scorer.differences.english.words import BE
from scorer.documents.changes import Change, Ground, Kind, quoted
from scorer.documents.paragraphs import (
    CODE,
    HIDDEN,
    LAYOUT,
    LINK,
    NOTE,
    STRUCK,
    UNREAD,
    Mark,
    cells,
)
from scorer.documents.sentences import wording
from scorer.documents.versions import ADDRESS
from scorer.engine.results import Result
from scorer.text import Pair
from scorer.text.languages import ENGLISH
from scorer.text.reader import read
from scorer.text.scripts import tokens_of
from scorer.text.spans import Span

Marked = set[tuple[Mark, str]]

_JOINS = 1
"""Edits that are this many tokens apart, or fewer, are quoted as one phrase."""
_PHRASE = 2
"""The fewest words of substance that make a phrase. With a rule or a figure, one is enough."""
_FORCE = {
    word: words
    for words in (
        "must shall",
        "should ought",
        "may might can could",
        "all any each every",
        "some",
        "only",
        "or",
    )
    for word in words.split()
}
"""Words that say how binding a clause is, or how far it reaches. The judge passes over them."""
_LONG, _CONTEXT = 45, 12
"""In tokens: a sentence whose length may hide an edit, and how much is judged around one."""
_UNREAD_SIGNS = (
    r"[\u00b2\u00b3\u00b9\u2070-\u209f\u202a-\u202e\u2066-\u2069]+|[\^_]\([^()]*\)|\b[^\W_]+_\w+"
)
"""Raised and lowered text, controls that turn text around, and names such as `max_size`."""
_BEFORE_A_CAPITAL = set(".!?:|")
_RULE = re.compile(r"\b(?:[Ss]hall|[Mm]ust|may|will|should)\b")
_DRAFTED = re.compile(r"\b[Tt]he [A-Z][a-z]+\b(?! [A-Z])|\b(?:[Cc]lause|[Aa]rticle) \d")
"""A defined term or a cited clause, which shows that a sentence was drafted to bind."""
_RULES_OF_A_CONTRACT = 0.2
"""If this share of a document's sentences are rules, the others bind too."""
_FIGURE = re.compile(r"\b\d+ [a-z]")
_RELATIVE = re.compile(r"(\w+)(,?) (?:who|whose|which)\b")
_PUNCTUATION = set(",;:.'\"")
_MOST_PHRASES = 6
_RELATED = 2.6
"""Of authors' edits, 99 in 100 score more. Of neighbouring sentences, nine in ten score less."""
_WORDS_OF_A_VALUE = 3


class Edit(NamedTuple):
    """Words of the old text, and those in their place. Either may be empty."""

    went: Span
    came: Span
    tokens1: range
    tokens2: range


def edits_between(text1: str, text2: str, joins: int = 0) -> list[Edit]:
    """Case counts only if nothing else differs.

    With `joins`, edits within that many tokens are one, and those of punctuation are left out.
    """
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
        if len(old) < 0.75 * len(change.text1):
            found.append((old, new))
    return found


def judged(change: Change, result: Result, threshold: float, is_heading: bool) -> Change:
    change = replace(
        change,
        score=result.score,
        conflicts=result.conflicts,
        warnings=result.warnings,
        relation=result.relation,
    )
    if result.relation is Relation.SAME and result.decide(threshold) is Decision.MATCH:
        texts = change.text1, change.text2
        grounds = [*_came_or_went(*texts), *_other_comma(*texts)]
        # Outside a rule, a plural or a capital among other edits is mostly a mend of the grammar.
        if is_a_rule := _RULE.search(change.text1):
            grounds += _other_number(*texts)
        is_only_recased = len({tuple(its.form for its in tokens_of(text)) for text in texts}) == 1
        if (is_a_rule or is_only_recased) and not (is_heading or any(map(str.isupper, texts))):
            grounds += _recased(*texts)
        return failed(change, grounds)
    narrow = [its for its in result.reasons if len(its.span1.text) < len(change.text1) - 1]
    if result.conflicts and narrow:
        return failed(change, narrow)
    return failed(change, [*(result.reasons if result.conflicts else ()), *phrases(change)])


def sets_rules(sentences: Sequence[str]) -> bool:
    return sum(map(bool, map(_RULE.search, sentences))) >= _RULES_OF_A_CONTRACT * len(sentences)


def binds(sentence: str) -> bool:
    return bool(_RULE.search(sentence) or _FIGURE.search(sentence) or _DRAFTED.search(sentence))


def other_words(change: Change, english: English) -> list[Ground]:
    """Words that bind have no synonyms: a sole licence is not an exclusive one.

    So they may only be respelt, reordered, put in the passive, or cut into other sentences.
    """
    texts = read(change.text1, ENGLISH), read(change.text2, ENGLISH)
    found, free = diff(*texts, english), set(_FORCE)  # those have a test of their own
    if found.structure.passives:
        free |= {*BE, "by"}
    if len({text.tokens[-1].sentence for text in texts if text.tokens}) > 1:
        free.add("and")
    ours, theirs = (
        sorted(term_of(its.form) or its.form for its in side if its.form not in free)
        for side in found.own
    )
    articles = {sum(its.form == "the" for its in text.tokens) for text in texts}  # no diff has them
    return phrases(change) if ours != theirs or len(articles) > 1 else []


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


def _came_or_went(text1: str, text2: str) -> Iterator[Ground]:
    """Phrases with nothing in their place, and words of force, unless they merely moved."""
    fewest = 1 if _RULE.search(text1) or _FIGURE.search(text1) else _PHRASE
    terms1, terms2, force1, force2 = _terms(text1), _terms(text2), _force(text1), _force(text2)
    for edit in edits_between(text1, text2):
        went, came = _terms(edit.went.text), _terms(edit.came.text)
        is_lone = not (went and came) and len((went - terms2) | (came - terms1)) >= fewest
        if is_lone or _force(edit.went.text) - force2 or _force(edit.came.text) - force1:
            yield _told(edit)


def _recased(text1: str, text2: str) -> Iterator[Ground]:
    """Within a sentence, a capital makes a defined term, a name or another unit."""
    before, after = _spellings(text1), _spellings(text2)
    for form in before:
        for was, now in zip(before[form], after[form], strict=False):
            if was != now:
                yield Ground("wording", sentence=f"{quoted(was)} became {quoted(now)}.")


def _spellings(text: str) -> defaultdict[str, list[str]]:
    found = defaultdict(list)
    for above, (form, start, end) in pairwise(tokens_of(text)):
        if form[0].isalpha() and above.form not in _BEFORE_A_CAPITAL:
            found[form].append(wording(text[start:end]))
    return found


def _other_number(text1: str, text2: str) -> Iterator[Ground]:
    """One against several."""
    for edit in edits_between(text1, text2):
        for went, came in product(tokens_of(edit.went.text), tokens_of(edit.came.text)):
            a, b = went.form.removesuffix("'s"), came.form.removesuffix("'s")
            if term_of(a) and term_of(a) == term_of(b) and (a[-1] == "s") != (b[-1] == "s"):
                yield _told(edit)


def _other_comma(text1: str, text2: str) -> Iterator[Ground]:
    """Without a comma, "staff who drive" are some of the staff. With one, they are all."""
    before, after = (dict(_RELATIVE.findall(text)) for text in (text1, text2))
    for word, comma in before.items():
        if after.get(word, comma) != comma:
            said = f"The comma after {quoted(word)} {'went' if comma else 'came'}."
            yield Ground("wording", sentence=said)


def _force(text: str) -> set[str]:
    return {_FORCE[token.form] for token in tokens_of(text) if token.form in _FORCE}


def _terms(text: str) -> set[str]:
    return {term for token in tokens_of(text) if (term := term_of(token.form))}


def moved_cells(text1: str, text2: str, head: str) -> Iterator[Ground]:
    """Of two rows. Only a cell that has words in both, and not another's, may be reworded."""
    before, after = ([wording(its) for its in cells(text)] for text in (text1, text2))
    names = cells(head)
    for at, (a, b) in enumerate(zip_longest(before, after, fillvalue="")):
        has_words = all(any(map(str.isalpha, its)) for its in (a, b))
        has_moved = a in after or b in before or len(before) != len(after)
        if a != b and (has_moved or not has_words):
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
    # Struck text is read as gone, so it may come and go. If both have some, it must be the same.
    is_struck = all(any(mark.kind == STRUCK for mark, _ in its) for its in (marks1, marks2))
    passed = (LINK, CODE) if is_struck else (LINK, CODE, STRUCK)
    for kind in sorted({mark.kind for mark, _ in marks1 ^ marks2}.difference(passed)):
        old, new = (
            {its for its in a - b if its[0].kind == kind}
            for a, b in ((marks1, marks2), (marks2, marks1))
        )
        yield _not_compared(kind, old, new)


def _not_compared(kind: str, old: Marked, new: Marked) -> Ground:
    mark, on = min(new or old)
    verb = "differs" if old and new else "came" if new else "went"
    where = f" at {quoted(on)}" if on else ""
    if kind == UNREAD:
        said = "This page has no text, so it was not compared. Run OCR on the file."
    elif mark == HIDDEN:
        said = f"Text is {'now' if new else 'no longer'} hidden{where}."
    elif mark == NOTE:
        said = f"The mark of a note {verb}{where}."
    else:
        is_named = mark.key and kind in ("style", "markup", "field", "comment", LAYOUT)
        key = f" {quoted(mark.key)}" if is_named else ""
        said = f"Not compared: the {kind}{key}{where} {verb}."
    return Ground("not compared" if mark not in (HIDDEN, NOTE) else kind, sentence=said)
