"""What can go wrong on a cluster: whether waiting helps, and what to tell the user."""

import json
import re
from typing import Any

from indexer.errors import SamesenseError, StoreError, UnavailableError

UNREACHABLE, TIMED_OUT, UNTRUSTED = -1, -2, -3
"""In place of an HTTP status, when no reply came."""

# Elasticsearch lists the privileges that would do, the narrowest first.
_NEEDED_PRIVILEGE = re.compile(r"granted by the index privileges \[(\w+)")
_DENIED_INDICES = re.compile(r"on indices \[([^]]+)\]")

ROLES_REMEDY = (
    "Grant what is missing, or give the user or key one of the roles in mappings/roles, "
    "which docs/elasticsearch.md explains."
)


class LostIndexError(StoreError):
    """An index was deleted while it was in use."""


class Fault(Exception):  # noqa: N818
    """A failed request or item, from either client, or a reply that was not whole."""

    def __init__(self, status: int, error: Any = "") -> None:
        super().__init__(status, error)
        self.status = status
        self._details = json.dumps(error, default=str)
        while isinstance(error, dict) and "error" in error:
            error = error["error"]
        self.root_cause = ""
        """The server's own first reason, if it gave one."""
        if isinstance(error, dict):
            first = (error.get("root_cause") or [error])[0]
            self.root_cause = " ".join(str(first.get("reason", "")).split())[:200]
            error = f"{error.get('type')}: {error.get('reason')}"
        self._summary = " ".join(str(error).split())[:200]

    def mentions(self, *phrases: str) -> bool:
        return any(phrase in self._details for phrase in phrases)

    @property
    def is_full_disk(self) -> bool:
        return self.mentions(
            "flood-stage", "allow delete", "allow-delete", "create-index blocked", "No space left"
        )

    @property
    def is_missing_index(self) -> bool:
        return self.mentions("index_not_found_exception")

    @property
    def was_overtaken(self) -> bool:
        """Whether another client changed or deleted the document first."""
        return self.mentions("version_conflict", "document_missing")

    @property
    def is_serverless(self) -> bool:
        return self.mentions("when running in serverless mode", "not allowed in source")

    @property
    def waiting_helps(self) -> bool:
        if self.is_full_disk or self.is_missing_index:
            return False
        return self.status in (UNREACHABLE, TIMED_OUT, 408, 429) or self.status >= 500

    def __str__(self) -> str:
        return str(self.status)  # a server's words may quote the credentials

    def explain(self, store: str, *, is_proxied: bool = False) -> SamesenseError:
        if self.mentions("creates data streams only"):
            return StoreError(
                f"{store} cannot hold plain indices, since a template on the cluster keeps such "
                "names for data streams, as Elastic's own do for logs, metrics and synthetics. "
                "Choose another prefix."
            )
        if self.status == UNREACHABLE and is_proxied:
            return UnavailableError(
                f"{store} cannot be reached through the proxy in HTTPS_PROXY. Check both "
                "addresses, or list the cluster's host in NO_PROXY."
            )
        if self.is_missing_index:
            return LostIndexError(
                f"{store} has lost an index that was in use. If the store was rebuilt "
                "meanwhile, load it again; if not, rebuild it with samesense index."
            )
        return UnavailableError(f"{store} {self._cause_and_remedy()}")

    def _cause_and_remedy(self) -> str:
        if self.is_full_disk:
            return "refuses writes, as its disk is nearly full. Free some space and run again."
        match self.status:
            case 401:
                return (
                    "refused the credentials. Set SAMESENSE_API_KEY, or SAMESENSE_USER and "
                    "SAMESENSE_PASSWORD."
                )
            case 403 if needed := _NEEDED_PRIVILEGE.search(self._details):
                place = _DENIED_INDICES.search(self._details)
                return (
                    f"needs the privilege {needed[1]} on {place[1] if place else 'its indices'}. "
                    f"{ROLES_REMEDY}"
                )
            case 403:
                return f"forbids this ({self._summary}). Grant the rights, or lift the block."
            case 429:
                return (
                    f"stayed overloaded ({self._summary}). Try again later, or give it more memory."
                )
            case status if status == UNREACHABLE:
                return (
                    "cannot be reached. Check the address, http or https, and that the server runs."
                )
            case status if status == TIMED_OUT:
                return "did not answer in time. Try again, or raise SAMESENSE_TIMEOUT."
            case status if status == UNTRUSTED:
                return f"failed the TLS handshake ({self._summary}). {self._tls_remedy()}"
            case status if status >= 500:
                return f"could not answer in full ({self._summary}). Check the cluster's health."
        if self.mentions("not Elasticsearch", "compatible-with"):
            return "is not Elasticsearch. For OpenSearch, start the address with opensearch+."
        return f"refused a request ({self.status} {self._summary}). Check the address."

    def _tls_remedy(self) -> str:
        if self.mentions("mismatch"):
            return "Give the host by a name that is in its certificate."
        if self.mentions("expired", "not yet valid"):
            return "Renew the certificate, or correct this machine's clock."
        if self.mentions("certificate verify failed"):
            return "SAMESENSE_CA_CERT must name the authority that signed its certificate."
        return "Use http if the server has no TLS."


def require_whole(reply: dict[str, Any]) -> None:
    """A search can say 200, with no failures, and still have missed a shard or run out of time."""
    if "error" in reply:
        raise Fault(reply.get("status", 500), reply["error"])
    if reply.get("timed_out"):
        raise Fault(TIMED_OUT)
    shards = reply["_shards"]
    if shards["successful"] < shards["total"]:
        raise Fault(503, f"only {shards['successful']} of {shards['total']} shards answered")
