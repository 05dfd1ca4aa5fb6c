"""Pairs of everyday sentences, from the model-labelled groups in `everyday.txt`."""

import re
from itertools import combinations
from pathlib import Path

import numpy as np

from scorer.files.sources import DataSet

_SAME = 4.6
_GRADES = {"!": 2.0, "~": 1.9}


def everyday() -> DataSet:
    """Every two rewordings of a group, and each other text against two of them."""
    graded = []
    lines = Path(__file__).with_suffix(".txt").read_text(encoding="utf-8").splitlines()
    for line in (line for line in lines if not line.startswith("#")):
        rewordings, *others = re.split(r" ([!~]) ", line)
        same = rewordings.split(" | ")
        graded += [(pair, _SAME) for pair in combinations(same, 2)]
        for number, (mark, other) in enumerate(zip(others[::2], others[1::2], strict=True)):
            partners = same[0], same[1 + number % (len(same) - 1)]
            graded += [((text, other), _GRADES[mark]) for text in partners]
    pairs, grades = zip(*graded, strict=True)
    return DataSet("everyday", pairs, np.array(grades))
