"""Users' own encoders: their vectors beside sentence-transformers', and what a few labels add."""

import json
from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from indexer.arrays import unit_rows
from scorer.encoders import embeddings, open_encoder
from scorer.encoders.published import describe_encoder
from scorer.evaluation.metrics import auc, pearson
from scorer.files.sources import DataSet
from scorer.training.fitting import fit
from tools.benchmark.context import Context, output_of
from tools.markdown import markdown

_FAMILIES = {
    "intfloat/e5-small-v2": "BERT",
    "sentence-transformers/all-distilroberta-v1": "RoBERTa",
    "FacebookAI/xlm-roberta-base": "XLM-R",
    "sentence-transformers/all-mpnet-base-v2": "MPNet",
}
_TRAINED = {"intfloat/e5-small-v2": "query: ", "sentence-transformers/all-distilroberta-v1": None}
_LABELS = 300


def agreement(context: Context) -> Iterator[str]:
    """Users' encoders, beside sentence-transformers.

    Each encoder reads 101 texts in three languages. The figure is the lowest cosine between our
    vector and that of sentence-transformers. The last column shows what rounding to 8 bits would
    cost on the English texts, which is why users' encoders are not rounded.
    """
    counts = {"stsb/dev": 60, "languages/stsb-mt/de.dev": 20, "languages/stsb-mt/zh.dev": 20}
    pairs = [
        p for name, n in counts.items() for p in _sample(context.gold.read(f"{name}.tsv"), n).pairs
    ]
    texts = [" ".join(first.split()) for first, _ in pairs]
    texts.append(" ".join(texts[:18]))  # longer than the shipped encoders' window
    (path := context.scratch / "texts.json").write_text(json.dumps(texts))
    rows = []
    for name, family in _FAMILIES.items():
        spec = describe_encoder(name)
        command = context.other_peer("vectors_peer.py", name, spec.revision, str(path))
        peer = json.loads(output_of(command))
        expected, encoder = unit_rows(np.array(peer)), open_encoder(spec)
        exact = embeddings(encoder, texts)
        del encoder
        rounded = embeddings(open_encoder(replace(spec, modules=None)), texts[:60])
        worst = (np.sum(its * expected[: len(its)], axis=1).min() for its in (exact, rounded))
        rows.append([name, family, *(f"{cosine:.5f}" for cosine in worst)])
    yield markdown(["Encoder", "Family", "Lowest cosine", "In 8 bits"], rows)


def few_labels(context: Context) -> Iterator[str]:
    """Training with a user's encoder.

    Each sample has 600 pairs. A model learns from one half and is tested on the other, and the
    figures are the means of both ways round. The settings are those of `default`, and none was
    chosen on these runs.
    """
    gold, rows = context.gold, []
    sets = {
        "STS Benchmark dev": gold.read("stsb/dev.tsv"),
        "SICK": gold.read("sick/train.tsv"),
        "Tweets": gold.read("sts/2014/tweet-news.test.tsv"),
        "Quora": gold.quora[1],
    }
    for name, prompt in _TRAINED.items():
        system = replace(context.system, encoder=describe_encoder(name, prompt))
        for title, data in sets.items():
            examples = context.tables.examples(system, [_sample(data, 2 * _LABELS)])
            halves = [examples.take(half) for half in np.arange(2 * _LABELS).reshape(2, -1)]
            metric = auc if len(set(data.labels)) == 2 else pearson
            column = examples.names.index("embedding.cosine")
            before = np.mean([metric(half.table[:, column], half.labels) for half in halves])
            after = np.mean(
                [metric(b.scores(fit(system, a)), b.labels) for a, b in (halves, halves[::-1])]
            )
            rows.append(
                [name.partition("/")[2], title, metric.__name__, f"{before:.3f}", f"{after:.3f}"]
            )
    yield markdown(["Encoder", "Set", "Measure", "Its cosine", f"After {_LABELS} labels"], rows)


def _sample(data: DataSet, count: int) -> DataSet:
    rows = np.random.default_rng(0).permutation(len(data.pairs))[:count]
    labels = data.labels[rows] / data.labels.max() * 5
    return replace(data, pairs=[data.pairs[row] for row in rows], labels=labels)
