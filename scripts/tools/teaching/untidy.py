"""Texts as real lists have them: typed in haste, posted with links, or naming a product."""

import random
import string
from collections.abc import Callable

import numpy as np

from indexer.text.stop_words import STOP_WORDS
from scorer.files.sources import DataSet

_SAME, _SIBLING, _OTHER = 4.6, 2.4, 1.2
"""Grades by construction: one product, another model of it, and another product of its brand."""
_BRANDS = "Sony Bosch Canon Lenovo Philips Makita Anker Dell Garmin Acme Norvik Tefal".split()
_PRODUCTS = (
    "wireless headphones, cordless drill, laser printer, gaming laptop, air fryer, power bank, "
    "4K monitor, GPS watch, robot vacuum, coffee maker, USB hub, digital camera, office chair, "
    "electric kettle, soundbar, router"
).split(", ")
_EXTRAS = "black|white|(new)|- free shipping|refurbished|w/ case|silver|UK plug|genuine".split("|")


def with_typos(text: str, chance: random.Random) -> str:
    def mistyped(word: str) -> str:
        if len(word) < 5 or not word.isalpha() or chance.random() > 0.35:
            return word
        at = chance.randrange(1, len(word) - 1)
        middle = chance.choice([word[at + 1] + word[at], word[at + 1], word[at] * 2 + word[at + 1]])
        return word[:at] + middle + word[at + 2 :]

    return " ".join(map(mistyped, text.split()))


def as_post(text: str, chance: random.Random) -> str:
    code = "".join(chance.choices(string.ascii_letters + string.digits, k=8))
    tag = chance.choice(["#news", "#help", "lol", "pls", "thx", "!!", "omg", ""])
    return f"{chance.choice(['RT ', ''])}@user{code[:4]} {text} {tag} https://example.com/{code}"


def as_fragment(text: str, chance: random.Random) -> str:
    dropped = STOP_WORDS - {"no", "not", "never", "without"}
    kept = " ".join(word for word in text.rstrip(".?").split() if word.lower() not in dropped)
    return chance.choice([str.lower, str.upper, str.title])(kept or text)


NOISES: dict[str, Callable[[str, random.Random], str]] = {
    "typos": with_typos,
    "posts": as_post,
    "fragments": as_fragment,
}


def noisy(data: DataSet, noise: str, chance: random.Random) -> DataSet:
    """The same labels, with one text of each pair made untidy."""
    pairs = [(first, NOISES[noise](second, chance)) for first, second in data.pairs]
    return DataSet(noise, pairs, data.labels)


def products(
    count: int, chance: random.Random, brands: list[str] = _BRANDS, kinds: list[str] = _PRODUCTS
) -> DataSet:
    def model() -> tuple[str, str]:
        letters = "".join(chance.choices(string.ascii_uppercase, k=chance.randint(1, 3)))
        return letters, str(chance.randint(10, 9000))

    def listing(brand: str, code: tuple[str, str], kind: str) -> str:
        name = chance.choice(["", "-", " "]).join(code)
        parts = chance.choice([[brand, name, kind], [brand, kind, name], [f"{kind},", brand, name]])
        text = " ".join([*parts, *chance.sample(_EXTRAS, chance.randint(0, 1))])
        return chance.choice([text, text.lower(), text.upper(), text.title()])

    pairs, labels = [], []
    for _ in range(count):
        brand, code, kind = chance.choice(brands), model(), chance.choice(kinds)
        label = chance.choice([_SAME, _SAME, _SIBLING, _SIBLING, _OTHER])
        other = {
            _SAME: (code, kind),
            _SIBLING: ((code[0], str(int(code[1]) + chance.choice([1, 10, 100]))), kind),
            _OTHER: (model(), chance.choice([other for other in kinds if other != kind])),
        }[label]
        pairs.append((listing(brand, code, kind), listing(brand, *other)))
        labels.append(label)
    return DataSet("products", pairs, np.array(labels))
