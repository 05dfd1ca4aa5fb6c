"""What a long search adds to a short one: a journal, worker processes, and a screen."""

import itertools
import os
import random
import signal
import subprocess
import sys
import zlib
from collections import Counter
from functools import partial

import numpy as np
import pytest

from indexer.progress import RESUMING
from samples import CROWDED_REQUESTS, SENTENCES, pairs_matched_by_time
from scorer import Decision
from scorer.cli import progress
from scorer.encoders import TunedJudge
from scorer.engine import Engine, workers
from scorer.matching import journal, mining, scored_pairs, screen, search_keys

pytestmark = pytest.mark.slow

EVENTS = list(dict.fromkeys(text for text, _, _ in pairs_matched_by_time(120)))
TEXTS = [
    *EVENTS,
    *(f"{text[:-1]}!" for text in EVENTS[:20]),
    *(text.replace(" on ", " not on ") for text in EVENTS[20:50] if " on " in text),
    *SENTENCES,
]
random.Random(0).shuffle(TEXTS)


class StoppedError(Exception):
    pass


def stopping_at(stage, count):
    def report(its_stage, done, total):
        if its_stage == stage and done >= count:
            raise StoppedError

    return report


@pytest.fixture
def searches(fast, tmp_path, monkeypatch):
    """The folder of journals, where even a short list now has one."""
    monkeypatch.setenv("SAMESENSE_CACHE", str(tmp_path / "cache"))
    monkeypatch.setattr(journal, "_WORTH_KEEPING", 0)
    monkeypatch.setattr(search_keys, "_STATIC_PART", 2000)
    return tmp_path / "cache" / "searches"


@pytest.fixture
def scored(monkeypatch):
    """How often this process has scored each pair."""
    counts, results = Counter(), Engine.results

    def counting(engine, pairs):
        pairs = list(pairs)
        for pair, result in zip(pairs, results(engine, pairs), strict=True):
            counts[pair] += 1
            yield result

    monkeypatch.setattr(Engine, "results", counting)
    return counts


def told(matches):
    near = partial(pytest.approx, abs=0.001)
    return [(m.left, m.right, near(m.score), m.conflicts, m.decision) for m in matches]


@pytest.mark.parametrize("stage", ["Encoding", "Finding neighbours", scored_pairs.SCORING])
def test_a_stopped_search_resumes_with_the_scores_that_it_had(fast, searches, scored, stage):
    expected = fast.pairs(TEXTS, threshold=3)
    assert any(match.conflicts for match in expected)
    scored.clear()
    with pytest.raises(StoppedError):
        fast.pairs(TEXTS, threshold=3, progress=stopping_at(stage, 100))
    stages = []
    found = fast.pairs(TEXTS, threshold=3, progress=lambda name, *_: stages.append(name))
    assert sorted(told(found)) == sorted(told(expected))
    assert stages.count(RESUMING) == 1
    # Only the rest of the batch that was under way is scored again.
    assert list(scored.values())[:100] == [1] * 100
    assert not any(searches.iterdir())


@pytest.mark.parametrize("change", [{"threshold": 4.5}, {"texts": TEXTS[::-1]}])
def test_another_search_does_not_use_the_journal(fast, searches, change):
    with pytest.raises(StoppedError):
        fast.dedupe(TEXTS, progress=stopping_at(scored_pairs.SCORING, 10))
    stages, options = [], {"texts": TEXTS} | change
    fast.dedupe(options.pop("texts"), **options, progress=lambda name, *_: stages.append(name))
    assert RESUMING not in stages
    assert len(list(searches.iterdir())) == ("texts" in change)  # else it is of no more use


def test_a_journal_shows_nothing_of_the_texts(fast, searches):
    with pytest.raises(StoppedError):
        fast.dedupe(TEXTS, progress=stopping_at(scored_pairs.SCORING, 10))
    content = b"".join(path.read_bytes() for path in searches.glob("*/*"))
    hashes = {np.uint32(search_keys.keywords_of(text)[:2]).tobytes() for text in TEXTS}
    assert content
    assert not [pair for pair in hashes if len(pair) == 8 and pair in content]
    assert len(zlib.compress(content)) > len(content)  # as only random bytes are


