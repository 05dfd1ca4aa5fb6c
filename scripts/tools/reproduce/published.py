"""The papers' figures, and tables that show ours beside them."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from scorer.files.sources import DataSet
from tools.gold import source_of
from tools.markdown import markdown


class Table(NamedTuple):
    sets: Sequence[str]
    rows: Mapping[str, Sequence[float]]

    def in_order(self, data_sets: Sequence[DataSet]) -> list[DataSet]:
        return sorted(data_sets, key=lambda data: self.sets.index(source_of(data)))

    def beside(self, ours: Mapping[str, Sequence[float]], data_sets: Sequence[DataSet]) -> str:
        """Each cell is ours, then the paper's in brackets. Both means are weighted by set size."""
        sizes = [len(data.pairs) for data in data_sets]

        def cells(figures: Sequence[float]) -> list[str]:
            every = [*figures, np.average(figures, weights=sizes)]
            return [f"{figure:.3f}".replace("0.", ".") for figure in every]

        rows = [
            [name, *map("{} ({})".format, cells(figures), cells(self.rows[name]))]
            if name in self.rows
            else [name, *cells(figures)]
            for name, figures in ours.items()
        ]
        return markdown(["", *self.sets, "Mean"], rows)


UNIBA_2012 = Table(
    ("MSRpar", "MSRvid", "SMTeuroparl", "OnWN", "SMTnews"),
    {
        "uniba-dsm-perm": (0.4349, 0.7592, 0.5324, 0.6593, 0.4559),
        "uniba-stacking": (0.6473, 0.8727, 0.5344, 0.6646, 0.4604),
        "uniba-2steps": (0.6056, 0.8573, 0.6233, 0.5079, 0.4533),
    },
)
UNIBA_2013 = Table(
    ("headlines", "OnWN", "FNWN"),
    {
        "uniba-dsm-perm": (0.6319, 0.4910, 0.2717),
        "uniba-stacking": (0.6275, 0.4658, 0.2111),
        "uniba-2steps": (0.4255, 0.4801, 0.1832),
    },
)
NUIG_2014 = Table(
    ("deft-forum", "deft-news", "headlines", "images", "OnWN", "tweet-news"),
    {
        "Sultan, no DF": (0.456, 0.699, 0.682, 0.790, 0.619, 0.655),
        "Sultan": (0.419, 0.689, 0.706, 0.800, 0.720, 0.683),
        "Sultan, Jacana": (0.430, 0.708, 0.721, 0.808, 0.819, 0.756),
        "Sultan, WordSim": (0.423, 0.756, 0.744, 0.816, 0.816, 0.730),
        "Sultan, WordSim, keypairs": (0.434, 0.743, 0.743, 0.825, 0.833, 0.743),
        "All aligners": (0.464, 0.713, 0.732, 0.821, 0.834, 0.733),
        "All aligners, ESA": (0.490, 0.741, 0.740, 0.841, 0.826, 0.756),
        "All aligners, ESA; micro": (0.554, 0.712, 0.749, 0.836, 0.859, 0.761),
        "Sultan, WordSim; micro": (0.555, 0.733, 0.747, 0.827, 0.844, 0.753),
    },
)
NUIG_2016 = Table(
    ("plagiarism", "answer-answer", "postediting", "headlines", "question-question"),
    {
        "nuig-m5all3": (0.80332, 0.40165, 0.81606, 0.75400, 0.72228),
        "nuig-m5dom1": (0.75539, 0.41211, 0.80086, 0.76778, 0.69782),
        "nuig-m5dom2": (0.74351, 0.38303, 0.76549, 0.76485, 0.57263),
    },
)
