"""Tokens and terms. Indexing and scoring must cut text alike, so both do it here."""
