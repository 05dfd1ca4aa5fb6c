"""`compare` on real articles with edits planted in them, and on cases with known results."""

import gzip
import json
import random
import textwrap
import time
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from itertools import islice, zip_longest
from pathlib import Path
from typing import Any

from scorer import Change, Scorer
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


def planted(context: Context) -> Iterator[str]:
    """Edits planted in documents.

    The edits are held-out pairs of sentences, from sources whose training files the judge learnt
    from. They are planted in ten Wikipedia texts of 4,000 words: one sentence of each pair in the
    old version, and the other in the new. Two paragraphs of each text are also moved, and every
    line is rewrapped.

    Every refutation and every detail taken out should be reported as a change of meaning, and no
    rewording should. But people grade a pair 4.5 even when one side has a small detail more, such
    as "a young boy" for "a boy", and `compare` reports such a detail on purpose.
    """
    yield from _planted(context, _edits(context))


def revisions(context: Context, part: str = "test") -> Iterator[str]:
    """Authors' own edits planted in documents.

    The edits are from arXiv papers, and people labelled each as changing the content or only the
    wording. Only the first kind should be reported as a change of meaning. Settings were chosen on
    other pairs of that set, and the judge learnt from those too.

    The edits are planted in ten Wikipedia texts of 4,000 words: one sentence of each pair in the
    old version, and the other in the new. Two paragraphs of each text are also moved, and every
    line is rewrapped.
    """
    lines = (DATA / "gold" / "rewrites" / f"arxiv.{part}.tsv").read_text("utf-8").splitlines()
    rows = [line.split("\t") for line in lines]
    edits = {
        f"arXiv: `{wanted}`": [(a, b) for kind, a, b in rows if kind == wanted]
        for wanted in ("content", "wording")
    }
    yield from _planted(context, edits)


def cases(context: Context) -> Iterator[str]:
    """Pairs of files with known changes.

    The expected results are model-labelled. The files were in view while the readers were written,
    so this is a check against regressions, and no guide to new files.
    """
    folder = DATA.parent / "cases" / "documents"
    lines = (folder / "expected.jsonl").read_text("utf-8").splitlines()
    failed = [
        its["name"] for its in map(json.loads, lines) if not is_right(context.scorer, folder, its)
    ]
    yield f"{len(lines) - len(failed)} of {len(lines)} cases are right. {' '.join(failed)}".strip()


def is_right(scorer: Scorer, folder: Path, case: dict[str, Any]) -> bool:
    found = scorer.compare(*(folder / name for name in case["command"][1:]))
    texts = [f"{its.text1}\n{its.text2}" for its in found.changes if its.kind in OF_MEANING]
    must, must_not = (
        [any(words in text for text in texts) for words in case["expect"][key]]
        for key in ("must", "must_not")
    )
    return all(must) and not any(must_not)


def _planted(context: Context, edits: Mapping[str, Sequence[Pair]]) -> Iterator[str]:
    chance, paragraphs = random.Random(0), _paragraphs()
    reported, unpaired, tally = Counter[str](), Counter[str](), Counter[str]()
    for document in range(_DOCUMENTS):
        source = [(pair, name) for name in edits for pair in edits[name][document::_DOCUMENTS]]
        pairs = [pair for pair, _ in source]
        old, new, moved = _versions(_taken(paragraphs, _WORDS), pairs, chance)
        found = context.scorer.compare_texts(old, new)
        edited = [its for its in found.changes if its.text1 != its.text2]
        for pair, name in source:
            own = [its for its in edited if _is_of(its, pair)]
            reported[name] += any(its.kind in OF_MEANING for its in own)
            unpaired[name] += any(not (its.text1 and its.text2) for its in own)
        for change in found.changes:
            if not change.is_moved and not any(_is_of(change, pair) for pair in pairs):
                tally["false"] += change.kind in OF_MEANING
        tally["untouched"] += found.sentences[0] - len(source)
        for text in moved:
            kinds = {
                its.kind for its in found.changes if its.is_moved and its.text1.endswith(text[-40:])
            }
            tally["found"] += bool(kinds)
            tally["harmless"] += kinds == {Kind.MOVED}
    rows = [
        [name, len(pairs), *(f"{its[name] / len(pairs):.1%}" for its in (reported, unpaired))]
        for name, pairs in edits.items()
    ]
    yield markdown(["Planted", "Edits", "A change of meaning", "Among those, not paired"], rows)
    yield (
        f"{tally['found']} of {_MOVES * _DOCUMENTS} moved paragraphs were reported, "
        f"{tally['harmless']} of them as `moved`. Of {tally['untouched']:,} other sentences, all "
        f"rewrapped, {tally['false']} were reported as a change of meaning."
    )


def _is_of(change: Change, pair: Pair) -> bool:
    """A planted text may be cut in two, or joined with the sentence after it."""
    sides = zip((change.text1, change.text2), map(tidy, pair), strict=True)
    return any(text and (text in its or its in text) for text, its in sides)


def speed(context: Context) -> Iterator[str]:
    """Speed of `compare`.

    Edits are planted in Wikipedia text of each length. The figure is processor time, as a share of
    the time to score 1,000 pairs of STS Benchmark.
    """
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
        "Refutations": _labelled("refutations", "contradiction"),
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
    moved = chance.sample([at for at in prose if old[at] == new[at]] or prose, _MOVES)
    order = sorted(range(len(new)), key=lambda at: (at + len(new) / 2 * (at in moved)) % len(new))
    wrapped = (
        textwrap.fill(new[at], 72, break_long_words=False, break_on_hyphens=False) for at in order
    )
    return "\n\n".join(old), "\n\n".join(wrapped), [old[at] for at in moved]
