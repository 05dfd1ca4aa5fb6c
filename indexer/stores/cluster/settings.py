"""A cluster's address, and the connection's settings from the environment."""

import math
import os
import re
from base64 import b64encode
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Self

from indexer.errors import InputError

_ADDRESS = re.compile(
    r"(?:(?P<opensearch>opensearch\+)|elasticsearch\+)?(?P<scheme>https?)://(?P<hosts>[^/]+)"
    r"(?:(?P<path>(?:/[\w.~-]+)*)/(?P<prefix>[^/]+))?/?"
)
_HOST = re.compile(r"(?:[\w.-]+|\[[0-9a-fA-F:.]+\])(?::(?P<port>\d{1,5}))?")
_PREFIX = re.compile(r"[a-z0-9][a-z0-9_-]{0,99}")
_INDICES = re.compile(r"[^\s/\\?#\"<>|:]+")
_DEFAULT_PORTS = {"http": 80, "https": 443}


@dataclass(frozen=True)
class ClusterAddress:
    is_opensearch: bool
    scheme: str
    hosts: tuple[str, ...]
    path: str
    """Where a reverse proxy serves the cluster, such as `/search`. Usually it is empty."""
    prefix: str
    """Begins the name of every index of a store. For a user's own index, it is the whole name."""

    @classmethod
    def parse(cls, address: str) -> Self:
        # No message repeats the address, since a mistyped one may hold a password.
        if "@" in address:
            raise InputError(
                "A cluster's address cannot hold credentials. Set SAMESENSE_USER and "
                "SAMESENSE_PASSWORD, or SAMESENSE_API_KEY."
            )
        scheme = "https" if "https://" in address.partition(",")[0] else "http"
        found = _ADDRESS.fullmatch(re.sub(rf",(?:opensearch\+)?{scheme}://", ",", address))
        hosts = [_HOST.fullmatch(host) for host in found["hosts"].split(",")] if found else []
        if not found or not all(host and int(host["port"] or 0) < 1 << 16 for host in hosts):
            raise InputError(
                "The store's address is not understood. Give a folder, or "
                "[opensearch+]http(s)://host:port[,host:port][[/path]/prefix]."
            )
        if not _PREFIX.fullmatch(prefix := found["prefix"] or "samesense"):
            raise InputError(
                "The prefix, which is the last part of the store's address, cannot begin an "
                "index's name. Use lower-case letters, digits, - and _."
            )
        port = _DEFAULT_PORTS[found["scheme"]]
        named = tuple(host[0] if host["port"] else f"{host[0]}:{port}" for host in hosts if host)
        return cls(bool(found["opensearch"]), found["scheme"], named, found["path"] or "", prefix)

    @classmethod
    def of_index(cls, address: str) -> Self:
        """An address that ends in a user's own index. `Path` may have changed its slashes."""
        server, _, index = (
            re.sub(":/+", "://", address.replace("\\", "/")).rstrip("/").rpartition("/")
        )
        try:
            if _INDICES.fullmatch(index) and "@" not in index:
                return replace(cls.parse(f"{server}/samesense"), prefix=index)
        except InputError:
            if "@" in server:
                raise
        raise InputError(
            "The index's address is not understood. Give elasticsearch+https://host:port/INDEX or "
            "opensearch+https://host:port/INDEX, with no credentials and no query."
        )

    @property
    def urls(self) -> list[str]:
        return [f"{self.scheme}://{host}{self.path}" for host in self.hosts]

    def __str__(self) -> str:
        client = "opensearch+" if self.is_opensearch else ""
        return f"{client}{self.scheme}://{','.join(self.hosts)}{self.path}/{self.prefix}"


@dataclass(frozen=True)
class Settings:
    authorization: str | None = field(repr=False)
    """The value of the HTTP header."""
    ca_certificate: str | None
    timeout: float
    retry_seconds: float

    @classmethod
    def from_environment(cls) -> Self:
        certificate = os.environ.get("SAMESENSE_CA_CERT") or None
        if certificate and not Path(certificate).is_file():
            raise InputError(
                f"SAMESENSE_CA_CERT names {certificate}, which is no file. Check the path."
            )
        certificate = certificate and str(Path(certificate).absolute())  # each connection reads it
        timeout, retry = _seconds("SAMESENSE_TIMEOUT", 120), _seconds("SAMESENSE_RETRY_SECONDS", 60)
        return cls(_authorization(), certificate, timeout, retry)


def _authorization() -> str | None:
    key, user, password = (
        os.environ.get(f"SAMESENSE_{name}", "") for name in ("API_KEY", "USER", "PASSWORD")
    )
    if key := key.strip():
        # Checked here, since an HTTP library's complaint would quote the header.
        if not re.fullmatch(r"[!-~]+", key):
            raise InputError("SAMESENSE_API_KEY is not a key. Give the key's 'encoded' form.")
        return f"ApiKey {key}"
    if bool(user) != bool(password):
        raise InputError("Only one of SAMESENSE_USER and SAMESENSE_PASSWORD is set. Set both.")
    return f"Basic {b64encode(f'{user}:{password}'.encode()).decode()}" if user else None


def _seconds(variable: str, default: float) -> float:
    try:
        if 0 < (seconds := float(os.environ.get(variable) or default)) < math.inf:
            return seconds
    except ValueError:
        pass
    raise InputError(f"{variable} is not a number of seconds above 0. Correct it, or unset it.")
