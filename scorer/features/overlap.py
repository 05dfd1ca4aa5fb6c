"""Measures of what two sets or sequences share. Not a group: several groups use them."""

from collections.abc import Hashable, Iterable, Sequence, Set


def dice(first: Set[Hashable], second: Set[Hashable]) -> float:
    return 2 * len(first & second) / max(len(first) + len(second), 1)


def jaccard(first: Iterable[Hashable], second: Iterable[Hashable]) -> float:
    ours, theirs = set(first), set(second)
    return len(ours & theirs) / max(len(ours | theirs), 1)


def ngrams(items: Sequence[str], n: int) -> Set[Hashable]:
    if isinstance(items, str):  # tuples of letters would keep the garbage collector busy
        return {items[start : start + n] for start in range(len(items) - n + 1)}
    return set(items if n == 1 else zip(*[items[start:] for start in range(n)], strict=False))


def ratio(first: float, second: float) -> float:
    """The smaller over the larger, of two positive numbers."""
    return min(first, second) / max(first, second)
