"""Whether a sentence means something else because of where it now stands."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence

from scorer.documents.alignment import Link, in_order
from scorer.documents.changes import Ground, quoted
from scorer.documents.paragraphs import Level
from scorer.documents.sentences import Sentence
from scorer.documents.versions import TOP, Version

_NUMBER = re.compile(r"\d+(?:\.\d+)*")
_REFERENCE = re.compile(
    r"(?:\b(?:clause|section|article|paragraph|step|item|chapter|part)(s)?|\u00a7) ?"
    r"\d++(?:\.\d+)*+(?(1)(?:(?:,|,? and|,? or| to) \d++(?:\.\d+)*+)*+)(?! of (?!this|these))",
    re.IGNORECASE,
)
"""To a clause of the same document, and not "section 5 of the Act"."""
_OF_A_STEP = re.compile(r"(?:First|Then|Next|After(?:wards| that)|Finally|Otherwise)\b")
_FEW_LETTERS = 12


class Places:
    def __init__(self, old: Version, new: Version, links: Sequence[Link], forms: set[str]) -> None:
        self._old, self._new, self._has_one_form = old, new, len(forms) == 1
        self._is_exact = self._has_one_form and forms.isdisjoint(("text", "pdf"))
        """Whether both files say what stands under what, so that it need not be guessed."""
        self.moved = _out_of_order([its for its in links if not is_set_apart(old, new, its)])
        self._became: defaultdict[int, set[int]] = defaultdict(set, {TOP: {TOP}})
        """For each old paragraph, the new ones that its sentences are in."""
        lists: defaultdict[int, list[Link]] = defaultdict(list)
        for link in links:
            for sentence in old[link.old]:
                self._became[sentence.paragraph] |= {its.paragraph for its in new[link.new]}
            before, after = self._paragraphs(link)
            firsts = old.paragraphs[before][0], new.paragraphs[after][0]
            if any(its.number or its.level >= Level.NOTE for its in firsts):
                lists[old.parents[before]].append(link)
        self._kept = set[int]().union(*self._became.values())
        stayed = [self._paragraphs(link) for link in links if link not in self.moved]
        self._stayed = {before for before, _ in stayed}, {after for _, after in stayed}
        moves = list(map(self._paragraphs, self.moved))
        self._left, self._arrived = {before for before, _ in moves}, {after for _, after in moves}
        self._reordered = {link for its in lists.values() if _out_of_order(its) for link in its}
        self._numbers = renumbering(old, new, links)

    def grounds(self, link: Link) -> Iterator[Ground]:
        before, after = self._paragraphs(link)
        if self._is_under_another(link):
            headings = self._old.heading(before), self._new.heading(after)
            was, now = (
                f"under {quoted(its, 160)}" if its else "under no heading" for its in headings
            )
            yield Ground("place", sentence=f"It was {was}, and is now {now}.")
        elif link in self.moved and link in self._reordered:
            yield Ground("order", sentence="The order of a numbered list has changed.")
        elif link in self.moved and (before in self._stayed[0] or after in self._stayed[1]):
            yield Ground("order", sentence="It has moved without the rest of its paragraph.")
        elif self._is_exact and link.is_copy and _is_an_item_recut(self._old, self._new, link):
            yield Ground("place", sentence="Its item now ends elsewhere.")
        for cited in _references(self._old.text(link.old)) if self._numbers else ():
            due = followed(cited, self._numbers)
            if due != cited and cited in _references(self._new.text(link.new)):
                said = f"It still cites {quoted(cited)}, which is now {quoted(due)}."
                yield Ground("reference", sentence=said)

    def _is_under_another(self, link: Link) -> bool:
        before, after = self._paragraphs(link)
        was, now = self._old.parents[before], self._new.parents[after]
        if now in self._became.get(was, ()) or is_set_apart(self._old, self._new, link):
            return False
        if link in self.moved:
            return True
        if was not in self._became or now not in self._kept:
            return False  # a heading that came or went is a change of its own
        if was in self._left or now in self._arrived:
            return True
        a, b = self._old[link.old][0], self._new[link.new][0]
        if self._has_one_form and a.is_item and b.is_item and a.level != b.level:
            return True
        # A line that only looks like a heading may lose that look by a harmless edit.
        above = self._old.paragraphs.get(was, [])[:1] + self._new.paragraphs.get(now, [])[:1]
        return self._is_exact and all(its.level != Level.LABEL for its in above)

    def _paragraphs(self, link: Link) -> tuple[int, int]:
        return self._old[link.old][0].paragraph, self._new[link.new][0].paragraph


def renumbering(old: Version, new: Version, links: Sequence[Link]) -> dict[str, str]:
    """Each renumbered clause's number by its old one, if only one clause had that."""
    firsts = ((old[link.old][0], new[link.new][0]) for link in links)
    clauses = ((a.number, b.number) for a, b in firsts if a.number and a.level != Level.ASIDE)
    found = ((_NUMBER.search(before), _NUMBER.search(after)) for before, after in clauses)
    pairs = [(before[0], after[0]) for before, after in found if before and after]
    uses = Counter(before for before, _ in pairs)
    return {before: after for before, after in pairs if uses[before] == 1 and before != after}


def followed(text: str, numbers: Mapping[str, str]) -> str:
    """With each reference to a clause given that clause's new number."""

    def renumbered(reference: re.Match[str]) -> str:
        return _NUMBER.sub(lambda number: numbers.get(number[0], number[0]), reference[0])

    return _REFERENCE.sub(renumbered, text)


def leans_on_its_place(run: Sequence[Sentence]) -> bool:
    """Whether it cannot take its meaning with it when it moves."""
    return bool(_OF_A_STEP.match(run[0].text)) or all(map(_says_little, run))


def _says_little(sentence: Sentence) -> bool:
    """Such as a figure, a yes, a label, a picture or a command."""
    is_a_picture = any(mark.kind == "picture" and not on for mark, on in sentence.marks)
    is_a_label = sentence.level < Level.BODY and not sentence.text.endswith(".")
    is_short = sentence.level < Level.ITEM and sum(map(str.isalpha, sentence.text)) <= _FEW_LETTERS
    return sentence.is_code or is_a_picture or is_a_label or is_short


def is_set_apart(old: Version, new: Version, link: Link) -> bool:
    """Whether it is a running head in one version and body text in the other. That is no move."""
    return (old[link.old][0].level == Level.ASIDE) != (new[link.new][0].level == Level.ASIDE)


def _is_an_item_recut(old: Version, new: Version, link: Link) -> bool:
    """As when a proviso to a whole list is joined to its last item."""
    runs = old[link.old], new[link.new]
    counts = {len({sentence.paragraph for sentence in run}) for run in runs}
    return len(counts) > 1 and runs[0][0].is_item


def _references(text: str) -> list[str]:
    return [found[0] for found in _REFERENCE.finditer(text)]


def _out_of_order(links: Sequence[Link]) -> set[Link]:
    """Those outside the longest run that keeps its order."""
    by_old = sorted(links, key=lambda link: link.old.start)
    kept = in_order(by_old, sorted(links, key=lambda link: link.new.start))
    return set(links) - {by_old[at] for at, _ in kept}
