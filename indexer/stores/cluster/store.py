"""A store's place on a cluster: the alias that names its live build, and the swap."""

import hashlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from indexer.disk import cache_folder
from indexer.errors import StoreError
from indexer.progress import Progress
from indexer.stores.cluster.builds import ClusterBuild, is_own_index, mark_of
from indexer.stores.cluster.connection import Connection
from indexer.stores.cluster.items import ClusterItems, collection_index
from indexer.stores.cluster.knowledge import ClusterKnowledgeBase
from indexer.stores.cluster.settings import ClusterAddress
from indexer.stores.cluster.upload import Upload, rehearse
from indexer.stores.embedded import starter
from indexer.stores.items import Encoded, check_name
from indexer.stores.protocols import (
    FORMAT_VERSION,
    STARTER,
    Build,
    KnowledgeBase,
    Layout,
    check_format_version,
)
from indexer.stores.workspace import locked_workspace
from indexer.threads import cached_property
from mappings import index_definition


class ClusterStore:
    def __init__(self, address: str, layout: Layout) -> None:
        self._address = ClusterAddress.parse(address)
        self.address = address
        self._layout = layout
        self._alias = f"{self._address.prefix}-knowledge"
        self._marker = f"{self._address.prefix}-starter"
        """An empty index, which stands for the manifest of a store made only for collections."""
        self.name = str(self._address)

    @cached_property
    def connection(self) -> Connection:
        return Connection(self._address)

    def knowledge_base(self) -> KnowledgeBase:
        if (live := self._live_build()) is None:
            self._require_store()
            return starter().knowledge_base()
        knowledge = ClusterKnowledgeBase(self.connection, live)
        knowledge.verify()
        return knowledge

    @contextmanager
    def workspace(self) -> Iterator[Path]:
        # A wrong address, password or role should not cost hours of reading first.
        builds = f"{self._address.prefix}-kb-*"
        self.connection.require(["read", "write", "manage"], [builds])
        self.connection.require(["manage"], [self._alias, self._marker])
        self._live_build()
        folder = cache_folder() / "indexing" / hashlib.sha256(self.name.encode()).hexdigest()[:12]
        with locked_workspace(folder, self.name) as workspace:
            rehearse(self.connection, self._address.prefix, self._layout)
            yield workspace

    def publish(self, build: Build, progress: Progress) -> None:
        upload = Upload(self.connection, self._address.prefix, build, self._layout)
        upload.run(progress)
        progress("Going live", 0, 1)
        previous = self._live_build()
        if previous != upload.build:
            self._swap(previous, upload.build)
            self._delete_marker()
            # The previous build stays until the next rebuild, for the scorers that have it open.
            self._delete_all_but([upload.build, previous] if previous else [upload.build])

    def establish(self) -> None:
        if self._live_build() is None and not self._marker_says():
            body = index_definition("records")
            mark = {"version": FORMAT_VERSION, "knowledge_base": STARTER}
            body["mappings"]["_meta"] = {"samesense": mark}
            self.connection.require(["manage"], [self._marker])
            self.connection.create_index(self._marker, body, Layout())

    def collections(self) -> list[str]:
        self._require_store()
        prefix = self._address.prefix
        found = self.connection.describe(collection_index(prefix, "*"))
        names = {index: str(mark_of(found[index]).get("collection")) for index in found}
        return sorted(n for index, n in names.items() if index == collection_index(prefix, n))

    def collection(self, name: str, create: Encoded | None = None) -> ClusterItems:
        check_name(name)
        self._require_store()
        items = ClusterItems(self.connection, self._address.prefix, name)
        if create:
            items.create(create)
        return items

    def _require_store(self) -> None:
        if self._live_build():
            return
        if not (mark := self._marker_says()):
            raise StoreError(
                f"{self.name} is not a store: the cluster has no alias {self._alias}. Check the "
                f"prefix, or build one with: samesense index SOURCE --store {self.name}"
            )
        check_format_version(self.name, mark["version"])

    def _live_build(self) -> ClusterBuild | None:
        if not (found := self.connection.describe(self._alias)):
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

    def _delete_marker(self) -> None:
        """A store with a knowledge base of its own must never fall back to the starter."""
        if self._marker_says():
            self.connection.delete_index(self._marker)

    def _marker_says(self) -> dict[str, Any]:
        return mark_of(self.connection.describe(self._marker).get(self._marker, {}))

    def _delete_all_but(self, kept: list[ClusterBuild]) -> None:
        prefix, ids = self._address.prefix, {build.id for build in kept}
        for index, description in self.connection.describe(f"{prefix}-kb-*").items():
            if is_own_index(prefix, index, description) and mark_of(description)["id"] not in ids:
                self.connection.delete_index(index)
