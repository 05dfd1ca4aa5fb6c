"""Real search servers on loopback, for the tests, the benchmark and the failover drill."""

from tools.search_server.cluster import Cluster, Node, running
from tools.search_server.engines import Elasticsearch, OpenSearch

__all__ = ["Cluster", "Elasticsearch", "Node", "OpenSearch", "running"]
