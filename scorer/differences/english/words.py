"""The closed lists of English words that the diff relies on."""


def _words(listed: str) -> frozenset[str]:
    return frozenset(listed.split())


READ_ALOUD = {
    short: {short, *long.split(",")}
    for short, long in (
        entry.split(":")
        for entry in """
        &:and +:plus,and -:minus,to #:sharp %:percent =:equals,is @:at *:times,multipliedby
        \u00d7:times,x,multipliedby /:dividedby,over !=:isnot <>:isnot \u2260:isnot ~:about
        $:dollar,dollars,usd \u20ac:euro,euros,eur \u00a3:pound,pounds,gbp \u00b0:degree,degrees
        no:number u:you ur:your r:are thx:thanks ok:okay corp:corporation inc:incorporated
        co:company ave:avenue max:maximum min:minimum,minutes info:information
        cant:cannot wont:willnot
        """.split()
    )
}
"""Signs and short forms that no rule of spelling explains. Each has the words that it is read as,
run together."""
FILLERS = _words(
    """
    please pls plz kindly that just so really very hi hello hey thanks thx lol rt
    :) :-) \u263a \u2728 \U0001f600 \U0001f601 \U0001f603 \U0001f604 \U0001f60a \U0001f642
    \U0001f64f \U0001f389
    """
)
"""One text may have these where the other has nothing. The emoji are smiles, thanks and cheers."""
HELPING_VERBS = {
    form: (tenses[0].split()[0], tense)
    for tenses in (
        ("be am is are", "was were been", "being"),
        ("have has", "had", "having"),
        ("do does", "did done", "doing"),
    )
    for tense, forms in zip(("", "past", "ing"), tenses, strict=True)
    for form in forms.split()
}
"""Each form's verb and tense. The lexicon leaves them out, with the other stop words."""
_PERSONS = ("i me my", "we us our", "you your", "he him his", "she her", "they them their")
PRONOUNS = {form: forms.split()[0] for forms in (*_PERSONS, "it") for form in forms.split()}
"""From each form of a personal pronoun to its subject form."""
INTERCHANGEABLE = {
    form: forms.split()[0]
    for forms in (
        *("must shall", "should ought", "can could may might", "all every each", "some several"),
        "that which who whom what this these those it its",
        *("because as since", "in on at of for"),
        *_PERSONS,
        *("always", "usually often", "sometimes occasionally", "mr", "mrs", "ms miss", "ago"),
    )
    for form in forms.split()
}
"""Function words that the judge may let stand for each other. Any other swap of two counts."""
WEAK_PREPOSITIONS = _words(
    "of in on at by for with about into onto through via as to from upon across along around within"
)
"""Which of these is used is often only idiom, so the judge weighs that, except before a value."""
IGNORED_AFTER_HOW = _words("i you we can do should would to")
""""How do I" and "how can you" ask the same, so these may be swapped after "how"."""
LIMITING_WORDS = _words("only almost nearly")
"""Adding one of these changes a claim, where other added words only give detail."""
SCOPE_WORDS = LIMITING_WORDS | {"even", "all"}
"""Where one of these stands decides what it applies to."""

NEGATE_WITH_TO = _words(
    "fail fails failed failing refuse refuses refused refusing decline declines declined"
)
WEAK_NEGATORS = _words(
    """
    hardly barely scarcely rarely seldom few little unless except instead rather lack absent absence
    miss avoid stop cease prevent ban bar forbid prohibit deny refuse reject fail failure decline
    doubt impossible unlikely free zero empty against yet quit ignore neglect omit exclude
    """
)
"""They can say what "not" says in the other text, but raise no conflict by themselves."""
NOT_A_NEGATION_BEFORE = _words(
    "only just merely simply doubt matter wonder until less more fewer least but"
)
LIGHT_WORDS = _words(
    """
    going gonna able manage managed seem seems seemed appear appears appeared really actually
    always longer get gets got currently quite yet
    """
)
"""A negation passes over these to the word that it is about."""

