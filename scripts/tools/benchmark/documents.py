"""`compare` on real articles with edits planted in them, beside a cosine of the edited pairs."""

import gzip
import json
import random
import textwrap
import time
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import islice, zip_longest

import numpy as np

from scorer.decision import Decision, decide
from scorer.documents.changes import OF_MEANING, Kind
from scorer.documents.reading import paragraphs_of
from scorer.documents.sentences import sentences_of
from scorer.text import Pair
from scorer.text.identity import identity
from scorer.text.spans import tidy
from tools.benchmark.context import Context
from tools.gold import ARTICLES, DATA
from tools.markdown import markdown

_DOCUMENTS, _EACH, _WORDS = 10, 15, 4000
_MOVES = 2
_LENIENT = 3.75
_REFUTATIONS = "Refutations"


def planted(context: Context) -> Iterator[str]:
    chance, paragraphs, edits = random.Random(0), _paragraphs(), _edits(context)
    outcomes: dict[str, Counter[str]] = {name: Counter() for name in edits}
    leniently = Counter[str]()
    moves = moves_found = false_alarms = untouched = 0
    for start in range(0, _DOCUMENTS * _EACH, _EACH):
        source = {pair: name for name in edits for pair in edits[name][start : start + _EACH]}
        old, new, moved = _versions(_taken(paragraphs, _WORDS), list(source), chance)
        found = context.scorer.compare_texts(old, new)
        changes = {(change.text1, change.text2): change for change in found.changes}
        for pair, name in source.items():
            change = changes.get(pair)
            outcomes[name][change.kind if change else "unpaired"] += 1
            if change and change.score is not None:
                decision = decide(change.score, change.conflicts, change.warnings, _LENIENT)
                leniently[name] += decision != Decision.MATCH
        texts = {text for pair in source for text in pair}
        others = [c for c in found.changes if texts.isdisjoint((c.text1, c.text2))]
        false_alarms += sum(change.kind in OF_MEANING for change in others)
        untouched += found.sentences[0] - len(source)
        moves += len(moved)
        moves_found += sum(any(c.is_moved and c.text1 in its for c in others) for its in moved)
    cosines = {name: _cosines(context, pairs) for name, pairs in edits.items()}
    caught = outcomes[_REFUTATIONS][Kind.CHANGED] / outcomes[_REFUTATIONS].total()
    cut = np.quantile(cosines[_REFUTATIONS], caught)
    rows = [
        [
            name,
            counts.total(),
            *(f"{counts[its] / counts.total():.1%}" for its in ("changed", "reworded", "unpaired")),
            f"{leniently[name] / counts.total():.1%}",
            f"{np.mean(np.less_equal(cosines[name], cut)):.1%}",
        ]
        for name, counts in outcomes.items()
    ]
    kinds_shown = ["`changed`", "`reworded`", "Not paired", f"`changed` at {_LENIENT}"]
    yield markdown(["Planted", "Edits", *kinds_shown, f"Cosine under {cut:.3f}"], rows)
    yield (
        f"{moves_found} of {moves} moved paragraphs were reported. Of {untouched:,} other "
        f"sentences, all rewrapped, {false_alarms} were reported as a change of meaning."
    )


def speed(context: Context) -> Iterator[str]:
    chance, edits = random.Random(0), _edits(context)
    pairs = _stsb_test(context)[:1000]
    context.scorer.compare_texts("It is warming up.", "It warms up.")
    started = time.process_time()
    list(context.scorer.score_pairs([pair for pair, _ in pairs]))
    unit, rows = time.process_time() - started, []
    mixed = [pair for group in zip_longest(*edits.values()) for pair in group if pair]
    for words, count in [(50_000, 100), (200_000, 100), (50_000, 400)]:
        old, new, _ = _versions(_taken(_paragraphs(), words), mixed[:count], chance)
        started = time.process_time()
        context.scorer.compare_texts(old, new)
        rows.append([f"{words:,}", count, f"{(time.process_time() - started) / unit:.2f}"])
    yield markdown(["Words", "Edits", "Processor time, against scoring 1,000 pairs"], rows)


