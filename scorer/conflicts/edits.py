"""What is left of the difference between two texts once every mere respelling is set aside.

A model reads words. It cannot tell two codes, links, signs or unknown names apart, so where a
text has one of those in the place of another, this module does.
"""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import pairwise, product

from rapidfuzz.distance import Indel

from scorer.conflicts import small_words
from scorer.conflicts import vocabulary as words
from scorer.conflicts.comparison import same_value
from scorer.conflicts.pieces import Piece, Sort, pieces_of
from scorer.conflicts.polarity import differ_by_affix
from scorer.conflicts.reading import Mention, Place, Text
from scorer.conflicts.respellings import MeaningOf, are_respelt, are_synonyms

_A_FEW, _A_SMALL_SHARE = 2, 0.2
"""Texts are nearly equal if neither has more pieces of its own than one of these allows."""
_WORTH_MATCHING = 8
_LONGEST_PHRASE = 4
_MOST_COMPARISONS = 400
_BARE_DECIMAL = re.compile(r"v?\d+\.\d+")

Run = list[Piece]
Gap = tuple[Run, Run]
"""What each text has between the same two shared pieces."""


@dataclass
class Edits:
    own: Gap
    """Each text's pieces that the other lacks, in any spelling."""
    lengths: tuple[int, int]
    moved: Gap
    """Pieces that both have, but in different places."""
    unseen: bool = False
    """The texts differ in something that no model can be trusted to read."""
    are_synonyms: bool = False
    """The lexicon has a synonym among the other text's own pieces for each of them."""
    conflicts: list[tuple[str, Place, Place]] = field(default_factory=list)

    @property
    def is_near(self) -> bool:
        return max(map(len, self.own)) <= max(_A_FEW, _A_SMALL_SHARE * min(self.lengths))

    @property
    def is_respelling(self) -> bool:
        """The texts have the same pieces in the same order, however each is written."""
        return min(self.lengths) > 0 and not (any(self.own) or any(self.moved) or self.unseen)

    @property
    def shared_share(self) -> float:
        """Of the pieces of the text that has less to itself."""
        return 1 - min(len(own) / max(n, 1) for own, n in zip(self.own, self.lengths, strict=True))


class Wording:
    """One text, read once however many others it is compared with."""

    def __init__(self, text: str, reading: Text) -> None:
        self.pieces = pieces_of(text)
        self.forms = [piece.form for piece in self.pieces]
        self._reading = reading

    def values(self) -> list[Mention]:
        tokens = self._reading.tokens
        mentions = self._reading.read(tokens).mentions if tokens else []
        return [mention for mention in mentions if mention.quantity or mention.date]


def edits_between(first: Wording, second: Wording, meaning_of: MeaningOf) -> Edits:
    gaps = list(_gaps(first, second))
    lengths = len(first.pieces), len(second.pieces)
    exchanged = _exchanged_codes(first.pieces, second.pieces)
    moved = _take_out_moved(gaps)
    if max(map(len, _flat(gaps))) > max(_WORTH_MATCHING, 2 * _A_SMALL_SHARE * min(lengths)):
        return Edits(_flat(gaps), lengths, moved, unseen=_differ_by_affix(_flat(gaps)))
    if any(piece.sort is Sort.CODE for side in _flat(gaps) for piece in side):
        _take_out_equal_values(gaps, first, second)
    gaps = _unmatched(gaps, lambda a, b: are_respelt(a, b, meaning_of))
    gaps = [gap if all(gap) else _without_fillers(gap) for gap in gaps]
    edits = Edits(_flat(gaps), lengths, moved, unseen=exchanged)
    if edits.is_near:
        rest = _unmatched(gaps, lambda a, b: are_synonyms(a, b, meaning_of))
        edits.are_synonyms = any(edits.own) and not any(_flat(rest))
        asks_how = first.forms[:1] == second.forms[:1] == ["how"]
        edits.unseen |= any(_is_unseen(gap, first, second, meaning_of) for gap in rest)
        edits.unseen |= _contrast(edits.own, asks_how) or _moves_scope(first, second, edits)
        edits.unseen |= any(_changes_a_numbers_role(gap, first) for gap in rest)
        edits.conflicts = [found for gap in rest if (found := _conflict(gap, first, second))]
    edits.unseen |= bool(edits.conflicts) or _have_rivals(edits.own) or _differ_by_affix(edits.own)
    return edits


def _differ_by_affix(own: Gap) -> bool:
    return differ_by_affix(*({piece.form for piece in side} for side in own))


