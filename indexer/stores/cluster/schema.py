"""What the mappings of a user's own indices say about their fields."""

from collections.abc import Iterator, Mapping
from fnmatch import fnmatchcase
from itertools import accumulate, chain
from typing import Any

Definition = dict[str, Any]

_MARK = {"written_by": "samesense"}
_TEXT_TYPES = ("text", "match_only_text", "search_as_you_type", "semantic_text")
_TERM_TYPES = {*_TEXT_TYPES, "keyword", "wildcard", "version", "flattened", "flat_object"}
_BULKY_TYPES = ("dense_vector", "knn_vector", "sparse_vector", "rank_features", "binary")


class Schema:
    def __init__(self, described: Mapping[str, Any]) -> None:
        mappings = {index: described[index]["mappings"] for index in sorted(described)}
        self.sources = {index: its.get("_source", {}) for index, its in mappings.items()}
        self._fields = {index: dict(_walk(its)) for index, its in mappings.items()}

    def definitions(self, field: str) -> dict[str, Definition]:
        """Each index's definition of the field, which is empty if the index does not map it."""
        return {index: fields.get(field, {}) for index, fields in self._fields.items()}

    def is_enclosed(self, index: str, field: str) -> bool:
        """Whether it is inside a nested or a disabled object, where no plain query finds it."""
        around = (its for name, its in self._fields[index].items() if field.startswith(f"{name}."))
        return any(its.get("type") == "nested" or its.get("enabled") is False for its in around)

    def stored(self) -> list[str]:
        """The fields whose values are in `_source`. Others can be searched, but not read."""
        found = []
        for index, fields in self._fields.items():
            copies = {*chain(*(its.get("copy_to", ()) for its in fields.values()))}
            source = self.sources[index]
            found += [
                name
                for name, its in fields.items()
                if "properties" not in its and its.get("type") != "alias" and name not in copies
                if _is_under(name, source.get("includes") or ["*"])
                if not _is_under(name, source.get("excludes", []))
            ]
        return list(dict.fromkeys(found))

    def derived(self) -> set[str]:
        """Vectors, binary data and our own results, which say nothing more about a document."""
        every = chain(*(fields.items() for fields in self._fields.values()))
        return {name for name, its in every if its.get("type") in _BULKY_TYPES or is_ours(its)}

    def has_vectors(self, index: str) -> bool:
        """A server may keep vectors apart from `_source`, and leave them out when it is read."""
        types = (its.get("type", "") for its in self._fields[index].values())
        return any("vector" in name or "semantic" in name for name in types)

    def indexes_as_text(self, index: str, field: str) -> bool:
        """Whether a number in the field is indexed by its spelling, so that 1.10 is not 1.1."""
        paths = accumulate(field.split("."), "{}.{}".format)
        around = [self._fields[index].get(path, {}) for path in paths]
        forms = [*around, *around[-1].get("fields", {}).values()]
        return any(its.get("type") in _TERM_TYPES for its in forms)

    def full_text(self, field: str) -> list[str]:
        """The forms of a field, itself and its multi-fields, that are split into words."""
        return sorted({name for name, its in self._forms(field) if its["type"] in _TEXT_TYPES})

    def exact(self, field: str) -> list[str]:
        """The forms of a field that hold whole values."""
        return sorted({name for name, its in self._forms(field) if its["type"] not in _TEXT_TYPES})

    def _forms(self, field: str) -> Iterator[tuple[str, Definition]]:
        for index, its in self.definitions(field).items():
            if "type" in its and not self.is_enclosed(index, field):
                forms = {field: its} | {f"{field}.{n}": f for n, f in its.get("fields", {}).items()}
                yield from ((name, form) for name, form in forms.items() if form.get("index", True))


def is_ours(definition: Definition) -> bool:
    return _MARK.items() <= dict(definition.get("meta", {})).items()


def as_ours(definition: Definition) -> Definition:
    return definition | {"type": "keyword", "meta": definition.get("meta", {}) | _MARK}


def _walk(node: Definition, path: str = "") -> Iterator[tuple[str, Definition]]:
    for name, its in node.get("properties", {}).items():
        yield path + name, its
        yield from _walk(its, f"{path}{name}.")


def _is_under(field: str, patterns: list[str]) -> bool:
    return any(fnmatchcase(field, each) or fnmatchcase(field, f"{each}.*") for each in patterns)
