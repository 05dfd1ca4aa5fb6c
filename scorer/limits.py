"""The top of the scale, and the most input that samesense takes, which is far above real use."""

from indexer.errors import InputError
from indexer.text.tokens import folded_tokens

MAX_SCORE = 5.0

MAX_TEXT_TOKENS = 25_000
"""Words and marks of punctuation in one text. Alignment time grows with the square of this."""

MAX_SHORT_TEXT_TOKENS = 1000
"""The same, for a system whose features hold a whole table of one text's words by the other's."""

MAX_TEXT_CHARACTERS = 200_000
MAX_ROW_CHARACTERS = 10_000_000
MAX_WORKBOOK_BYTES = 1_000_000_000
"""Of an xlsx file once unpacked."""

MAX_EDITED_WORKBOOK_BYTES = 100_000_000
"""A larger workbook is not loaded whole, so its copy has only the table's values."""

MAX_DOCUMENT_BYTES = 200_000_000
"""Of a file to compare, and of a docx file once unpacked."""
MAX_DOCUMENT_SENTENCES = 50_000

MAX_PAGE_PAIRS = 500
"""Explanations on one HTML page."""

MAX_REQUEST_BYTES = 5_000_000
MAX_REQUEST_PAIRS = 1000
MAX_REQUEST_EXAMPLES = 5000
MAX_SEARCH_RESULTS = 1000


def check_short_text(text: str, system: str) -> None:
    if (
        len(text) > MAX_SHORT_TEXT_TOKENS
        and (tokens := len(folded_tokens(text))) > MAX_SHORT_TEXT_TOKENS
    ):
        raise InputError(
            f"The text that starts {text[:40]!r} has {tokens:,} words and marks, and the limit of "
            f"{system} is {MAX_SHORT_TEXT_TOKENS:,}. Score it in sections, or with default."
        )


def check_text(text: object, where: str) -> str:
    if not isinstance(text, str):
        raise InputError(f"{where} is {type(text).__name__}, not text. Pass a string.")
    if len(text) > MAX_TEXT_CHARACTERS:
        size, limit = f"{len(text):,} characters", MAX_TEXT_CHARACTERS
    elif len(text) > MAX_TEXT_TOKENS and (tokens := len(folded_tokens(text))) > MAX_TEXT_TOKENS:
        size, limit = f"{tokens:,} words and marks", MAX_TEXT_TOKENS
    else:
        return text
    raise InputError(f"{where} has {size}, and the limit is {limit:,}. Score it in sections.")
