"""Whether some lists are matched as texts or as records."""

from indexer.progress import Progress
from scorer.engine import Engine
from scorer.files.columns import Columns
from scorer.files.lists import TextList, Texts
from scorer.matching.matcher import TextMatcher
from scorer.matching.options import SearchOptions
from scorer.records.matcher import RecordMatcher

Matcher = TextMatcher | RecordMatcher


def read_lists(
    texts: Texts, other: "Texts | None", columns: Columns, other_columns: Columns | None
) -> list[TextList]:
    lists = [TextList.read(texts, columns)]
    if other is not None:
        lists.append(TextList.read(other, other_columns or columns, "the other texts"))
    return lists


def matcher_for(
    engine: Engine, lists: list[TextList], options: SearchOptions, progress: Progress
) -> Matcher:
    are_records = any(len(texts.text_columns) > 1 for texts in lists)
    return (RecordMatcher if are_records else TextMatcher)(engine, lists, options, progress)
