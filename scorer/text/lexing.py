"""The reader's first step: cutting a text of any script into words, digits, links and signs."""

import unicodedata

import regex

from scorer.text.languages import ENGLISH, Language
from scorer.text.languages.language import form_of
from scorer.text.scripts import SPACELESS_LETTER
from scorer.text.tokens import PUNCTUATION, WORD, Token, TokenKind
from scorer.text.values.numerals import in_ascii_digits

_ALPHABET = r"[\p{Latin}\p{Cyrillic}]"
_LETTER = rf"[[\p{{L}}\p{{M}}\u00ad]--{SPACELESS_LETTER}--\ufe0f]"
_TOKEN = regex.compile(
    # Runs of plain words, commas and full stops are most of a text, so they are tried first.
    r"(?V1)(?P<plain> ?(?:[A-Za-z]++(?: |(?=[,;!?]|\.?$)))++)|(?P<stop>[,.](?= |$)|(?<=\w)\?$)"
    r"|(?P<link>(?<![a-zA-Z0-9_.+\-])(?:(?:https?://|www\.)[!-~]*[a-zA-Z0-9_/]"
    r"|[a-zA-Z0-9_.+\-]{0,64}@[a-zA-Z0-9_]+(?:[.\-][a-zA-Z0-9_]+)*))"
    r"|(?P<date>(?<![\d.,:/])(?:\d{4}(?P<mark>[\-/.])\d\d?(?P=mark)\d\d?"
    r"|\d\d?(?P<mark>[\-/.]) ?\d\d?(?P=mark) ?(?:\d{4}|\d\d(?<!\. ?\d\d)))(?![\d/]|\.\d)"
    r"|(?:\d{4} ?[年년] ?)?\d\d? ?[月월](?: ?\d\d? ?[日일号號])?)"
    r"|(?P<clock>(?<![\d:])(?:2[0-3]|[01]?\d)[:h時点點][0-5]\d(?![\d]|:\d)分?)"
    rf"|(?P<code>(?:[A-Z]{{1,5}}-|{_ALPHABET}++|\d++{_ALPHABET}++)\d"
    rf"(?:{_ALPHABET}|\d|(?<=\d)[.,](?=\d))*+)"
    r"|(?P<digits>(?:\d|(?<![\w.])\.\d)(?:[.,'\u2019\u066b\u066c]?\d)*+)"
    r"|(?P<emoticon>(?<!\S)[:;]-?[()DP/](?!\S))"
    rf"|(?P<letter>(?={SPACELESS_LETTER})\X|\uff70)"
    rf"|(?P<word>(?:{_ALPHABET}\.){{2,}}(?!\w)|(?i:w/o?)(?!\w)"
    rf"|{_LETTER}++(?:['\u2019\u200c]{_LETTER}++)*+)"
    r"|(?P<sign>[<>!=]=|<>|\|\||(?<= )--(?= )"
    r"|(?P<emoji>[\u2600-\u2bff\U0001f300-\U0001faff])(?P=emoji)*"
    r"|[^\s\p{Cc}\p{Cf}\p{Cs}\ufe0f])"
)
_KINDS = {
    "link": TokenKind.LINK,
    "date": TokenKind.DATE,
    "clock": TokenKind.DATE,
    "code": TokenKind.CODE,
    "digits": TokenKind.NUMBER,
    "emoticon": TokenKind.EMOJI,
}
_ELIDED = regex.compile(r"(?i:[cdjlmnst]|qu|un|\w+ll)['\u2019](?=\w\w)")
_VERBS = {"m": "am", "re": "are", "ve": "have", "ll": "will"}
"""The English contractions that have only one reading."""
_CONTRACTED_VERB = regex.compile(r"(?i)['\u2019](m|re|ve|ll)$")
_ACCENTS = regex.compile("[\u0300-\u036f\u00ad]")
_MEANINGFUL_MARKS = frozenset("%&*@#/\u2030\u00a7\u2032\u2033")
"""Unicode calls these punctuation, but each stands for a word, so they are signs."""
_SIGN_FORMS = {"\u2265": ">=", "\u2264": "<=", "\u066a": "%", "\u2212": "-", "\u2013": "-"}
_OPERATORS = frozenset([*"+-*/^=<>!\u00d7\u00f7", "==", "!="])
_LEFT_OPERAND = regex.compile(r"(?:[\d)]|(?<![\w'])[b-z](?= )) ?$")
_RIGHT_OPERAND = regex.compile(r" ?[\d(]| [b-z]\b")
_ABBREVIATION = regex.compile(r"\p{Lu}[b-df-hj-np-tv-xz]*")
SENTENCE_ENDS = frozenset(".!?\u3002\u061f\u0964")


