"""Answers that have the reference's words, but deny them, withdraw them or offer them as a guess.

The answer is reduced to an outline, with a letter for each word that matters. `H` gives the
reference, `R` is a rival to it, `q` repeats the question, `n` negates, `N` negates a verb, and `x`
is any other word of substance. So "It is not Paris but Lyon or Nice" is `NH.R|R.`, and each fault
is a pattern of those letters.
"""

import re
from collections.abc import Iterator

from scorer.answers.finding import Finding, Objection
from scorer.answers.reading import Reading, has_substance, is_definite, kinds, meaning_of, senses
from scorer.differences.english.mentions import Mentions
from scorer.differences.english.words import HELPING_VERBS
from scorer.text.languages import ENGLISH
from scorer.text.tokens import VALUES, Token

_LETTERS = {
    word: letter
    for letter, words in {
        "|": "or /",
        "&": "and",
        ",": ", ; ?",
        ":": ": ( ) - \u2014 so which who when where because until",
        ".": "but however although though whereas while",
        "m": "maybe perhaps possibly probably might could may likely guess guesses either",
        "v": "answer correct correction final actually sorry wait mean meant",
        "k": "know idea sure certain think believe confirm tell verify information",
        "w": "wrong incorrect false mistake",
        "t": "than unlike instead",
    }.items()
    for word in words.split()
}
_OR = r"(?:(?:,m?R{1,4}){1,20},?\||\||,\|?m)m?"
_CHOICE = rf"m?(?:H{{1,9}}R?{_OR}H?R{{1,4}}|R{{1,4}}{_OR}R{{0,2}}H+)|(m[HR]{{1,4}}[,.|]+){{2,}}"
_LIST = r"(?:[^H.]{0,20}:)?[qmvk,.]*+((?:[HR]{1,4}[,.|&]+){3,})"
_DENIAL = r"(?:[nN][qvkm]{0,9}|t)H++(?!R)|H{1,9}q{0,20}(?:N[qv]{0,20}|v?w)(?=[,.])"
_NEGATED, _NEGATED_SUBJECT = r"[nN][^,.:&]{0,40}H", r"H[^,.:&]{0,40}N"
_REFUSAL = r"[nN][xRq]{0,3}[kv]"
_CLAIM = r"(?<![^.,])[qvm:,]{0,40}R{1,4}[qv]{0,20}(?=\.)"
_LONGEST_ADDRESS = 4
_ALL = re.compile(r"\b(?:(?:any|every)\w*|all)(?: \w+)? $", re.IGNORECASE)
"""After these, "but" joins no clauses. It leaves out what follows, as in "any city but Paris"."""


