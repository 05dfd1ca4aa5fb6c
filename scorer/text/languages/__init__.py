"""Languages as data: what the reader needs of each, and which one a text is in."""

from scorer.text.languages.identifying import language_of
from scorer.text.languages.language import CHECKED, ENGLISH, Language, language_named

__all__ = ["CHECKED", "ENGLISH", "Language", "language_named", "language_of"]
