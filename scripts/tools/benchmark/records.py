"""Matching tables with no labels and no threshold, beside TF-IDF and Splink."""

import json
import random
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from functools import partial
from itertools import combinations, count
from typing import Any

import numpy as np
import pandas as pd
from sklearn.feature_extraction.text import TfidfVectorizer

from scorer import Columns, Scorer
from scorer.matching.assignment import best_first
from scorer.records.cut import SURE
from scorer.records.words import words_of
from tools.benchmark.context import Context, output_of
from tools.gold import DATA
from tools.markdown import markdown

Pairs = set[tuple[Any, Any]]
Ranked = list[tuple[str, str, float]]

TABLES = ("amazon-google", "dblp-acm", "fodors-zagats", "cora")
_MORE_TABLES = ("febrl3", "chicago", "patstat", "transactions", "bugs-hadoop")
ALL = Columns(all_columns=True)
_DECISIONS, _DRAWS = 50, 10
_MOST_PAIRS = 100_000


@dataclass(frozen=True)
class Case:
    tables: list[pd.DataFrame]
    truth: Pairs

    def keys(self, pairs: Iterable[tuple[Any, Any]]) -> Pairs:
        return {(a, b) if self.tables[1:] else (min(a, b), max(a, b)) for a, b in pairs}

    def f1(self, pairs: Iterable[tuple[Any, Any]], leaving_out: Iterable[Any] = ()) -> float:
        left_out = self.keys(leaving_out)
        found, truth = self.keys(pairs) - left_out, self.keys(self.truth) - left_out
        return 2 * len(found & truth) / (len(found) + len(truth))

    def best_f1(self, ranked: Ranked) -> float:
        """At the best cut in hindsight."""
        truth = self.keys(self.truth)
        right = np.cumsum([self.keys([pair[:2]]) <= truth for pair in ranked])
        cuts = np.flatnonzero(np.diff([pair[2] for pair in ranked], append=-np.inf))
        return float(max(2 * right[cuts] / (cuts + 1 + len(truth)), default=0))

    def ranked(self, scored: Ranked) -> Ranked:
        """The best first, and across two tables one to one."""
        if self.tables[1:]:
            number = defaultdict[tuple[int, str], int](count().__next__)
            edges = [(number[0, a], number[1, b], score) for a, b, score in scored]
            chosen = best_first(edges)
            scored = [pair for pair, e in zip(scored, edges, strict=True) if e[:2] in chosen]
        return sorted(scored, key=lambda pair: -pair[2])

    def without_partners(self) -> "Case":
        """One row of each true pair goes, from either side in turn."""
        pairs = sorted(self.truth)
        gone = [{a for a, _ in pairs[::2]}, {b for _, b in pairs[1::2]}]
        gone = gone if self.tables[1:] else [gone[0] | gone[1]]
        return replace(
            self, tables=[t[~t.id.isin(g)] for t, g in zip(self.tables, gone, strict=True)]
        )


def read_case(name: str) -> Case:
    def read(path: str) -> pd.DataFrame:
        return pd.read_csv(DATA / "gold" / path, dtype=str, keep_default_na=False)

    if name == "bugs-hadoop":
        bugs = read("lists/bugs-hadoop.csv.gz")
        truth = {pair for _, same in bugs.groupby("group") for pair in combinations(same.id, 2)}
        return Case([bugs[["id", "title", "description"]]], truth)
    files = sorted(path.name for path in (DATA / "gold" / "records" / name).glob("*.csv"))
    tables = [read(f"records/{name}/{file}") for file in files if file != "matches.csv"]
    matches = read(f"records/{name}/matches.csv")
    return Case(tables, set(zip(matches.left, matches.right, strict=True)))


def confidences(scorer: Scorer, case: Case) -> dict[tuple[Any, Any], float]:
    tables: Any = case.tables
    matches: Any = scorer.pairs(*tables, columns=ALL, one_to_one=len(tables) > 1)
    return {(m.left, m.right): m.confidence for m in matches if m.decision == "match"}


def matched(scorer: Scorer, case: Case) -> Pairs:
    return set(confidences(scorer, case))


