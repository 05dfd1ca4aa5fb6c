"""Choosing whether some lists are matched as texts or as records."""

from pathlib import Path

from indexer.progress import Progress
from scorer.engine import Engine
from scorer.files.lists import TextList
from scorer.matching.matcher import Matcher
from scorer.matching.options import SearchOptions
from scorer.matching.pool import pool_of
from scorer.matching.stored_texts import PoolTextMatcher
from scorer.matching.text_matcher import TextMatcher
from scorer.records.matcher import RecordMatcher
from scorer.records.records import Scope
from scorer.records.stored import records_against


def matcher_for(
    engine: Engine,
    lists: list[TextList],
    options: SearchOptions,
    progress: Progress,
    *,
    is_lookup: bool = False,
) -> Matcher:
    """In a lookup, several rows of the first list may share a partner."""
    if any(texts.are_records for texts in lists):
        return RecordMatcher(engine, lists, options, progress, Scope(is_lookup=is_lookup))
    return TextMatcher(engine, lists, options, progress)


def matcher_to_clean(
    engine: Engine, lists: list[TextList], options: SearchOptions, progress: Progress
) -> Matcher:
    """For the first list. The rows of a second are known already, and are never dropped."""
    if len(lists) == 1:
        return matcher_for(engine, lists, options, progress)
    new, known = lists
    name = Path(known.table.name).name
    if known.are_records or new.are_records:
        return records_against(engine, name, known, new, options, progress)
    return PoolTextMatcher(engine, pool_of(name, known, new), options, progress)
