"""The sentences on which the table learns to imitate the transformer. No label is read."""

import gzip
import json
import random
import re
from collections.abc import Iterator
from itertools import chain

from tools.gold import ARTICLES, Gold, text_key

_SENTENCE = re.compile(r"(?:^|(?<=[a-z\d)]\. ))[A-Z][^.\n]{20,160}[a-z\d)]\.(?= [A-Z]|$)", re.M)
_FROM_WIKIPEDIA = 130_000
_LONGEST = 300
"""Characters."""


def teaching_texts(gold: Gold) -> list[str]:
    """None of them is in any pair that figures are reported on."""
    pairs = chain(
        *(data.pairs for data in (*gold.training, gold.quora[0], gold.read("sick/train.tsv"))),
        *(gold.inferences(f"{name}.train")[0] for name in ("inference", "snli-counterfactual")),
    )
    sampled = random.Random(0).sample(list(every_sentence()), _FROM_WIKIPEDIA)
    held = set[str]().union(*gold.forbidden)
    distinct = {text_key(text): text for text in chain(*pairs, sampled) if len(text) <= _LONGEST}
    return [text for key, text in distinct.items() if key and key not in held]


def every_sentence() -> Iterator[str]:
    """Of the Wikipedia articles, in order. Those with an abbreviation in them are left out."""
    for path in sorted(ARTICLES.glob("*.jsonl.gz")):
        with gzip.open(path, "rt", encoding="utf-8") as lines:
            for line in lines:
                yield from _SENTENCE.findall(json.loads(line)["text"])
