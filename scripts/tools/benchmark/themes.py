"""`groups` and `classify`, beside scikit-learn on the same encoder's vectors."""

import gzip
import json
import random
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import islice

import numpy as np
from pandas import DataFrame
from sklearn.cluster import HDBSCAN, KMeans
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import adjusted_rand_score

from indexer.arrays import Array
from scorer.themes import CONFIDENCE
from tools.benchmark.context import SAMESENSE, Context
from tools.benchmark.processes import cost_of
from tools.gold import ARTICLES, DATA
from tools.markdown import markdown

Labelled = list[tuple[str, str]]
"""Each text's label, and the text."""

_OUT_OF_SCOPE = "oos"
_SHOTS, _DRAWS = 5, 3
_LARGE = 100_000


def groups(context: Context) -> Iterator[str]:
    """Finding themes.

    The figure is the adjusted Rand index, which is 1 for the true themes and 0 for chance. A row in
    no group counts as a group of its own. The peers are scikit-learn's, on the all-MiniLM-L6-v2
    vectors that `samesense vectors` gives. k-means is the mean of three seeds.

    clinc150 is a list of requests to an assistant, with 150 intents. Its `oos` rows have no intent,
    and are left out. Settings were chosen on clinc150's train and validation parts, on other
    pupils' answers and other articles than these, and on a mix of SemEval sources.
    """
    test = _clinc("test")
    rows = []
    for name, labelled in {"clinc150 test": _in_scope(test), **_other_lists()}.items():
        labels, texts = zip(*labelled, strict=True)
        count, vectors = len(set(labels)), context.scorer.vectors(texts).matrix
        means = [KMeans(count, random_state=seed).fit_predict(vectors) for seed in range(_DRAWS)]
        dense = HDBSCAN(copy=True, algorithm="brute").fit_predict(vectors)
        found, told = (context.scorer.groups(texts, its) for its in (None, count))
        indices = [
            np.mean([_rand(labels, its) for its in means]),
            _rand(labels, [None if group < 0 else group for group in dense]),
            *(_rand(labels, [row.group for row in its.rows]) for its in (found, told)),
        ]
        sizes = f"{len(texts):,}", count, len(found.themes)
        rows.append([name, *sizes, *(f"{index:.3f}" for index in indices)])
    methods = ["k-means, told the count", "HDBSCAN", "`groups`", "`groups --count`"]
    yield markdown(["List", "Rows", "True themes", "Found", *methods], rows)


def classify(context: Context) -> Iterator[str]:
    """Labels from five examples.

    Each method learns from 5 examples of each label, and the figures are the means of three draws.
    The peers are scikit-learn's, on the all-MiniLM-L6-v2 vectors that `samesense vectors` gives.
    The first three columns are accuracy with no threshold. The calibration error is the mean gap
    between confidence and accuracy, over ten bands of confidence.

    Only clinc150's labels have names that help; the others are numbers. Its `oos` rows should get
    no label, and are counted apart. Settings were chosen on clinc150's train and validation parts,
    on other pupils' answers and other articles than these, and on a mix of SemEval sources.
    """
    rows = []
    lists = {"clinc150 test": (_in_scope(_clinc("train")), _clinc("test"))}
    for name, (pool, test) in (lists | {k: (v, v) for k, v in _other_lists().items()}).items():
        vectors = context.scorer.vectors([text for _, text in test]).matrix
        draws = [_one_draw(context, pool, test, vectors, seed) for seed in range(_DRAWS)]
        means = np.mean(draws, axis=0)
        rows.append([name, *("" if np.isnan(mean) else f"{mean:.3f}" for mean in means)])
    accuracies = ["Logistic regression", "The same, C=100", "`classify`"]
    trust = ["Calibration error", "Labelled", "Right, of those", "`oos` rejected"]
    yield markdown(["List", *accuracies, *trust], rows)


