"""One small edit that changes what a sentence says. Each gives None where it does not apply."""

import re
from collections.abc import Callable
from itertools import combinations

from spacy.tokens import Doc, Token

from tools.judge.editing import Alternatives, Editor, child, inner, is_plural, phrase, root, spliced
from tools.judge.labels import CHANGED, CLAUSE_DROPPED, CONFLICT, DETAIL_DROPPED, QUALIFIED, Label

Edit = Callable[[Doc], str | None]

_MODALS = Alternatives(
    "must/may|shall/may|will/might|should/might|can/must|could/had to|have to/want to|"
    "has to/is allowed to|need to/am able to|required/permitted|mandatory/optional|"
    "must not/need not|certainly/possibly|will/should|would/must"
)
_DIRECTIONS = Alternatives(
    "before/after|above/below|into/out of|inside/outside|up/down|with/without|over/under|"
    "since/until|at least/at most|more than/less than|towards/away from|north/south|east/west|"
    "left/right|earlier/later|bought/sold|buy/sell|lend/borrow|import/export|upload/download|"
    "send/receive|sent/received|because of/in spite of|including/excluding|first/last|"
    "turn on/turn off|add/remove|enable/disable|deposit/withdraw|upgrade/downgrade|next/previous"
)
_EXTENTS = Alternatives(
    "all/some|always/sometimes|most/a few|many/few|often/rarely|every/one|usually/occasionally|"
    "both/one of the|completely/partly|everyone/someone|daily/weekly/monthly/yearly|"
    "days/weeks/months/years/hours/minutes|million/billion/thousand|miles/metres/feet|"
    "he/she|his/my/your|we/they|our/their|mainly/only|today/tomorrow/yesterday"
)
_QUESTIONS = Alternatives(
    "why/when/where|how much/how often|how do/why do|how can/when can|who/what"
)
_CONDITIONS = (
    "unless the law requires otherwise|except in an emergency|if both sides agree|"
    "only with written consent|subject to approval|except for minor cases|where possible|"
    "unless told otherwise|in some regions only|other than on holidays|if time allows|"
    "but only in part|provided that nobody objects|until further notice|in theory|"
    "save as stated below|to the extent permitted|or so it was claimed|at an extra charge"
)
_RESTRICTING = frozenset("if unless except only without until not n't no never all every".split())
_NAMES = ("PERSON", "GPE", "ORG", "NORP", "LOC", "LANGUAGE", "EVENT", "ORDINAL", "DATE")