class Outline:
    def __init__(self, found: Finding) -> None:
        self._found = found
        self._are_values = {word.kind in VALUES for word in found.hits or found.points}
        self._is_named = bool(found.hits) and all(hit.is_name for hit in found.hits)
        shared = {*_negations(found.question).values(), *_negations(found.reference).values()}
        self._negations = {at for at, its in _negations(found.answer).items() if its not in shared}
        marks = [
            mark
            for sentence in found.answer.sentences
            for mark in (*((self._letter(word), word) for word in sentence), (".", sentence[-1]))
        ]
        self._letters, self.double_denials = re.subn("[nN]t", "::", "".join(a for a, _ in marks))
        """The second counts those that cancel out, as in "none other than"."""
        self._words = [word for letter, word in marks if letter]

    def objections(self) -> Iterator[Objection]:
        if not self._found.hits:
            yield from (Objection("refusal", words) for _, words, _ in self._matches(_REFUSAL))
        elif not (self._found.is_statement and self._found.missing):
            for check in self._denials, self._choices, self._lists, self._other_claims:
                yield from check()

    def may_be_in_passing(self) -> bool:
        """Whether a rival comes first, and not as a first name, or the reference owns something."""
        is_owner = any(hit.form.endswith("'s") for hit in self._found.hits)
        return is_owner or "R" in self._letters.partition("H")[0].rstrip("R")

    def _letter(self, word: Token) -> str:
        found, answer = self._found, self._found.answer
        before, after = answer.preceding.get(word, word).form, answer.following.get(word, word)
        if word in found.hits:
            return "H"
        if word.form in ("but", "except") and _ALL.search(answer.text.text[: word.start][-40:]):
            return "t"
        if word.start in self._negations and after not in answer.poles:
            return "N" if before in HELPING_VERBS or word.form.endswith("n't") else "n"
        if has_substance(word) and found.question.has(word):
            is_option = "or" in (before, after.form)
            return "R" if is_option and found.is_asked and not found.reference.has(word) else "q"
        if word.form in _LETTERS and not word.is_name:
            return _LETTERS[word.form]
        if not has_substance(word) or word in found.given or ENGLISH.is_negation(word.form):
            return ""
        is_alike = (word.kind in VALUES) in self._are_values and found.is_new(word)
        return "R" if is_alike and not (self._is_named and word.written.islower()) else "x"

    def _matches(self, pattern: str) -> Iterator[tuple[re.Match[str], list[Token], list[Token]]]:
        """Each with its words, and the rivals among them."""
        for match in re.finditer(pattern, self._letters):
            words = self._words[slice(*match.span())]
            yield match, words, [w for w, its in zip(words, match[0], strict=True) if its == "R"]

    def _denials(self) -> Iterator[Objection]:
        """A looser negation may name the reference by the way, so a plain mention outweighs it."""
        found = self._found
        loose = _NEGATED if found.question.words else f"{_NEGATED}|{_NEGATED_SUBJECT}"
        counts = "H" not in re.sub(loose, "", self._letters) and "not" not in found.question.keys
        most = found.given_by(found.sentence)
        for _, words, _ in self._matches(f"{_DENIAL}|{loose}" if counts else _DENIAL):
            if found.given_by(words) >= most:
                yield Objection("negation", words, found.points)

    def _choices(self) -> Iterator[Objection]:
        """In a sentence, "or" between two unlike common words mostly gives a second name."""
        found, first = self._found, self._letters.index("H")
        for match, words, rivals in self._matches(_CHOICE):
            if rivals and match.start() <= first < match.end() and "or" not in found.reference.keys:
                ours = set[int]().union(*(kinds(senses([w])) for w in words if w in found.hits))
                are_apart = any(is_definite(w) or ours & kinds(senses([w])) for w in rivals)
                is_bare = match[0] == self._letters.strip(".,:vkmnN") and not found.is_statement
                if "m" in match[0] or is_bare or are_apart:
                    yield Objection("guesses", words)

    def _lists(self) -> Iterator[Objection]:
        """An answer that is nothing but a list, unless its places lie one inside another."""
        if (listed := re.fullmatch(_LIST, self._letters)) and not self._found.is_statement:
            words, items = self._words[listed.start(1) :], re.findall("[HR]+", listed[1])
            places = [kinds(senses([word])) for word in words if meaning_of(word.form).is_place]
            are_unlike = 0 < sum(map(len, places)) == len(set[int]().union(*places))
            is_address = are_unlike and len(items) <= _LONGEST_ADDRESS
            is_prose = "q" in listed[0] and ("&" in listed[0] or not all(map(is_definite, words)))
            if sum("H" not in item for item in items) > 1 and not (is_address or is_prose):
                yield Objection("guesses", words)

    def _other_claims(self) -> Iterator[Objection]:
        """A clause that answers again, with a rival and nothing else that is new."""
        for match, words, rivals in self._matches(_CLAIM):
            restates = match[0].count("q") >= max(len(self._found.question.words), 2)
            if all(map(is_definite, rivals)) and ("v" in match[0] or restates):
                yield Objection("contradiction", words, self._found.points)


def _negations(text: Reading) -> dict[int, tuple[object, ...]]:
    """Where each starts, and the word that it is about. Those in titles are left out."""
    titles = {word.start for word in text.words if word.is_name and not word.written.isupper()}
    return {
        its.place[0]: tuple(m.meaning.keys[:1] for m in passage.mentions[its.before :][:1])
        for passage in map(Mentions(text.text, meaning_of).of, text.sentences)
        for its in passage.negations
        if its.place[0] not in titles
    }
