"""The words of a cell."""

import re
import unicodedata
from functools import lru_cache
from html import unescape

from indexer.text.tokens import folded_tokens
from scorer.text.scripts import tokens_of

_SIGN = re.compile(r"-(?:(?<![\w-]-)(?=\d)|(?<=\b[a-z]-)(?:$|(?=[,;)])))")
"""The hyphen of -5 or of the grade A- is a sign, and not punctuation."""
_IN_A_CODE = re.compile(r"-(?<=[a-z]-)(?=[a-z]*\d)")
"""KX-6700 is also KX6700, since catalogues differ in where they break a code."""


@lru_cache(maxsize=1 << 16)
def words_of(cell: str) -> tuple[str, ...]:
    """Folded, without punctuation. Other signs stay, since C++ is not C#."""
    text = _SIGN.sub("~", unicodedata.normalize("NFKC", unescape(cell)).casefold())
    text = _IN_A_CODE.sub("", text)
    forms = folded_tokens(text) if text.isascii() else [token.form for token in tokens_of(text)]
    return tuple(
        form.replace("'", "")
        for form in forms
        if form[0].isalnum() or form in "#%" or unicodedata.category(form[0])[0] == "S"
    )
