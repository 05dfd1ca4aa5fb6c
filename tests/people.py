"""A made-up customer list, and the same people typed in again."""

import random
from datetime import date, timedelta

_SYLLABLES = [a + b for a in "bdfgklmnprstvz" for b in ("a", "en", "il", "or", "u")]


def people(count):
    draw = random.Random(0)

    def word():
        return "".join(draw.choices(_SYLLABLES, k=3)).title()

    towns = [word() for _ in range(8)]
    return [
        {"id": f"p{number}", "first": word(), "last": word()}
        | {"street": f"{draw.randrange(1, 99)} {word()} Road", "town": draw.choice(towns)}
        | {"dob": date(1950, 1, 1) + timedelta(draw.randrange(18_000))}
        for number in range(count)
    ]


def with_typos(rows):
    return [p | {"last": p["last"][:-1], "street": p["street"].replace("Road", "Rd")} for p in rows]
