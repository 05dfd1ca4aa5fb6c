"""What a reader yields."""

from typing import NamedTuple


class Article(NamedTuple):
    title: str
    text: str