def measure(context: Context) -> Iterator[str]:
    """Tables with duplicates, beside TF-IDF and Splink.

    Each table is matched on all its columns, with no labels, no threshold and no other option.
    amazon-google, dblp-acm and transactions are matched one to one, and the others within one
    table. F1 is over pairs of rows. A match is *sure* if its confidence is 0.9 or more.

    Only bugs-hadoop was never in view while the method was built. dblp-acm and fodors-zagats were
    out of view until their first run, which gave 0.699 and 0.925, and showed a fault. So expect
    less than these figures on a table of your own. bugs-hadoop is matched on title and description.
    Its duplicates are reports of one fault in different words, and none of the three finds many.
    On it and on amazon-google, the confidence is too high.

    A "best cut" is chosen in hindsight from the labels, which favours the peer. TF-IDF is the
    cosine of the character 3-grams of the whole row. Splink 5 has one set-up for every table:
    Jaro-Winkler levels on each column, blocking on the first six characters of the three most
    varied, and training by expectation maximisation. Rules written for each table would do better.

    A chosen threshold must also be right when no row has a partner, so the second table removes
    one row of every true pair. amazon-google fails that test. Its labels lack about 200 of the
    original's 1,300 true pairs, so some of those matches may be right. The last column counts the
    matches whose two titles have the same words.
    """
    ours, rows = partial(matched, context.scorer), []
    for name in (*TABLES, *_MORE_TABLES):
        case = read_case(name)
        given, truth = confidences(context.scorer, case), case.keys(case.truth)
        sure = case.keys(pair for pair, confidence in given.items() if confidence >= SURE)
        linked = _splink(context, case)
        figures = case.f1(given), case.best_f1(tfidf(case)), case.best_f1(linked)
        shares = (len(sure & truth) / len(of) if of else None for of in (truth, sure))
        honesty = ("" if share is None else f"{share:.0%}" for share in shares)
        rows.append([name, *(f"{f1:.3f}" for f1 in figures), *honesty])
    peers = ["TF-IDF, best cut", "Splink, best cut"]
    yield markdown(["F1", "samesense", *peers, "True pairs that are sure", "Sure and right"], rows)
    rows = []
    for name in TABLES[:3]:
        case = read_case(name).without_partners()
        found, size = ours(case), sum(map(len, case.tables))
        names = [dict(zip(t.id, map(words_of, t.iloc[:, 1]), strict=True)) for t in case.tables]
        namesakes = sum(names[0][a] == names[-1][b] for a, b in found)
        share = f"{2 * len(found) / size:.1%}"
        rows.append([name, f"{size:,}", str(len(found)), share, str(namesakes)])
    heading = ["With partners removed", "Rows", "Matches", "Rows matched", "Matches of one title"]
    yield markdown(heading, rows)


def reviewed(context: Context) -> Iterator[str]:
    """What a review of 50 pairs gains.

    This is a simulated review of amazon-google, which was in view while the method was built. The
    table's labels give the answers. F1 is counted only on the pairs that were not asked about. The
    random pairs are drawn from the rows' best partners.
    """
    case = read_case("amazon-google")
    left, right = case.tables
    path = context.scratch / "decisions.csv"
    review = context.scorer.review(left, right, decisions=path, columns=ALL, one_to_one=True)
    untaught = review.matched()

    def outcome(asked: list[tuple[Any, Any]]) -> tuple[float, float]:
        return case.f1(untaught, asked), case.f1(review.matched(), asked)

    asked: list[tuple[Any, Any]] = []
    while len(asked) < _DECISIONS and (question := review.next_question()):
        asked.append(pair := (question.pair.left, question.pair.right))
        review.decide(*pair, same=pair in case.truth)
    chosen, standing, found = outcome(asked), review.standing(), set(review.matched())
    best = context.scorer.pairs(left, right, columns=ALL, one_to_one=True, threshold=0)
    pool, at_random = [(match.left, match.right) for match in best], []
    for seed in range(_DRAWS):
        asked = random.Random(seed).sample(pool, _DECISIONS)
        lines = (f"{a},{b},{(a, b) in case.truth}\n" for a, b in asked)
        path.write_text("left,right,decision\n" + "".join(lines))
        at_random.append(outcome(asked))
    outcomes = {"Chosen by review": [chosen], f"At random, {_DRAWS} draws": at_random}
    rows = []
    for name, figures in outcomes.items():
        before, after = np.array(figures).T
        gains = after - before
        spread = f" ({gains.min():+.3f} to {gains.max():+.3f})" * (len(gains) > 1)
        rows.append(
            [name, f"{before.mean():.3f}", f"{after.mean():.3f}", f"{gains.mean():+.3f}{spread}"]
        )
    yield markdown([f"{_DECISIONS} decisions", "F1 before", "F1 after", "Gain"], rows)
    right_ones = len(found & case.truth)
    yield (
        f"Estimated precision {standing.precision:.2f} and recall {standing.recall:.2f}; by the "
        f"labels, {right_ones / len(found):.2f} and {right_ones / len(case.truth):.2f}."
    )


def tfidf(case: Case) -> Ranked:
    texts = [[" ".join(row) for row in t.drop(columns="id").to_numpy()] for t in case.tables]
    model = TfidfVectorizer(analyzer="char_wb", ngram_range=(3, 3), sublinear_tf=True)
    model.fit([text for table in texts for text in table])
    cosines = (model.transform(texts[0]) @ model.transform(texts[-1]).T).toarray()
    cosines = cosines if case.tables[1:] else np.triu(cosines, 1)
    best = np.argpartition(-cosines, _MOST_PAIRS, axis=None)[:_MOST_PAIRS]
    left, right = list(case.tables[0].id), list(case.tables[-1].id)
    places = zip(*np.unravel_index(best, cosines.shape), strict=True)
    return case.ranked([(left[a], right[b], cosines[a, b]) for a, b in places])


def _splink(context: Context, case: Case) -> Ranked:
    paths = [str(context.scratch / f"table{side}.csv") for side in range(len(case.tables))]
    for table, path in zip(case.tables, paths, strict=True):
        table.to_csv(path, index=False)
    printed = output_of(context.other_peer("splink_peer.py", *paths))
    return case.ranked(list(map(tuple, json.loads(printed.splitlines()[-1]))))
