"""The one reader. It turns a text of any language into tokens, each with its kind and value."""

import re
from bisect import bisect

from indexer.threads import cached_property
from scorer.text.excerpts import Offsets
from scorer.text.languages import Language
from scorer.text.lexing import SENTENCE_ENDS, lex
from scorer.text.tokens import PUNCTUATION, VALUES, Token
from scorer.text.valuing import with_values

_CLAUSE_END = re.compile(r"[,;.!?\u3001\u3002\u060c]")
QUESTION_MARKS = frozenset("?\u00bf\u061f")


class Text:
    """A text that has been read: its tokens, and what the diff asks about it as a whole."""

    def __init__(self, text: str, language: Language, tokens: list[Token]) -> None:
        self.text, self.language, self.tokens = text, language, tokens
        fillers = language.fillers
        self.compared = [
            token
            for token in tokens
            if token.kind is not PUNCTUATION
            and (token.form not in fillers or self._is_label(token))
        ]
        """The tokens that the diff compares: all but punctuation, articles and polite words."""
        self.forms = [token.form for token in self.compared]
        self.values = [token for token in self.compared if token.kind in VALUES]

    @cached_property
    def negations(self) -> list[Offsets]:
        return [found.span() for found in self.language.negations.finditer(self.text)]

    @cached_property
    def negated_clauses(self) -> int:
        """How many clauses have a negation.

        Translations are compared by this, since "ne ... pas" is two words for one negation.
        """
        ends = [end.start() for end in _CLAUSE_END.finditer(self.text)] if self.negations else []
        return len({bisect(ends, start) for start, _ in self.negations})

    @cached_property
    def contrasts(self) -> dict[str, Offsets]:
        """From each name in `CONTRASTS`, such as `must`, to where the text has a word for it."""
        return {str(it.lastgroup): it.span() for it in self.language.contrasts.finditer(self.text)}

    @cached_property
    def question_mark(self) -> Token | None:
        marks = [t for t in self.tokens if t.kind is PUNCTUATION and t.form in QUESTION_MARKS]
        return marks[0] if marks else None

    @cached_property
    def is_statement(self) -> bool:
        """It has neither the mark nor the words of a question."""
        if self.question_mark or not self.tokens:
            return False
        if questions := self.language.questions:
            return not questions.search(self.text)
        return self.tokens[-1].form in SENTENCE_ENDS

    def _is_label(self, token: Token) -> bool:
        """Whether what looks like an article is a name, as in "plan A", "a + b" or "Die Hard"."""
        following = self.text[token.end : token.end + 2].strip("\"' ")[:1]
        is_letter = len(token.written) == 1 and token.written.isascii()
        return token.is_name or (is_letter and not following.isalnum())


def read(text: str, language: Language) -> Text:
    return Text(text, language, with_values(text, lex(text, language), language))
