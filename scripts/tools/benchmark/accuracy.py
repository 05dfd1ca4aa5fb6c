"""Accuracy: of the shipped model, on unseen sources, with few labels, and without each group."""

from collections.abc import Collection, Iterator
from dataclasses import replace

import numpy as np

from indexer.arrays import Array
from scorer.metrics import auc, pearson, spearman
from scorer.systems import Model
from scorer.training.fitting import Examples, fit
from tools.benchmark.context import Context
from tools.gold import pair_key, source_of, text_key
from tools.markdown import markdown

FEW_LABELS = 300
_ABLATION_FOLDS = 3


def shipped(context: Context) -> Iterator[str]:
    dev, test, quora, paws = context.gold.held_out
    rows = []
    for name, data, metrics in [
        ("STS Benchmark test", test, (pearson, spearman)),
        ("STS Benchmark dev", dev, (pearson, spearman)),
        ("Quora, held-out quarter", quora, (auc,)),
        ("PAWS, held-out quarter", paws, (auc,)),
    ]:
        scores = np.array([result.score for result in context.scorer.score_pairs(data.pairs)])
        both = context.peer_cosines(data.pairs), scores
        rows += [
            [
                name,
                f"{len(scores):,}",
                metric.__name__,
                *(f"{metric(s, data.labels):.4f}" for s in both),
            ]
            for metric in metrics
        ]
    yield markdown(["Set", "Pairs", "Measure", "Peer", "samesense"], rows)


def left_out_sources(context: Context) -> Iterator[str]:
    examples, sources = _semeval(context)
    cosines = context.semeval_cosines
    rows, gains = [], []
    for source in sorted(set(sources), key=str.lower):
        members = np.flatnonzero(sources == source)
        tested = examples.take(members)
        model = fit(context.system, _without(context, context.training, [source], tested))
        peer, own = (_weighted_pearson(tested, s) for s in (cosines[members], tested.scores(model)))
        gains.append(own - peer)
        rows.append(
            [source, f"{len(members):,}", f"{peer:.3f}", f"{own:.3f}", f"{own - peer:+.3f}"]
        )
    rows += [["**mean**", "", "", "", f"**{np.mean(gains):+.3f}**"]]
    rows += [["**worst**", "", "", "", f"**{min(gains):+.4f}**"]]
    yield markdown(["Source left out", "Pairs", "Peer", "samesense", "Gain"], rows)


def few_labels(context: Context) -> Iterator[str]:
    """What a user gains by training on top of a model that has never seen their kind of text."""
    gold, rows = context.gold, []
    by_name = {data.name: data for data in gold.semeval}
    for data in (
        gold.quora[0],
        gold.paws[0],
        by_name["sts/2015/answers-students.test.tsv"],
        by_name["sts/2014/tweet-news.test.tsv"],
    ):
        sample = np.random.default_rng(0).permutation(len(data.pairs))[: FEW_LABELS + 2000]
        pairs, labels = [data.pairs[row] for row in sample], data.labels[sample]
        examples = context.examples([replace(data, pairs=pairs, labels=labels / labels.max() * 5)])
        base = fit(context.system, _without(context, context.training, [source_of(data)], examples))
        taught, tested = map(examples.take, np.split(np.arange(len(pairs)), [FEW_LABELS]))
        metric = auc if len(set(labels)) == 2 else pearson
        models = base, fit(base, taught), fit(context.system, taught)
        figures = (f"{metric(tested.scores(model), tested.labels):.3f}" for model in models)
        rows.append([source_of(data), metric.__name__, *figures])
    yield markdown(
        ["Domain", "Measure", "Before", f"After {FEW_LABELS} labels", "From scratch"], rows
    )


def ablation(context: Context) -> Iterator[str]:
    semeval, sources = _semeval(context)
    dev = context.examples([context.gold.held_out[0]])
    names = sorted(set(sources))
    rows = []
    for group in (None, *context.system.features):
        training = _dropping(context.training, group)
        model = fit(context.system, training)
        gains = []
        for fold in (names[start::_ABLATION_FOLDS] for start in range(_ABLATION_FOLDS)):
            tested = semeval.take(np.flatnonzero(np.isin(sources, fold)))
            fold_model = fit(context.system, _without(context, training, fold, tested))
            gains += [_gain(context, np.flatnonzero(sources == s), fold_model) for s in fold]
        label = f"without `{group}`" if group else "all groups"
        on_dev = pearson(dev.scores(model), dev.labels)
        rows.append([label, len(training.names), f"{on_dev:.4f}", f"{np.mean(gains):+.4f}"])
    yield markdown(["", "Features", "STS Benchmark dev", "Mean gain on unseen sources"], rows)


def _semeval(context: Context) -> tuple[Examples, Array]:
    """Every SemEval pair, and the source of each."""
    examples = context.semeval
    return examples, np.array(list(map(source_of, context.gold.semeval)))[examples.data_sets]


def _without(
    context: Context, training: Examples, sources: Collection[str], tested: Examples
) -> Examples:
    """The training pairs of other sources that share no text with the tested pairs."""
    is_other = [source_of(data) not in sources for data in context.gold.training]
    texts = {text_key(text) for pair in tested.pairs for text in pair}
    is_new = [texts.isdisjoint(pair_key(pair)) for pair in training.pairs]
    return training.take(np.flatnonzero(np.array(is_other)[training.data_sets] & is_new))


def _dropping(examples: Examples, group: str | None) -> Examples:
    return examples.keeping(lambda name: name.partition(".")[0] != group)


def _gain(context: Context, rows: Array, model: Model) -> float:
    tested, cosines = context.semeval.take(rows), context.semeval_cosines[rows]
    return _weighted_pearson(tested, tested.scores(model)) - _weighted_pearson(tested, cosines)


def _weighted_pearson(tested: Examples, scores: Array) -> float:
    files = [tested.data_sets == number for number in np.unique(tested.data_sets)]
    figures = [pearson(scores[rows], tested.labels[rows]) for rows in files]
    return float(np.average(figures, weights=[rows.sum() for rows in files]))
