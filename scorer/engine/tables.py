"""A table of pairs, copied with each pair's result beside it."""

from collections.abc import Iterable, Iterator
from functools import partial
from itertools import islice

from indexer.errors import InputError
from indexer.progress import Progress
from indexer.stores import Address
from scorer.engine import Engine
from scorer.engine.explanations import Explanation, explanations_page, reported_fields
from scorer.engine.workers import results_on_every_core
from scorer.files.columns import Columns, free_name
from scorer.files.frames import Frame, to_frame
from scorer.files.result_tables import Record, copy_with_results, flat_names, flattened
from scorer.files.sources import Source, whole_pairs
from scorer.files.writing import OutputFiles, refuse_overwriting
from scorer.limits import MAX_PAGE_PAIRS
from scorer.text import Pair


def scored_frame(engine: Engine, source: Source, columns: Columns) -> Frame:
    table, pairs = whole_pairs(source, columns)
    results = results_on_every_core(engine, pairs)
    cells = [flattened(vars(result)) | {"score": result.score} for result in results]
    added = {name: [row[name] for row in cells] for name in flat_names(reported_fields(False))}
    added = {free_name(name, table.columns): its for name, its in added.items()}
    return to_frame(table.with_columns(table.rows, added, dict.fromkeys(list(added)[:3], 0.0)))


def score_file(
    engine: Engine,
    source: Address,
    output: Address | None,
    explain: bool,
    html: Address | None,
    columns: Columns,
    as_json: bool,
    progress: Progress,
) -> int:
    shown: list[Explanation] = []
    rows: list[str] | None = [] if html else None

    def results(pairs: Iterable[Pair]) -> Iterator[Record]:
        if html:
            shown.extend(engine.explanations(_for_a_page(pairs)))
        compute = engine.explanations if explain else partial(results_on_every_core, engine)
        for result in shown if html else compute(pairs):
            yield {name: getattr(result, name) for name in names}

    names = reported_fields(explain)
    refuse_overwriting([html], [source, output])
    with OutputFiles() as files:
        count = copy_with_results(
            files, source, output, names, results, columns, as_json, progress, rows
        )
        if html:
            files.write_page(html, explanations_page(shown, rows or ()))
    return count


def _for_a_page(pairs: Iterable[Pair]) -> list[Pair]:
    if len(first := list(islice(pairs, MAX_PAGE_PAIRS + 1))) > MAX_PAGE_PAIRS:
        raise InputError(
            f"There are more pairs than the {MAX_PAGE_PAIRS} that a page can show. Give fewer, or "
            "use --explain with --output."
        )
    return first