def at_scale(context: Context) -> Iterator[str]:
    """Themes and labels for 100,000 rows.

    The rows are different texts of up to four words, drawn from clinc150's requests. They are short
    so that the encoder's time does not hide the rest, and longer texts take longer. `groups` also
    draws its map, and `classify` has 750 examples.
    """
    chance, train = random.Random(0), _in_scope(_clinc("train"))
    texts: set[str] = set()
    while len(texts) < _LARGE:
        words = chance.choice(train)[1].split()
        kept = sorted(chance.sample(range(len(words)), min(4, len(words))))
        texts.add(" ".join(words[at] for at in kept))
    large, examples = (str(context.scratch / name) for name in ("large.csv", "examples.csv"))
    DataFrame({"text": sorted(texts)}).to_csv(large, index=False)
    DataFrame(_examples(train, 0), columns=["label", "text"]).to_csv(examples, index=False)
    output, page = (str(context.scratch / name) for name in ("out.csv", "map.html"))
    rows = []
    for command in (["groups", large, "--html", page], ["classify", examples, "--input", large]):
        cost = cost_of([*SAMESENSE, *command, "--output", output], interval=0.1)
        rows.append(
            [f"`{command[0]}`", f"{cost.processor_seconds:.0f} s", f"{cost.megabytes:,.0f} MB"]
        )
    yield markdown([f"{_LARGE:,} rows", "Processor time", "Peak memory"], rows)


def _one_draw(
    context: Context, pool: Labelled, test: Labelled, vectors: Array, seed: int
) -> list[float]:
    examples = _examples(pool, seed)
    labels, texts = zip(*examples, strict=True)
    unseen = [at for at, (_, text) in enumerate(test) if text not in texts]
    truth = np.array([test[at][0] for at in unseen])
    in_scope, known = truth != _OUT_OF_SCOPE, context.scorer.vectors(texts).matrix
    peers = (LogisticRegression(C=c).fit(known, labels).predict(vectors[unseen]) for c in (1, 100))
    table = [{"label": label, "text": text} for label, text in examples]
    found = context.scorer.classify(table, [test[at][1] for at in unseen]).rows
    confidence = np.array([row.confidence for row in found])
    is_right = (np.array([row.guess for row in found]) == truth)[in_scope]
    is_labelled = confidence >= CONFIDENCE
    bins = np.minimum(confidence[in_scope] * 10, 9).astype(int)
    return [
        *(np.mean((guesses == truth)[in_scope]) for guesses in peers),
        is_right.mean(),
        np.abs(np.bincount(bins, confidence[in_scope] - is_right)).sum() / len(bins),
        is_labelled[in_scope].mean(),
        is_right[is_labelled[in_scope]].mean(),
        np.nan if in_scope.all() else 1 - is_labelled[~in_scope].mean(),
    ]


def _rand(labels: Sequence[str], found: Sequence[int | None]) -> float:
    """A row in no group counts as a group of its own."""
    own = [-1 - at if group is None else group for at, group in enumerate(found)]
    return float(adjusted_rand_score(labels, own))


def _examples(pool: Labelled, seed: int) -> Labelled:
    chance, by_label = random.Random(seed), defaultdict(list)
    for row in pool:
        by_label[row[0]].append(row)
    return [row for rows in by_label.values() for row in chance.sample(rows, _SHOTS)]


def _clinc(part: str) -> Labelled:
    return [(label, text) for label, text in _cells(f"lists/clinc150.{part}.tsv")]


def _in_scope(labelled: Labelled) -> Labelled:
    return [row for row in labelled if row[0] != _OUT_OF_SCOPE]


def _other_lists() -> dict[str, Labelled]:
    """No setting was chosen on these rows. Their labels are numbers, which tell nothing."""
    answers = defaultdict(list)
    for _, reference, answer in _cells("conflicts/scientsbank.test.tsv"):
        answers[reference].append(answer)
    with gzip.open(ARTICLES / "enwiki-2015-01.jsonl.gz", "rt", encoding="utf-8") as lines:
        articles = [json.loads(line)["text"] for line in islice(lines, 300)]
    split = [re.findall(r"(?<=\. )[A-Z][^.\n]{40,160}\.", text) for text in articles]
    long = [sentences for sentences in split if len(sentences) >= 60][:24]
    themes = {
        "Pupils' answers, by question": [its[:30] for its in answers.values() if its[20:]][:30],
        "Wikipedia sentences, by article": [its[: 15 * (1 + n % 4)] for n, its in enumerate(long)],
    }
    return {
        name: [(str(number), text) for number, texts in enumerate(lists) for text in texts]
        for name, lists in themes.items()
    }


def _cells(name: str) -> list[list[str]]:
    return [line.split("\t") for line in (DATA / "gold" / name).read_text("utf-8").splitlines()]
