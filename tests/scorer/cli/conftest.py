from functools import cache

import pytest
from typer.main import get_command
from typer.testing import CliRunner

from scorer import Featurizer, Scorer
from scorer.cli import app


@pytest.fixture
def samesense(tmp_path, monkeypatch, scorer):
    """Runs a command in this process and in `tmp_path`, which is far quicker than `run`."""
    load_once = cache(Scorer.load)

    def load(model=None, store=None, **options):
        return load_once(model, store, **options) if model or store else scorer

    def invoke(*arguments, stdin=None, status=0):
        done = CliRunner().invoke(app, list(map(str, arguments)), input=stdin)
        assert status in (None, done.exit_code), f"{arguments}: {done.stderr}"
        return done

    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("typer.testing._get_command", cache(get_command))  # else built at each run
    monkeypatch.setattr(Scorer, "load", load)
    monkeypatch.setattr(Featurizer, "load", cache(Featurizer.load))
    return invoke