@pytest.mark.parametrize("part", ["texts-1", "candidates-*", "scores-0"])
def test_a_damaged_part_of_the_journal_is_worked_out_again(fast, searches, part):
    expected = fast.dedupe(TEXTS).kept
    with pytest.raises(StoppedError):
        fast.dedupe(TEXTS, progress=stopping_at(scored_pairs.SCORING, 10))
    (path,) = searches.glob(f"*/{part}.step")
    path.write_bytes(path.read_bytes()[:-40])
    assert fast.dedupe(TEXTS).kept == expected


def test_a_search_goes_on_when_it_cannot_keep_a_journal(fast, searches):
    searches.parent.write_text("not a folder")
    with pytest.warns(journal.JournalWarning, match="set SAMESENSE_CACHE"):
        assert len(fast.dedupe(TEXTS).dropped) >= 20


_PAUSING = """
import sys, time
from scorer.cli import app
from scorer.matching import journal, scored_pairs

def save(self, save=scored_pairs.ScoredPairs.save):
    save(self)
    if sys.argv[-1] == "killed.txt" and len(self.worth) >= 10:
        print("paused", flush=True)
        time.sleep(600)

journal._WORTH_KEEPING, scored_pairs._SECONDS_BETWEEN_SAVES = 0, 0
scored_pairs.ScoredPairs.save = save
app(sys.argv[1:])
"""


def test_the_command_resumes_after_a_kill(fast, tmp_path):
    (tmp_path / "list.txt").write_text("\n".join(TEXTS), "utf-8")
    command = [sys.executable, "-c", _PAUSING, "dedupe", "list.txt", "--model", "fast", "--output"]
    options = {"cwd": tmp_path, "env": os.environ | {"SAMESENSE_CACHE": "cache"}, "text": True}
    with subprocess.Popen([*command, "killed.txt"], stdout=subprocess.PIPE, **options) as process:
        try:
            assert process.stdout.readline() == "paused\n"
        finally:
            process.kill()
    assert process.returncode == -signal.SIGKILL
    assert not (tmp_path / "killed.txt").exists()

    finished = subprocess.run([*command, "clean.txt"], capture_output=True, check=True, **options)
    assert RESUMING in finished.stderr
    kept = [TEXTS[row - 1] for row in fast.dedupe(TEXTS).kept]
    assert (tmp_path / "clean.txt").read_text("utf-8").splitlines() == kept
    assert not any((tmp_path / "cache" / "searches").iterdir())


def test_the_time_left_leaves_out_work_that_was_resumed(monkeypatch):
    clock = iter([0, 10])
    monkeypatch.setattr(progress.time, "monotonic", lambda: next(clock))
    pace = progress._Pace()
    said = [pace("Encoding", done, 1000) for done in (400, 450)]
    monkeypatch.undo()
    assert said == ["", "5.0/s, 0:01:50 left"]


def test_worker_processes_give_what_one_process_gives(fast, scored, monkeypatch):
    pairs = list(itertools.combinations(TEXTS[:20], 2))
    expected = list(fast.score_pairs(pairs))
    scored.clear()
    monkeypatch.setattr(workers, "usable_cores", lambda: 2)
    monkeypatch.setattr(workers, "STATIC_BATCH_CHARACTERS", 1000)
    found = list(fast.score_pairs(pairs))
    assert not scored
    assert [r.score for r in found] == pytest.approx([r.score for r in expected], abs=1e-3)
    assert [r.conflicts for r in found] == [r.conflicts for r in expected]


REWORDED = {
    "How do I reset my password?": "What is the way to reset my password?",
    "The parcel arrived late.": "The package came late.",
    "The match has been cancelled.": "The match was called off.",
    "A man is playing a guitar.": "A guitar is being played by a man.",
}
FOR_THE_SCREEN = list(dict.fromkeys([*TEXTS[::3], *SENTENCES, *REWORDED, *REWORDED.values()]))


@pytest.fixture
def screened(monkeypatch):
    """Call it, and even a short list is screened."""
    return lambda: monkeypatch.setattr(screen, "SCREENED_FROM", 0)


