"""Short sentences from Wikipedia."""

import gzip
import json
import re
from itertools import islice

from tools.gold import ARTICLES

_SENTENCE = re.compile(r"(?<=[a-z]\. )[A-Z][^.()\n]{20,90}[a-z]\.(?= [A-Z])")


def wikipedia_sentences(articles_a_file: int | None, each: int) -> list[str]:
    found = []
    for path in sorted(ARTICLES.glob("*.jsonl.gz")):
        with gzip.open(path, "rt", encoding="utf-8") as lines:
            articles = (json.loads(line)["text"] for line in islice(lines, articles_a_file))
            found += [sentence for text in articles for sentence in _SENTENCE.findall(text)[:each]]
    return found