def lex(text: str, language: Language) -> list[Token]:
    """Every visible character is in a token, but for the hyphens that join words.

    The tokens with digits have no values yet.
    """
    tokens: list[Token] = []
    is_english, letters_end = language is ENGLISH, -1
    for match in _TOKEN.finditer(text):
        group, written, (start, end) = match.lastgroup, match[0], match.span()
        if group == "plain":
            for plain in written.split(" "):
                if plain:
                    tokens.append(Token(WORD, plain.lower(), plain, start, start + len(plain)))
                start += len(plain) + 1
        elif group == "stop":
            tokens.append(Token(PUNCTUATION, written, written, start, end))
        elif group == "letter" and is_english and letters_end == start:
            # In an English text, a run of Chinese or Thai letters is one quoted word.
            last, letters_end = tokens[-1], end
            last.form += form_of(written)
            last.written, last.end = last.written + written, end
        elif group in ("word", "letter"):
            letters_end = end if group == "letter" else -1
            if not is_english and (elided := _ELIDED.match(written)):
                cut = elided.end()
                tokens.append(Token(WORD, elided[0][:-1].lower(), elided[0], start, start + cut))
                written, start = written[cut:], start + cut
            elif is_english and (verb := _CONTRACTED_VERB.search(written)):
                cut = verb.start()
                stem = _word_form(written[:cut], is_english)
                tokens.append(Token(WORD, stem, written[:cut], start, start + cut))
                tokens.append(Token(WORD, _VERBS[verb[1].lower()], verb[0], start + cut, end))
                continue
            tokens.append(Token(WORD, _word_form(written, is_english), written, start, end))
        elif group == "link":
            form = written.lower() if "@" in written else written.split("//", 1)[-1].rstrip("/")
            tokens.append(Token(TokenKind.LINK, form, written, start, end))
        elif kind := _KINDS.get(group or ""):
            form = written if group == "emoticon" else in_ascii_digits(form_of(written))
            form = form.replace("-", "") if group == "code" else form
            tokens.append(Token(kind, form, written, start, end))
        elif not (written == "-" and _joins_words(text, start)):
            tokens.append(_mark(text, start, end))
    for token in tokens[1:] if "-" in text else ():
        token.follows_hyphen = text[token.start - 1] == "-"
    _mark_names_and_sentences(tokens)
    if "(" in text or "[" in text or "{" in text or not text.isascii():
        _keep_grouping_brackets(tokens)
    return tokens


def _word_form(written: str, is_english: bool) -> str:
    form = form_of(written).replace(".", "")
    if is_english and not form.isascii():  # English has accents only on borrowed words
        plain = _ACCENTS.sub("", unicodedata.normalize("NFD", form))
        form = plain if plain and max(plain) <= "\u024f" else form
    return {"w/o": "without", "w/": "with"}.get(form, form)


def _joins_words(text: str, at: int) -> bool:
    around = text[at - 1 : at], text[at + 1 : at + 2]
    return all(map(str.isalnum, around)) and not _is_sign(text, at, "-")


