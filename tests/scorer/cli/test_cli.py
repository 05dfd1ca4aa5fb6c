import json
import random
import socket
import subprocess
import sys
from dataclasses import asdict

import pytest

from samples import ARTICLES, SENTENCES, pairs_matched_by_time, write_tsv


def json_lines(finished):
    assert finished.returncode == 0, finished.stderr
    return [json.loads(line) for line in finished.stdout.splitlines()]


def test_one_pair(run, scorer):
    expected = scorer.score(*SENTENCES[:2])
    finished = run("score", *SENTENCES[:2])
    assert finished.stdout == f"{expected.score:.2f}\n"
    assert finished.stderr.splitlines() == list(map(str, expected.reasons))
    assert json_lines(run("score", *SENTENCES[:2], "--json")) == [
        {
            "score": expected.score,
            "interval": [*expected.interval],
            "conflicts": [],
            "warnings": [],
            "decision": expected.decision,
            "relation": expected.relation,
            "reasons": list(map(asdict, expected.reasons)),
        }
    ]


def test_a_warning_goes_to_standard_error(run):
    finished = run("score", "", "text")
    assert (finished.returncode, finished.stdout) == (0, "0.00\n")
    assert finished.stderr.startswith("warning: The first text is blank")


def test_json_from_standard_input_keeps_the_users_score(run):
    (row,) = json_lines(run("score", "--input", "-", "--json", stdin="2.5\tsame\tsame\n"))
    assert row == {
        "input_score": "2.5",
        "text1": "same",
        "text2": "same",
        "score": 5,
        "interval": [5, 5],
        "conflicts": [],
        "warnings": [],
        "decision": "match",
        "relation": "same",
        "reasons": [],
    }


def test_features(run):
    (row,) = json_lines(run("features", "-i", "-", "--json", stdin="text1,text2\nred fox,red hen"))
    assert row["lexical.word_1grams"] == 0.5


def test_a_conflict_is_named_beside_the_score(run):
    finished = run("score", "It is sealed.", "It is not sealed.")
    assert float(finished.stdout) < 4
    assert finished.stderr.startswith("conflict of negation")


def test_explain(run, tmp_path):
    pair = "A physician bought 2 cars", "A doctor purchased 3 vans\x1b[2J [bold]"
    shown = run("score", *pair, "--explain", "--html", "why.html").stdout
    parts = "physician = doctor", "number", "overall meaning", "[bold]"
    assert all(part in shown for part in parts)
    assert "\x1b" not in shown
    assert "<svg" in (tmp_path / "why.html").read_text()
    (row,) = json_lines(
        run("score", "-i", "-", "--explain", "--json", stdin="1\t" + "\t".join(pair))
    )
    assert row["base"] + sum(row["contributions"].values()) == pytest.approx(row["score"])
    assert row["alignment"][0]["span1"] == {"text": "A", "start": 0, "end": 1}


def test_pairs_dedupe_and_search(run, tmp_path):
    rows = "id,text,team\n007,The shop closes at noon,a\n8,Tulips,b\n9,The store shuts at noon,b\n"
    (tmp_path / "in.csv").write_text(rows)
    (pair,) = json_lines(run("pairs", "in.csv", "--json"))
    assert (pair["left"], pair["right"], pair["conflicts"]) == ("007", "9", [])

    assert "would replace" in run("dedupe", "in.csv", "-o", "in.csv").stderr
    assert "Dropped: 1" in run("dedupe", "in.csv", "-o", "out.csv", "--html", "groups.html").stdout
    assert (tmp_path / "out.csv").read_text().splitlines() == rows.splitlines()[:3]
    assert "\n9,007," in (tmp_path / "out.dropped.csv").read_text()

    store = {"SAMESENSE_STORE": "mine"}
    assert "now holds 3" in run("collection", "add", "faq", "in.csv", **store).stdout
    hits = json_lines(
        run(
            "search",
            "faq",
            "-i",
            "-",
            "--where",
            "team=b",
            "--json",
            stdin="The shop closes at noon\n",
            **store,
        )
    )
    assert [(hit["id"], hit["rank"]) for hit in hits] == [("9", 1), ("8", 2)]
    assert hits[0]["score"] == pytest.approx(pair["score"], abs=1e-3)
    assert "now holds 2" in run("collection", "remove", "faq", "007", **store).stdout
    assert json_lines(run("collection", "list", "--json", **store))[0]["texts"] == 2
    assert "Dropped" in run("collection", "drop", "faq", **store).stdout
    assert run("collection", "list", **store).stdout == "No collections.\n"


