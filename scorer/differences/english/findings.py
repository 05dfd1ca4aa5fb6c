"""Running the tests for conflicts on two English texts, and counting what they find."""

from scorer.differences.difference import Difference, Status, Structure
from scorer.differences.english import polarity, roles, substitutions
from scorer.differences.english.links import Comparison
from scorer.differences.english.meanings import MeaningOf
from scorer.differences.english.mentions import Mentions
from scorer.text.passages import forms, paired_passages

_ENOUGH_IN_COMMON = 0.5
"""The share of content words that must be linked before any difference counts as a conflict."""


def compare(first: Mentions, second: Mentions, meaning_of: MeaningOf) -> Structure:
    findings = Structure()
    for ours, theirs in paired_passages(first.tokens, second.tokens):
        if ours and theirs and (len(ours) != len(theirs) or forms(ours) != forms(theirs)):
            view = Comparison.of(first.of(ours), second.of(theirs))
            _add(findings, view, meaning_of)
    return findings


def _add(findings: Structure, view: Comparison, meaning_of: MeaningOf) -> None:
    back = view.reversed()
    ours, theirs = view.ours.mentions, view.theirs.mentions
    found = [*substitutions.values(view, back), *substitutions.entities(view, back, meaning_of)]
    linked = sum([ours[at].meaning.is_content for at in view.partner])
    leftovers = [
        sum([v.ours.mentions[at].meaning.is_content for at in v.leftovers()]) for v in (view, back)
    ]
    unexplained = [max(count - len(found), 0) for count in leftovers]
    findings.runs += len(view.runs)
    findings.linked += linked
    findings.leftovers = [a + b for a, b in zip(findings.leftovers, leftovers, strict=True)]
    if linked < _ENOUGH_IN_COMMON * (linked + min(unexplained)) or (
        not linked and any(unexplained)
    ):
        return

    found += [("negation", a, b) for a, b in polarity.negations(view)]
    found += [("negation", a, b) for b, a in polarity.negations(back)]
    exchanges = list(roles.exchanges(view))
    for at, is_cancelled in polarity.antonyms(view):
        if is_cancelled or roles.is_converse(view, at):
            findings.cancelled += 1
        else:
            found.append(("antonym", ours[at].place, theirs[view.partner[at]].place))
    reversals = [(swap.ours, swap.theirs) for swap in exchanges if swap.changes_roles]
    reversals += [*roles.false_passives(view), *((a, b) for b, a in roles.false_passives(back))]
    reversals += roles.swapped_possessors(view)
    starts = {place[0] for _, place, _ in found}  # swapped numbers are reported only once
    found += [("roles", a, b) for a, b in reversals[:1] if a[0] not in starts]

    found.sort(key=lambda conflict: conflict[1])
    findings.conflicts += [Difference(kind, Status.CONFLICTING, a, b) for kind, a, b in found]
    findings.exchanges += sum(not exchange.is_listed for exchange in exchanges)
    findings.list_exchanges += sum(exchange.is_listed for exchange in exchanges)
    findings.mutual_exchanges += sum(exchange.is_mutual for exchange in exchanges)
    if any(mention.follows_be or mention.form == "by" for mention in ours + theirs):
        findings.passives += sum(
            roles.is_passive(ours, a) != roles.is_passive(theirs, b)
            for a, b in view.partner.items()
        )
