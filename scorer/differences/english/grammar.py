"""Near copies that differ only in grammar: "runs in a field" and "is running in a field".

Most small words can change a claim: think of "will", "by" and "on". So only a few kinds of edit
are recognised, which leave its time, its parties and its mood alone.
"""

from scorer.differences.difference import Diff, Difference, Status
from scorer.differences.english import words
from scorer.differences.english.meanings import MeaningOf
from scorer.text.reader import Text
from scorer.text.tokens import Token

_PRESENT_BE = frozenset(["am", "is", "are"])
_BESIDE_BE = _PRESENT_BE | {"there", "who", "which"}
_RELATIVES = frozenset(["that", "which", "what"])


def differ_only_in_grammar(first: Text, second: Text, found: Diff, meaning_of: MeaningOf) -> bool:
    """Whether two near copies have unknown differences, and each is one of those edits."""

    def is_grammar(difference: Difference) -> bool:
        places = difference.first, difference.second
        ours, theirs = (
            [token for token in own if start <= token.start < end]
            for own, (start, end) in zip(found.own, places, strict=True)
        )
        forms, moved = {t.form for t in ours + theirs}, {t.form for t in found.moved[0]}
        are_single = len(ours) == len(theirs) == 1
        match difference.kind:
            case "order":  # "there is a dog barking" and "a dog is barking"
                return moved <= _PRESENT_BE
            case "addition":  # "and" may stand for a comma
                return forms == {"and"} or (
                    forms <= _BESIDE_BE and bool((forms | moved) & _PRESENT_BE)
                )
            case "tense" if are_single:
                return is_progressive(ours[0], theirs[0], 0) or is_progressive(
                    theirs[0], ours[0], 1
                )
            case "wording" if _follow_how(first, ours) and _follow_how(second, theirs):
                return forms <= words.IGNORED_AFTER_HOW
            case "wording":
                return are_single and forms <= _RELATIVES
        return False

    def is_progressive(verb: Token, simple: Token, side: int) -> bool:
        """Whether they are like "(is) playing" and "plays", and no nouns, as "the training" is."""
        tokens, other = (first, second)[side].tokens, meaning_of(simple.form)
        at = tokens.index(verb)
        if not (at and meaning_of(verb.form).tense == "ing" and other.is_verb and not other.tense):
            return False
        before, is_singular = tokens[at - 1], simple.form.endswith("s")
        if before.form in _PRESENT_BE:
            return before in found.own[side] and is_singular == (before.form == "is")
        return meaning_of(before.form).is_noun and is_singular != before.form.endswith("s")

    unknown = found.having(Status.UNKNOWN)
    return bool(unknown) and all(map(is_grammar, unknown))


def _follow_how(text: Text, tokens: list[Token]) -> bool:
    return text.forms[0] == "how" and text.compared[1 : 1 + len(tokens)] == tokens