def _edits(context: Context) -> dict[str, list[Pair]]:
    """Held-out pairs of whole sentences, in which no text comes twice."""
    paws, graded = context.gold.paws[1], _stsb_test(context)
    sources = {
        _REFUTATIONS: _labelled("refutations", "contradiction"),
        "A detail taken out": [
            (a, b) for a, b in _labelled("edits", "entailment") if len(b) < 0.8 * len(a)
        ],
        "Rewordings: STS-B test, graded 5": [pair for pair, grade in graded if grade == 5],
        "STS-B test, 4.5 to under 5": [pair for pair, grade in graded if 4.5 <= grade < 5],
        "Rewordings: PAWS": [p for p, y in zip(paws.pairs, paws.labels, strict=True) if y],
    }
    seen: set[str] = set()
    edits: dict[str, list[Pair]] = {name: [] for name in sources}
    for name, pairs in sources.items():
        for a, b in random.Random(0).sample(pairs, len(pairs)):
            pair, keys = (_as_sentence(a), _as_sentence(b)), {identity(a), identity(b)}
            is_whole = all(_sentences(f"{text} So on.") == [text, "So on."] for text in pair)
            if is_whole and len(keys - seen) == 2 and pair[0] != pair[1]:
                seen |= keys
                edits[name].append(pair)
    return {name: pairs[: _DOCUMENTS * _EACH] for name, pairs in edits.items()}


def _labelled(name: str, wanted: str) -> list[Pair]:
    lines = (DATA / "gold" / "conflicts" / f"{name}.test.tsv").read_text("utf-8").splitlines()
    return [(a, b) for label, a, b in (line.split("\t") for line in lines) if label == wanted]


def _stsb_test(context: Context) -> list[tuple[Pair, float]]:
    data = context.gold.read("stsb/test.tsv")
    return list(zip(data.pairs, data.labels.tolist(), strict=True))


def _as_sentence(text: str) -> str:
    text = tidy(text)
    return text[0].upper() + text[1:] + "." * (text[-1] not in ".!?")


def _sentences(text: str) -> list[str]:
    return [sentence.text for sentence in sentences_of(paragraphs_of(text, "text"))]


def _cosines(context: Context, pairs: Sequence[Pair]) -> list[float]:
    first, second = (context.scorer.vectors(texts).matrix for texts in zip(*pairs, strict=True))
    return list(np.einsum("ij,ij->i", first, second))


def _paragraphs() -> Iterator[str]:
    with gzip.open(ARTICLES / "enwiki-2015-01.jsonl.gz", "rt", encoding="utf-8") as lines:
        for line in lines:
            yield from filter(None, map(tidy, json.loads(line)["text"].split("\n")))


def _taken(paragraphs: Iterator[str], words: int) -> list[str]:
    taken: list[str] = []
    while words > 0:
        taken += islice(paragraphs, 1)
        words -= len(taken[-1].split())
    return taken


def _versions(
    paragraphs: Sequence[str], edits: Sequence[Pair], chance: random.Random
) -> tuple[str, str, list[str]]:
    """Each edit opens a paragraph. The new version is rewrapped, and the paragraphs given moved."""
    old, new = list(paragraphs), list(paragraphs)
    prose = [at for at, text in enumerate(paragraphs) if text[0].isupper() and len(text) > 100]
    for before, after in edits:
        at = chance.choice(prose)
        old[at], new[at] = f"{before} {old[at]}", f"{after} {new[at]}"
    moved = chance.sample(prose, _MOVES)
    order = sorted(range(len(new)), key=lambda at: (at + len(new) / 2 * (at in moved)) % len(new))
    wrapped = (
        textwrap.fill(new[at], 72, break_long_words=False, break_on_hyphens=False) for at in order
    )
    return "\n\n".join(old), "\n\n".join(wrapped), [old[at] for at in moved]