def _mark(text: str, start: int, end: int) -> Token:
    written = form = text[start:end]
    if written == "--":  # a dash, as it is typed
        before = text[max(start - 3, 0) : start]
        dash = _mark(before + text[start + 1 : end + 3], len(before), len(before) + 1)
        return Token(dash.kind, dash.form, written, start, end)
    if unicodedata.decomposition(written[0]).startswith(("<wide>", "<narrow>", "<small>")):
        form = form_of(written)
    form, category = _SIGN_FORMS.get(form, form), unicodedata.category(form[0])
    if category in ("So", "Sk") and form not in "\u00b0^`":
        kind = TokenKind.EMOJI
    else:
        kind = TokenKind.SIGN if _is_sign(text, start, form) else TokenKind.PUNCTUATION
    return Token(kind, form, written, start, end)


def _is_sign(text: str, at: int, mark: str) -> bool:
    """Whether a mark has a meaning here, unlike punctuation. Its neighbours may decide."""
    before, after = text[max(at - 3, 0) : at], text[at + 1 : at + 4]
    if mark in ("-", "/", "\u2014"):
        is_minus = after[:1].isdigit() and not before[-1:].isalnum()
        is_phone = mark == "-" and len(before + after) == 6 and (before + after).isdigit()
        is_operator = _LEFT_OPERAND.search(text, max(at - 3, 0), at) and _RIGHT_OPERAND.match(after)
        is_suffix = before[-1:].isupper() and not after[:1].isalnum() and after[:1] != mark
        return is_minus or bool(is_operator and not is_phone) or is_suffix
    if mark == ">" and not before:  # a quoted reply
        return not after[1:2].isalpha()
    if mark in ("!", "?"):
        is_factorial = (
            mark == "!" and before[-1:].isdigit() and after.lstrip()[:1] in tuple("?=*/+")
        )
        return before[-1:] in tuple("$(=&|") or is_factorial
    if mark == "#":  # "C#", unlike a hashtag or "order #5"
        return before[-1:].isalnum()
    is_symbol = unicodedata.category(mark[0])[0] != "P" or len(mark) > 1
    return mark in _MEANINGFUL_MARKS or (is_symbol and mark not in ("`", "|"))


def _mark_names_and_sentences(tokens: list[Token]) -> None:
    # In a headline or a text in capitals, a capital does not mark a name.
    has_lower_case = any(token.written[0].islower() and len(token.written) > 1 for token in tokens)
    sentence, previous, has_ended = 0, None, False
    for token in tokens:
        written = token.written
        if token.kind is PUNCTUATION:
            is_abbreviated = (
                token.form == "." and previous and _ABBREVIATION.fullmatch(previous.written)
            )
            has_ended |= token.form in SENTENCE_ENDS and not is_abbreviated
        elif has_ended:
            has_no_space = previous and previous.end == token.start and previous.written.isascii()
            sentence += not has_no_space
            has_ended = False
        if has_lower_case and written[0].isupper() and token.kind is WORD:
            starts = previous is None or previous.written in '.!?:"'
            is_acronym = len(written) > 1 and written.isupper()
            token.is_name = (is_acronym or not starts) and token.form.partition("'")[0] != "i"
        token.sentence, previous = sentence, token


def _keep_grouping_brackets(tokens: list[Token]) -> None:
    """Brackets with an operator in them or beside them are signs: they say what it applies to."""
    opened: list[int] = []
    last_operator = -2
    for at, token in enumerate(tokens):
        if token.kind is TokenKind.SIGN and token.form in _OPERATORS:
            last_operator = at
        elif token.form in ("(", "[", "{"):
            opened.append(at)
        elif token.form in (")", "]", "}") and opened:
            start, following = opened.pop(), tokens[at + 1 : at + 2]
            is_followed = any(t.kind is TokenKind.SIGN and t.form in _OPERATORS for t in following)
            if last_operator >= start - 1 or is_followed:
                tokens[start].kind = token.kind = TokenKind.SIGN