def _gaps(first: Wording, second: Wording) -> Iterator[Gap]:
    gap: Gap = [], []
    for step in Indel.opcodes(first.forms, second.forms):
        if step.tag != "equal":
            gap[0].extend(first.pieces[step.src_start : step.src_end])
            gap[1].extend(second.pieces[step.dest_start : step.dest_end])
        elif any(gap):
            yield gap
            gap = [], []
    if any(gap):
        yield gap


def _flat(gaps: Sequence[Gap]) -> Gap:
    return [p for ours, _ in gaps for p in ours], [p for _, theirs in gaps for p in theirs]


def _exchanged_codes(ours: Run, theirs: Run) -> bool:
    """Whether the texts are equal but for numbers or codes that have changed places."""
    unequal = [(a, b) for a, b in zip(ours, theirs, strict=False) if a.form != b.form]
    return (
        len(ours) == len(theirs)
        and len(unequal) == 2
        and unequal[0][0].form == unequal[1][1].form
        and all(piece.sort is Sort.CODE for both in unequal for piece in both)
        and not any(
            piece.form in words.JOINERS and unequal[0][0].place < piece.place < unequal[1][0].place
            for piece in ours
        )
    )


def _take_out_moved(gaps: Sequence[Gap]) -> Gap:
    waiting: dict[str, Run] = {}
    ours, theirs = _flat(gaps)
    for piece in reversed(theirs):
        waiting.setdefault(piece.form, []).append(piece)
    both = [(piece, waiting[piece.form].pop()) for piece in ours if waiting.get(piece.form)]
    moved = [a for a, _ in both], [b for _, b in both]
    _take_out(gaps, moved)
    return moved


def _take_out(gaps: Sequence[Gap], pieces: Gap) -> None:
    for side, unwanted in enumerate(map(set, pieces)):
        for gap in gaps:
            gap[side][:] = [piece for piece in gap[side] if piece not in unwanted]


def _take_out_equal_values(gaps: Sequence[Gap], first: Wording, second: Wording) -> None:
    """Amounts and dates that are written in two ways, as "1.5 kg" and "1500 g"."""
    ours, theirs = (
        [(m, own) for m in wording.values() if (own := _within(pieces, m.place))]
        for wording, pieces in zip((first, second), _flat(gaps), strict=True)
    )
    if len(ours) * len(theirs) > _MOST_COMPARISONS:
        return
    for (a, its), (b, others) in product(ours, theirs):
        # As versions and sections, 3.1 and 3.10 are two things. Nor is 007 the code 7.
        are_bare = (
            not any(m.quantity and (m.quantity.measure or m.quantity.is_hedged) for m in (a, b))
            and not a.date
        )
        are_labels = len(its) == len(others) == 1 and (
            all(_BARE_DECIMAL.fullmatch(piece.form) for piece in (*its, *others))
            or all(piece.form.isdigit() for piece in (*its, *others))
        )
        is_recased = [p.form.lower() for p in its] == [p.form.lower() for p in others]  # Mb, MB
        if same_value(a, b) and not (are_bare and are_labels) and not is_recased:
            _take_out(gaps, (its, others))


def _within(pieces: Run, place: Place) -> Run:
    return [piece for piece in pieces if place[0] <= piece.place[0] and piece.place[1] <= place[1]]


def _unmatched(gaps: Sequence[Gap], match: Callable[[Run, Run], bool]) -> list[Gap]:
    """The gaps without the phrases that match one of the other text's, the longest first."""
    rest = [(ours.copy(), theirs.copy()) for ours, theirs in gaps]
    # First within each gap, and then, if little is left, between gaps.
    for scope in [*([gap] for gap in rest), rest]:
        ours, theirs = ([p for gap in scope for p in _phrases(gap[side])] for side in (0, 1))
        if len(ours) * len(theirs) > _MOST_COMPARISONS:
            continue
        taken: tuple[set[Piece], set[Piece]] = set(), set()
        fitting = [(a, b) for a, b in product(ours, theirs) if len(a) == 1 or len(b) == 1]
        for a, b in sorted(fitting, key=lambda both: -len(both[0]) - len(both[1])):
            if match(a, b) and taken[0].isdisjoint(a) and taken[1].isdisjoint(b):
                taken[0].update(a)
                taken[1].update(b)
        _take_out(scope, (list(taken[0]), list(taken[1])))
    return [gap for gap in rest if any(gap)]


def _phrases(run: Run) -> Iterator[Run]:
    for size in range(1, _LONGEST_PHRASE + 1):
        yield from (run[start : start + size] for start in range(len(run) - size + 1))


