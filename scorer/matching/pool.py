"""New rows beside known ones, which are never dropped: those of a collection or another file."""

from collections.abc import Collection
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

import numpy as np

from indexer.arrays import Array
from indexer.stores import Address
from scorer.engine import Engine
from scorer.files.lists import Id, TextList
from scorer.matching.decisions import read_rulings
from scorer.matching.deduplication import Deduplication
from scorer.matching.matcher import Matcher, deduplication


@dataclass(frozen=True)
class Pool(TextList):
    """The known rows, and then the new ones."""

    own_ids: dict[Id, Id] = field(default_factory=dict)
    """Each known row's id in the pool, and its own. An id that both lists have is prefixed."""
    warnings: tuple[str, ...] = ()


def pool_of(name: str, known: TextList, new: TextList, warnings: tuple[str, ...] = ()) -> Pool:
    """The cells of the `known` rows must be under the columns of the new ones."""
    taken, own_ids = set(map(str, new.ids)), {}
    for own in known.ids:
        key = own
        while str(key) in taken:
            key = f"{name}:{key}"
        taken.add(str(key))
        own_ids[key] = own
    texts, rows = [*known.texts, *new.texts], [*known.rows, *new.rows]
    both = replace(new, ids=[*own_ids, *new.ids], texts=texts, rows=rows)
    return Pool(**vars(both), own_ids=own_ids, warnings=warnings)


def cleaned(
    engine: Engine,
    matcher: Matcher,
    new: TextList,
    against: str | Path,
    decisions: Address | None,
    order: Array,
    spared: Collection[Id] = (),
) -> Deduplication:
    """What the deduplication of a matcher's pool means for its new rows, but for the `spared`."""
    (pool,), kind = matcher.lists, matcher.kinds.stored_duplicate
    assert isinstance(pool, Pool)
    own = pool.own_ids
    rulings = read_rulings(decisions, [pool], engine, one_to_one=False)
    found = deduplication(matcher, rulings, np.concatenate([np.arange(len(own)), len(own) + order]))
    dropped = {}
    for row in found.dropped:
        if row.id not in own and row.id not in spared:
            parts: dict[str, Any] = vars(row) | {"kept": own.get(row.kept, row.kept)}
            parts["in_collection"] = row.kept in own
            dropped[row.id] = kind(**parts)
    return replace(
        found,
        kept=tuple(key for key in new.ids if key not in dropped),
        dropped=tuple(dropped.values()),
        held=tuple(replace(pair, left=own.get(pair.left, pair.left)) for pair in found.held),
        warnings=found.warnings + pool.warnings,
        _texts=new,
        _kind=kind,
        _against=against,
    )
