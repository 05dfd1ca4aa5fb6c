"""What a German knowledge base adds to the multilingual encoder, and to the model built on it."""

from collections.abc import Iterator
from functools import partial

import numpy as np

from indexer import build_index
from indexer.arrays import Array
from scorer import Scorer
from scorer.encoders import MULTILINGUAL, open_encoder
from scorer.evaluation.baseline import plain_cosines
from scorer.evaluation.metrics import bootstrap_interval, pearson
from scorer.systems import System
from tools.benchmark.context import Context
from tools.gold import DATA
from tools.markdown import markdown
from tools.tables import Tables

_ARTICLES = DATA / "wikipedia" / "other-languages" / "dewiki.jsonl.gz"
_SYSTEM = {"name": "concepts", "features": ["esa", "distributional"], "learner": {"name": "kernel"}}
_COLUMNS = {"ESA": "esa.cosine", "LSA": "distributional.lsa_cosine"}
_SHARES = np.linspace(0, 1, 21)


def german(context: Context) -> Iterator[str]:
    """What a German knowledge base adds.

    725 German articles are indexed, once as German and once as if they were English. The ESA or LSA
    cosine is then mixed into a score, with the share that is best on the German STS Benchmark dev.
    The figures are Pearson's correlation on its test set, and the brackets hold a 95% interval for
    the gain. So small a corpus can show that the job works, but not how much a whole Wikipedia
    would help.
    """
    dev, test = (context.gold.read(f"languages/stsb-mt/de.{part}.tsv") for part in ("dev", "test"))
    pairs, labels, cut = [*dev.pairs, *test.pairs], test.labels, len(dev.pairs)
    results = Scorer.load("multilingual").score_pairs(pairs)
    bases = {
        "The encoder's cosine": plain_cosines(open_encoder(MULTILINGUAL), pairs),
        "`multilingual`": np.array([result.score for result in results]) / 5,
    }
    rows = [["Nothing", "", *(f"{pearson(its[cut:], labels):.3f}" for its in bases.values())]]

    def added(base: Array, column: Array) -> str:
        mixes = [(1 - share) * base + share * column for share in _SHARES]
        best = int(np.argmax([pearson(mix[:cut], dev.labels) for mix in mixes]))
        gain = partial(_gain, base[cut:], mixes[best][cut:], labels)
        low, high = bootstrap_interval(gain, len(labels))
        return f"{pearson(mixes[best][cut:], labels):.3f} ({low:+.3f} to {high:+.3f})"

    for code in ("de", "en"):
        report = build_index(_ARTICLES, context.scratch / code, language=code)
        yield f"`{code}`: {report.manifest.articles} articles, {report.manifest.terms:,} terms."
        examples = Tables(report.store).examples(System.from_dict(_SYSTEM), [dev, test])
        for name, feature in _COLUMNS.items():
            column = examples.table[:, examples.names.index(feature)]
            alone = f"{pearson(column[cut:], labels):.3f}"
            both = (added(base, column) for base in bases.values())
            rows.append([f"{name}, `--language {code}`", alone, *both])
    yield markdown(["Added", "Alone", *bases], rows)


def _gain(before: Array, after: Array, labels: Array, rows: Array) -> float:
    return pearson(after[rows], labels[rows]) - pearson(before[rows], labels[rows])
