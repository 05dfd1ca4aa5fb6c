"""A long list of made-up people, with households, namesakes, and rows entered again with errors."""

import json
import random
import time
from collections import defaultdict
from collections.abc import Iterator, Sequence
from datetime import date, timedelta
from itertools import combinations
from pathlib import Path
from string import ascii_lowercase

import pandas as pd
import psutil
from faker import Faker

from tools import dask_cluster
from tools.benchmark.context import SAMESENSE, Context, output_of
from tools.benchmark.processes import Cost, cost_of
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
    """50,000 people, beside Splink.

    The rows are made up with Faker. A quarter of them repeat a person with one to three errors: a
    slip, a blank, an abbreviation, exchanged names, or a new address or email. The method was built
    on such rows from other seeds, and we wrote the errors ourselves, so they favour us.

    Splink has the set-up that its tutorial advises: its own comparisons for names, dates of birth
    and emails, six written blocking rules, and two rounds of expectation maximisation. Its groups
    are taken at three probabilities. F1 is over pairs of rows. The seconds run from the file to the
    groups, and both programs may use every core.
    """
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


def at_scale(context: Context) -> Iterator[str]:
    """Ten times the records.

    `samesense dedupe --all-columns` cleans the made-up people of [part `people`](people.md), of
    whom a fifth share a home. The search was tuned on such rows from another seed. Each figure is
    for the whole command, from a Parquet file to its two outputs.

    Memory is the peak of the sum over all its processes, so arrays that they share count more than
    once. On Dask, two new workers run on this machine. Their processor time and the scheduler's are
    counted, and their memory is not.
    """
    sizes, truths, rows = (_ROWS, 10 * _ROWS), {}, list[list[str]]()
    for size in sizes:
        table, truths[size] = made_up_people(size, _SEED, 0.2)
        table.to_parquet(context.scratch / f"people-{size}.parquet")

    def run(size: int, where: str, *options: str, prefix: Sequence[str] = ()) -> Cost:
        source = context.scratch / f"people-{size}.parquet"
        output, record = (
            context.scratch / f"{its}-{len(rows)}.parquet" for its in ("kept", "gone")
        )
        command = ["dedupe", source, "--all-columns", "--output", output, "--record", record]
        before = _cluster_seconds()
        cost = cost_of([*prefix, *SAMESENSE, *map(str, command), *options], interval=0.2)
        busy = cost.processor_seconds + (_cluster_seconds() - before if options else 0)
        figures = f"{cost.seconds:.1f}", f"{busy:.1f}", f"{busy / cost.seconds:.2f}"
        f1 = Case([table], truths[size]).f1(_merged_pairs(record))
        rows.append([f"{size:,}", where, *figures, f"{cost.megabytes / 1000:.1f} GB", f"{f1:.4f}"])
        return cost._replace(processor_seconds=busy)

    alone = run(_ROWS, "One core", prefix=["env", "LOKY_MAX_CPU_COUNT=1"])
    with dask_cluster.running(workers=2) as client:
        on_dask = run(_ROWS, "Dask", "--scheduler", client.scheduler.address)
    short, long = (run(size, "Every core") for size in sizes)
    heading = ["Rows", "On", "Seconds", "Processor seconds", "Cores busy", "Memory", "F1"]
    yield markdown(heading, rows)
    yield (
        f"Ten times the rows take {long.seconds / short.seconds:.1f} times as long. At {_ROWS:,} "
        f"rows, every core is {alone.seconds / short.seconds:.2f} times as fast as one, and Dask "
        f"takes {on_dask.processor_seconds / short.processor_seconds:.2f} times the processor time "
        "of every core."
    )


def _cluster_seconds() -> float:
    """The processor time of this process, which runs any scheduler, and of its living children."""
    own = psutil.Process()
    return sum(sum(its.cpu_times()[:2]) for its in (own, *own.children(recursive=True)))


def _merged_pairs(record: Path) -> Iterator[tuple[str, str]]:
    groups, dropped = defaultdict(list), pd.read_parquet(record, columns=["id", "kept"])
    for key, kept in zip(dropped.id, dropped.kept, strict=True):
        groups[kept].append(key)
    return (pair for kept, ids in groups.items() for pair in combinations([kept, *ids], 2))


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
