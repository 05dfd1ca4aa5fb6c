"""The strict reading of two records that match."""

from collections.abc import Sequence

import numpy as np

from indexer.arrays import Array
from scorer.decision import Relation
from scorer.records.fields import Field
from scorer.records.levels import Level


def relations(fields: Sequence[Field], pairs: Array, levels: Array) -> list[Relation]:
    """For (pair, side) records. They are the same if every compared cell is, however it is spelt.

    One says more if they differ only in cells that the other leaves blank.
    """
    found = []
    for (a, b), its in zip(pairs.tolist(), levels, strict=True):
        blank = [fields[at] for at in np.flatnonzero(its == Level.BLANK).tolist()]
        more, less = (any(field.text(record) for field in blank) for record in (a, b))
        if (its > Level.RESPELT).any() or (more and less):
            found.append(Relation.DIFFERENT)
        else:
            found.append(Relation.MORE if more else Relation.LESS if less else Relation.SAME)
    return found
