"""The indices of one build, and the mark by which samesense knows its own."""

import re
import secrets
from dataclasses import asdict, dataclass
from typing import Any, Self

from indexer.errors import StoreError
from indexer.stores.protocols import LANGUAGE_VERSION, Manifest, check_format_version


@dataclass(frozen=True)
class ClusterBuild:
    prefix: str
    id: str
    manifest: Manifest
    shards: int
    record_count: int

    @property
    def articles(self) -> str:
        return f"{self.prefix}-kb-{self.id}-articles"

    @property
    def records(self) -> str:
        return f"{self.prefix}-kb-{self.id}-records"

    def mark(self) -> dict[str, Any]:
        """The `_meta` of both its indices."""
        own = asdict(self) | {"manifest": self.manifest.stored()}
        return {"samesense": {"version": self.manifest.version, **own}}

    @classmethod
    def from_mark(cls, store: str, mark: dict[str, Any]) -> Self:
        try:
            check_format_version(store, mark["version"], LANGUAGE_VERSION)
            manifest = Manifest(**mark["manifest"])
            return cls(mark["prefix"], mark["id"], manifest, mark["shards"], mark["record_count"])
        except (KeyError, TypeError) as error:
            raise StoreError(
                f"{store} has an index that samesense did not make, or a damaged one, under its "
                "name. Choose another prefix, or remove that index or alias."
            ) from error


def new_build_id() -> str:
    return secrets.token_hex(4)


def mark_of(description: dict[str, Any]) -> dict[str, Any]:
    """From one index's part of a `get_mapping` reply. Empty if the index is not ours."""
    mark = description.get("mappings", {}).get("_meta", {}).get("samesense")
    return mark if isinstance(mark, dict) else {}


def is_own_index(prefix: str, index: str, description: dict[str, Any]) -> bool:
    """Both the name and the mark must agree: a user's copy of our index has the mark too."""
    found = re.fullmatch(rf"{re.escape(prefix)}-kb-([0-9a-f]{{8}})-(?:articles|records)", index)
    mark = mark_of(description)
    return found is not None and (mark.get("prefix"), mark.get("id")) == (prefix, found[1])
