import json
import random
import socket
import subprocess
import sys

import pytest

from samples import ARTICLES, SENTENCES, pairs_matched_by_time, write_tsv


def json_lines(finished):
    assert finished.returncode == 0, finished.stderr
    return [json.loads(line) for line in finished.stdout.splitlines()]


def test_one_pair(run, scorer):
    expected = scorer.score(*SENTENCES[:2]).score
    finished = run("score", *SENTENCES[:2])
    assert (finished.stdout, finished.stderr) == (f"{expected:.2f}\n", "")
    assert json_lines(run("score", *SENTENCES[:2], "--json")) == [
        {"score": expected, "warnings": []}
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
        "warnings": [],
    }


def test_features(run):
    (row,) = json_lines(run("features", "-i", "-", "--json", stdin="text1,text2\nred fox,red hen"))
    assert row["lexical.word_1grams"] == 0.5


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
        (["score", "--input", "pairs.csv.gz"], "cannot read .gz"),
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


@pytest.mark.parametrize("arguments", [["--debug", "score", "a"], ["score", "a", "--debug"]])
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
    assert (absent | {"sklearn", "scipy", "pandas", "torch"}).isdisjoint(listing.split())