def test_index_train_evaluate_info(run, corpus, tmp_path):
    write_tsv(tmp_path / "pairs.tsv", pairs_matched_by_time(100))
    assert f"Indexed {len(ARTICLES)} articles" in run("index", corpus, "--store", "kb").stdout
    assert "another knowledge base" in run("score", "a", "b", "--store", "kb").stderr

    trained = run("train", "pairs.tsv", "--output", "my.model", "--store", "kb")
    assert "Training helped" in trained.stdout
    own = {"SAMESENSE_MODEL": "my.model", "SAMESENSE_STORE": "kb"}
    (info,) = json_lines(run("info", "--json", **own))
    assert (info["model"], info["store"], info["articles"]) == ("my.model", "kb", len(ARTICLES))
    (report,) = json_lines(run("evaluate", "pairs.tsv", "--json", **own))
    assert report["signature"] == info["signature"]
    assert report["sets"][0]["pairs"] == 100
    assert f"{report['weighted_pearson']:.3f}" in run("evaluate", "pairs.tsv", **own).stdout


def test_train_says_plainly_when_it_did_not_help(run, tmp_path):
    chance = random.Random(0)
    rows = [(a, b, chance.choice(["yes", "no"])) for a, b, _ in pairs_matched_by_time(60)]
    finished = run("train", write_tsv(tmp_path / "noise.tsv", rows), "-o", "noise.model")
    assert "Training did not help" in finished.stdout


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["score", "only one"], "two texts"),
        (["score", "--input", "absent.csv"], "absent.csv cannot be read"),
        (["score", "--input", "-", "--output", "no/out.csv"], "does not exist"),
        (["score", "a", "b", "--store", "."], "no manifest"),
        (["score", "a", "b", "--model", "absent"], "not a model file"),
        (["info", "--store", ""], "must be a folder"),
        (["info", "--store", "localhost:9200"], "starts with http"),
        (["score", "--input", "pairs.csv.gz"], ".gz is not a supported"),
        (["collection", "list"], "a store of your own"),
        (["collection", "add", "F A Q", "-", "--store", "kb"], "cannot name a collection"),
        (["search", "faq", "hello", "--store", "kb"], "no manifest"),
        (["serve", "--host", "192.0.2.1"], "needs a token"),
        (["threshold", "-", "--precision", "95"], "between 0 and 1"),
        (["index", "absent", "--store", "kb"], "absent does not exist"),
        (["index", ".", "--store", "kb", "--spaces", "nonesuch"], "no space called"),
    ],
)
def test_bad_input_is_one_line_and_status_2(run, tmp_path, arguments, message):
    finished = run(*arguments, stdin="text1,text2\na,b\n")
    assert (finished.returncode, finished.stdout) == (2, "")
    (line,) = finished.stderr.splitlines()
    assert message in line
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize(
    "arguments",
    [["--debug", "score", "a"], ["score", "a", "--debug"], ["--debug", "collection", "list"]],
)
def test_debug_shows_the_traceback(run, arguments):
    assert "Traceback" in run(*arguments).stderr


def test_no_network_on_first_use(run, tmp_path):
    with socket.socket() as unanswered:
        unanswered.bind(("127.0.0.1", 0))
        hub = f"http://127.0.0.1:{unanswered.getsockname()[1]}"
        caches = {name: str(tmp_path) for name in ("SAMESENSE_CACHE", "HF_HOME", "HF_HUB_CACHE")}
        finished = run("score", "a", "b", HF_ENDPOINT=hub, **caches)
    assert finished.returncode == 1
    (line,) = finished.stderr.splitlines()
    assert "first use needs the network" in line


@pytest.mark.parametrize(
    ("program", "absent"),
    [
        ("import scorer.cli", {"onnxruntime", "tokenizers"}),
        (
            "import scorer; scorer.Scorer.load().score('a dog', 'a cat')",
            {"onnx", "huggingface_hub"},
        ),
    ],
)
def test_heavy_libraries_stay_unloaded(scorer, program, absent):
    listing = subprocess.check_output(
        [sys.executable, "-c", f"{program}; import sys; print(*sys.modules)"], text=True
    )
    assert (
        absent | {"sklearn", "scipy", "pandas", "torch", "faiss", "jinja2", "fastapi"}
    ).isdisjoint(listing.split())
