"""The shipped judge's figures on the test sets, beside the cosine's."""

import random
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
from sklearn.metrics import precision_recall_curve, roc_auc_score

from indexer.arrays import Array
from scorer.encoders import MINILM, Judgements, TunedJudge, embeddings, open_encoder
from scorer.text import Pair
from tools.gold import Gold
from tools.judge.held_out import fields, records
from tools.judge.lessons import intent_pairs
from tools.judge.public import answer_pair, nearest_reference


class Figure(NamedTuple):
    data: str
    measure: str
    pairs: int
    cosine: float | None
    judge: float

    def __str__(self) -> str:
        cosine = "" if self.cosine is None else f"{self.cosine:.3f}"
        return f"| {self.data} | {self.measure} | {self.pairs:,} | {cosine} | {self.judge:.3f} |"


class _Reading(NamedTuple):
    labels: Array
    cosine: Array
    judged: Judgements


class Figures:
    """Larger sets are sampled down to `most` pairs, and pairs too long to read are left out."""

    def __init__(self, gold: Gold, judge: TunedJudge, most: int) -> None:
        self._gold, self._judge, self._most = gold, judge, most
        self._encoder = open_encoder(MINILM)

    def __iter__(self) -> Iterator[Figure]:
        yield from self._grades()
        yield from self._matches()
        yield from self._relations()
        yield from self._answers()

    def _grades(self) -> Iterator[Figure]:
        for split in ("dev", "test"):
            data, name = self._gold.read(f"stsb/{split}.tsv"), f"STS Benchmark {split}"
            labels, cosine, judged = self._read(data.pairs, data.labels)
            pearsons = (np.corrcoef(scores, labels)[0, 1] for scores in (cosine, judged.grade))
            yield Figure(name, "Pearson", len(labels), *pearsons)
        yield _share(name, "Graded under 3, yet a match", judged.match[labels < 3] > 0.5)

    def _matches(self) -> Iterator[Figure]:
        gold = self._gold
        paws = self._read(gold.paws[1].pairs, gold.paws[1].labels > 0)
        yield _auc("Held-out PAWS", paws, paws.judged.match_log_odds)
        matched = paws.judged.match > 0.5
        yield _share("Held-out PAWS", "Differing pairs matched", matched[~paws.labels])
        yield _share("Held-out PAWS", "Paraphrases matched", matched[paws.labels])

        quora = self._read(gold.quora[1].pairs, gold.quora[1].labels > 0)
        yield _auc("Held-out Quora", quora, quora.judged.match_log_odds)
        recalls = (_recall(quora.labels, s) for s in (quora.cosine, quora.judged.match_log_odds))
        yield Figure("Held-out Quora", "Recall at a precision of 0.85", len(quora.labels), *recalls)

        rows = fields(gold.folder / "formats/msr-para-test.tsv")[1:]
        news = self._read([(row[3], row[4]) for row in rows], [row[0] == "1" for row in rows])
        yield _auc("News paraphrases (MRPC test)", news, news.judged.match_log_odds)

        rows = fields(gold.folder / "lists/hwu64.tsv")
        near = list(intent_pairs(rows))
        requests = self._read([e[:2] for e in near], [e.label.match[0] > 0.5 for e in near])
        yield _auc("hwu64 neighbours: one intent?", requests, requests.judged.match_log_odds)

    def _relations(self) -> Iterator[Figure]:
        denied = self._file("conflicts/refutations.test").judged
        yield _share("Refutations", "Matched", denied.match > 0.5)
        yield _share("Refutations", "Called `conflict`", np.array(denied.relation) == "conflict")

        for file, name in (
            ("edits", "Edited premises"),
            ("snli-counterfactual", "Edited captions"),
        ):
            labels, _, judged = self._file(f"conflicts/{file}.test")
            follows, conflict = judged.entailment[:, 0], judged.relations[:, 3]
            likeliest = np.argmax([follows, conflict, 1 - follows - conflict], axis=0)
            said = np.array(["entailment", "contradiction", "neutral"])[likeliest]
            yield _share(name, "Right of three inference labels", said == labels)

        name, edits = (
            "Authors' edits: only the wording?",
            self._file("rewrites/arxiv.test", "other"),
        )
        wording, changed = edits.labels == "wording", np.array(edits.judged.relation) != "same"
        yield _auc(name, edits._replace(labels=wording), edits.judged.relations[:, 0])
        yield _share(name, "Changes of content not called `same`", changed[~wording])
        yield _share(name, "Mere wording not called `same`", changed[wording])

    def _answers(self) -> Iterator[Figure]:
        pupils = self._file("conflicts/scientsbank.test")
        pupils = pupils._replace(labels=pupils.labels == "correct")
        yield _auc("Pupils' answers: correct?", pupils, pupils.judged.entailment[:, 1])

        rows = records(self._gold.folder / "answers/evouna.test.jsonl")
        pairs = [
            answer_pair(r["question"], r["answer"], nearest_reference(r["answer"], r["references"]))
            for r in rows
        ]
        name, answers = "EVOUNA answers: correct?", self._read(pairs, [r["correct"] for r in rows])
        follows = answers.judged.entailment[:, 0]
        yield _auc(name, answers, follows)
        yield _share(name, "Agreement with people", (follows > 0.5) == answers.labels)

    def _file(self, name: str, skipped_label: str = "") -> _Reading:
        rows = [row for row in fields(self._gold.folder / f"{name}.tsv") if row[0] != skipped_label]
        return self._read([(first, second) for _, first, second in rows], [row[0] for row in rows])

    def _read(self, pairs: Sequence[Pair], labels: Array | Sequence[object]) -> _Reading:
        rows = np.array(random.Random(0).sample(range(len(pairs)), min(self._most, len(pairs))))
        judged = self._judge.read([pairs[row] for row in rows])
        rows = rows[judged.was_read]
        judged = Judgements(*(values[judged.was_read] for values in vars(judged).values()))
        first, second = (
            embeddings(self._encoder, [pairs[r][side] for r in rows]) for side in (0, 1)
        )
        return _Reading(np.array(labels)[rows], (first * second).sum(axis=1), judged)


def _auc(name: str, reading: _Reading, scores: Array) -> Figure:
    areas = (roc_auc_score(reading.labels, values) for values in (reading.cosine, scores))
    return Figure(name, "AUC", len(scores), *areas)


def _share(name: str, measure: str, hits: Array) -> Figure:
    return Figure(name, measure, len(hits), None, float(hits.mean()))


def _recall(labels: Array, scores: Array) -> float:
    precision, recall, _ = precision_recall_curve(labels, scores)
    return float(recall[precision >= 0.85].max())
