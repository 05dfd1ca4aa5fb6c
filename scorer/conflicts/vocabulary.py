"""The closed lists of English words that finding conflicts relies on."""


def _words(listed: str) -> frozenset[str]:
    return frozenset(listed.split())


NEGATORS = _words(
    """
    no not never none nobody noone nothing nowhere neither nor without cannot non unable
    dont doesnt didnt isnt arent wasnt werent hasnt havent hadnt cant couldnt wont wouldnt shouldnt
    """
)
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
NOT_A_DENIAL_BEFORE = _words(
    "only just merely simply doubt matter wonder until less more fewer least but"
)
LIGHT_WORDS = _words(
    """
    going gonna able manage managed seem seems seemed appear appears appeared really actually
    always longer get gets got currently quite yet
    """
)
"""A denial passes over these to the word that it is about."""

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
PRONOUNS = {
    form: forms.split()[0]
    for forms in ("i me my", "we us our", "you your", "he him his", "she her", "they them their")
    for form in forms.split()
} | {"it": "it"}
MUTUAL = _words(
    """
    marry wed meet date equal match resemble near beside border adjoin neighbor neighbour merge
    play face fight tie draw join combine mix compare similar same different differ like alongside
    talk speak chat agree collide connect link relate friend sibling cousin partner colleague know
    call name say add separate sign
    """
)
"""With "with", "to", "from" or "as", or for those in `ALWAYS_MUTUAL`, the order means nothing."""
ALWAYS_MUTUAL = _words(
    """
    marry wed meet equal match resemble near beside border adjoin neighbor neighbour alongside
    friend sibling cousin partner colleague say
    """
)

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

_SCALES = (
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
"""Opposites that WordNet lacks. A lemma's poles are numbered so that n is opposite to -n."""
for _number, _scale in enumerate(_SCALES, 1):
    for _pole, _lemmas in zip((_number, -_number), _scale, strict=True):
        for _lemma in _lemmas.split():
            POLES.setdefault(_lemma, set()).add(_pole)
