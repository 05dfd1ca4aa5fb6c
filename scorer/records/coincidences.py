"""Pairs that agree only in values so common that chance would explain it."""

from dataclasses import dataclass

import numpy as np

from indexer.arrays import Array
from scorer.records.evidence import Compared
from scorer.records.levels import Level
from scorer.records.records import Records
from scorer.records.retyping import ENOUGH

_NEARLY_ALL = 0.9


@dataclass(frozen=True)
class Coincidences:
    records: Records
    has_near_namesakes: bool
    """Whether the table has many different names that are a letter apart."""
    has_natural_gaps: bool = False
    """Whether its blanks are normal, as in a survey, and are no sign of a row entered twice."""

    def among(self, compared: Compared) -> Array:
        """For each pair, whether chance is enough to explain what its rows share."""
        fields, naming, levels = self.records.fields, self.records.naming, compared.levels
        counts = self.records.counts(compared.pairs)
        gaps = self.records.gaps(compared.pairs)
        is_doubted = self.has_natural_gaps & (gaps > 1)
        is_doubted |= self.has_near_namesakes & (levels[:, naming] == Level.RESPELT)
        # One shared value is enough only if it is the name, and no third row has it.
        is_alone = (np.count_nonzero(levels, axis=1) == 1) & (len(fields) > 1)
        is_own_name = (levels[:, naming] != Level.BLANK) & (counts[:, naming] <= 2)
        found: Array = (is_doubted & compared.is_common) | (is_alone & ~is_own_name)
        return found


def has_near_namesakes(candidates: Compared, naming: int) -> bool:
    """Whether names a letter apart are mostly on rows that differ, and share nothing rare.

    In such a list, Jaylen and Jaylin are two names even where the rest of their rows agree.
    """
    near = candidates.only(candidates.levels[:, naming] == Level.RESPELT)
    differing = (near.levels > Level.RESPELT).any(axis=1).sum()
    is_mostly = differing >= max(ENOUGH, len(near.pairs) / 2)
    return bool(is_mostly and near.is_common.mean() > _NEARLY_ALL)
