"""Setting aside what two texts share word for word, so that it cannot hide how they differ.

A signature, a template or a stack trace is most of a short ticket. What is left of each text
without it is its *core*. White space plays no part, so a line break is not the end of a sentence.
"""

import re
from collections import Counter
from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple, Self

from indexer.text.tokens import folded_tokens, is_blank
from scorer.text.excerpts import Excerpt, Offsets
from scorer.text.markup import readable
from scorer.text.scripts import tokens_of

# Each pattern starts with the mark itself and then looks back, which is several times quicker.
_SENTENCE_END = re.compile(
    r"[.!?:\u3002\u061f\u0964](?:(?<=[\u3002\u061f\u0964])\s*+(?=\w)"
    r"""|(?:(?<=[!?])|(?<=[^\W\d]:)|(?<=[^\W\d_]{3}\.)|(?<=[\d)\]"']\.))["')]?\s+(?=\S)"""
    r"(?<!(?i:mrs|inc|ltd|gen|sen|gov|rep|etc)\.\s))"
)
_SPACES = re.compile(r"\s{2,}|[^\S ]")
_LEAST_SHARED = 6
"""Tokens. A shorter sentence in common, such as "No.", hides nothing."""
_LONG_RUN, _CONTEXT = 30, 6
"""Tokens. A shared start or end that is longer than `_LONG_RUN` is cut to `_CONTEXT`."""
_GREETING = re.compile(
    r" ?((?:hi|hello|hey|dear|good (?:morning|afternoon))(?: \w+){0,2}[,!] )", re.IGNORECASE
)
_SIGN_OFF = re.compile(
    r"[.!?] ((?i:(?:(?:(?:kind|best|warm) )?regards,|best wishes,|(?:yours )?sincerely,"
    r"|yours faithfully,|sent from my )(?!.*\bp\.?s\b)).{0,500})$"
)


class Cores(NamedTuple):
    first: Excerpt
    second: Excerpt
    shared: int
    """How many tokens were set aside from each text because the other has them too."""

    @classmethod
    def whole(cls, first: str, second: str) -> Self:
        return cls(Excerpt.whole(first), Excerpt.whole(second), 0)

    @property
    def excerpts(self) -> tuple[Excerpt, Excerpt]:
        return self.first, self.second


def cores_of(first: str, second: str) -> Cores:
    """Of two texts that are not blank. The cores are not blank either, and have single spaces."""
    texts = [_single_spaced(readable(first)), _single_spaced(readable(second))]
    for find in (_GREETING.match, _SIGN_OFF.search):
        found = find(texts[0].text), find(texts[1].text)
        if bool(found[0]) != bool(found[1]):  # if both have one, they may name different people
            texts = list(map(_without, texts, found))
    return _without_shared_ends(_without_shared_sentences(*texts))


def _single_spaced(text: Excerpt) -> Excerpt:
    is_already = text.text.isprintable() and "  " not in text.text
    return text if is_already else text.replacing(_SPACES, lambda _: " ")


def _without(text: Excerpt, match: re.Match[str] | None) -> Excerpt:
    rest = text.edited([(match.span(1), "")]) if match else text
    return text if is_blank(rest.text) else rest


def _sentences(text: str) -> list[Offsets]:
    ends = (match.end() for match in _SENTENCE_END.finditer(text))
    return list(pairwise([0, *ends, len(text)]))


def _without_shared_sentences(first: Excerpt, second: Excerpt) -> Cores:
    whole = Cores(first, second, 0)
    if not (_SENTENCE_END.search(first.text) or _SENTENCE_END.search(second.text)):
        return whole
    places = [_sentences(text.text) for text in (first, second)]
    # Sentences are compared as written, since lower case would take "5 mW" for "5 MW".
    written = [
        [text.text[start:end].strip() for start, end in its_places]
        for text, its_places in zip((first, second), places, strict=True)
    ]
    if not (shared := Counter(written[0]) & Counter(written[1])):
        return whole
    sizes = [[len(tokens_of(sentence)) for sentence in sentences] for sentences in written]
    own = [_unshared(sentences, shared) for sentences in written]
    has_own = [any(sizes[side][at] for at in own[side]) for side in (0, 1)]
    ours, theirs = ([s for at, s in enumerate(written[n]) if at not in own[n]] for n in (0, 1))
    # Setting shared sentences aside would hide that they have changed places.
    if not any(has_own) or (ours != theirs and len(own[0]) == len(own[1])):
        return whole
    if not all(has_own):  # one text only adds to the other: keep the sentence that it adds to
        longer = has_own.index(True)
        others = [at for at in range(len(places[longer])) if at not in own[longer]]
        if not (others := [at for at in others if sizes[longer][at]]):
            return whole
        first_added = min(own[longer])
        shared[written[longer][min(others, key=lambda at: abs(at - first_added))]] -= 1
        own = [_unshared(sentences, shared) for sentences in written]
    count = sum(size for at, size in enumerate(sizes[0]) if at not in own[0])
    if count < _LEAST_SHARED:
        return whole
    first, second = (
        text.edited((place, "") for at, place in enumerate(its_places) if at not in its_own)
        for text, its_places, its_own in zip((first, second), places, own, strict=True)
    )
    return Cores(first, second, count)


def _unshared(sentences: Sequence[str], shared: Counter[str]) -> set[int]:
    """The positions of the sentences that are left once the shared copies are removed."""
    left, own = shared.copy(), set()
    for at, sentence in enumerate(sentences):
        left[sentence] -= 1
        if left[sentence] < 0:
            own.add(at)
    return own


def _without_shared_ends(cores: Cores) -> Cores:
    """For wrappers that have no full stops: logs, stack traces and forms."""
    texts, count = [cores.first, cores.second], cores.shared
    a, b = cores.first.text.strip(), cores.second.text.strip()
    if a[:_LONG_RUN] != b[:_LONG_RUN] and a[-_LONG_RUN:] != b[-_LONG_RUN:]:
        return cores  # as for most pairs, and without reading their tokens
    if a.isascii() and len(folded_tokens(a)) <= _LONG_RUN:
        return cores
    for direction in (1, -1):
        tokens = [tokens_of(text.text)[::direction] for text in texts]
        written = [
            [text.text[token.start : token.end] for token in its_tokens]
            for text, its_tokens in zip(texts, tokens, strict=True)
        ]
        if written[0] == written[1]:
            break
        alike = [a == b for a, b in zip(*written, strict=False)]
        if (run := [*alike, False].index(False)) > _LONG_RUN:
            count += run - _CONTEXT
            for side, text in enumerate(texts):
                kept = tokens[side][run - _CONTEXT]
                cut = (0, kept.start) if direction == 1 else (kept.end, len(text.text))
                texts[side] = text.edited([(cut, "")])
    return Cores(texts[0], texts[1], count)
