"""The small knowledge base that ships in the package, so that scoring needs no indexing."""

from pathlib import Path

STARTER_FOLDER = Path(__file__).parent / "store"
