"""A store's place on a cluster: the alias that names its live build, and the swap."""

import hashlib
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cached_property
from pathlib import Path

from indexer.disk import cache_folder
from indexer.errors import StoreError
from indexer.progress import Progress
from indexer.stores.cluster.builds import ClusterBuild, is_own_index, mark_of
from indexer.stores.cluster.connection import Connection
from indexer.stores.cluster.knowledge import ClusterKnowledgeBase
from indexer.stores.cluster.settings import ClusterAddress
from indexer.stores.cluster.upload import Upload
from indexer.stores.protocols import Build, Layout
from indexer.stores.workspace import locked_workspace


class ClusterStore:
    def __init__(self, address: str, layout: Layout) -> None:
        self._address = ClusterAddress.parse(address)
        self._layout = layout
        self._alias = f"{self._address.prefix}-knowledge"
        self.name = str(self._address)

    @cached_property
    def connection(self) -> Connection:
        return Connection(self._address)

    def knowledge_base(self) -> ClusterKnowledgeBase:
        if (live := self._live_build()) is None:
            raise StoreError(
                f"{self.name} is not a store: the cluster has no alias {self._alias}. Check the "
                f"prefix, or build one with: samesense index SOURCE --store {self.name}"
            )
        knowledge = ClusterKnowledgeBase(self.connection, live)
        knowledge.verify()
        return knowledge

    @contextmanager
    def workspace(self) -> Iterator[Path]:
        self._live_build()  # a wrong address or password should not cost hours of reading first
        folder = cache_folder() / "indexing" / hashlib.sha256(self.name.encode()).hexdigest()[:12]
        with locked_workspace(folder, self.name) as workspace:
            yield workspace

    def publish(self, build: Build, progress: Progress) -> None:
        upload = Upload(self.connection, self._address.prefix, build, self._layout)
        upload.run(progress)
        upload.check()
        progress("Going live", 0, 1)
        previous = self._live_build()
        if previous != upload.build:
            self._swap(previous, upload.build)
            # The previous build stays until the next rebuild, for the scorers that have it open.
            self._delete_all_but([upload.build, previous] if previous else [upload.build])

    def _live_build(self) -> ClusterBuild | None:
        # Asked so that absence is a 200: the client checks the server's product only on those.
        found = self.connection.call(
            "indices.get_mapping", index=self._alias, ignore_unavailable=True
        )
        if not found:
            return None
        (index, description), *others = found.items()
        is_own = not others and is_own_index(self._address.prefix, index, description)
        return ClusterBuild.from_mark(self.name, mark_of(description) if is_own else {})

    def _swap(self, previous: ClusterBuild | None, new: ClusterBuild) -> None:
        # Removing by pattern leaves one index under the alias, even if this request is repeated
        # or another machine has swapped meanwhile.
        actions = [{"add": {"index": new.records, "alias": self._alias}}]
        if previous:
            pattern = f"{self._address.prefix}-kb-*-records"
            actions.insert(0, {"remove": {"index": pattern, "alias": self._alias}})
        self.connection.call("indices.update_aliases", body={"actions": actions})

    def _delete_all_but(self, kept: list[ClusterBuild]) -> None:
        prefix, ids = self._address.prefix, {build.id for build in kept}
        found = self.connection.call("indices.get_mapping", index=f"{prefix}-kb-*")
        for index, description in found.items():
            if is_own_index(prefix, index, description) and mark_of(description)["id"] not in ids:
                self.connection.call("indices.delete", index=index, unless="index_not_found")
