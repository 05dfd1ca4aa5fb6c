"""Whether two stretches of text are one thing written in two ways."""

import re
from collections.abc import Callable, Sequence

from rapidfuzz.distance import DamerauLevenshtein, LCSseq

from indexer.text.stop_words import STOP_WORDS
from scorer.conflicts import vocabulary as words
from scorer.conflicts.meanings import Meaning, agree
from scorer.conflicts.pieces import Piece, Sort
from scorer.conflicts.small_words import READ_ALOUD

MeaningOf = Callable[[str], Meaning]

_LATIN = (Sort.WORD, Sort.CAPITALIZED)
_ROMAN = re.compile(r"[ivx]+")
_IDLE_MARKS = re.compile(r"'|(?<=\d),(?=\d{3}\b)")
_LONGEST_CLIPPING = 5
_SWAPPED_SEPARATORS = str.maketrans(".,", ",.")


def are_respelt(ours: Sequence[Piece], theirs: Sequence[Piece], meaning_of: MeaningOf) -> bool:
    """Run together, misspelt, abbreviated or read aloud. Not inflected, nor merely synonyms."""
    a, b = _joined(ours), _joined(theirs)
    if a == b or READ_ALOUD.get(a, {a}) & READ_ALOUD.get(b, {b}):
        return True
    short, long = (ours, theirs) if len(a) <= len(b) else (theirs, ours)
    if len(short) > 1:
        return False
    if all(piece.sort in _LATIN for piece in (*short, *long)):
        if len(long) > 1:
            return _are_initials(short[0], long, meaning_of)
        return _is_one_word(short[0], long[0], meaning_of)
    return _is_one_code(_joined(short), _joined(long))


def are_synonyms(ours: Sequence[Piece], theirs: Sequence[Piece], meaning_of: MeaningOf) -> bool:
    if any(piece.sort not in _LATIN for piece in (*ours, *theirs)):
        return False
    a, b = (meaning_of("_".join(piece.form for piece in side)) for side in (ours, theirs))
    return a.is_content and b.is_content and agree(a, b)


def _joined(pieces: Sequence[Piece]) -> str:
    """Two numbers stay apart, but for groups of thousands."""
    joined = pieces[0].form
    for piece in pieces[1:]:
        is_thousands = len(piece.form) == 3 and piece.form.isdigit()
        joined += " " * (joined[-1].isdigit() and piece.form[0].isdigit() and not is_thousands)
        joined += piece.form
    return joined if joined.isalnum() or "." in joined else _IDLE_MARKS.sub("", joined)


def _is_one_code(short: str, long: str) -> bool:
    if "," in short and "." in short:  # 1.299,00 and 1,299.00
        return short.translate(_SWAPPED_SEPARATORS) == long
    if short.lower() == long.lower():  # 5 mW is not 5 MW, but 5 mw may be either
        return short.islower() or long.islower()
    return short[0].isdigit() and long == f"v{short}"


def _are_initials(short: Piece, long: Sequence[Piece], meaning_of: MeaningOf) -> bool:
    if short.sort is Sort.WORD and _is_common(short.form, meaning_of):
        return False
    every = "".join(piece.form[0] for piece in long)
    main = "".join(piece.form[0] for piece in long if piece.form not in STOP_WORDS)
    return len(short.form) > 1 and short.form in (every, main)


def _is_one_word(short: Piece, long: Piece, meaning_of: MeaningOf) -> bool:
    meanings = a, b = meaning_of(short.form), meaning_of(long.form)
    if _ROMAN.fullmatch(short.form) and _ROMAN.fullmatch(long.form):
        return False
    if not set(a.opposite).isdisjoint(b.senses) or not set(b.opposite).isdisjoint(a.senses):
        return False
    if _clips(short, long, meaning_of):
        return True
    are_names = all(
        piece.is_capital or meaning.is_name
        for piece, meaning in zip((short, long), meanings, strict=True)
    )
    slips = 1 if len(long.form) < 8 or are_names else 2
    if len(long.form) < 4 or DamerauLevenshtein.distance(short.form, long.form) > slips:
        return False
    # A letter or two at the start make another word: "async", "resubmit", "billion".
    if short.form[0] != long.form[0] or _denies(short.form) != _denies(long.form):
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


def _denies(form: str) -> bool:
    return form in words.NEGATORS or form.endswith(("n't", "snt", "dnt"))


def _clips(short: Piece, long: Piece, meaning_of: MeaningOf) -> bool:
    """As "dept" does "department", and "N" does "North"."""
    a, b = short.form, long.form
    if a[0] != b[0] or len(a) > min(_LONGEST_CLIPPING, len(b) - 2) or not meaning_of(b).is_known:
        return False
    if LCSseq.similarity(a, b) < len(a) or a in STOP_WORDS - {"s", "m"}:
        return False
    is_unspeakable = not re.search("[aeiouy]", a[1:]) or a.endswith(("pt", "tl"))
    return is_unspeakable or not meaning_of(a).is_known or (short.is_capital and len(a) == 2)


def _is_common(form: str, meaning_of: MeaningOf) -> bool:
    return form in STOP_WORDS or (meaning_of(form).is_verb and len(form) > 2)
