import json
import os
import re
import secrets
import subprocess
import sys
from contextlib import ExitStack
from functools import cache

import pytest
from hypothesis import HealthCheck, settings
from playwright.sync_api import expect, sync_playwright

from clusters import call, indices_of
from indexer import build_index
from indexer.stores import store_at
from samples import ARTICLES
from scorer import Scorer
from tools import search_server
from tools.browser import find_chromium
from tools.gold import DATA, Gold

settings.register_profile(
    "seeded",
    derandomize=True,
    database=None,
    deadline=None,
    max_examples=60,
    suppress_health_check=[HealthCheck.too_slow],
)
settings.load_profile("seeded")
expect.set_options(timeout=60_000)  # other tests share the cores with a page's server

for name in ("SAMESENSE_MODEL", "SAMESENSE_STORE", "SAMESENSE_TOKEN"):
    os.environ.pop(name, None)

ENGINES = {"elasticsearch": search_server.Elasticsearch, "opensearch": search_server.OpenSearch}
COSTLY = {"started", "browser", "run", "precise", "multilingual", "gold", "full_store", *ENGINES}
"""Fixtures, and values of parameters, that start a program or load much. They make a test slow."""


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    """Tests that share something dear run in one process, so that it is set up once.

    The groups are handed out first. The other tests follow one by one, and even out the load.
    Tests that use something costly are marked as slow.
    """
    for item in items:
        fixtures = item._fixtureinfo.name2fixturedefs
        if COSTLY & {*fixtures, *re.findall(r"\w+", item.name.partition("[")[2])}:
            item.add_marker(pytest.mark.slow)
        if "started" in fixtures or any(engine in item.name for engine in ENGINES):
            item.add_marker(pytest.mark.xdist_group("search-servers"))
        elif any(definitions[-1].scope == "module" for definitions in fixtures.values()):
            item.add_marker(pytest.mark.xdist_group(item.path.stem))


@pytest.fixture(scope="session")
def scorer():
    return Scorer.load()


@pytest.fixture(scope="session")
def precise():
    return Scorer.load("precise")


@pytest.fixture(scope="session")
def multilingual():
    return Scorer.load("multilingual")


@pytest.fixture(scope="session")
def fast():
    return Scorer.load("fast")


@pytest.fixture(scope="session", params=["scorer", "precise"])
def shipped(request):
    return request.getfixturevalue(request.param)


@pytest.fixture(scope="module")
def browser():
    if not (program := find_chromium()):
        pytest.skip("needs Chromium on the PATH; scripts/test installs it where it can")
    flags = ["--disable-background-networking", "--disable-component-update", "--disable-sync"]
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program, args=[*flags, "--disable-quic"])


@pytest.fixture
def page(browser):
    """Fails the test if a script breaks, or one from a user's text runs."""
    page, problems = browser.new_page(), []
    page.on("pageerror", lambda error: problems.append(error))
    page.on("dialog", lambda dialog: (problems.append(dialog.message), dialog.dismiss()))
    yield page
    page.close()
    assert not problems


@pytest.fixture(scope="session")
def starter():
    return store_at("starter").knowledge_base()


@pytest.fixture(scope="session")
def corpus(tmp_path_factory):
    path = tmp_path_factory.mktemp("corpus") / "articles.jsonl"
    lines = (json.dumps({"title": title, "text": text}) + "\n" for title, text in ARTICLES.items())
    path.write_text("".join(lines))
    return path


@pytest.fixture(scope="session")
def small_store(corpus, tmp_path_factory):
    """Shared by many tests: copy it before changing it."""
    folder = tmp_path_factory.mktemp("stores") / "small"
    build_index(corpus, folder)
    return folder


@pytest.fixture(scope="session")
def full_store(corpus, tmp_path_factory):
    """The same corpus with all five spaces."""
    folder = tmp_path_factory.mktemp("stores") / "full"
    build_index(corpus, folder, spaces=["all"])
    return folder


@pytest.fixture(scope="session")
def gold():
    if not (DATA / "gold").is_dir():
        pytest.skip("needs the public labelled data; set SAMESENSE_DATA (see docs/data.md)")
    return Gold()


@pytest.fixture
def run(tmp_path, scorer):
    """Runs the real command in `tmp_path`. Loading `scorer` first fetches the encoder."""

    def run(*arguments, stdin=None, **environment):
        return subprocess.run(
            [sys.executable, "-m", "scorer", *map(str, arguments)],
            input=stdin,
            capture_output=True,
            encoding="utf-8",
            cwd=tmp_path,
            env=os.environ | environment,
            check=False,
        )

    return run


@pytest.fixture(scope="session")
def started():
    """Gives the real server of an engine. It starts on first use, and stops after all the tests."""
    with ExitStack() as stack:

        @cache
        def server(engine):
            if "SAMESENSE_TEST_SERVER" in os.environ:
                pytest.skip("this is only done to a server that the tests started")
            return stack.enter_context(search_server.running(ENGINES[engine]()))

        yield server


@pytest.fixture(scope="session")
def new_cluster_store(started):
    """Gives the address of a new, empty store, on the user's own test server if there is one."""
    own = os.environ.get("SAMESENSE_TEST_SERVER", "").rstrip("/")
    stores = []

    def address(engine):
        if own and own.startswith("opensearch+") != (engine == "opensearch"):
            pytest.skip(f"the test server is not {engine}")
        stores.append(f"{own or started(engine).address}/samesense-test-{secrets.token_hex(4)}")
        return stores[-1]

    yield address
    for store in stores if own else ():
        for index in indices_of(store):
            call(store, "indices.delete", index=index)
