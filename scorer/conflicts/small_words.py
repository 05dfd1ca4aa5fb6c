"""The closed lists of signs and function words that `edits` relies on."""

from collections import defaultdict

READ_ALOUD: dict[str, set[str]] = {}
"""Signs and short forms that no rule of spelling explains. Each has the words that it is read as,
run together."""
for _entry in """
    &:and +:plus,and -:minus,to #:sharp %:percent =:equals,is @:at *:times \u00d7:times,x
    /:dividedby,over !=:isnot <>:isnot \u2260:isnot ~:about
    $:dollar,dollars,usd \u20ac:euro,euros,eur \u00a3:pound,pounds,gbp \u00b0:degree,degrees
    no:number u:you ur:your r:are thx:thanks ok:okay corp:corporation
    inc:incorporated co:company ave:avenue max:maximum min:minimum,minutes info:information
    q1:firstquarter q2:secondquarter q3:thirdquarter q4:fourthquarter
    cant:cannot wont:willnot
    """.split():
    _short, _long = _entry.split(":")
    READ_ALOUD[_short] = {_short, *_long.split(",")}

_BEFORE_A_NUMBER = r"(?= \W?\d| (?:one|two|three|four|five|six|seven|eight|nine|ten)\b)"
PHRASES = {
    ">=": rf"\u2265|(?:is )?(?:at least|not? (?:less|fewer) than|a minimum of){_BEFORE_A_NUMBER}"
    r"|(?<=\d )(?:or|and) (?:more|over|above|older)\b",
    "<=": rf"\u2264|(?:is )?(?:at most|up to|not? more than|a maximum of){_BEFORE_A_NUMBER}"
    r"|(?<=\d )(?:or|and) (?:less|fewer|under|below|younger)\b",
    ">": rf"(?:is )?(?:(?:more|greater|higher) than|over|above|exceeds){_BEFORE_A_NUMBER}",
    "<": rf"(?:is )?(?:(?:less|fewer|lower) than|under|below){_BEFORE_A_NUMBER}",
    "needn't": r"need(?:n['\u2019]t| not)\b|do(?:es)?(?:n['\u2019]t| not) (?:have|need) to\b",
    "mustn't": r"must(?:n['\u2019]t| not)\b|shall not\b",
    "without": r"w/o\b",
    "with": r"w/(?!\w)",
    "a few": r"a (?:few|little)\b",
}
"""Patterns for phrases that count as one piece, by the form that the piece gets."""
BOUNDS = frozenset([">", ">=", "<", "<="])
OPPOSITE_SIGNS = [
    *({"<", ">"}, {"<=", ">"}, {"<", ">="}, {"<=", ">="}),
    *({"=", "!="}, {"==", "!="}, {"+", "-"}),
]

FILLERS = frozenset(
    """
    please pls plz kindly that just so really very hi hello hey thanks thx lol rt
    :) :-) \u263a \u2728 \U0001f600 \U0001f601 \U0001f603 \U0001f604 \U0001f60a \U0001f642
    \U0001f64f \U0001f389
    """.split()
)
"""One text may have these where the other has nothing. The emoji are smiles, thanks and cheers."""

SCOPE_WORDS = frozenset("only even almost nearly not never all".split())
"""Where one of these stands decides what it applies to."""

_FAMILIES = (
    "must shall|should ought|may might can could",
    "may might can could|will",
    "mustn't|needn't",
    "all every each|most|many|some several few",
    "few little|a_few",
    "always|usually often|sometimes occasionally",
    "and|or",
    "with|without",
    "who whom|when|where|why|how",
    "i me my mine|we us our ours|you your yours|he him his|she her hers|they them their theirs",
    "mr|mrs|ms miss",
    "to into|from",
    "within before by until|after since",
    "ago|in",
    "will|was were did has have had",
    "up|down|out|off|away|over|back|in",
)
CONTRASTS: dict[str, set[tuple[int, int]]] = defaultdict(set)
"""Each function word's families, and which member of each it is. Two members of one family do not
mean the same, though an inference model often lets one follow from the other."""
for _family, _members in enumerate(_FAMILIES):
    for _member, _forms in enumerate(_members.split("|")):
        for _form in _forms.split():
            CONTRASTS[_form.replace("_", " ")].add((_family, _member))
