"""The folder of an embedded store: its manifest, and the swap from one build to the next."""

import json
import os
import re
import secrets
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

from indexer.disk import checksum, flush_to_disk, replacing
from indexer.errors import InputError, StoreError
from indexer.progress import Progress
from indexer.starter import STARTER_FOLDER
from indexer.stores.arrays import ArrayFolder
from indexer.stores.embedded.database import read_only_error
from indexer.stores.embedded.items import EmbeddedItems
from indexer.stores.embedded.knowledge import EmbeddedKnowledgeBase
from indexer.stores.items import NAME, Encoded, check_name
from indexer.stores.protocols import (
    FORMAT_VERSION,
    LANGUAGE_VERSION,
    STARTER,
    Build,
    Manifest,
    NewerStoreError,
    check_format_version,
)
from indexer.stores.workspace import locked_workspace

_FORMAT = "samesense-store"
_BUILD_FOLDER = re.compile(r"samesense-kb-[0-9a-f]{8}")
_COLLECTIONS = "collections"
_WORKSPACE = ".samesense-indexing"
_CHECKED_ON_OPENING = 32 << 20
"""Larger files are checked by size alone until `verify`, so that any store opens at once."""


@dataclass(frozen=True)
class _Contents:
    manifest: Manifest
    folder: Path
    files: dict[str, tuple[int, int]]  # name -> size, CRC-32


