"""Which language a text is in."""

import re
from functools import cache
from typing import Any

from scorer.text.languages.language import CHECKED, ENGLISH, Language, language_named

_READ_AS = {
    **dict.fromkeys(["yue", "wuu"], "zh"),
    **dict.fromkeys(["ary", "arz"], "ar"),
    "nn": "no",
    "bs": "hr",
    "hbo": "he",
    "grc": "el",
    "pcm": "en",
    "zxx": "en",
}
"""From some of the identifier's codes to the language that such a text is read as."""
_ODDS = {
    **dict.fromkeys([*CHECKED, "cs", "fa", "lt", "lv", "sk", "tr"], 4),
    **dict.fromkeys(["de", "es", "fr", "it", "nl", "pt", "ru"], 10),
    "en": 20,
}
"""The prior odds of each language against a rare one. They matter for short texts."""
_ENOUGH_CHARACTERS = 400
_IN_NO_LANGUAGE = re.compile(
    r"(?:https?://|www\.)[!-~]+|[!-~]*@[!-~]+|[A-Za-z-]*\d[\dA-Za-z.,:/-]*"
)


def language_of(text: str) -> Language:
    """Links, numbers and codes play no part. A text with no other letters counts as English."""
    words = _IN_NO_LANGUAGE.sub(" ", text[: 2 * _ENOUGH_CHARACTERS])[:_ENOUGH_CHARACTERS]
    if not any(map(str.isalpha, words)):
        return ENGLISH
    ranked = _identifier().rank(words.lower())
    code, _ = max(ranked[:20], key=lambda its: its[1] * _ODDS.get(its[0], 1))
    return language_named(_READ_AS.get(code, code))


@cache
def _identifier() -> Any:
    """It takes most of a second to load, and most English texts do not need it."""
    from py3langid.langid import MODEL_FILE, LanguageIdentifier

    return LanguageIdentifier.from_model_file(MODEL_FILE, norm_probs=True)
