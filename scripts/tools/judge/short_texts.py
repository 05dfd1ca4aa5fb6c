"""Pairs that are not sentences: answers on a form, job titles, products and names."""

import random
from collections import defaultdict
from collections.abc import Iterator, Sequence

from tools.judge.labels import CHANGED, CONFLICT, QUALIFIED, SAME, Example

_FIELDS = {
    "yes/no": "insured,member,parking,consent given,vaccinated,furnished,signed,refundable,urgent,"
    "licence held,pets,breakfast,returning customer,backup taken,pregnant,wheelchair access",
    "passed/failed/skipped": "build,lint,audit,brakes,theory test,interview,inspection,upload",
    "positive/negative": "culture,swab,first sample,second sample,screening,antibodies,feedback",
    "high/low/medium": "risk,cost,priority,pressure,impact,demand,humidity,effort,quality",
    "on/off": "heating,alarm,logging,sound,encryption,sharing,roaming,lights,cache",
    "2/3/5/8/12/40": "adults,children,nights,rooms,width,height,ordered,shipped,wins,losses",
}
_LAYOUTS = (
    ("{}: {}", ", "), ("{}: {}", "; "), ("{}? {}.", " "), ("{} = {}", ", "), ("{} {}", ", "),
    ("{} - {}", " / "),
)  # fmt: skip
_RANKS = "senior/sr.,junior/jr.,assistant/asst.,deputy,chief,trainee,lead,associate/assoc.,former"
_TRADES = (
    "sales,marketing,finance,payroll,network,database,civil,electrical,mechanical,chemical,safety,"
    "warehouse,kitchen,laboratory/lab,museum,hotel,farm,tax,claims,dental,legal,research,security,"
    "human resources/HR,information technology/IT,quality assurance/QA,public relations/PR,"
    "operations/ops,transport,training,purchasing/procurement,export,import,audio,mining"
)
_POSTS = (
    "manager/mgr,engineer/eng.,analyst,director/dir.,technician/tech,clerk,consultant,inspector,"
    "officer,administrator/admin,adviser/advisor,supervisor,planner,representative/rep,auditor"
)
_GOODS = "kettle,router,tablet,drill,watch,camera,jacket,printer,speaker,bike,monitor,mixer,tent"
_EDITIONS = "Plus,Mini,Lite,Ultra,XL,Air,Sport,Junior,Pro,Max,Deluxe,Compact,II,SE,Classic,Go"
_PARTS = "cover,charger,strap,battery,filter,stand,manual,cable,bag,spare lid,mount,sleeve,refill"
_DETAILS = (
    "black/blk,white/wht,grey/gray,red,dark green",
    "small/size S,medium/size M,large/size L,64GB/64 GB,2 pack/pack of 2",
    "steel/in steel,wool/made of wool,wireless/cordless,women's/for women",
)


def forms(count: int, chance: random.Random) -> Iterator[Example]:
    """The same answers in another order and layout, or two of them exchanged."""

    def written(answers: Sequence[tuple[str, str]], layout: tuple[str, str]) -> str:
        order = chance.sample(answers, len(answers)) if chance.random() < 0.5 else answers
        return layout[1].join(layout[0].format(name.capitalize(), value) for name, value in order)

    for _ in range(count):
        values, names = chance.choice(list(_FIELDS.items()))
        asked = chance.sample(names.split(","), chance.randint(2, 4))
        given = chance.sample(values.split("/"), 2) + chance.choices(values.split("/"), k=2)
        answers = list(zip(asked, given, strict=False))
        exchanged = list(zip(asked, [given[1], given[0], *given[2:]], strict=False))
        one, other = chance.choices(_LAYOUTS, k=2)
        others, label = chance.choice([(answers, SAME), (exchanged, CONFLICT)])
        yield Example(written(answers, one), written(others, chance.choice([one, other])), label)


def job_titles(count: int, chance: random.Random) -> Iterator[Example]:
    """One post written in two ways, or two posts that differ in rank, trade or role."""
    parts = [words.split(",") for words in (_RANKS, _TRADES, _POSTS)]

    def written(title: Sequence[str]) -> str:
        rank, trade, post = (chance.choice(part.split("/")) for part in title)
        text = chance.choice([f"{rank} {trade} {post}"] * 3 + [f"{rank} {post}, {trade}"]).strip()
        capitals = " ".join(word[0].upper() + word[1:] for word in text.split())
        return chance.choice([text, capitals])

    for _ in range(count):
        title = [chance.choice(part) for part in parts]
        title[0] *= chance.random() < 0.6
        other, at = title.copy(), chance.randrange(5)
        if at < len(parts):
            other[at] = chance.choice(parts[at])
        label = SAME if other == title else CHANGED if title[at] else QUALIFIED
        yield Example(written(title), written(other), label)


def sibling_titles(titles: Sequence[str], count: int, chance: random.Random) -> Iterator[Example]:
    """Two articles are about two things, even if their titles differ in only one word."""
    families = defaultdict(list)
    for title in titles:
        words = title.split()
        for at in range(len(words) if 1 < len(words) < 7 else 0):
            families[*words[:at], "", *words[at + 1 :]].append(title)
    usable = [family for family in families.values() if len(family) > 1]
    for family in chance.sample(usable, min(count, len(usable))):
        one, other = chance.sample(family, 2)
        if one.lower().rstrip("s") == other.lower().rstrip("s"):
            continue
        yield Example(one, other, CHANGED._replace(grade=(0.5, 3.2)))
        head, of, tail = one.partition(" of ")
        spellings = [one.lower(), one.replace(" and ", " & "), one.replace("(", "- ").rstrip(")")]
        spellings += [f"{tail}, {head} of"] * bool(of)
        if chance.random() < 0.5:
            yield Example(one, chance.choice([s for s in spellings if s != one] or [one]), SAME)


def listings(titles: Sequence[str], count: int, chance: random.Random) -> Iterator[Example]:
    """One product written in two ways, or beside another of its range, or one of its parts."""
    names = sorted({title for title in titles if title.isalpha() and 3 < len(title) < 9})

    def written(name: str, details: Sequence[str]) -> str:
        spelt = [chance.choice(its.split("/")) for its in chance.sample(details, len(details))]
        text = chance.choice([" ", ", ", " - "]).join([name, *spelt])
        return chance.choice([text, text, text.title(), text.lower()])

    for _ in range(count):
        editions = chance.sample(_EDITIONS.split(","), 2)
        parts = [chance.choice(names), chance.choice(_GOODS.split(",")), str(chance.randint(2, 90))]
        name = " ".join([*parts[: chance.randint(2, 3)], *editions[: chance.randint(0, 1)]])
        details = [chance.choice(its.split(",")) for its in _DETAILS if chance.random() < 0.4]
        part = chance.choice(_PARTS.split(","))
        other, label = chance.choice(
            [
                *[(name, SAME)] * 2,
                (f"{name} {editions[1]}", CHANGED),
                (chance.choice([f"{part.capitalize()} for {name}", f"{name} {part}"]), CHANGED),
            ]
        )
        if (first := written(name, details)) != (second := written(other, details)):
            yield Example(first, second, label)
