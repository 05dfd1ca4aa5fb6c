"""Finding the themes of a list."""

from collections import defaultdict
from hashlib import blake2s

import numpy as np

from indexer.arrays import Array, unit_rows
from indexer.errors import InputError
from indexer.progress import Progress
from scorer.encoders.threads import one_blas_thread
from scorer.engine import Engine
from scorer.files.lists import TextList
from scorer.matching.copies import copies_in
from scorer.text.identity import identity
from scorer.themes.clustering import MOST_IN_TREE, cluster, fits, strays
from scorer.themes.groups import Groups, Member, Theme
from scorer.themes.naming import describe
from scorer.themes.rows import blank_warning, encoded

_TYPICAL = 3
_NAMING_TEXTS = 500
_COPIES_OF_A_THEME = 3
"""A text that is like no other is still a theme if this many rows have it."""


def find_groups(engine: Engine, texts: TextList, count: int | None, progress: Progress) -> Groups:
    # In the order of their hashes, the first texts are a fair sample, whatever the rows' order.
    copies = sorted(copies_in(texts), key=lambda rows: _hash(texts.texts[rows[0]]))
    if count is not None and not 1 <= count <= min(len(copies), MOST_IN_TREE):
        raise InputError(
            f"The count is {count:,}, and {texts.table.name} has {len(copies):,} different texts. "
            f"Give a count from 1 to that number ({MOST_IN_TREE:,} at most), or leave it out."
        )
    distinct = [texts.texts[rows[0]] for rows in copies]
    vectors = encoded(engine.retriever, distinct, progress)
    with one_blas_thread():  # so that the number of cores cannot change a rounding
        found = _themes(vectors, np.array(list(map(len, copies))), count, progress)
    rows_of = [[row for text in its for row in copies[text]] for its in found]
    samples = [[distinct[text] for text in its[:: 1 + len(its) // _NAMING_TEXTS]] for its in found]
    centres = np.array([unit_rows(vectors[its].sum(axis=0)) for its in found])
    progress("Naming", 0, 1)
    descriptions = describe(
        samples, centres, engine.extractor.resources.knowledge, engine.retriever
    )
    progress("Naming", 1, 1)
    themes = tuple(
        Theme(
            group=at + 1,
            size=len(rows_of[at]),
            typical=tuple(distinct[text] for text in found[at][:_TYPICAL]),
            ids=tuple(texts.ids[row] for row in rows_of[at]),
            **description._asdict(),
        )
        for at, description in enumerate(descriptions)
    )
    placed = {id_: (theme.group, theme.name) for theme in themes for id_ in theme.ids}
    members = tuple(
        Member(id_, text, *placed.get(id_, (None, None)))
        for id_, text in zip(texts.ids, texts.texts, strict=True)
    )
    return Groups(themes, members, blank_warning(texts, "is in no group"), texts, centres)


def _themes(
    vectors: Array, copies: Array, count: int | None, progress: Progress
) -> list[list[int]]:
    """The texts of each theme, the most typical first. The theme with most rows is first."""
    if not len(vectors):
        return []
    groups = cluster(vectors, count, progress)
    fit = fits(vectors, groups)
    is_stray = strays(fit)
    members: defaultdict[int, list[int]] = defaultdict(list)
    for text in np.argsort(-fit, kind="stable").tolist():
        if not is_stray[text] or (count and groups[text] not in members):
            members[groups[text]].append(text)
        elif not count and copies[text] >= _COPIES_OF_A_THEME:
            members[len(groups) + text] = [text]
    kept = (its for its in members.values() if count or copies[its].sum() > 1)
    return sorted(kept, key=lambda its: -copies[its].sum())


def _hash(text: str) -> bytes:
    return blake2s(identity(text).encode(errors="replace")).digest()
