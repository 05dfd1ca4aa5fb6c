"""A store on an Elasticsearch or OpenSearch cluster."""

from indexer.stores.cluster.store import ClusterStore

__all__ = ["ClusterStore"]