class EmbeddedStore:
    def __init__(self, folder: Path, name: str | None = None) -> None:
        self.name = name or str(folder)
        self.address = name or str(folder.absolute())
        self._folder = folder.absolute()  # the program may change its working folder
        self._manifest_file = self._folder / "manifest.json"

    def knowledge_base(self) -> EmbeddedKnowledgeBase:
        contents = self._read_manifest()
        try:
            self._check(contents, _CHECKED_ON_OPENING)
            arrays = ArrayFolder(contents.folder)
            return EmbeddedKnowledgeBase(self.name, contents.manifest, arrays, self._verify)
        except FileNotFoundError as error:
            if self._read_manifest() != contents:  # a rebuild went live while we were opening
                return self.knowledge_base()
            raise self._damaged(f"{error.filename} is missing") from error
        except ValueError as error:
            raise self._damaged(f"an array in {contents.folder} cannot be read") from error

    def arrays(self) -> ArrayFolder:
        """The arrays of the live build."""
        return ArrayFolder(self._read_manifest().folder)

    @contextmanager
    def workspace(self) -> Iterator[Path]:
        self._refuse_foreign_folder()
        self._refuse_read_only()
        is_new = not self._folder.exists()
        try:
            with locked_workspace(self._folder / _WORKSPACE, self.name) as workspace:
                yield workspace
        finally:
            if is_new and self._folder.is_dir() and not any(self._folder.iterdir()):
                self._folder.rmdir()

    def publish(self, build: Build, progress: Progress) -> None:
        files = {}
        paths = sorted(build.arrays.iterdir())
        for done, path in enumerate(paths, 1):
            flush_to_disk(path)
            files[path.name] = {"bytes": path.stat().st_size, "crc32": checksum(path)}
            progress("Saving", done, len(paths))
        with self._changing_manifest():
            live = build.arrays.rename(self._folder / f"samesense-kb-{secrets.token_hex(4)}")
            self._write_manifest(
                {"knowledge_base": build.manifest.stored(), "folder": live.name, "files": files},
                build.manifest.version,
            )
        for folder in self._build_folders():
            if folder != live:
                shutil.rmtree(folder, ignore_errors=True)

    def establish(self) -> None:
        self._refuse_foreign_folder()
        if self._manifest_file.exists():
            return
        self._refuse_read_only()
        self._folder.mkdir(parents=True, exist_ok=True)
        with self._changing_manifest():
            if not self._manifest_file.exists():
                if self._build_folders():
                    raise self._damaged(f"{self._manifest_file} is missing")
                self._write_manifest({"knowledge_base": STARTER})

    def collections(self) -> list[str]:
        self._refuse_starter()
        self._read_manifest()
        folder = self._folder / _COLLECTIONS
        # Not `glob`, which finds nothing in a folder that it may not read, and does not say so.
        paths = folder.iterdir() if folder.exists() else ()
        names = sorted(p.stem for p in paths if p.suffix == ".sqlite" and NAME.fullmatch(p.stem))
        return [name for name in names if self.collection(name).exists()]

    def collection(self, name: str, create: Encoded | None = None) -> EmbeddedItems:
        self._refuse_starter()
        check_name(name)
        self._read_manifest()
        items = EmbeddedItems(self._folder / _COLLECTIONS / f"{name}.sqlite", self.name)
        if create:
            items.create(create)
        return items

    def _refuse_starter(self) -> None:
        if self._folder == STARTER_FOLDER:
            raise InputError(
                "Collections need a store of your own. Name a folder or a cluster with --store, "
                "or in SAMESENSE_STORE."
            )

    def _refuse_read_only(self) -> None:
        existing = next(path for path in (self._folder, *self._folder.parents) if path.exists())
        if not os.access(existing, os.W_OK):
            raise read_only_error(existing)

    @contextmanager
    def _changing_manifest(self) -> Iterator[None]:
        """Else a first `add` could put the starter's manifest over one just published."""
        from filelock import FileLock

        with FileLock(lock := self._folder / ".manifest.lock"):
            yield
        with suppress(OSError):  # now that there is a manifest, nothing more can race
            lock.unlink()

    def _write_manifest(self, contents: dict[str, object], version: int = FORMAT_VERSION) -> None:
        document = {"format": _FORMAT, "version": version, **contents}
        with replacing(self._manifest_file) as scratch:
            scratch.write_text(json.dumps(document, indent=2) + "\n", encoding="utf-8")

    def _read_manifest(self) -> _Contents:
        if not self._manifest_file.is_file():
            raise StoreError(
                f"{self.name} is not a store: it has no manifest.json. Check the path, or "
                f"build one with: samesense index SOURCE --store {self.name}"
            )
        try:
            document = json.loads(self._manifest_file.read_bytes())
            check_format_version(self.name, document["version"], LANGUAGE_VERSION)
            if document["knowledge_base"] == STARTER:
                return starter()._read_manifest()
            return _Contents(
                Manifest(**document["knowledge_base"]),
                self._folder / document["folder"],
                {name: (file["bytes"], file["crc32"]) for name, file in document["files"].items()},
            )
        except (ValueError, KeyError, TypeError, AttributeError) as error:
            raise self._damaged(f"{self._manifest_file} is not a store's manifest") from error

    def _verify(self) -> None:
        self._check(self._read_manifest(), float("inf"))

    def _check(self, contents: _Contents, checksum_up_to: float) -> None:
        for name, (size, crc32) in contents.files.items():
            path = contents.folder / name
            if path.stat().st_size != size:
                raise self._damaged(f"{path} has {path.stat().st_size} bytes, not {size}")
            if size <= checksum_up_to and checksum(path) != crc32:
                raise self._damaged(f"{path} does not match its checksum")

    def _damaged(self, cause: str) -> StoreError:
        return StoreError(
            f"{self.name} is damaged: {cause}. Restore it from a copy, or rebuild it with "
            "samesense index."
        )

    def _build_folders(self) -> list[Path]:
        folders = self._folder.glob("samesense-kb-*")
        return [folder for folder in folders if _BUILD_FOLDER.fullmatch(folder.name)]

    def _refuse_foreign_folder(self) -> None:
        if self._folder.is_file():
            raise StoreError(f"{self.name} is a file. Give a folder for the store.")
        if not self._manifest_file.exists():
            return
        try:
            self._read_manifest()
        except StoreError as error:
            if isinstance(error, NewerStoreError):
                raise
            if not self._build_folders():
                raise StoreError(
                    f"{self._manifest_file} was not written by samesense, and a store would "
                    "replace it. Choose another folder for the store."
                ) from error


def starter() -> EmbeddedStore:
    return EmbeddedStore(STARTER_FOLDER, name=STARTER)
