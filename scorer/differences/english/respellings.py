"""Whether two stretches of text are one thing written in two ways."""

import re
from collections.abc import Sequence

from rapidfuzz.distance import DamerauLevenshtein, LCSseq

from indexer.text.stop_words import STOP_WORDS
from scorer.differences.english.meanings import Meaning, MeaningOf
from scorer.differences.english.words import READ_ALOUD
from scorer.text.languages import ENGLISH
from scorer.text.tokens import WORD, Token, TokenKind

_ROMAN = re.compile(r"[ivx]+")
_IGNORED_MARKS = re.compile(r"'|(?<=\d),(?=\d{3}\b)")
_LONGEST_ABBREVIATION, _SHORTEST_PHONE = 5, 7
_AS_READ = (TokenKind.WORD, TokenKind.CODE, TokenKind.LINK)
_SWAPPED_SEPARATORS = str.maketrans(".,", ",.")


def may_start_respellings(ours: Token, theirs: Token) -> bool:
    """No rule changes a word's first letter, which rules out most phrases."""
    a, b = ours.form, theirs.form
    return (
        a[0] == b[0] or a in READ_ALOUD or b in READ_ALOUD or not ours.kind is theirs.kind is WORD
    )


def are_respelt(ours: Sequence[Token], theirs: Sequence[Token], meaning_of: MeaningOf) -> bool:
    """Whether one is the other joined, misspelt, abbreviated, or with a sign in words."""
    if not may_start_respellings(ours[0], theirs[0]):
        return False
    a, b = _joined(ours), _joined(theirs)
    if a == b or READ_ALOUD.get(a, {a}) & READ_ALOUD.get(b, {b}):
        return True
    short, long = (ours, theirs) if len(a) <= len(b) else (theirs, ours)
    if len(short) > 1:
        return False
    if all(
        token.kind is TokenKind.WORD and not token.is_in_another_script for token in (*short, *long)
    ):
        if len(long) > 1:
            return _are_initials(short[0], long, meaning_of)
        return _is_one_word(short[0], long[0], meaning_of)
    if len(long) == 2 and (_numbers_a_period(short[0], long) or _is_no_unit(short[0], long)):
        return True
    if all(token.written.isdigit() for token in long) and _is_one_phone(short[0], long):
        return True
    return _is_one_code(_joined(short), _joined(long))


def _joined(tokens: Sequence[Token]) -> str:
    """The tokens with no spaces, except between two numbers that are not groups of thousands."""
    joined = ""
    for token in tokens:
        is_sign = token.kind is TokenKind.SIGN
        part = token.form if is_sign or token.kind in _AS_READ else token.written.replace(" ", "")
        is_thousands = len(part) == 3 and part.isdigit()
        joined += " " * (joined[-1:].isdigit() and part[0].isdigit() and not is_thousands) + part
    return joined if joined.isalnum() or "." in joined else _IGNORED_MARKS.sub("", joined)


def _is_one_code(short: str, long: str) -> bool:
    if "," in short and "." in short:  # 1.299,00 and 1,299.00
        return short.translate(_SWAPPED_SEPARATORS) == long
    if short.lower() == long.lower():  # 5 mW is not 5 MW, but 5 mw may be either
        return short.islower() or long.islower()
    return short[0].isdigit() and long == f"v{short}"


def _numbers_a_period(short: Token, long: Sequence[Token]) -> bool:
    """Whether they are like "Q3" and "third quarter", or "H1" and "first half"."""
    number, name = long[0].quantity, long[-1].written
    is_ordinal = number and number.is_ordinal
    return bool(is_ordinal and number and short.form == f"{name[0].lower()}{number.number}")


def _is_one_phone(short: Token, long: Sequence[Token]) -> bool:
    return len(short.written) >= _SHORTEST_PHONE and short.written == "".join(
        t.written for t in long
    )


def _is_no_unit(short: Token, long: Sequence[Token]) -> bool:
    """Whether what was read as a unit is a word's initial, as in "55 W" for "55 West"."""
    initial = f"{long[0].written} {long[1].written[0]}"
    return bool(short.quantity) and initial[-1].isupper() and short.written == initial


def _are_initials(short: Token, long: Sequence[Token], meaning_of: MeaningOf) -> bool:
    if not short.is_name and _is_common(short.form, meaning_of):
        return False
    every = "".join(token.form[0] for token in long)
    main = "".join(token.form[0] for token in long if token.form not in STOP_WORDS)
    return len(short.form) > 1 and short.form in (every, main)


def _is_one_word(short: Token, long: Token, meaning_of: MeaningOf) -> bool:
    meanings = a, b = meaning_of(short.form), meaning_of(long.form)
    if _ROMAN.fullmatch(short.form) and _ROMAN.fullmatch(long.form):
        return False
    if not set(a.opposite).isdisjoint(b.senses) or not set(b.opposite).isdisjoint(a.senses):
        return False
    if _abbreviates(short, long, meaning_of):
        return True
    are_names = all(
        token.written[0].isupper() or meaning.is_name
        for token, meaning in zip((short, long), meanings, strict=True)
    )
    typos = 1 if len(long.form) < 8 or are_names else 2
    if len(long.form) < 4 or DamerauLevenshtein.distance(short.form, long.form) > typos:
        return False
    # A letter or two at the start make another word: "async", "resubmit", "billion".
    if short.form[0] != long.form[0] or _negates(short.form) != _negates(long.form):
        return False
    if a.is_known and b.is_known:  # "colour" and "color", but not "affect" and "effect"
        is_inflected = not set(a.keys).isdisjoint(b.keys)
        return not is_inflected and not _synsets(a).isdisjoint(_synsets(b))
    # Two names a letter apart are two names, unless the lexicon knows one and not the other. Even
    # then, short names and the ends of names tell people apart.
    is_other_name = are_names and (len(long.form) < 6 or short.form[-1] != long.form[-1])
    return a.is_known != b.is_known and not is_other_name


def _synsets(meaning: Meaning) -> set[int]:
    return {sense for sense in meaning.senses if not isinstance(sense, str)}


def _negates(form: str) -> bool:
    return ENGLISH.is_negation(form) or form.endswith(("snt", "dnt"))


def _abbreviates(short: Token, long: Token, meaning_of: MeaningOf) -> bool:
    """Whether one abbreviates the other, as "dept" does "department"."""
    a, b = short.form, long.form
    if a[0] != b[0] or len(a) > min(_LONGEST_ABBREVIATION, len(b) - 2):
        return False
    if LCSseq.similarity(a, b) < len(a) or (a in STOP_WORDS and a not in ("s", "m")):
        return False
    is_unpronounceable = not re.search("[aeiouy]", a[1:]) or a.endswith(("pt", "tl"))
    is_like_a_symbol = short.written[0].isupper() and len(a) == 2  # as "St" is
    is_no_word = is_unpronounceable or is_like_a_symbol or not meaning_of(a).is_known
    return is_no_word and meaning_of(b).is_known


def _is_common(form: str, meaning_of: MeaningOf) -> bool:
    return form in STOP_WORDS or (meaning_of(form).is_verb and len(form) > 2)