def _without_fillers(gap: Gap) -> Gap:
    ours, theirs = ([p for p in side if p.form not in small_words.FILLERS] for side in gap)
    return ours, theirs


def _is_unseen(gap: Gap, first: Wording, second: Wording, meaning_of: MeaningOf) -> bool:
    def is_opaque(piece: Piece) -> bool:
        if piece.sort is not Sort.WORD:
            return True
        meaning = meaning_of(piece.form.removesuffix("'s"))
        is_letter = len(piece.form) == 1 and piece.form != "i"
        return is_letter or meaning.is_name or not (meaning.is_known or not piece.form.isalpha())

    if all(gap):
        is_foreign = any(piece.sort is Sort.FOREIGN for side in gap for piece in side)
        return is_foreign or all(any(map(is_opaque, side)) for side in gap)
    # An added link or smile leaves the meaning alone. An added sign, or one more star, does not.
    other = second if gap[0] else first
    return any(
        piece.sort in (Sort.SIGN, Sort.FOREIGN)
        or (piece.sort is Sort.EMOJI and piece.form in other.forms)
        for piece in gap[0] or gap[1]
    )


def _contrast(own: Gap, asks_how: bool) -> bool:
    """In "how do I" and "how can you", the person and the modal verb are a manner of speaking."""

    def memberships(forms: Iterable[str]) -> set[tuple[int, int]]:
        return {found for form in forms for found in small_words.CONTRASTS.get(form, ())}

    ours, theirs = (memberships(piece.form for piece in side) for side in own)
    idle = {family for family, _ in memberships(["i", "can"] if asks_how else [])}
    return any(a[0] == b[0] and a[0] not in idle for a, b in product(ours - theirs, theirs - ours))


def _changes_a_numbers_role(gap: Gap, first: Wording) -> bool:
    """As from "rose by 5%" to "rose to 5%"."""
    if {tuple(piece.form for piece in side) for side in gap} != {("by",), ("to",)}:
        return False
    at = first.pieces.index(gap[0][0])
    return any(piece.sort is Sort.CODE for piece in first.pieces[at + 1 : at + 3])


def _moves_scope(first: Wording, second: Wording, edits: Edits) -> bool:
    """As from "only admins can delete" to "admins can only delete", or "a - b" to "b - a"."""

    def scopes(forms: list[str]) -> list[tuple[str, str]]:
        return sorted(both for both in pairwise([*forms, ""]) if both[0] in small_words.SCOPE_WORDS)

    if any(edits.own) or not any(edits.moved):
        return False
    has_operator = any(form in ("+", "-", "*", "/", "<", ">", "!") for form in first.forms)
    return has_operator or scopes(first.forms) != scopes(second.forms)


def _have_rivals(own: Gap) -> bool:
    """However the rest is worded, a code, link or limit of each text's own is a difference."""

    def has_rivals(piece: Piece) -> bool:
        if piece.sort is Sort.CODE:
            return _is_label(piece)
        is_bound = piece.form in small_words.BOUNDS
        return is_bound or piece.sort in (Sort.LINK, Sort.FOREIGN, Sort.EMOJI)

    ours, theirs = ({piece.sort for piece in side if has_rivals(piece)} for side in own)
    return bool(ours & theirs)


def _is_label(code: Piece) -> bool:
    """Unlike an amount, which the other text may round."""
    return code.form[0].isalpha() or code.form.count(".") > 1 or code.form.startswith("0x")


def _conflict(gap: Gap, first: Wording, second: Wording) -> tuple[str, Place, Place] | None:
    """Only two values in one place exclude each other, or two signs that are opposites."""
    ours, theirs = gap
    if not (ours and theirs):
        return None
    places = (ours[0].place[0], ours[-1].place[1]), (theirs[0].place[0], theirs[-1].place[1])
    if {ours[0].form, theirs[0].form} in small_words.OPPOSITE_SIGNS:
        return "antonym", *places
    are_values = all(any(piece.sort is Sort.CODE for piece in side) for side in gap)
    are_units = all(map(_is_unit, (ours[0], theirs[0]), (first, second)))
    return ("number", *places) if are_values or are_units else None


def _is_unit(piece: Piece, wording: Wording) -> bool:
    """A short name or a sign just after a number: 40 USD, 200°C, 9 am EST."""
    at = wording.pieces.index(piece)
    before = [
        p for p in wording.pieces[max(at - 2, 0) : at] if p.form not in ("\u00b0", "am", "pm")
    ]
    is_short = len(piece.form) <= 4 and (piece.sort is Sort.CAPITALIZED or not piece.form.islower())
    return is_short and bool(before) and before[-1].sort is Sort.CODE
