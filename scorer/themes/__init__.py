"""What a list is about: its themes, a label for each row, and the rows as vectors."""

CONFIDENCE = 0.5
"""By default, a row gets a label only if that is more likely right than wrong."""

TOP_CONCEPTS = 100
"""How many of a row's Wikipedia concepts are written, by default."""
