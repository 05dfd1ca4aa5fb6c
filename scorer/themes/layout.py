"""A map of themes: regions, each with themes that are like each other."""

from math import isqrt

import numpy as np
from scipy.cluster.hierarchy import fcluster, linkage

from indexer.arrays import Array


def regions(centres: Array) -> list[list[int]]:
    """The places of each region's themes. Regions and themes keep the order of the centres."""
    if len(centres) < 2:
        return [[0]] * len(centres)
    region_of = fcluster(linkage(centres, "ward"), 2 * isqrt(len(centres)), "maxclust")
    return [np.flatnonzero(region_of == region).tolist() for region in dict.fromkeys(region_of)]