CLAUSE_BREAKS = _words(
    ", ; : . ! ? ( ) but and because while whereas if when although though who which so"
)
JOINERS = _words(", ; / & and or nor plus vs versus")
BE = _words("be am is are was were been being get gets got gotten getting")
PREPOSITIONS = _words(
    """
    of in on at by for with without about against between among into onto through during before
    after above below to from up down out off over under within across toward towards than behind
    inside outside
    """
)
QUANTIFIERS = _words("more most many much few all some same")
SYMMETRIC = _words(
    """
    marry wed meet equal match resemble near beside border adjoin neighbor neighbour alongside
    friend sibling cousin partner colleague say
    """
)
"""The parties on either side of one of these may change places with no change of meaning."""
SYMMETRIC_WITH_PREPOSITION = _words(
    """
    date merge play face fight tie draw join combine mix compare similar same different differ like
    talk speak chat agree collide connect link relate know call name add separate sign
    """
)
"""These are symmetric only beside "with", "to", "from" or "against"."""

TITLES = _words(
    """
    mr mrs ms miss dr prof professor sir lord lady president minister pm prime senator sen rep gov
    governor general gen chief judge justice king queen prince pope mayor chairman secretary ceo st
    inc corp co ltd plc llc company corporation group jr sr city county state university
    """
)
NAMES = _words(
    """
    aaron adam ahmed alan albert alex alice ali amanda amy ana andrew angela ann anna anne anthony
    barbara ben beth betty bob brian carl carlos carol charles charlie chris claire dan daniel dave
    david diana ed edward elizabeth emily emma eric eve fred gary george hannah harry helen henry
    jack jake james jane janet jason jean jeff jenny jill jim joe john jones joseph julia karen kate
    ken kevin kim laura lee leo linda lisa liz lucy luke maria mario martin mary matt max michael
    mike nancy nick nina oliver omar oscar paul peter rachel ray richard robert ruth sally sam sara
    sarah simon smith sophie steve susan ted thomas tim tom tony victor victoria william
    amazon google intel nike adidas sony ford toyota honda tesla linux android java
    """
)
"""Names that begin sentences, and that the lexicon may know only as common words."""

_OPPOSITES = (
    (
        "raise increase rise grow climb gain soar surge jump boost hike lift expand up higher",
        "lower decrease fall drop reduce cut decline shrink sink plunge slash slump dip slip down",
    ),
    (
        "approve accept allow permit grant authorize authorise endorse",
        "refuse reject deny forbid prohibit ban decline veto disapprove",
    ),
    ("confirm admit", "deny"),
    ("confirm book", "cancel"),
    ("support favor favour", "oppose"),
    ("start begin launch resume", "stop end finish halt cease"),
    ("open", "close shut"),
    ("enable activate", "disable deactivate"),
    ("add insert", "remove delete subtract"),
    ("create build", "delete destroy demolish"),
    ("love like enjoy adore", "hate dislike detest loathe"),
    ("succeed pass", "fail"),
    ("win victory", "lose defeat loss"),
    ("profit gain", "loss"),
    ("buy purchase", "sell"),
    ("arrive enter", "leave depart exit"),
    ("hire", "fire dismiss sack"),
    ("improve", "worsen deteriorate"),
    ("send", "receive"),
    ("same identical", "different"),
    ("upload", "download"),
    ("upgrade", "downgrade"),
    ("login", "logout"),
    ("deposit", "withdraw withdrawal"),
    ("accelerate", "brake decelerate"),
    ("praise", "criticize criticise condemn"),
    ("convict", "acquit"),
    ("good great excellent wonderful fantastic", "bad terrible awful horrible poor"),
    ("big large huge", "small tiny little"),
    ("fast quick rapid", "slow"),
    ("hot warm", "cold cool freezing"),
    ("happy glad", "sad unhappy"),
    ("easy simple", "hard difficult"),
    ("correct right true", "wrong incorrect false"),
    ("mandatory compulsory required", "optional voluntary"),
    ("alive survive live", "dead die"),
    ("benign", "malignant"),
    ("working", "broken"),
    ("more", "less fewer"),
    ("most", "least fewest"),
    ("many", "few"),
    ("before", "after"),
    ("above over", "below under"),
    ("on", "off"),
    ("in into inside", "out outside"),
    ("for", "against"),
    ("to", "from"),
    ("yes", "no"),
)
POLES: dict[str, set[int]] = {}
"""Opposites that WordNet lacks. The two sides of each pair above are its *poles*, numbered n and
-n. This gives each lemma the poles that it is on."""
for _number, _scale in enumerate(_OPPOSITES, 1):
    for _pole, _lemmas in zip((_number, -_number), _scale, strict=True):
        for _lemma in _lemmas.split():
            POLES.setdefault(_lemma, set()).add(_pole)
