"""The shipped models on pairs that they did not learn from."""

import os
import random
from collections.abc import Iterable, Iterator
from dataclasses import replace

import numpy as np

from indexer.arrays import Array
from indexer.stores import STARTER
from scorer.engine.extraction import Extractor
from scorer.evaluation.metrics import auc, pearson, spearman
from scorer.files.sources import DataSet
from scorer.systems import Model
from scorer.training.fitting import Examples, with_document_stage
from tools.aligners.links import agreement
from tools.aligners.shown import shown_links
from tools.benchmark.context import Context
from tools.gold import keep, pair_key, text_key
from tools.markdown import markdown
from tools.tables import Tables
from tools.teaching.untidy import NOISES, noisy, products

_MATCH = 4
_MODELS = ("fast", "default", "precise")
_DOCUMENTS = ("lee50", "clss.paragraph2sentence.test")
_UNSEEN_BRANDS = "Miele Ryobi Epson Asus Breville Jabra Nikon Ortlex".split()
_UNSEEN_PRODUCTS = "angle grinder, label maker, dishwasher, webcam, stand mixer, e-reader".split(
    ", "
)


def shipped(context: Context) -> Iterator[str]:
    """Agreement with people's grades.

    The peer is the cosine of two all-MiniLM-L6-v2 vectors from sentence-transformers, at its
    defaults. No model was trained on these pairs, but the models did learn from other pairs of
    Quora, PAWS and most of STS Benchmark's sources. Features and settings were chosen on STS
    Benchmark dev and on left-out sources, with the test pairs removed. [Sources left out of
    training](sources.md) are the better guide to a new kind of text.

    The second table says how often the 90% interval holds the label.
    """
    dev, test, quora, paws = context.gold.held_out
    models = [Model.load(name) for name in _MODELS]
    rows, trust = [], []
    known = {text_key(text) for data in context.gold.training for p in data.pairs for text in p}
    unseen = keep(test, lambda pair: known.isdisjoint(pair_key(pair)))
    graded = {"STS Benchmark test": test, "Of those, with no sentence seen in training": unseen}
    for name, data in (graded | {"STS Benchmark dev": dev}).items():
        tables = [context.tables.examples(model.system, [data]) for model in models]
        scores = [context.peer_cosines(data.pairs), *map(Examples.scores, tables, models)]
        rows += [
            [
                name,
                f"{len(data.pairs):,}",
                m.__name__,
                *(f"{m(s, data.labels):.4f}" for s in scores),
            ]
            for m in (pearson, spearman)
        ]
        covered = (f"{coverage(*both):.1%}" for both in zip(models, tables, strict=True))
        trust.append([name, *covered])
    for name, data in {"Quora, held-out quarter": quora, "PAWS, held-out quarter": paws}.items():
        rows.append([name, f"{len(data.pairs):,}", "auc", *_aucs(context, data, *models[:2]), ""])
    yield markdown(["Set", "Pairs", "Measure", "Peer", *(f"`{name}`" for name in _MODELS)], rows)
    yield markdown(["Coverage", *(f"`{name}`" for name in _MODELS)], trust)


def documents(context: Context) -> Iterator[str]:
    """Scores of long texts.

    Lee-50 is every pair of 50 news items, and nothing was chosen on it. The other set compares a
    paragraph with a sentence, and the stage that grades long texts learnt from its training file.
    The figures are Pearson's correlation with people's grades. The peer is the cosine of two
    all-MiniLM-L6-v2 vectors from sentence-transformers, at its defaults.

    The model is measured with the starter. If `SAMESENSE_STORE` names a store of the whole corpus,
    it is measured with that too.
    """
    model, rows = Model.load("default"), []
    stores = {"starter": context.tables}
    if full := os.environ.get("SAMESENSE_STORE"):
        stores["full store"] = Tables(full)
    sets = [context.gold.read(f"documents/{name}.tsv") for name in _DOCUMENTS]

    def add(name: str, scores: Iterable[Array]) -> None:
        both = zip(scores, sets, strict=True)
        rows.append([name, *(f"{pearson(its, data.labels):.3f}" for its, data in both)])

    add("Peer", (context.peer_cosines(data.pairs) for data in sets))
    first = replace(model, stages=model.stages[:-1])
    paragraphs = context.tables.examples(model.system, [context.gold.paragraphs])
    is_kept = [not name.startswith(("esa.", "distributional.")) for name in paragraphs.names]
    blind = with_document_stage(first, replace(paragraphs, table=paragraphs.table * is_kept))
    for store, tables in stores.items():
        tested = [tables.examples(model.system, [data]) for data in sets]
        add(f"`default`, {store}", (examples.scores(model) for examples in tested))
        add(f"Its document stage without ESA and LSA, {store}", (e.scores(blind) for e in tested))
        add(f"Without its document stage, {store}", (e.scores(first) for e in tested))
        for name, column in {"ESA": "esa.cosine", "LSA": "distributional.lsa_cosine"}.items():
            add(f"{name} alone, {store}", (e.table[:, e.names.index(column)] for e in tested))
    yield markdown(["Pearson", *_DOCUMENTS], rows)


def coverage(model: Model, tested: Examples) -> float:
    low, high = model.intervals(tested.names, tested.table, tested.scores(model)).T
    return float(np.mean((low <= tested.labels) & (tested.labels <= high)))


def alignment(context: Context) -> Iterator[str]:
    """Word alignment.

    The links that `--explain` shows are compared with the sure links that people drew in the MSR
    RTE test set. Precision and recall are averaged over the pairs.
    """
    pairs = context.gold.alignments("msr-rte.test")
    resources = Extractor.open(context.system, STARTER).resources
    figures = agreement((shown_links(pair, resources) for pair in pairs), pairs)
    yield markdown(
        ["", "Precision", "Recall", "F1"], [["msr-rte.test", *(f"{f:.3f}" for f in figures)]]
    )


def untidy(context: Context) -> Iterator[str]:
    """Untidy text.

    The first rows are pairs of STS Benchmark dev with one text spoilt, where a grade of 4 is a
    match. The last has made-up listings of brands and products that are not in training. The same
    code made some training pairs, so real text will gain less. The peer is the cosine of two
    all-MiniLM-L6-v2 vectors from sentence-transformers, at its defaults.
    """
    chance, dev = random.Random(1), context.gold.held_out[0]
    matches = replace(dev, labels=dev.labels >= _MATCH)
    listings = products(600, chance, _UNSEEN_BRANDS, _UNSEEN_PRODUCTS)
    data_sets = [noisy(_every(matches, 2), noise, chance) for noise in NOISES]
    data_sets.append(replace(listings, labels=listings.labels >= _MATCH))
    models = [Model.load(name) for name in _MODELS[:2]]
    rows = [[data.name, len(data.pairs), *_aucs(context, data, *models)] for data in data_sets]
    yield markdown(["AUC", "Pairs", "Peer", "`fast`", "`default`"], rows)


def _every(data: DataSet, step: int) -> DataSet:
    return DataSet(data.name, data.pairs[::step], data.labels[::step])


def _aucs(context: Context, data: DataSet, *models: Model) -> list[str]:
    own = (context.tables.examples(model.system, [data]).scores(model) for model in models)
    every: list[Array] = [context.peer_cosines(data.pairs), *own]
    return [f"{auc(scores, data.labels.astype(float)):.4f}" for scores in every]
