"""Texts written for these tests."""

import itertools
import json
import random

from indexer.stores import store_at

ARTICLES = {
    "Guitar": "A guitar is an instrument with six strings. Players strum or pluck the strings.",
    "Violin": "A violin is an instrument with four strings, played with a bow in an orchestra.",
    "Orchestra": "An orchestra is a group of musicians who play instruments led by a conductor.",
    "Dog": "A dog is a pet. Dogs bark, chase cats and guard the house. A young dog is a puppy.",
    "Cat": "A cat is a pet that purrs and hunts mice. A young cat is a kitten.",
    "River": "A river carries water from the mountains to the sea. Boats travel on rivers.",
    "Bread": "Bread is baked in an oven from flour, water and yeast.",
}

SENTENCES = [
    "A man is playing a guitar.",
    "Someone strums an instrument.",
    "The invoice is overdue.",
    "Tulips open in April.",
    "How do I reset my password?",
    "I can't sign in to my account",
    "Ship 12 crates on 3 May",
    "The valve is not sealed.",
    "Café prices rose 4.5% in Zürich",
    "oak desk, 120cm",
]

_WHO = ["The nurse", "A farmer", "The pilot", "My neighbour", "The chef", "A student"]
_DOES = ["cleaned", "sold", "painted", "repaired", "borrowed"]
_WHAT = ["the bicycle", "a table", "the boat", "an oven", "the piano", "a ladder"]
_WHEN = ["on Monday", "on Friday", "last winter", "this morning"]


def pairs_matched_by_time(count, seed=0):
    """Rows of (text, text, 0 or 1) by a rule no general model knows: only the time matters."""
    chance = random.Random(seed)
    events = [" ".join(parts) for parts in itertools.product(_WHO, _DOES, _WHAT)]
    rows = []
    for number in range(count):
        first, second = chance.sample(events, 2)
        when, other = chance.sample(_WHEN, 2)
        label = number % 2
        rows.append((f"{first} {when}.", f"{second} {when if label else other}.", label))
    return rows


def long_text(words, seed=0):
    """Varied sentences, with exactly this many words."""
    chance = random.Random(seed)
    text = []
    while len(text) < words:
        text += f"{' '.join(map(chance.choice, (_WHO, _DOES, _WHAT, _WHEN)))}.".split()
    return " ".join(text[:words])


def write_tsv(path, rows):
    """In the benchmarks' form: label, text, text, and no header."""
    path.write_text("".join(f"{label}\t{a}\t{b}\n" for a, b, label in rows), encoding="utf-8")
    return path


def write_corpus(path, texts):
    path.write_text("".join(json.dumps({"text": text}) + "\n" for text in texts))
    return path


def random_texts(count, seed=0):
    chance = random.Random(seed)
    vocabulary = [f"w{number}" for number in range(300)]
    odds = [1 / rank for rank in range(1, 301)]
    return [
        " ".join(chance.choices(vocabulary, odds, k=chance.randint(3, 90))) for _ in range(count)
    ]


def titles_for(store, *terms):
    knowledge = store_at(store).knowledge_base()
    return knowledge.titles(knowledge.concepts([terms])[0].articles)


REQUESTS = {
    "password": [
        "I forgot my password",
        "How do I reset my password?",
        "My password no longer works",
        "Please send me a link to change my password",
        "I cannot log in, it says wrong password",
    ],
    "delivery": [
        "Where is my parcel?",
        "My parcel has not arrived yet",
        "When will the parcel be delivered?",
        "The courier lost my package",
        "Can I track the delivery of my parcel?",
    ],
    "refund": [
        "I want a refund",
        "How long does a refund take?",
        "Please refund my money",
        "Can I get my money back?",
        "The refund has not reached my account",
    ],
}
OFF_TOPIC = "Jupiter has dozens of icy moons"


GERMAN_ARTICLES = {
    "Haus": "Ein Haus ist ein Gebäude, in dem Menschen wohnen. Häuser haben Dächer und Türen.",
    "Hund": "Der Hund ist ein Haustier. Hunde bellen, und sie bewachen den Hof für den Bauern.",
    "Baum": "Ein Baum ist eine Pflanze mit einem Stamm. Die Bäume im Wald tragen Blätter.",
    "Gitarre": "Die Gitarre ist ein Instrument. Ihre Saiten werden mit den Fingern gezupft.",
}


CROWDED_REQUESTS = [
    f"{asking} {thing}"
    for things in (
        ("my pay", "my pay this month", "my pay for last week", "my pay after tax"),
        ("my salary", "my salary at work", "my yearly salary", "my salary before tax"),
        ("my wages", "my wages today", "my hourly wages", "my wages for the night shift"),
    )
    for thing in things
    for asking in ("what is", "tell me", "show me")
]
"""Three crowds that are near each other."""
