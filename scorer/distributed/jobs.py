"""The Python face of the jobs on Dask. Dask, Arrow and SciPy are imported when a job starts."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING, Unpack

from indexer.errors import InputError
from indexer.extras import missing_extra
from indexer.progress import Progress, silent
from indexer.stores import Address, Store
from scorer.distributed.summaries import DedupeSummary, PairsSummary
from scorer.engine import Engine
from scorer.engine.pickling import EngineRecipe
from scorer.files.arguments import (
    ListColumns,
    ListNames,
    PairNames,
    TwoListNames,
    list_columns,
    pair_columns,
    two_list_columns,
)
from scorer.files.columns import USUAL_COLUMNS, Columns
from scorer.matching import NEIGHBOURS
from scorer.matching.options import SearchOptions

if TYPE_CHECKING:
    from distributed import Client

    from scorer.distributed.pieces import Partitioned
    from scorer.distributed.running import Job

_SMALLEST_BLOCK = 10


class DaskScorer:
    """Runs jobs on a Dask cluster. Get one from `Scorer.on_dask`.

    An input is a Parquet file or a folder of them. An output is a new folder of Parquet files.
    """

    def __init__(
        self, engine: Engine, store: Store, scheduler: "str | Client", block_size: int
    ) -> None:
        if not find_spec("distributed"):
            raise missing_extra("A scheduler", "dask", "dask[distributed]")
        if not scheduler:
            raise InputError("The scheduler's address is empty. Give one such as tcp://host:8786.")
        if block_size < _SMALLEST_BLOCK:
            raise InputError(f"The block size is {block_size}. Give at least {_SMALLEST_BLOCK}.")
        if len(engine.model.domains) > 1:
            raise InputError(
                "This model places each whole input among its data sets, which no worker could "
                "do from a part. Use another model, or run on one machine."
            )
        self._recipe, self._signature = EngineRecipe.of(engine, store), engine.signature
        self._scheduler, self._block_size = scheduler, block_size

    def score(
        self,
        source: Address,
        output: Address,
        *,
        explain: bool = False,
        columns: Columns = USUAL_COLUMNS,
        progress: Progress = silent,
        **named: Unpack[PairNames],
    ) -> int:
        """Copy a table of pairs with the columns of `Scorer.score_file`, and count its rows."""
        from scorer.distributed.scoring import score

        columns = pair_columns(columns, named)
        with self._job([source], [output], progress) as (job, (table,), (folder,)):
            return score(job, table, folder, columns, explain)

    def pairs(
        self,
        source: Address,
        other: Address | None = None,
        *,
        output: Address,
        unmatched: Address | None = None,
        threshold: float | None = None,
        one_to_one: bool = False,
        neighbours: int = NEIGHBOURS,
        exhaustive: bool = False,
        columns: ListColumns = USUAL_COLUMNS,
        other_columns: ListColumns | None = None,
        progress: Progress = silent,
        **named: Unpack[TwoListNames],
    ) -> PairsSummary:
        """Write what `Scorer.pairs` finds, and to `unmatched`, the rows that have no match."""
        from scorer.distributed import records
        from scorer.distributed.lists import Lists, Side
        from scorer.distributed.pairing import pairs

        options = SearchOptions.of(threshold, neighbours, exhaustive)
        both = two_list_columns(columns, other_columns, named)
        sources = [source] if other is None else [source, other]
        outputs = [output] if unmatched is None else [unmatched, output]
        with self._job(sources, outputs, progress) as (job, tables, (*rest, folder)):
            if records.are_records(tables, both):
                return records.pairs(job, tables, both, options, one_to_one, folder, *rest)
            lists = Lists.read(job, list(map(Side.of, tables, both)))
            return pairs(job, lists, options, one_to_one, folder, rest[0] if rest else None)

    def dedupe(
        self,
        source: Address,
        output: Address,
        record: Address | None = None,
        *,
        threshold: float | None = None,
        merge_conflicts: bool = False,
        strict: bool = False,
        neighbours: int = NEIGHBOURS,
        exhaustive: bool = False,
        columns: ListColumns = USUAL_COLUMNS,
        progress: Progress = silent,
        **named: Unpack[ListNames],
    ) -> DedupeSummary:
        """Write the rows that `Scorer.dedupe` keeps, and the others to `record` or beside them."""
        from scorer.distributed import records
        from scorer.distributed.lists import Lists, Side
        from scorer.distributed.merging import dedupe

        options = SearchOptions.of(threshold, neighbours, exhaustive, merge_conflicts, strict)
        columns = list_columns(columns, named)
        # The record comes first, so that the cleaned list is never there without it.
        outputs = [record or record_folder(output), output]
        with self._job([source], outputs, progress) as (job, (table,), (dropped, kept)):
            if records.are_records([table], [columns]):
                return records.dedupe(job, table, columns, options, kept, dropped)
            return dedupe(job, Lists.read(job, [Side.of(table, columns)]), options, kept, dropped)

    @contextmanager
    def _job(
        self, sources: Sequence[Address], outputs: Sequence[Address], progress: Progress
    ) -> Iterator[tuple["Job", list["Partitioned"], list[Path]]]:
        from scorer.distributed.folders import hidden_beside, new_folders
        from scorer.distributed.pieces import Partitioned
        from scorer.distributed.running import Job, Workspace, connected

        tables = [Partitioned.open(source, self._block_size) for source in sources]
        with (
            new_folders(outputs, (table.path for table in tables)) as folders,
            hidden_beside(folders[-1]) as scratch,
            connected(self._scheduler) as client,
        ):
            space = Workspace(scratch, self._recipe, self._signature)
            yield Job(client, space, self._block_size, progress), tables, folders


def record_folder(output: Address) -> Path:
    """`clean.dropped` for `clean`, and `clean.dropped.parquet` for `clean.parquet`."""
    path = Path(output)
    stem = path.name.removesuffix(".parquet")
    return path.parent / f"{stem}.dropped{path.name.removeprefix(stem)}"