class Changes(Editor):
    def kinds(self) -> dict[str, tuple[Edit, Label]]:
        return {
            "aspect": (self.aspect, QUALIFIED),
            "tense": (self.tense, CHANGED),
            "mood": (self.mood, QUALIFIED),
            "modal": (self.modal, QUALIFIED),
            "direction": (self.direction, CHANGED),
            "roles": (self.roles, CHANGED),
            "voice": (lambda doc: self.passive(doc, exchanged=True), CHANGED),
            "exchanged values": (self.exchanged_values, CONFLICT),
            "dropped detail": (lambda doc: self.dropped(doc, 1, 4), DETAIL_DROPPED),
            "dropped clause": (lambda doc: self.dropped(doc, 7, 30), CLAUSE_DROPPED),
            "condition": (self.condition, QUALIFIED),
            "extent": (lambda doc: _EXTENTS.exchange(doc, self.chance), QUALIFIED),
            "question": (self.question, CHANGED),
            "negation": (self.negation, CONFLICT),
            "antonym": (self.antonym, CHANGED),
            "sibling word": (self.sibling, CHANGED),
            "name": (self.name, CHANGED),
            "number": (self.number, CONFLICT),
        }

    def aspect(self, doc: Doc) -> str | None:
        """What was done becomes something begun, tried, planned or given up."""
        if not (clause := self._simple_clause(doc)):
            return None
        verb, base, plural = clause
        doing = self.words.form(verb.lemma_, "VBG")
        be, have = ("are", "have") if plural else ("is", "has")
        if verb.tag_ == "VBD":
            frames = "tried to|planned to|promised to|was about to|has yet to|hoped to|offered to"
            options = [f"{self.one_of(frames)} {base}", f"{self.one_of('almost|nearly')} {verb}"]
            ongoing = f"{be} still|considered|{be}"
        else:
            options = [f"used to {base}", f"{be} about to {base}", f"no longer {verb}"]
            ongoing = f"{have} stopped|{be} thinking of|will soon start"
        options += [f"{self.one_of(ongoing)} {doing}"] * bool(doing)
        return spliced(doc, (verb, self.chance.choice(options)))

    def tense(self, doc: Doc) -> str | None:
        verb = root(doc)
        helper = child(verb, "aux", "auxpass") or verb
        if doc.text.endswith("?"):
            return None
        if helper.lower_ in ("was", "were"):
            now = "is" if helper.lower_ == "was" else "are"
            options = ["will be", f"{now} going to be"] + [f"{now} being"] * (verb.tag_ == "VBN")
            return spliced(doc, (helper, self.chance.choice(options)))
        if helper.lower_ in ("has", "have") and doc[helper.i + 1 :][:1].text == "been":
            now = "is" if helper.lower_ == "has" else "are"
            options = ["will be"] + [f"{now} being", f"{now} yet to be"] * (verb.tag_ == "VBN")
            return spliced(doc, (doc[helper.i : helper.i + 2], self.chance.choice(options)))
        if helper.lower_ == "will" and (past := self.words.form(verb.lemma_, "VBD")):
            return spliced(doc, (helper, ""), (verb, past))
        return spliced(doc, (verb, f"will {verb.lemma_}")) if helper.tag_ == "VBD" else None

    def mood(self, doc: Doc) -> str | None:
        """A fact becomes a guess, a duty, a wish or a question."""
        verb = root(doc)
        subject, helper = child(verb, "nsubj", "nsubjpass"), child(verb, "aux", "auxpass") or verb
        if not subject or not doc.text.endswith(".") or helper.i < subject.i:
            return None
        way = self.chance.random()
        if way < 0.15:
            frame = self.one_of(
                "It is unclear whether|Some claim that|Perhaps|We hope that|Suppose that|"
                "Please check whether|It would be good if|Rumour has it that|I wonder if"
            )
            return f"{frame} {inner(doc[:])}"
        if helper.lower_ in ("is", "are", "was", "were"):
            if way < 0.35 and not subject.left_edge.i:
                asked = f"{helper} {inner(phrase(subject))}"
                return spliced(doc, (phrase(subject), asked), (helper, ""))[:-1] + "?"
            be = "have been" if helper.tag_ == "VBD" else "be"
            return spliced(doc, (helper, f"{self.one_of('may|might|should|could|would')} {be}"))
        if not self._simple_clause(doc):
            return None
        modal = self.one_of("may|might|should|could|would")
        if verb.tag_ != "VBD":
            return spliced(doc, (verb, f"{modal} {verb.lemma_}"))
        done = self.words.form(verb.lemma_, "VBN")
        return done and spliced(doc, (verb, f"{modal} have {done}"))

    def modal(self, doc: Doc) -> str | None:
        """The questions "how can I" and "how should I" ask the same, so they are left alone."""
        asks = doc[0].tag_ in ("WRB", "WP", "WDT") or (doc[0].tag_ == "MD" and doc[1].text == "you")
        return None if asks else _MODALS.exchange(doc, self.chance)

    def direction(self, doc: Doc) -> str | None:
        ends = {t.lower_: t for t in doc if t.lower_ in ("from", "to") and child(t, "pobj")}
        if len(ends) == 2:
            return spliced(doc, (ends["from"], "to"), (ends["to"], "from"))
        if ends and self.chance.random() < 0.4:
            ((word, token),) = ends.items()
            if token.head.pos_ == "VERB":
                return spliced(doc, (token, "to" if word == "from" else "from"))
        return _DIRECTIONS.exchange(doc, self.chance)

    def roles(self, doc: Doc) -> str | None:
        """Two noun phrases of a kind change places. "Is" and "and" would not care."""
        chunks = [
            chunk
            for chunk in doc.noun_chunks
            if chunk.root.dep_ in ("nsubj", "nsubjpass", "dobj", "pobj", "dative")
            and chunk.root.pos_ != "PRON"
            and chunk.root.head.lemma_ not in ("be", "with", "between", "marry", "meet", "as")
        ]
        pairs = [
            (one, other)
            for one, other in combinations(chunks, 2)
            if (one.root.pos_, one.root.ent_type_) == (other.root.pos_, other.root.ent_type_)
            and one.root.lemma_ != other.root.lemma_
        ]
        if not pairs:
            return None
        one, other = self.chance.choice(pairs)
        return spliced(doc, (one, inner(other)), (other, inner(one)))

    def exchanged_values(self, doc: Doc) -> str | None:
        values = [t for t in doc if t.pos_ == "NUM" and t.dep_ != "conj" and t.lower_ != "one"]
        pairs = [(a, b) for a, b in combinations(values, 2) if a.text != b.text and b.i > a.i + 2]
        if not pairs:
            return None
        one, other = self.chance.choice(pairs)
        return spliced(doc, (one, other.text), (other, one.text))

    def dropped(self, doc: Doc, fewest: int, most: int) -> str | None:
        """Under "not" or "all", the shorter sentence would say more, so those are left alone."""
        if any(token.lower_ in _RESTRICTING for token in doc) or doc.text.endswith("?"):
            return None
        spans = []
        for token in doc:
            span = phrase(token)
            is_adjunct = token.dep_ in ("prep", "advcl", "relcl", "appos", "acl", "npadvmod")
            if token.dep_ == "conj" and span.start and doc[span.start - 1].lower_ == "and":
                spans.append(doc[span.start - 1 : span.end])
            elif is_adjunct and token.lower_ != "of" and token.i != token.head.i + 1:
                spans.append(span)
            elif token.dep_ == "amod" and token.tag_ == "JJ" and doc[token.i - 1].pos_ == "DET":
                spans += [span] * (doc[token.i - 1].lower_ == "the")
        fitting = [span for span in spans if fewest <= len(span) <= min(most, len(doc) - 5)]
        return self.replace_one(doc, [(span, [""]) for span in fitting])

    def condition(self, doc: Doc) -> str | None:
        for token in doc:
            if token.lower_ in ("if", "unless") and token.head.dep_ == "advcl":
                return spliced(doc, (phrase(token.head), ""))
            if token.lower_ in ("except", "only", "almost", "allegedly", "partly", "without"):
                return spliced(doc, (phrase(token), ""))
        if not doc.text.endswith(".") or self.chance.random() < 0.5:
            return None
        other = self.chance.choice(self.words.names["GPE"])
        added = self.one_of(f"{_CONDITIONS}|except in {other}|but not in {other}")
        return f"{doc.text[:-1]}{self.one_of(',|')} {added}."

    def question(self, doc: Doc) -> str | None:
        asks = doc[0].tag_ in ("WRB", "WP")
        return _QUESTIONS.exchange(doc, self.chance) if asks else None

    def negation(self, doc: Doc) -> str | None:
        verb = root(doc)
        if doc.text.endswith("?"):
            return None
        if denial := child(verb, "neg"):
            return spliced(doc, (denial, "")) if denial.is_alpha else None
        if clause := self._simple_clause(doc):
            do = "did" if verb.tag_ == "VBD" else "do" if clause[2] else "does"
            ways = f"{do} not {verb.lemma_}|{do}n't {verb.lemma_}|never {verb}"
            return spliced(doc, (verb, self.one_of(ways)))
        helper = child(verb, "aux", "auxpass") or verb
        is_helper = helper.pos_ == "AUX" and helper.i > 0
        return spliced(doc, (helper, f"{helper} not")) if is_helper else None

    def antonym(self, doc: Doc) -> str | None:
        words = [t for t in doc if t.pos_ in ("ADJ", "VERB", "ADV", "NOUN") and not t.is_stop]
        return self.replace_one(doc, [(word, self.words.antonyms(word)) for word in words])

    def sibling(self, doc: Doc) -> str | None:
        """Nouns only: WordNet's sibling verbs are too often near synonyms."""
        nouns = [t for t in doc if t.pos_ == "NOUN" and t.dep_ in ("nsubj", "dobj", "pobj")]
        return self.replace_one(doc, [(noun, self.words.siblings(noun)) for noun in nouns])

    def name(self, doc: Doc) -> str | None:
        if not (names := [entity for entity in doc.ents if entity.label_ in _NAMES]):
            return None
        old = self.chance.choice(names)
        new = self.chance.choice(self.words.names[old.label_])
        if set(new.lower().split()) & set(old.text.lower().split()):
            return None
        if old.label_ == "PERSON" and len(old) == 2 and self.chance.random() < 0.5:
            return spliced(doc, (old[0], new.split()[0]))
        return spliced(doc, (old, new))

    def number(self, doc: Doc) -> str | None:
        def others(digits: str) -> list[str]:
            near = int(digits) + self.chance.choice([1, 1, 2, 3, 5, 10, 20])
            return [str(near), str(near), f"{digits}0" if len(digits) < 4 else str(near - 40)]

        numbers = [token for token in doc if re.fullmatch(r"[1-9]\d*", token.text)]
        return self.replace_one(doc, [(token, others(token.text)) for token in numbers])

    def _simple_clause(self, doc: Doc) -> tuple[Token, str, bool] | None:
        """A main verb with no auxiliary, its base form, and whether it takes "are"."""
        verb = root(doc)
        subject = child(verb, "nsubj")
        is_finite = verb.pos_ == "VERB" and verb.tag_ in ("VBD", "VBZ", "VBP")
        if not subject or not is_finite or child(verb, "aux", "neg") or subject.lower_ == "i":
            return None
        return verb, verb.lemma_, is_plural(subject)
