"""WordNet, compiled to arrays. The package ships it, and every knowledge base gets a copy."""

from pathlib import Path

from indexer.lexicon.lexicon import Lexicon

__all__ = ["COMPILED_WORDNET", "Lexicon"]

COMPILED_WORDNET = Path(__file__).parent / "wordnet.npz"
