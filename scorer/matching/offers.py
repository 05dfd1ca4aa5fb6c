"""A pair of rows that a person might be asked about."""

from typing import NamedTuple


class Offer(NamedTuple):
    a: int
    b: int
    chance: float
    """That the two rows are one thing."""
    doubt: float
    """From 0 to 1: how much there is to gain by asking."""
    elsewhere: float = 0
    """The chance that the pair is wrong, but that a rival is the true partner."""
