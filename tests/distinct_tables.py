"""Made-up tables in which every row is a different thing, however alike some look."""

import random
from datetime import date, timedelta
from itertools import combinations, permutations, product

import pandas as pd
from faker import Faker


def made_up(name, seed=0):
    fake = Faker("en_US")
    fake.seed_instance(seed)
    rows = MAKERS[name](random.Random(seed), fake)
    return pd.DataFrame(rows).astype(str).drop_duplicates().reset_index(drop=True)


def _day(draw, days=365):
    return date(2024, 1, 1) + timedelta(draw.randrange(days))


def _mistyped(draw, text):
    at = draw.randrange(1, len(text) - 1)
    return text[:at] + text[at + 1 :]


def orders(draw, fake):
    customers = [(fake.name(), fake.street_address(), fake.city()) for _ in range(60)]
    prices = {fake.word().title(): f"{draw.randrange(5, 90)}.99" for _ in range(8)}
    for number in range(400):
        (name, street, town), item = draw.choice(customers), draw.choice(list(prices))
        what = {"item": item, "price": prices[item], "date": _day(draw)}
        yield {
            "invoice": f"INV-{1000 + number}",
            "name": name,
            "street": street,
            "town": town,
        } | what


def orders_typed_by_hand(draw, fake):
    for row in orders(draw, fake):
        yield row | {c: _mistyped(draw, row[c]) for c in ("name", "street") if draw.random() < 0.3}


def orders_with_no_date(draw, fake):
    return ({c: row[c] for c in row if c != "date"} for row in orders(draw, fake))


def order_lines(draw, fake):
    items = [fake.word().title() for _ in range(30)]
    for number in range(120):
        order = {"order": 5000 + number, "customer": fake.name(), "date": _day(draw)}
        for item in draw.sample(items, draw.randint(1, 5)):
            yield order | {"item": item, "count": draw.randint(1, 3)}


def variants_in_the_title(draw, fake):
    for _ in range(25):
        name, about, price = fake.catch_phrase(), fake.paragraph(4), draw.randrange(10, 60)
        sizes, colours = ["XS", "S", "M", "L", "XL", "XXL"], ["Blue", "Light Blue", "Red", "Black"]
        for size, colour in product(draw.sample(sizes, 4), draw.sample(colours, 3)):
            yield {"title": f"{name} - {colour} / {size}", "about": about, "price": f"{price}.00"}


def models(draw, fake):
    for brand in (fake.last_name() for _ in range(12)):
        for number, kind in product(range(10, 15), draw.sample(["", "Pro", "Max", "Pro Max"], 3)):
            name = f"{brand} {number} {kind}".strip()
            yield {"name": name, "brand": brand, "summary": f"{name} phone with charger"}


def indicators(draw, fake):
    names = [
        f"Share of {who} who are {what} (% of all)"
        for who in ("women", "men", "young women", "people", "older people")
        for what in ("employed", "self-employed", "in work", "able to read")
    ]
    for country, name, year in product(
        [fake.country() for _ in range(6)], names, range(2018, 2022)
    ):
        value = f"{draw.uniform(0, 100):.1f}" if draw.random() < 0.4 else ""
        yield {"country": country, "indicator": name, "year": year, "value": value}


def rare_names(draw, fake):
    for start, end in product("Jay Kay Bray Zay May Ray Ay Cay Dray Shay".split(), "ld"):
        for vowel, last in product("aeiouy", ["n", "nn", "na", "nne"]):
            count = min(int(draw.paretovariate(0.8)) + 4, 900)
            yield {"name": start + end + vowel + last, "sex": draw.choice("FM"), "born": count}


def families(draw, fake):
    for ticket in range(150):
        shared = {"ticket": 30_000 + 7 * ticket, "fare": f"{draw.uniform(5, 90):.2f}"}
        surname, port = fake.last_name(), draw.choice("SCQ")
        for first in {fake.first_name() for _ in range(draw.randint(1, 4))}:
            age = draw.choice(["", draw.randrange(1, 70)])
            yield {"name": f"{surname}, {first}", "age": age, "port": port} | shared


def distances(draw, fake):
    towns = [fake.unique.city() for _ in range(18)]
    miles = {frozenset(two): draw.randrange(20, 900) for two in combinations(towns, 2)}
    return (
        {"from": a, "to": b, "miles": miles[frozenset((a, b))]} for a, b in permutations(towns, 2)
    )


def flats(draw, fake):
    for _ in range(40):
        street, town, owner = fake.street_address(), fake.city(), fake.company()
        for flat in range(1, draw.randint(2, 12)):
            yield {"address": f"Flat {flat}, {street}", "town": town, "landlord": owner}


def branches(draw, fake):
    towns = [fake.city() for _ in range(8)]
    for chain, phone in ((fake.company(), fake.phone_number()) for _ in range(20)):
        for _ in range(draw.randint(1, 25)):
            where = {"street": fake.street_address(), "town": draw.choice(towns)}
            yield {"name": chain, "phone": phone} | where


def log_lines(draw, fake):
    said = ["The job has started", "The job has finished", "The job was started again"]
    for second in sorted(draw.sample(range(3000), 400)):
        when = f"2024-03-05 09:{second // 60:02}:{second % 60:02}"
        yield {"time": when, "host": f"web-{draw.randrange(3)}", "message": draw.choice(said)}


def survey(draw, fake):
    for _ in range(500):
        answers = {
            f"q{n}": draw.choice(["Agree", "Disagree", "Strongly agree", ""]) for n in range(7)
        }
        yield {"age": draw.randrange(18, 80), "sex": draw.choice(["Male", "Female"])} | answers


MAKERS = {
    maker.__name__: maker
    for maker in (
        *(orders, orders_typed_by_hand, orders_with_no_date, order_lines, variants_in_the_title),
        *(models, indicators, rare_names, families, distances, flats, branches, log_lines, survey),
    )
}
