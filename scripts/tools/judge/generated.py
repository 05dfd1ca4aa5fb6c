"""Pairs that differ by one small edit, labelled by how they were made."""

import gzip
import json
import random
import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

from spacy.tokens import Doc

from tools.judge.changes import Changes
from tools.judge.editing import Words
from tools.judge.labels import NOT_SAME, ON_TOPIC, SAME, UNRELATED, Example
from tools.judge.rewordings import Rewordings

_SENTENCE = re.compile(r"(?<=[a-z]{3}\. )[A-Z][^.\n\"]{25,190}[a-z\d]{3}\.(?= [A-Z])")
_MOST_OF_A_KIND, _CHANGES_A_SENTENCE = 7000, 3


def wikipedia(folder: Path) -> tuple[list[str], list[list[str]]]:
    """Every article's title, and a few sentences of those that have several."""
    titles, sentences = [], []
    for path in sorted(folder.glob("*.jsonl.gz")):
        with gzip.open(path, "rt", encoding="utf-8") as lines:
            for article in map(json.loads, lines):
                titles.append(article["title"])
                if len(found := _SENTENCE.findall(article["text"][:3000])) > 1:
                    sentences.append(found[:4])
    return titles, sentences


def distant_pairs(articles: Sequence[Sequence[str]], chance: random.Random) -> Iterator[Example]:
    """Inference models call such pairs contradictions, and the judge must not."""
    for first, second, *_ in articles:
        if chance.random() < 0.7:
            yield Example(first, second, ON_TOPIC)
        else:
            yield Example(first, chance.choice(articles)[1], UNRELATED)


def edited_pairs(
    docs: Sequence[Doc], paraphrases: Mapping[str, str], words: Words, chance: random.Random
) -> dict[str, list[Example]]:
    """By kind. An edit is often set against a paraphrase, or beside a sentence that stays."""
    changes, rewordings = Changes(words, chance).kinds(), Rewordings(words, chance).kinds()
    made: dict[str, list[Example]] = defaultdict(list)

    def add(kind: str, example: Example) -> None:
        first, second, label = example
        if first.endswith(".") and second.endswith(".") and chance.random() < 0.12:
            frame = chance.choice(["{0} {1}", "{1} {0}", "{1} {0} {2}"])
            beside = [doc.text for doc in chance.choices(docs, k=2)]
            first, second = (frame.format(text, *beside) for text in (first, second))
            label = label._replace(grade=(label.grade[0], max(label.grade[1], 4)))
            label = label._replace(match=(0, 1)) if label.relations == ("more",) else label
        made[kind].append(Example(first, second, label))

    for doc in docs:
        reworded = {k: t for k, edit in rewordings.items() if (t := edit(doc)) and t != doc.text}
        alike = [doc.text, *reworded.values()]
        for kind in sorted(reworded, key=lambda kind: len(made[kind]))[:3]:
            other = chance.choice([doc.text, *(text for text in alike if text != reworded[kind])])
            add(kind, Example(other, reworded[kind], SAME))
        wanted = _CHANGES_A_SENTENCE
        for kind in sorted(changes, key=lambda kind: len(made[kind])):
            edit, label = changes[kind]
            changed = wanted and len(made[kind]) < _MOST_OF_A_KIND and edit(doc)
            if not changed or changed in alike:
                continue
            wanted -= 1
            other = chance.choice([doc.text, *alike])
            if doc.text in paraphrases and "more" not in label.relations and chance.random() < 0.6:
                # People's paraphrases are less exact than ours, so less is known of the result.
                other, label = paraphrases[doc.text], label._replace(relations=NOT_SAME)
            add(kind, Example(other, changed, label))
    return made
