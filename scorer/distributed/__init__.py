"""`score`, `pairs` and `dedupe` on Dask Distributed, over partitioned Parquet. See docs/dask.md.

Workers read the texts and run the code that one machine runs. The calling process, which is called
the coordinator here, holds only numbers: digests, blocks and links between rows.
"""

BLOCK_SIZE = 50_000
"""About how many texts one task holds."""