@pytest.mark.parametrize(
    "lists", [[FOR_THE_SCREEN], [[*TEXTS[::6], *REWORDED], [*TEXTS[1::6], *REWORDED.values()]]]
)
def test_the_screen_keeps_the_matches_and_spares_the_networks(scorer, screened, monkeypatch, lists):
    questions, start = [], TunedJudge.start
    monkeypatch.setattr(
        TunedJudge, "start", lambda judge, new: questions.extend(new) or start(judge, new)
    )

    def search():
        questions.clear()
        totals = {}
        found = scorer.pairs(*lists, progress=lambda stage, _, n: totals.update({stage: n}))
        # The screen may lose the very weakest matches, and warns of that.
        clear = {(m.left, m.right): m.score for m in found if m.score >= 4.1}
        return clear, totals["Encoding"], len(questions)

    expected, encoded, asked = search()
    screened()
    found, screened_encoded, screened_asked = search()
    assert len(expected) >= 3
    assert found == pytest.approx(expected, abs=1e-3)
    assert screened_encoded < encoded
    assert screened_asked < asked / 2


def test_a_screened_dedupe_drops_the_same_rows(scorer, screened):
    expected = scorer.dedupe(FOR_THE_SCREEN)
    screened()
    found = scorer.dedupe(FOR_THE_SCREEN)
    assert len(expected.dropped) >= 3
    assert found.kept == expected.kept
    assert any("--exhaustive" in warning for warning in found.warnings)


def test_in_a_crowd_the_screen_spares_only_pairs_that_would_be_held_back(scorer, screened):
    expected = {(m.left, m.right): m for m in scorer.pairs(CROWDED_REQUESTS)}
    screened()
    found = {(m.left, m.right): m for m in scorer.pairs(CROWDED_REQUESTS)}
    held_back = {pair for pair, match in expected.items() if match.decision is Decision.DIFFERENT}
    assert held_back, "the list should have a crowd"
    assert expected.keys() - found.keys() <= held_back < expected.keys()
    for pair in found.keys() & expected.keys():
        assert found[pair].score == pytest.approx(expected[pair].score, abs=1e-3)
        assert found[pair].decision is expected[pair].decision


def test_a_long_dedupe_does_not_score_the_pairs_of_rows_that_it_has_dropped(
    scorer, screened, monkeypatch
):
    ways = itertools.product(["I forgot", "I have forgotten"], ["password", "pasword"], ".!")
    texts = [f"{start} my {word}{end}" for start, word, end in ways]

    def search():
        done = {}
        kept = scorer.dedupe(texts, progress=lambda stage, n, _: done.update({stage: n})).kept
        return kept, done[scored_pairs.SCORING]

    screened()
    kept, scored_at_once = search()
    monkeypatch.setattr(mining, "_SMALLEST_WAVE", 0)
    kept_in_waves, scored_in_waves = search()
    assert kept_in_waves == kept
    assert scored_in_waves < scored_at_once


def test_the_screen_may_rule_out_every_text(scorer, screened):
    screened()
    texts = ["Tulips open in April.", "The invoice is overdue.", "the invoice is overdue."]
    assert scorer.dedupe(texts).kept == (1, 2)
    assert not scorer.pairs(texts[:1], texts[1:])


@pytest.mark.parametrize("stage", ["Screening: scoring", "Encoding", scored_pairs.SCORING])
def test_a_screened_search_resumes(scorer, screened, tmp_path, monkeypatch, stage):
    screened()
    expected = scorer.dedupe(FOR_THE_SCREEN).kept
    monkeypatch.setattr(journal, "_WORTH_KEEPING", 0)
    monkeypatch.setattr(journal, "cache_folder", lambda: tmp_path)
    with pytest.raises(StoppedError):
        scorer.dedupe(FOR_THE_SCREEN, progress=stopping_at(stage, 1))
    monkeypatch.setattr(Engine, "scores", lambda *_: pytest.fail("The screen scored again."))
    assert scorer.dedupe(FOR_THE_SCREEN).kept == expected
    assert not any((tmp_path / "searches").iterdir())
