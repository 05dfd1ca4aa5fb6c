"""The two official clients, made to look alike: plain dicts out, and `Fault` on failure."""

import json
import logging
import re
from collections.abc import Callable, Iterable
from operator import attrgetter
from typing import Any, Protocol

from indexer.extras import missing_extra
from indexer.stores.cluster.faults import TIMED_OUT, UNREACHABLE, UNTRUSTED, Fault
from indexer.stores.cluster.network import trusting, tunnel_to, uses_proxy
from indexer.stores.cluster.settings import ClusterAddress, Settings


class Client(Protocol):
    def __call__(self, endpoint: str, **arguments: Any) -> Any:
        """One attempt at a method of the official client, such as `indices.create`."""


Loads = Callable[[Any], Any]
"""Parses the JSON of a reply."""


def make_client(address: ClusterAddress, settings: Settings, loads: Loads = json.loads) -> Client:
    options: dict[str, Any] = {"max_retries": 0}  # theirs do not pause; `Connection` retries
    if settings.authorization:
        options["headers"] = {"authorization": settings.authorization}
    if address.scheme == "https":
        options["ssl_context"] = trusting(settings.ca_certificate)
    make = _opensearch if address.is_opensearch else _elasticsearch
    client, nodes = make(address.urls, settings.timeout, loads, options)
    for url, node in nodes if address.scheme == "https" else ():
        if uses_proxy(host := url.split("/")[2]):
            node.pool = tunnel_to(host, options["ssl_context"], settings.timeout)
    return client


_Nodes = Iterable[tuple[str, Any]]
"""Each host's URL, and the client's object that holds its pool of connections."""


def _elasticsearch(
    urls: list[str], timeout: float, loads: Loads, options: dict[str, Any]
) -> tuple[Client, _Nodes]:
    import elasticsearch

    class Serializer(elasticsearch.JsonSerializer):
        def json_loads(self, data: bytes) -> Any:
            return loads(data)

    client = elasticsearch.Elasticsearch(
        urls, request_timeout=timeout, serializer=Serializer(), **options
    )

    def call(endpoint: str, **arguments: Any) -> Any:
        try:
            return attrgetter(endpoint)(client)(**arguments).body
        except elasticsearch.UnsupportedProductError:
            raise Fault(400, "the server is not Elasticsearch") from None
        except elasticsearch.ApiError as error:
            raise Fault(error.status_code, error.body) from None
        except elasticsearch.SSLError as error:
            raise _tls_fault(error) from None
        except elasticsearch.ConnectionTimeout:
            raise Fault(TIMED_OUT) from None
        except elasticsearch.TransportError:
            raise Fault(UNREACHABLE) from None

    return call, ((node.base_url, node) for node in client.transport.node_pool.all())


def _opensearch(
    urls: list[str], timeout: float, loads: Loads, options: dict[str, Any]
) -> tuple[Client, _Nodes]:
    try:
        import opensearchpy
    except ImportError:
        raise missing_extra("An opensearch+ address", "opensearch", "opensearch-py") from None

    class Serializer(opensearchpy.JSONSerializer):
        def loads(self, s: str) -> Any:
            try:
                return loads(s)
            except ValueError as error:
                raise opensearchpy.SerializationError(s, error) from None

    logging.getLogger("opensearch").addHandler(logging.NullHandler())
    client = opensearchpy.OpenSearch(
        urls,
        timeout=timeout,
        retry_on_timeout=True,
        pool_maxsize=10,
        serializer=Serializer(),
        **options,
    )

    def call(endpoint: str, **arguments: Any) -> Any:
        try:
            return attrgetter(endpoint)(client)(**arguments)
        except opensearchpy.SSLError as error:
            raise _tls_fault(error) from None
        except opensearchpy.ConnectionTimeout:
            raise Fault(TIMED_OUT) from None
        except (opensearchpy.ConnectionError, opensearchpy.SerializationError):
            raise Fault(UNREACHABLE) from None
        except opensearchpy.TransportError as error:
            raise Fault(int(error.status_code), error.info or error.error) from None

    return call, ((node.host, node) for node in client.transport.connection_pool.connections)


def _tls_fault(error: Exception) -> Fault:
    """A handshake that was cut off is a lost connection; any other failure will only repeat."""
    if "EOF" in repr(error):
        return Fault(UNREACHABLE)
    reason = re.search(r"\[SSL[^]]*\] (.*?) \(_ssl\.c", repr(error))
    return Fault(UNTRUSTED, reason[1].replace("\\", "") if reason else "no reason was given")
