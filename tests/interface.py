"""The public interface as a set of plain statements, which a release records and later ones keep.

To record a release: python tests/interface.py > tests/formats/RELEASE/interface.txt
"""

import contextlib
import dataclasses
import inspect
import json
import tempfile
from collections.abc import Mapping
from pathlib import Path

import typer.main
from fastapi.testclient import TestClient
from typer.testing import CliRunner

import indexer
import mappings
import scorer
from samples import ARTICLES, SENTENCES, pairs_matched_by_time, write_corpus, write_tsv
from scorer.cli import app

BUILT_BY_USERS = {"Columns", "Conflict", "PairFeatures", "PairRegressor", "Result", "TableFile"}
PROTOCOLS = {"__float__", "__iter__", "__len__", "_repr_html_"}
NAMED_BY_DATA = {"contributions", "spaces", "skipped", "columns", "agreement", "weights", "kinds"}
"""Mappings whose keys come from the model or the user's data, and are no part of the interface."""

PAIR = {"text1": "The shop opens on Monday.", "text2": "The shop does not open on Monday."}
TEXTS = [PAIR["text1"], PAIR["text1"].upper(), PAIR["text2"]]
MISLABELLED = [(*PAIR.values(), 1), (*TEXTS[:2], 0), (*TEXTS[:2], 0)]
SHOPS = "name,town\nBlue Door Cafe,Leeds\nZinc Bar,York\nBLUE DOOR CAFE,Leeds\n"
EXAMPLES = "text,label\n" + "".join(f'"{text}",{n % 2}\n' for n, text in enumerate(SENTENCES))
RECORDS = scorer.Columns(all_columns=True)


def python_names():
    for package in (scorer, indexer, mappings):
        for name in package.__all__:
            value, path = getattr(package, name), f"{package.__name__}.{name}"
            yield path
            if inspect.isclass(value):
                yield from _class(path, value)
            else:
                yield from _arguments(path, value)


def _class(path, kind):
    if issubclass(kind, BaseException):
        yield from (f"{path} is a {base.__name__}" for base in kind.__mro__[1:-2])
        return
    if kind.__name__ in BUILT_BY_USERS:
        yield from _arguments(path, kind)
    own = (base for base in kind.__mro__ if base.__module__.startswith(("scorer", "indexer")))
    for name in {name for base in own for name in vars(base)}:
        if name in PROTOCOLS or not name.startswith("_"):
            yield f"{path}.{name}"
            if inspect.isroutine(member := getattr(kind, name)):
                yield from _arguments(f"{path}.{name}", member)


def _arguments(path, function):
    listed = [p for p in inspect.signature(function).parameters.values() if p.name != "self"]
    named = [p for p in listed if p.kind not in (p.VAR_POSITIONAL, p.VAR_KEYWORD)]
    yield f"{path} requires ({', '.join(p.name for p in named if p.default is p.empty)})"
    for place, parameter in enumerate(listed, 1):
        position = "" if parameter.kind is parameter.KEYWORD_ONLY else f" in place {place}"
        yield f"{path} takes {parameter.name}{position}"
        if isinstance(parameter.default, bool | int | float | str):
            yield f"{path} has {parameter.name}={parameter.default!r} by default"


def flags(path="samesense", command=None):
    command = command or typer.main.get_command(app)
    yield f"{path} requires ({', '.join(p.name for p in command.params if p.required)})"
    arguments = [p for p in command.params if p.param_type_name == "argument"]
    yield from (f"{path} takes argument {place}" for place, _ in enumerate(arguments, 1))
    for option in (p for p in command.params if p.param_type_name == "option"):
        for flag in (*option.opts, *option.secondary_opts):
            yield f"{path} takes {flag}" + ("" if option.is_flag else f" with {option.nargs} value")
            if option.multiple:
                yield f"{path} takes {flag} several times"
            if option.envvar:
                yield f"{path} reads {flag} from {option.envvar}"
    for name, inner in getattr(command, "commands", {}).items():
        yield from flags(f"{path} {name}", inner)


