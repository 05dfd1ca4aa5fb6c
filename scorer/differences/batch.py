"""The diffs of a batch of pairs. Each text is read once, however many pairs it is in."""

from collections.abc import Callable
from functools import cache

import numpy as np

from indexer.arrays import Array
from scorer.analysis import Pairs
from scorer.differences.difference import Diff
from scorer.differences.diffing import diff
from scorer.differences.english import English
from scorer.differences.english.meanings import look_up
from scorer.differences.screening import worth_reading
from scorer.differences.translations import AnyLanguage, ask_the_encoder, without_a_judge
from scorer.text.languages import ENGLISH, language_of
from scorer.text.reader import Text, read

_NOT_READ = Diff(is_near=True)


def texts_of(pairs: Pairs) -> Callable[[int], Text]:
    """From a text's number in the analysis to its tokens."""
    texts, is_any = pairs.analysis.texts, pairs.analysis.resources.any_language
    return cache(lambda at: read(texts[at], language_of(texts[at]) if is_any else ENGLISH))


def distinct_diffs(pairs: Pairs) -> tuple[list[Diff], Array]:
    """The diffs, and each pair's place among them. All the pairs that are not read share one."""
    diffs = pairs.shared(diffs_of)
    places = {found: at for at, found in enumerate(dict.fromkeys(diffs))}
    return list(places), np.array([places[found] for found in diffs])


def diffs_of(pairs: Pairs) -> list[Diff]:
    resources, text = pairs.analysis.resources, pairs.shared(texts_of)
    english, sides = English(resources.remembering(look_up)), pairs.sides.tolist()
    diffs, foreign = [], {}
    for row, is_wanted in enumerate(pairs.shared(worth_reading).tolist()):
        if not is_wanted:
            diffs.append(_NOT_READ)
            continue
        first, second = map(text, sides[row])
        if first.language is second.language is ENGLISH:
            found = diff(first, second, english)
            if resources.any_language and not found.is_respelling:  # `multilingual` has no judge
                # Texts with few words in common differ in more than a value, as the score shows.
                lone, is_close = without_a_judge(first, second, found), found.shared_share >= 0.5
                found.differences += [its for its in lone if is_close or its.kind != "value"]
        else:
            found, foreign[row] = diff(first, second, AnyLanguage(first, second)), (first, second)
        diffs.append(found)
    if foreign:
        ask_the_encoder(pairs, foreign, {row: diffs[row] for row in foreign})
    return diffs
