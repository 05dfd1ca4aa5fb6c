"""All that the judge learns from, by source, and the sets that its settings are chosen on."""

import random
import re
from collections.abc import Iterator, Mapping, Sequence
from itertools import islice

import spacy

from indexer.lexicon import Lexicon
from indexer.text.annotation import MODEL
from tools.gold import ARTICLES, Gold
from tools.judge import short_texts
from tools.judge.editing import Words
from tools.judge.generated import distant_pairs, edited_pairs, wikipedia
from tools.judge.held_out import HeldOut, fields
from tools.judge.labels import CONFLICT, NO, RELATIONS, SAME, YES, Example, Label
from tools.judge.public import graded, graded_sets, labelled_sets
from tools.judge.requests import neighbours, request_pairs, training_requests
from tools.judge.statuses import states, statuses
from tools.teaching.everyday import everyday
from tools.teaching.untidy import with_typos

Sets = dict[str, list[Example]]

_ARTICLES, _DISTANT, _SHORT = 12000, 5000, 3000
_TO_EDIT = {"quora": 3500, "paws": 2000, "asset": 2000, "jfleg": 800, "clinc150": 2000}
_TO_EDIT |= {"everyday": 1000, "images": 500, "headlines": 500, "snli-counterfactual": 1000}
_UNTIDY_SHARE = 0.15


def lessons(gold: Gold, lexicon: Lexicon) -> Sets:
    """The names of generated sets start with `made/`."""
    chance, held, parser = random.Random(0), HeldOut.of(gold), spacy.load(MODEL)
    sets = graded_sets(gold, held) | labelled_sets(gold, held, chance)
    sets["clinc150"] = list(request_pairs(training_requests(gold, held), parser))
    sets["everyday"] = [e for e in _everyday() if not held.has_text(e.first, e.second)]

    titles, articles = wikipedia(ARTICLES)
    paraphrases = dict(_paraphrases(sets, chance))
    texts = [*paraphrases, *map(chance.choice, chance.sample(articles, _ARTICLES))]
    texts = [text for text in dict.fromkeys(texts) if text and not held.has_text(text)]
    docs = list(parser.pipe(chance.sample(texts, len(texts))))
    partners = {text: other for text, other in paraphrases.items() if other}
    words = Words(docs, lexicon)
    made = edited_pairs(docs, partners, words, chance) | {
        "statuses": list(islice(statuses(docs, words, chance), _SHORT)),
        "states": list(islice(states(docs), _SHORT)),
        "listings": list(short_texts.listings(titles, _SHORT, chance)),
        "distant": list(distant_pairs(chance.sample(articles, _DISTANT), chance)),
        "forms": list(short_texts.forms(_SHORT, chance)),
        "job titles": list(short_texts.job_titles(_SHORT, chance)),
        "sibling titles": list(short_texts.sibling_titles(titles, _SHORT, chance)),
        "copies": [Example(doc.text, doc.text, graded(5)) for doc in docs[:1000]],
    }
    for kind, examples in made.items():
        sets[f"made/{kind}"] = [e for e in examples if not held.has_text(e.first, e.second)]

    for name, examples in sets.items():
        copies = [_untidy(e, chance) for e in examples if chance.random() < _UNTIDY_SHARE]
        # Otherwise the judge could tell these sets by their spaces, and keep their lessons to them.
        if name in ("paws", "jfleg", "arxiv"):
            copies += [Example(_joined(e.first), _joined(e.second), e.label) for e in examples]
        examples += [e for e in copies if not held.has_pair(e.first, e.second)]
    held.refuse((e.first, e.second) for examples in sets.values() for e in examples)
    return sets


def checks(gold: Gold) -> Sets:
    """The two sets that may guide settings, and are never learnt from."""
    dev = gold.read("stsb/dev.tsv")
    rows = [row for row in fields(gold.folder / "lists/clinc150.val.tsv") if row[0] != "oos"]
    return {
        "stsb/dev": [Example(*p, graded(g)) for p, g in zip(dev.pairs, dev.labels, strict=True)],
        "clinc150.val": list(intent_pairs(rows)),
    }


def intent_pairs(rows: Sequence[Sequence[str]]) -> Iterator[Example]:
    for one, other in neighbours(rows, within=1):
        match = YES if rows[one][0] == rows[other][0] else NO
        yield Example(rows[one][1], rows[other][1], Label((0, 5), match, RELATIONS))


def _everyday() -> Iterator[Example]:
    """That set grades its contradictions 2, and its other differences just under 2."""
    data = everyday()
    same, other = SAME._replace(grade=(4.3, 5)), Label((1, 3.3), NO, ("conflict", "different"))
    for pair, grade in zip(data.pairs, data.labels, strict=True):
        yield Example(*pair, same if grade > 4 else CONFLICT if grade == 2 else other)


def _paraphrases(
    sets: Mapping[str, list[Example]], chance: random.Random
) -> Iterator[tuple[str, str]]:
    """Texts to edit, each with a paraphrase of it, or with "" if none is known."""
    for name, count in _TO_EDIT.items():
        matches_first = sorted(
            chance.sample(sets[name], len(sets[name])), key=lambda e: e.label.match[0] < 0.5
        )
        for first, second, label in matches_first[:count]:
            yield _joined(second), _joined(first) if label.match[0] >= 0.5 else ""


def _joined(tokenised: str) -> str:
    return re.sub(r" (?=[,.;:?!)%]|'s\b|n't\b)|(?<=\() ", "", tokenised).strip()


def _untidy(example: Example, chance: random.Random) -> Example:
    """As typed in haste, which changes no label."""
    first, second, label = example
    way = chance.random()
    if way < 0.35:
        return Example(first.lower().rstrip(".?"), second.lower().rstrip(".?"), label)
    hasty = str.lower if way < 0.7 else lambda text: with_typos(text, chance)
    if chance.random() < 0.5:
        return Example(hasty(first).rstrip("."), second, label)
    return Example(first, hasty(second).rstrip("."), label)
