"""A corpus of any size, made up from a real one, whose vocabulary grows as the real one's does."""

import json
from collections import defaultdict
from collections.abc import Iterable
from itertools import count
from pathlib import Path

import numpy as np

from indexer.arrays import Array, Ragged, offsets_of
from indexer.corpus.page import Page
from indexer.job.chunks import numbered_terms
from indexer.text.language import ENGLISH

_RUN_WORDS, _MOVED_SHARE = 5, 1 / 3
_RARE = 2
"""A term that occurs no more often than this may give way to an invented one."""
_SYLLABLES = [consonant + vowel for consonant in "bcdfghjklmnprstvwxyz" for vowel in "aeiou"]


def make_up(pages: Iterable[Page], articles: int, folder: Path) -> float:
    """Write editions of the pages until there are that many articles. Gives Heaps' exponent.

    The first edition is the real text. In each later one, runs of words change places between
    articles, so that no article is a copy and new terms meet. Then some rare words give way to
    new ones, as many as Heaps' law asks for, and the others keep a spelling that they have had.
    """
    titles, words, spellings = _numbered(pages)
    random = np.random.default_rng(0)
    keys, terms = numbered_terms(spellings, ENGLISH)
    exponent, occurrences = _growth(words, terms, random)
    is_rare = np.diff(terms.offsets) == 1
    is_rare[is_rare] = occurrences[terms.values[terms.offsets[:-1][is_rare]]] <= _RARE
    rare_places = np.flatnonzero(is_rare[words.values])
    history, invented = [words.values[rare_places]], 0
    escaped = [json.dumps(word, ensure_ascii=False)[1:-1].encode() for word in spellings]
    folder.mkdir(parents=True, exist_ok=True)
    for edition, first in enumerate(range(0, articles, len(titles)), 1):
        text = words.values.copy()
        if edition > 1:
            new = round(len(keys) * edition**exponent) - len(keys) - invented
            rare = random.permuted(history, axis=0)[0].copy()
            rare[random.choice(len(rare), new, replace=False)] = len(escaped) + np.arange(new)
            escaped += map(_invented_word, range(invented, invented := invented + new))
            history.append(rare)
            text[rare_places] = rare
            _move_runs(text, random)
        kept = np.sort(random.permutation(len(titles))[: articles - first])
        table = np.array(escaped, dtype=object)
        with (folder / f"{edition:03}.jsonl").open("wb") as file:
            for row in kept:
                body = b" ".join(table[text[words.offsets[row] : words.offsets[row + 1]]].tolist())
                file.write(b'{"title": %b, "text": "%b"}\n' % (titles[row], body))
    return exponent


def _numbered(pages: Iterable[Page]) -> tuple[list[bytes], Ragged, list[str]]:
    """Each page's title in JSON, its words as numbers, and how each number is spelt."""
    number_of: dict[str, int] = defaultdict(count().__next__)
    titles, rows = [], []
    for page in pages:
        titles.append(json.dumps(page.title).encode())
        rows.append(np.fromiter(map(number_of.__getitem__, page.text.split()), np.int32))
    return titles, Ragged(offsets_of(list(map(len, rows))), np.concatenate(rows)), list(number_of)


def _growth(words: Ragged, terms: Ragged, random: np.random.Generator) -> tuple[float, Array]:
    """Heaps' exponent, from a tenth of the articles to all in random order; each term's count."""
    occurrences = np.zeros(terms.values.max() + 1)
    sizes, vocabularies = [], []
    for tenth in np.array_split(random.permutation(len(words)), 10):
        seen = np.bincount(words.take(tenth).values, minlength=len(terms))
        occurrences += np.bincount(terms.values, seen.repeat(np.diff(terms.offsets)))
        sizes.append(occurrences.sum())
        vocabularies.append(np.count_nonzero(occurrences))
    return float(np.polyfit(np.log(sizes), np.log(vocabularies), 1)[0]), occurrences


def _move_runs(text: Array, random: np.random.Generator) -> None:
    runs = text[: len(text) // _RUN_WORDS * _RUN_WORDS].reshape(-1, _RUN_WORDS)
    moved = np.flatnonzero(random.random(len(runs)) < _MOVED_SHARE)
    runs[moved] = runs[random.permutation(moved)]


def _invented_word(number: int) -> bytes:
    """Four syllables and a letter that no stemmer removes."""
    places = (number // len(_SYLLABLES) ** place % len(_SYLLABLES) for place in range(4))
    return ("".join(_SYLLABLES[place] for place in places) + "k").encode()
