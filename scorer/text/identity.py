"""When two texts count as one text, and so score exactly 5."""

from indexer.text.tokens import folded_tokens


def identity(text: str) -> str:
    """Equal for texts that differ only in case, spacing or invisible characters. Empty if blank.

    Scoring and the search for duplicates both ask here, so that they cannot disagree.
    """
    return " ".join(folded_tokens(text))
