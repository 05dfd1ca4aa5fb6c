"""A Dask cluster of real worker processes on loopback, for the tests and the benchmark."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import distributed


@contextmanager
def running(workers: int, memory_limit: int = 0) -> Iterator[Any]:
    """Gives its client. A worker that is killed is started again."""
    dask: Any = distributed
    with (
        dask.LocalCluster(
            n_workers=workers,
            threads_per_worker=1,
            host="127.0.0.1",
            dashboard_address=None,
            scheduler_kwargs={"dashboard": False, "dashboard_address": "127.0.0.1:0"},
            memory_limit=memory_limit,
            silence_logs=logging.CRITICAL,
        ) as cluster,
        dask.Client(cluster, set_as_default=False) as client,
    ):
        yield client
