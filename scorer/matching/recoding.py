"""Giving a collection the vectors of another model's encoder."""

from collections.abc import Sequence

from indexer.arrays import Array
from indexer.progress import Progress
from indexer.stores.items import Encoded, Items
from scorer.encoders import Encoder, embeddings


def recode(items: Items, encoder: Encoder, progress: Progress) -> int:
    """Return how many texts were encoded."""
    items.check_writable()
    total, done = items.count(), 0

    def vectors_of(texts: Sequence[str]) -> Array:
        nonlocal done
        progress("Encoding", min(done, total), total)
        done += len(texts)
        return embeddings(encoder, texts)

    items.recode(Encoded(encoder.spec.identity, encoder.width), vectors_of)
    items.settle()
    progress("Encoding", total, total)
    return done