def outputs(folder):
    """The keys that commands and routes write, and the attributes of Python's results."""
    with contextlib.chdir(folder):
        write_corpus(Path("corpus.jsonl"), ARTICLES.values())
        labelled = write_tsv(Path("labelled.tsv"), pairs_matched_by_time(30))
        Path("texts.txt").write_text("\n".join(TEXTS))
        Path("pairs.jsonl").write_text(json.dumps(PAIR))
        Path("shops.csv").write_text(SHOPS)
        Path("examples.csv").write_text(EXAMPLES)
        for name, text in PAIR.items():
            Path(f"{name}.txt").write_text(text)
        yield from _command_keys()
        loaded = scorer.Scorer.load(store="store")
        yield from _route_keys(loaded)
        for call, result in {
            "explain": loaded.explain(**PAIR),
            "evaluate": loaded.evaluate({"all": labelled, "errors": MISLABELLED}),
            "threshold": loaded.threshold(labelled, 0.5),
            "pairs": loaded.pairs(TEXTS, threshold=0),
            "dedupe": loaded.dedupe(TEXTS),
            "pairs of records": loaded.pairs("shops.csv", columns=RECORDS),
            "dedupe of records": loaded.dedupe("shops.csv", columns=RECORDS),
            "dedupe against a collection": loaded.collection("faq").dedupe(TEXTS),
            "search of records": loaded.collection("shops").search({"name": "Zinc Bar"}),
            "compare": loaded.compare_texts(*PAIR.values()),
            "groups": loaded.groups(SENTENCES, 2),
            "classify": loaded.classify("examples.csv", TEXTS),
            "search": loaded.collection("faq").search(PAIR["text2"]),
            "collections": loaded.collections(),
            "info": scorer.info(),
            "train": scorer.train(labelled),
        }.items():
            yield from _keys(f"Python's {call} gives ", result)


def _command_keys():
    runner = CliRunner()
    for name, arguments in {
        "score": PAIR.values(),
        "score --explain": PAIR.values(),
        "score --input": ["pairs.jsonl"],
        "features --input": ["pairs.jsonl"],
        "evaluate": ["labelled.tsv"],
        "threshold": ["labelled.tsv", "--precision", "0.5"],
        "train": ["labelled.tsv", "--output", "my.model"],
        "pairs": ["texts.txt", "--threshold", "0"],
        "dedupe": ["texts.txt", "--output", "clean.txt"],
        "index": ["corpus.jsonl", "--store", "indexed"],
        "collection add": ["faq", "texts.txt", "--store", "store"],
        "collection list": ["--store", "store"],
        "search": ["faq", PAIR["text2"], "--store", "store"],
        "search faq --input": ["texts.txt", "--store", "store"],
        "pairs shops.csv --all-columns": [],
        "dedupe shops.csv --all-columns": ["--output", "clean.csv"],
        "dedupe texts.txt --against": ["faq", "--output", "new.txt", "--store", "store"],
        "collection add shops": ["shops.csv", "--all-columns", "--store", "store"],
        "search shops": ["Zinc Bar", "--store", "store"],
        "compare": ["text1.txt", "text2.txt"],
        "groups": ["examples.csv", "--count", "2"],
        "classify": ["examples.csv", "--label", "label", "--input", "texts.txt"],
        "collection remove": ["faq", "2", "--store", "store"],
        "info": [],
    }.items():
        done = runner.invoke(app, [*name.split(), *arguments, "--json"])
        assert done.exit_code == 0, f"{name}: {done.output}"
        for line in done.stdout.splitlines():
            yield from _keys(f"samesense {name} writes ", json.loads(line))


def _route_keys(loaded):
    query = {"collection": "faq", "query": PAIR["text2"], "top": 3, "where": {}}
    with TestClient(scorer.create_app(loaded), base_url="http://localhost") as client:
        for method, route, body in [
            ("POST", "/score", PAIR),
            ("POST", "/batch", {"pairs": [PAIR]}),
            ("POST", "/explain", PAIR),
            ("POST", "/search", query),
            ("POST", "/search", query | {"collection": "absent"}),
            ("POST", "/score", {}),
            ("POST", "/page/explain", PAIR),
            ("POST", "/page/search", query),
            ("POST", "/compare", {"old": PAIR["text1"], "new": PAIR["text2"]}),
            ("GET", "/collections", None),
            ("GET", "/health", None),
            ("GET", "/", None),
        ]:
            answer = client.request(method, route, json=body)
            kind = answer.headers["content-type"].partition(";")[0]
            yield (said := f"{method} {route} answers {answer.status_code} {kind}")
            if kind == "application/json":
                yield from _keys(f"{said} with ", answer.json())


def _keys(path, value):
    if dataclasses.is_dataclass(value):
        value = {key.name: getattr(value, key.name) for key in dataclasses.fields(value)}
    if isinstance(value, Mapping):
        for key, inner in value.items():
            if not key.startswith("_"):
                yield path + key
                if key not in NAMED_BY_DATA:
                    yield from _keys(f"{path}{key}.", inner)
    elif isinstance(value, list | tuple):
        for inner in value:
            yield from _keys(path, inner)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        print(*sorted({*python_names(), *flags(), *outputs(scratch)}), sep="\n")
