"""Workers that Dask has paused for lack of memory.

Dask waits until such a worker frees some, but a model that it has loaded is never freed.
"""

from dataclasses import dataclass
from typing import Any, Self

from dask.utils import format_bytes


@dataclass(frozen=True)
class Pauses:
    paused: dict[str, Any]
    """What the scheduler knows of each worker that is paused and runs no task, by address."""
    stop_all_work: bool
    held_keys: set[str]
    """The tasks that wait on those workers, if another could run them."""

    @classmethod
    def of(cls, client: Any) -> Self:
        workers = client.sync(client.scheduler.identity)["workers"]
        paused = {
            address: worker
            for address, worker in workers.items()
            if worker["status"] == "paused"
            and not worker["metrics"].get("task_counts", {}).get("executing")
        }
        has_room = any(worker["status"] == "running" for worker in workers.values())
        given = client.processing() if paused and has_room else {}
        held = {key for address in paused for key in given.get(address, ())}
        return cls(paused, 0 < len(paused) == len(workers), held)

    def __str__(self) -> str:
        worker = next(iter(self.paused.values()))
        used, limit = map(format_bytes, (worker["metrics"]["memory"], worker["memory_limit"]))
        return (
            f"every worker is paused for lack of memory. One uses {used} of its {limit}. Start "
            "them again with more, by Dask's --memory-limit, or lower --block-size."
        )
