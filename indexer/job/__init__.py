"""The indexing job: articles to chunks on disk, chunks to one knowledge base."""
