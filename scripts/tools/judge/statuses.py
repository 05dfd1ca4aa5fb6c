"""Pairs about one event or state at two stages, as logs, tickets and screens report them."""

import random
from collections.abc import Iterable, Iterator, Sequence

from spacy.tokens import Doc

from tools.judge.editing import Words, child, phrase, root, spliced
from tools.judge.labels import CHANGED, QUALIFIED, SAME, Example

_STAGES = {
    "asked": "{do} {it}|please {do} {it}",
    "under way": "{doing} {it}|{doing} {it}...|now {doing} {it}|{it} {be} being {done}",
    "done": "{done} {it}|{it} {done}|{it} {have} been {done}|{it} successfully {done}",
    "planned": "{it} will be {done}|{it} to be {done}|about to {do} {it}",
    "failed": "failed to {do} {it}|could not {do} {it}|{it} could not be {done}",
}
_NOW = {"was": "is", "were": "are", "is": "was", "are": "were"}


def statuses(docs: Sequence[Doc], words: Words, chance: random.Random) -> Iterator[Example]:
    """A verb and its object, in two wordings of one stage or at two stages."""
    for noun in (token for doc in docs for token in doc if token.dep_ == "dobj"):
        verb, thing = noun.head.lemma_.lower(), phrase(noun)
        doing, done = (words.form(verb, tag) for tag in ("VBG", "VBN"))
        if not (doing and done) or done == verb or noun.pos_ != "NOUN" or len(thing) > 7:
            continue
        stages = chance.choices(list(_STAGES), [2, 4, 4, 1, 1], k=2)
        if set(stages) == {"asked", "under way"}:  # as titles, these often mean the same
            continue
        be, have = ("are", "have") if noun.tag_ == "NNS" else ("is", "has")
        forms = {"do": verb, "doing": doing, "done": done, "be": be, "have": have}
        forms["it"] = chance.choice([thing.text, noun.text])
        first, second = (chance.choice(_STAGES[its].split("|")).format(**forms) for its in stages)
        if first != second:
            label = SAME if stages[0] == stages[1] else CHANGED
            yield Example(first[0].upper() + first[1:], second[0].upper() + second[1:], label)


def states(docs: Iterable[Doc]) -> Iterator[Example]:
    """What was so need no longer be so."""
    for doc in docs:
        verb = root(doc)
        is_state = child(verb, "acomp", "advmod", "prep") and not child(verb, "attr")
        if verb.lower_ in _NOW and verb.i and is_state and not doc.text.endswith("?"):
            yield Example(doc.text, spliced(doc, (verb, _NOW[verb.lower_])), QUALIFIED)
