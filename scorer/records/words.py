"""The words of a cell."""

import re
import unicodedata
from functools import lru_cache
from html import unescape

from indexer.text.tokens import folded_tokens
from scorer.text.scripts import tokens_of

_SIGNS = {
    re.compile(r"-(?:(?<![\w-]-)(?=\d)|(?<=[a-z]-)(?:$|(?=[,;)])))"): "~",  # -5, and the grade A-
    re.compile(r"\.(?<![\w.]\.)(?=\d)"): "0.",  # .25 is not 25
    re.compile(r"['\u2032](?<=\d.)(?![\w'\u2032])"): " ft",
    re.compile(r'"(?<=\d")|(?<=\d)\u2032\u2032'): " in",
}
"""Marks that belong to a value, and are not mere punctuation."""
_IN_A_CODE = re.compile(r"-(?<=[a-z]-)(?=[a-z]*\d)")
"""KX-6700 is also KX6700, since catalogues differ in where they break a code."""


@lru_cache(maxsize=1 << 16)
def words_of(cell: str) -> tuple[str, ...]:
    """Folded, without punctuation. Other signs stay, since C++ is not C#."""
    text = unicodedata.normalize("NFKC", unescape(cell)).casefold()
    for mark, kept in _SIGNS.items():
        text = mark.sub(kept, text)
    text = _IN_A_CODE.sub("", text)
    forms = folded_tokens(text) if text.isascii() else [token.form for token in tokens_of(text)]
    return tuple(
        form.replace("'", "")
        for form in forms
        if form[0].isalnum() or form in "#%" or unicodedata.category(form[0])[0] == "S"
    )
