"""Keeping one row of each group of duplicates."""

from collections import defaultdict

from indexer.progress import Progress
from scorer.engine import Engine
from scorer.engine.decision import Decision
from scorer.engine.results import IDENTICAL, Result, swapped
from scorer.files.lists import TextList
from scorer.matching.deduplication import Deduplication, Duplicate


def deduplicate(
    engine: Engine,
    texts: TextList,
    threshold: float,
    merge_conflicts: bool,
    neighbours: int,
    progress: Progress,
) -> Deduplication:
    """A row is dropped only for an earlier row that is kept, so nothing merges by a chain."""
    from scorer.matching.mining import mine

    mined = mine(engine, [texts], threshold, neighbours, progress)
    earlier = defaultdict(list)
    for first, second, result in mined.links:
        earlier[second].append((first, result))
    matched: dict[int, tuple[int, Result]] = {}
    doubtful = 0
    for number, rows in enumerate(mined.copies):
        options = [(mined.copies[first][0], result) for first, result in earlier[number]]
        options = [option for option in options if option[0] not in matched]
        sound = [o for o in options if merge_conflicts or o[1].decide(threshold) is Decision.MATCH]
        if sound:
            matched |= dict.fromkeys(rows, max(sound, key=lambda option: round(option[1].score, 4)))
        else:
            matched |= dict.fromkeys(rows[1:], (rows[0], IDENTICAL))
            doubtful += bool(options)
    ids, words = texts.ids, texts.texts
    dropped = tuple(
        Duplicate(ids[row], ids[kept], r.score, words[row], words[kept], swapped(r).conflicts)
        for row, (kept, r) in sorted(matched.items())
    )
    held = (
        f"Rows kept although they reach the threshold, for a conflict or for text that cannot be "
        f"judged: {doubtful:,}. To merge them too, add --merge-conflicts.",
    ) * bool(doubtful)
    kept_ids = tuple(key for row, key in enumerate(ids) if row not in matched)
    return Deduplication(kept_ids, dropped, threshold, mined.warnings + held, texts)
