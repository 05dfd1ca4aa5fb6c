"""A long list of made-up people, with households, namesakes, and rows entered again with errors."""

import json
import random
import time
from collections.abc import Iterator
from datetime import date, timedelta
from itertools import combinations
from string import ascii_lowercase

import pandas as pd
from faker import Faker

from tools.benchmark.context import Context, output_of
from tools.benchmark.records import ALL, Case
from tools.markdown import markdown

Person = dict[str, str]

_ROWS, _SEED = 50_000, 2
_ENTERED_AGAIN = 0.25
_ERRORS = {"typo": 8, "blank": 4, "digit": 3, "short": 2, "swap": 1, "moved": 1, "new email": 1}
"""How often each is drawn. A row that is entered again has one to three."""
_SHORT = {"Street": "St", "Road": "Rd", "Avenue": "Ave", "Lane": "Ln", "Drive": "Dr"}
_HOME = ("street", "city", "postcode")


def measure(context: Context) -> Iterator[str]:
    """Each program starts from the file and ends with its groups."""
    rows, path = [], context.scratch / "people.csv"
    for name, households in ("Each at an address of their own", 0.0), ("A fifth share a home", 0.2):
        table, truth = made_up_people(_ROWS, _SEED, households)
        table.to_csv(path, index=False)
        started = time.perf_counter()
        groups = context.scorer.dedupe(path, columns=ALL).groups()
        seconds, case = time.perf_counter() - started, Case([table], truth)
        ours = [[group[0].kept, *(row.id for row in group)] for group in groups]
        printed = output_of(context.other_peer("splink_people_peer.py", str(path)))
        their_seconds, theirs = json.loads(printed.splitlines()[-1])
        f1, *their_f1 = (
            case.f1(pair for ids in its for pair in combinations(ids, 2))
            for its in (ours, *theirs.values())
        )
        by_cut = " / ".join(f"{its:.3f}" for its in their_f1)
        rows.append([name, f"{f1:.3f}", by_cut, f"{seconds:.1f} / {their_seconds:.1f}"])
    yield markdown(["People", "samesense", f"Splink at {' / '.join(theirs)}", "Seconds"], rows)


def made_up_people(
    rows: int, seed: int, households: float
) -> tuple[pd.DataFrame, set[tuple[str, str]]]:
    """The table, shuffled, and the pairs of ids that are one person.

    A share of the people, `households`, have the surname and the home of another.
    """
    maker = _Maker(rows, seed)
    entries: list[tuple[int, Person]] = []
    person = maker.person()
    while len(entries) < rows:
        is_housemate = maker.draw.random() < households
        person = maker.person({c: person[c] for c in ("surname", *_HOME)} if is_housemate else {})
        entries.append((key := len(entries), person))
        while maker.draw.random() < _ENTERED_AGAIN:
            entries.append((key, maker.entered_again(person)))
    entries = maker.draw.sample(entries[:rows], rows)
    table = pd.DataFrame({"id": str(at)} | person for at, (_, person) in enumerate(entries))
    groups = table.id.groupby([key for key, _ in entries]).agg(list)
    return table, {pair for ids in groups for pair in combinations(ids, 2)}


class _Maker:
    def __init__(self, rows: int, seed: int) -> None:
        self.draw, self._fake = random.Random(seed), Faker("en_US")
        self._fake.seed_instance(seed)
        self._towns = [
            (self._fake.city(), self._fake.postcode()[:4]) for _ in range(rows // 100 + 5)
        ]

    def person(self, shared: Person | None = None) -> Person:
        born = date(1940, 1, 1) + timedelta(self.draw.randrange(24_000))
        names = {"first_name": self._fake.first_name(), "surname": self._fake.last_name()}
        person = names | {"dob": born.isoformat()} | self._home() | (shared or {})
        return person | {"email": self._email(person) if self.draw.random() < 0.7 else ""}

    def entered_again(self, original: Person) -> Person:
        person, draw = dict(original), self.draw
        for error in draw.choices(list(_ERRORS), list(_ERRORS.values()), k=draw.randint(1, 3)):
            if error in ("typo", "digit"):
                worded = ["first_name", "surname", "street", "city", "email"]
                column = draw.choice(worded if error == "typo" else ["dob", "postcode"])
                person[column] = self._mistyped(person[column])
            elif error == "blank":
                person[draw.choice(list(person))] = ""
            elif error == "short":
                person["street"] = " ".join(_SHORT.get(w, w) for w in person["street"].split())
            elif error == "swap":
                person["first_name"], person["surname"] = person["surname"], person["first_name"]
            else:
                person |= self._home() if error == "moved" else {"email": self._email(original)}
        return person

    def _home(self) -> Person:
        city, area = self._towns[int(len(self._towns) * self.draw.random() ** 2)]
        name = f"{self._fake.last_name()} {self.draw.choice(list(_SHORT))}"
        street = f"{self.draw.randrange(1, 300)} {name}"
        return {"street": street, "city": city, "postcode": f"{area}{self.draw.randrange(10)}"}

    def _email(self, person: Person) -> str:
        name = self.draw.choice([person["first_name"] + ".", person["first_name"][0]])
        domain = self.draw.choice(["com", "org", "net"])
        return f"{name}{person['surname']}{self.draw.randrange(100)}@example.{domain}".lower()

    def _mistyped(self, cell: str) -> str:
        places = [at for at, letter in enumerate(cell) if letter.isalnum()]
        if not places:
            return cell
        at = self.draw.choice(places)
        if cell[at].isdigit():
            return f"{cell[:at]}{self.draw.randrange(10)}{cell[at + 1 :]}"
        two, letter = cell[at : at + 2], self.draw.choice(ascii_lowercase)
        slips = [two[1:], two[::-1], letter + two[1:], two[0] + letter + two[1:]]
        return cell[:at] + self.draw.choice(slips) + cell[at + 2 :]
