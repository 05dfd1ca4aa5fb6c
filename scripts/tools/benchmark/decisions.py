"""Which pairs `dedupe` would merge, beside cosine at its best cut and the judge alone."""

from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

import numpy as np

from indexer.arrays import Array
from indexer.stores import STARTER
from scorer import Decision, Scorer
from scorer.encoders import TunedJudge
from scorer.text import Pair
from tools.benchmark.context import Context
from tools.markdown import markdown

_MATCH, _ALIKE, _APART = 4, 4.5, 3
_CUTS = np.arange(0.5, 1, 0.01)
_ONE_SWAP = 2
"""Words that one of the two texts has, and the other lacks."""


class Verdicts(NamedTuple):
    merged: Array
    named: Array | None
    """Whether a conflict is named. Cosine names none."""


Decider = Callable[[Sequence[Pair]], Verdicts]


def measure(context: Context) -> Iterator[str]:
    """Which pairs are merged.

    A pair is *merged* if `dedupe` would drop one of its texts, and *named* if its result has a
    conflict. The peer is the cosine of two all-MiniLM-L6-v2 vectors from sentence-transformers, at
    its defaults. It gets the cut with the best F1 on STS Benchmark dev. "The judge alone" is the
    judge with no other part of samesense. It merges a pair at better than even odds, and names a
    conflict where that is the likeliest relation.

    No model learnt from these pairs, but the judge learnt from the training files of all their
    sources, and `fast` from other refutations. So expect more errors on a new kind of text. The
    pairs with one word swapped are taken from the edits and the captions, and they are few.

    The hard cases are model-labelled, and they shaped both the rules and the judge's generated
    pairs. Their figures are therefore training scores. When the rules first met a further batch of
    such cases, they merged about one in nine of those that differ. That batch then shaped the rules
    too.

    `fast` and `multilingual` have no judge. They avoid wrong merges by caution, so they also merge
    far fewer true matches. `default` names few conflicts among captions and pupils' answers,
    because the judge is not asked about loosely related pairs.
    """
    cut = _best_cut(context)
    deciders: dict[str, Decider] = {
        f"Cosine at {cut:.2f}": lambda pairs: Verdicts(context.peer_cosines(pairs) >= cut, None),
        "The judge alone": _judge_alone(TunedJudge()),
        "`default`": _samesense(context.scorer),
        "`fast`": _samesense(Scorer.load("fast", STARTER)),
        "`multilingual`": _samesense(Scorer.load("multilingual", STARTER)),
    }
    rows, sets = [], _sets(context)
    context.peer_cosines([pair for pairs, _ in sets.values() for pair in pairs])  # in one process
    for name, (pairs, wanted) in sets.items():
        verdicts = [decide(pairs) for decide in deciders.values()]
        for measure_name in wanted:
            shares = (getattr(verdict, measure_name) for verdict in verdicts)
            figures = ("" if share is None else f"{share.mean():.3f}" for share in shares)
            rows.append([name, f"{len(pairs):,}", measure_name, *figures])
    yield markdown(["Set", "Pairs", "Share that is", *deciders], rows)

    quora, rows = context.gold.quora[1], []
    for name, decide in deciders.items():
        merged, is_same = decide(quora.pairs).merged, quora.labels > 0
        rows.append([name, f"{is_same[merged].mean():.3f}", f"{merged[is_same].mean():.3f}"])
    yield markdown([f"Held-out Quora, {len(quora.pairs):,} pairs", "Precision", "Recall"], rows)


def _sets(context: Context) -> dict[str, tuple[list[Pair], tuple[str, ...]]]:
    gold, both = context.gold, ("merged", "named")

    def where(pairs: Sequence[Pair], is_wanted: Array) -> list[Pair]:
        return [pairs[row] for row in np.flatnonzero(is_wanted).tolist()]

    sets: dict[str, tuple[list[Pair], tuple[str, ...]]] = {}
    sets["Refutations"] = gold.inferences("refutations.test")[0], both
    edits, edit_labels = gold.inferences("edits.test")
    sets["Edits that contradict"] = where(edits, edit_labels == "contradiction"), both
    captions, labels = gold.inferences("snli-counterfactual.test")
    sets["Captions that contradict"] = where(captions, labels == "contradiction"), both
    pairs, labels = [*edits, *captions], np.append(edit_labels, labels)
    is_swap = np.array(list(map(_is_one_swap, pairs)))
    sets["One word swapped: contradictions"] = (
        where(pairs, is_swap & (labels == "contradiction")),
        both,
    )
    sets["One word swapped: entailments"] = where(pairs, is_swap & (labels == "entailment")), both
    answers, labels = gold.inferences("scientsbank.test")
    sets["Pupils' answers that contradict"] = where(answers, labels == "contradictory"), both
    cases, expected = gold.cases
    sets["Hard cases that differ"] = where(cases, expected != "same"), ("merged",)
    sets["Hard cases that are the same"] = where(cases, expected == "same"), ("merged",)
    test, paws = gold.held_out[1], gold.paws[1]
    sets[f"STS Benchmark test, graded {_ALIKE} or more"] = (
        where(test.pairs, test.labels >= _ALIKE),
        both,
    )
    sets[f"STS Benchmark test, graded under {_APART}"] = (
        where(test.pairs, test.labels < _APART),
        ("merged",),
    )
    sets["PAWS paraphrases"] = where(paws.pairs, paws.labels > 0), ("merged",)
    sets["PAWS, the same words with another meaning"] = (
        where(paws.pairs, paws.labels == 0),
        ("merged",),
    )
    return sets


def _is_one_swap(pair: Pair) -> bool:
    first, second = (text.lower().rstrip(".").split() for text in pair)
    return len(first) == len(second) and len(set(first) ^ set(second)) == _ONE_SWAP


def _best_cut(context: Context) -> float:
    """By F1 on STS Benchmark dev, where a grade of 4 is a match."""
    dev = context.gold.held_out[0]
    merged, is_same = context.peer_cosines(dev.pairs) >= _CUTS[:, None], dev.labels >= _MATCH
    f1 = 2 * (merged & is_same).sum(axis=1) / (merged.sum(axis=1) + is_same.sum())
    return float(_CUTS[f1.argmax()])


def _judge_alone(judge: TunedJudge) -> Decider:
    def decide(pairs: Sequence[Pair]) -> Verdicts:
        judged = judge.read(pairs)
        return Verdicts(judged.match > 0.5, np.array(judged.relation) == "conflict")

    return decide


def _samesense(scorer: Scorer) -> Decider:
    def decide(pairs: Sequence[Pair]) -> Verdicts:
        results = list(scorer.score_pairs(pairs))
        return Verdicts(
            np.array([result.decision is Decision.MATCH for result in results]),
            np.array([bool(result.conflicts) for result in results]),
        )

    return decide
