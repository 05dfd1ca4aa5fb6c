"""Small edits that change nothing, without which the judge would learn to distrust every edit."""

import re

from spacy.tokens import Doc

from tools.judge.changes import Edit
from tools.judge.editing import Alternatives, Editor, child, inner, phrase, root, spliced

_EQUIVALENTS = Alternatives(
    "do not/don't|does not/doesn't|did not/didn't|is not/isn't|are not/aren't|cannot/can't|"
    "will not/won't|was not/wasn't|they are/they're|we are/we're|what is/what's|must/shall|"
    "has to/needs to|have to/need to|is required to/is obliged to|is allowed to/is permitted to|"
    "how do i/how can i|how should i/what is the right way to|began/started|begin/start|"
    "begins/starts|bought/purchased|buy/purchase|big/large|bigger/larger|biggest/largest|"
    "approximately/roughly|almost/nearly|often/frequently|usually/normally/generally/typically|"
    "mainly/mostly/chiefly/primarily|although/though/even though|because of/owing to/due to|"
    "prior to/before|in order to/so as to|such as/for example|for example/for instance|"
    "however/nevertheless|therefore/thus/hence/consequently|despite/in spite of|"
    "many/numerous/a lot of/lots of|several/a number of|at least/no less than|at most/no more than|"
    "more than/in excess of|each year/every year/annually|each day/every day|currently/at present|"
    "eventually/in the end|later/subsequently|quickly/rapidly|also known as/also called|"
    "is made of/consists of|is located in/is situated in/lies in|died/passed away|"
    "shows/demonstrates|"
    "showed/demonstrated|obtained/acquired|received/got|needed/required|tried/attempted|"
    "helped/assisted|built/constructed|chosen/selected|choose/select|enough/sufficient|"
    "whole/entire|main/principal|important/significant|difficult/hard|famous/well-known|"
    "film/movie|films/movies|children/kids|until/till|among/amongst|whilst/while|"
    "throughout/all through|regarding/concerning|perhaps/maybe/possibly|rarely/seldom|"
    "took place/occurred/happened|remained/stayed|returned/came back|found out/discovered|"
    "set up/established|carried out/performed|allows/permits|allowed/permitted|"
    "immediately/at once/straight away|completely/entirely/totally|originally/initially|"
    "colour/color|centre/center|percent/per cent|everyone/everybody|someone/somebody|"
    "2/two|3/three|4/four|5/five|6/six|7/seven|8/eight|9/nine|10/ten|12/twelve|20/twenty"
)


class Rewordings(Editor):
    def kinds(self) -> dict[str, Edit]:
        return {
            "equivalent": lambda doc: _EQUIVALENTS.exchange(doc, self.chance),
            "synonym": self.synonym,
            "passive": lambda doc: self.passive(doc, exchanged=False),
            "active": self.active,
            "moved phrase": self.moved,
            "reordered list": self.reordered,
            "possessive": self.possessive,
            "perfect": self.perfect,
            "empty words": self.empty_words,
        }

    def synonym(self, doc: Doc) -> str | None:
        words = [
            token
            for token in doc
            if token.pos_ in ("NOUN", "VERB", "ADJ", "ADV") and token.is_lower
            if not token.is_stop
            and token.dep_ != "compound"
            and not child(token, "compound", "prt")
        ]
        return self.replace_one(doc, [(word, self.words.synonyms(word)) for word in words])

    def active(self, doc: Doc) -> str | None:
        verb = root(doc)
        subject, be, by = (child(verb, role) for role in ("nsubjpass", "auxpass", "agent"))
        doer, past = by and child(by, "pobj"), self.words.form(verb.lemma_, "VBD")
        if not (subject and be and by and doer and past) or child(verb, "conj"):
            return None
        if be.tag_ != "VBD" or not subject.right_edge.i + 1 == be.i == verb.i - 1 == by.i - 2:
            return None
        clause = f"{phrase(doer)} {past} {inner(phrase(subject))}"
        return spliced(doc, (doc[subject.left_edge.i : doer.right_edge.i + 1], clause))

    def moved(self, doc: Doc) -> str | None:
        """A phrase of time, place or cause goes to the other end of the sentence."""
        if not doc.text.endswith("."):
            return None
        for token in root(doc).children:
            span = phrase(token)
            opens = span[0].lower_ in "in on during after before because when if since".split()
            if token.dep_ not in ("prep", "advcl") or not opens or len(span) > len(doc) - 4:
                continue
            if not span.start:
                return f"{spliced(doc, (span, ''))[:-1]} {inner(span)}."
            if span.end == len(doc) - 1 and token.i > token.head.i + 1:
                return spliced(doc, (doc[:], f"{span}, {inner(doc[: span.start])}."))
        return None

    def reordered(self, doc: Doc) -> str | None:
        for token in doc[1:-1]:
            last = token.head.conjuncts[-1] if token.dep_ == "cc" and token.head.conjuncts else None
            if last and last.pos_ in ("NOUN", "PROPN", "ADJ") and "respectively" not in doc.text:
                one = doc[token.head.left_edge.i : token.head.i + 1]
                other = phrase(last)
                is_bare = (len(one) == 1) == (len(other) == 1) and len(other) <= 3
                if is_bare and one.end == token.i == other.start - 1:
                    return spliced(doc, (one, other.text), (other, inner(one)))
        return None

    def possessive(self, doc: Doc) -> str | None:
        pattern = r"\b[Tt]he ([a-z]+) of ([A-Z][a-z]+(?: [A-Z][a-z]+)*)(?=[.?]| is| was| in)"
        found = re.search(pattern, doc.text)
        if not found or found[1] in ("city", "state", "town", "island", "province", "name"):
            return None
        return doc.text.replace(found[0], f"{found[2]}'s {found[1]}")

    def perfect(self, doc: Doc) -> str | None:
        """A finished act is the same one in the perfect and in the past."""
        verb = root(doc)
        have, past = child(verb, "aux"), self.words.form(verb.lemma_, "VBD")
        if not have or have.lower_ not in ("has", "have") or "since" in doc.text.lower():
            return None
        if doc[have.i + 1 :][:1].text == "been" and child(verb, "auxpass"):
            be = "was" if have.lower_ == "has" else "were"
            return spliced(doc, (doc[have.i : have.i + 2], be))
        return (
            spliced(doc, (doc[have.i : verb.i + 1], past))
            if past and have.i + 1 == verb.i
            else None
        )

    def empty_words(self, doc: Doc) -> str | None:
        for token in doc[:-1]:
            is_link = token.lower_ in ("however", "moreover", "furthermore", "indeed", "please")
            if is_link or (token.lower_ == "that" and token.dep_ == "mark"):
                return spliced(doc, (token, ""))
        if self.chance.random() < 0.8:
            return None
        asking = "Hi,|Quick question:|Please tell me,|Hello,|So,"
        stating = "Note that|In fact,|Indeed,|Please note that|To be clear,|Well,"
        return f"{self.one_of(stating if doc.text.endswith('.') else asking)} {inner(doc[:])}"
