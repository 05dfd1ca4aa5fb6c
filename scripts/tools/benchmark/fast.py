"""`fast` beside the peer: its speed, and its accuracy on kinds of text that it has not seen."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import chain

import numpy as np

from indexer.arrays import Array
from indexer.stores import STARTER
from scorer import Scorer
from scorer.evaluation.metrics import auc, pearson
from scorer.systems import System
from scorer.text import Pair
from scorer.training.fitting import fit
from tools.benchmark.context import SAMESENSE, Context
from tools.benchmark.processes import cost_of
from tools.benchmark.records import read_case
from tools.benchmark.speed import alternating, distinct, seconds_of
from tools.benchmark.transfer import folds, gains_over_peer, of_sources, without
from tools.markdown import markdown

_NON_MATCHES = 30
_PEER_STEP = 4


def speed(context: Context) -> Iterator[str]:
    """The speed of `fast`.

    Each side is timed from its start until it has read a file of pairs, scored them and printed the
    results, with all the cores. The pairs are from SemEval, Quora and SICK, and no text is in two
    of them. The peer is sentence-transformers with all-MiniLM-L6-v2, and gives only a cosine.

    `fast` scores the whole file, and its time is the median of three runs. The peer would need
    minutes, so it scores every fourth pair, and in another run a single pair. Its time for the file
    is its start, counted once, and four times the rest. Its memory is that for the quarter.
    """
    gold = context.gold
    sets = [*gold.semeval, gold.read("duplicates/quora.tsv"), gold.read("sick/train.tsv")]
    pairs = distinct(chain(*(data.pairs for data in sets)))
    whole, part, one = (
        str(context.write_pairs(f"every-{step}.jsonl", pairs[::step]))
        for step in (1, _PEER_STEP, len(pairs))
    )
    command = [*SAMESENSE, "score", "--input", whole, "--model", "fast"]
    memory, (own,) = cost_of(command).megabytes, alternating(seconds_of, command)
    peer = cost_of([*context.peer, "score", part], 0.2)
    start = seconds_of([*context.peer, "score", one])
    rates = [len(pairs) / its for its in (start + _PEER_STEP * (peer.seconds - start), own)]
    rows = [
        ["Pairs a second", *(f"{rate:,.0f}" for rate in rates), f"{rates[1] / rates[0]:.1f} times"],
        ["Peak memory", *(f"{its:,.0f} MB" for its in (peer.megabytes, memory)), ""],
    ]
    yield markdown([f"{len(pairs):,} pairs", "Peer", "`fast`", "Ratio"], rows)


def unseen_sources(context: Context) -> Iterator[str]:
    """`fast` on sources left out of training.

    `fast` is fitted again without a third of the SemEval sources at a time. The gain is its
    Pearson's correlation on those sources, less that of the cosine of all-MiniLM-L6-v2. Its static
    encoder is not made again, and has read their sentences, though not their grades.

    ESA needs a query for each text, so `fast` would use it only for a clear gain.
    """
    own, rows = System.named("fast"), []
    variants = {
        "`fast`": own,
        "with LSA": replace(own, features=(*own.features, "quick_lsa")),
        "with ESA": replace(own, features=(*own.features, "esa")),
    }
    for name, system in variants.items():
        labelled, semeval, dev = (
            context.tables.examples(system, data_sets)
            for data_sets in (context.labelled, context.gold.semeval, context.gold.held_out[:1])
        )
        gains: dict[str, float] = {}
        for tested in (of_sources(semeval, fold) for fold in folds(context)):
            gains |= gains_over_peer(context, tested, fit(system, without(labelled, tested)))
        worst = min(gains, key=gains.__getitem__)
        on_dev = pearson(dev.scores(fit(system, labelled)), dev.labels)
        mean = np.mean(list(gains.values()))
        rows.append([name, f"{on_dev:.3f}", f"{mean:+.3f}", f"{gains[worst]:+.3f} ({worst})"])
    yield markdown(["", "STS Benchmark dev", "Mean gain on unseen sources", "Worst"], rows)


def technical(context: Context) -> Iterator[str]:
    """Technical text.

    No model was trained on bug reports. Each pair of duplicate reports stands beside 30 random
    pairs. Each pupil's answer is compared with the teacher's, on topics that the judge did not
    learn from. The peer is the cosine of two all-MiniLM-L6-v2 vectors from sentence-transformers,
    at its defaults.
    """
    answers, grades = context.gold.inferences("scientsbank.test")
    sets = {
        "Titles of Hadoop's bug reports: duplicate or not": _bug_titles(),
        "Answers to science questions: correct or not": (answers, grades == "correct"),
    }
    scorers, rows = [Scorer.load("fast", STARTER), context.scorer], []
    for name, (pairs, is_same) in sets.items():
        own = (np.array([r.score for r in scorer.score_pairs(pairs)]) for scorer in scorers)
        figures = (auc(its, is_same.astype(float)) for its in (context.peer_cosines(pairs), *own))
        rows.append([name, f"{len(pairs):,}", *(f"{figure:.3f}" for figure in figures)])
    yield markdown(["AUC", "Pairs", "Peer", "`fast`", "`default`"], rows)


def _bug_titles() -> tuple[Sequence[Pair], Array]:
    """Each pair of duplicates, and its first report with some others at random."""
    case, random = read_case("bugs-hadoop"), np.random.default_rng(0)
    title_of = dict(zip(case.tables[0].id, case.tables[0].title, strict=True))
    ids = sorted(case.truth)
    non_matches = random.choice(list(title_of), (len(ids), _NON_MATCHES)).tolist()
    ids += [(a, b) for (a, _), its in zip(ids, non_matches, strict=True) for b in its if a != b]
    is_same = [pair in case.truth or pair[::-1] in case.truth for pair in ids]
    return [(title_of[a], title_of[b]) for a, b in ids], np.array(is_same)
