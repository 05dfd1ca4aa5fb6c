"""Texts as users give them: places in them, their sentences, and their language."""

Pair = tuple[str, str]
