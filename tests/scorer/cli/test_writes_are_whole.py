"""After a failure at any write, all of a command's files are as they were."""

import errno
import itertools
import os
import signal
import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path

import pytest

from indexer.disk import replacing
from samples import SENTENCES, pairs_matched_by_time, write_tsv
from tables import FORMATS, read_table, write_table

pytestmark = pytest.mark.slow

resource = pytest.importorskip("resource")

COMMANDS = [
    *(
        f"dedupe list.csv -o out.{kind} --record out.gone.{kind} --html out.html"
        for kind in FORMATS
    ),
    "dedupe list.xlsx -o out.xlsx --record out.gone.xlsx",
    *(f"score -i pairs.tsv -o out.{kind} --html out.html" for kind in FORMATS),
    "score a b --html out.html",
    "features -i pairs.tsv -o out.csv",
    "pairs list.csv -o out.csv",
    "evaluate pairs.tsv --html out.html",
    "search faq -i list.csv -o out.csv --top 1 --store store",
    "train -o out.model --system uniba-dsm-perm --store full",
]


@pytest.fixture
def inputs(samesense, tmp_path):
    rows = [{"id": at, "text": text} for at, text in enumerate(SENTENCES[2:5] * 2)]
    for name in ("list.csv", "list.xlsx"):
        write_table(tmp_path / name, rows)
    write_tsv(tmp_path / "pairs.tsv", pairs_matched_by_time(3))


@pytest.fixture(params=COMMANDS)
def command(request, inputs, samesense, tmp_path):
    """A command's words. Each of its output files exists, with other contents."""
    words = request.param.split()
    if "store" in words:
        samesense("collection", "add", "faq", "list.csv", "--store", "store")
    if "full" in words:
        (tmp_path / "full").symlink_to(request.getfixturevalue("full_store"))
    for name in (word for word in words if word.startswith("out.")):
        Path(name).write_text(f"the old {name}")
    return words


def files(pattern="*out.*"):
    """With hidden scratch files."""
    return {path.name: path.read_bytes() for path in Path().glob(pattern)}


@contextmanager
def disk_with_room_for(size):
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (size, limits[1]))
    try:
        yield
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)


@contextmanager
def before_each_step(action):
    """Calls `action` whenever a file is about to be flushed or moved."""

    def preceded(step):
        return lambda *arguments: (action(), step(*arguments))[1]

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(os, "fsync", preceded(os.fsync))
        patch.setattr(os, "replace", preceded(os.replace))
        yield


@pytest.mark.filterwarnings("error::pytest.PytestUnraisableExceptionWarning")
def test_a_full_disk_changes_nothing(samesense, command):
    old = files()
    samesense(*command)
    sizes = [len(content) for content in files().values()]
    for name, content in old.items():
        Path(name).write_bytes(content)
    for size in sizes:
        with disk_with_room_for(size // 2):
            done = samesense(*command, status=1)
        assert files() == old
        last = done.stderr.splitlines()[-1]
        assert last.startswith(("error: out.", f"error: {Path('store').resolve()}"))


def test_an_error_at_any_step_changes_nothing(samesense, command):
    old = files()
    for failing in itertools.count():

        def step(steps=itertools.count(), failing=failing):  # noqa: B008
            if next(steps) == failing:
                raise OSError(errno.EIO, "Input/output error")

        with before_each_step(step):
            if samesense(*command, status=None).exit_code == 0:
                break
        assert files() == old
    assert failing >= 2 * len(old)
    assert files().keys() == old.keys()
    assert not files().items() & old.items()


def test_a_kill_at_any_step_leaves_no_list_without_its_record(samesense, inputs):
    old = dict.fromkeys(("out.csv", "out.dropped.csv", "out.html"), b"old")
    for name, content in old.items():
        Path(name).write_bytes(content)
    moments = []
    with before_each_step(lambda: moments.append(files("out.*"))):
        samesense("dedupe", "list.csv", "-o", "out.csv", "--html", "out.html")
    new = files()
    assert len(read_table(Path("out.csv"))) == len(read_table(Path("out.dropped.csv"))) == 3
    assert len(moments) > len(old)
    for there in moments:
        assert there.items() <= old.items() or there.items() <= new.items()
        assert "out.csv" not in there or "out.dropped.csv" in there


def test_what_a_killed_writer_left_is_cleared_by_the_next(tmp_path):
    program = (
        "import os, sys, pathlib; from indexer.disk import replacing\n"
        "with replacing(pathlib.Path(sys.argv[1])) as scratch:\n"
        "    scratch.write_text('half'); os.kill(os.getpid(), 9)"
    )
    killed = subprocess.run([sys.executable, "-c", program, tmp_path / "a"], check=False)
    assert killed.returncode == -signal.SIGKILL
    assert [path.suffix for path in tmp_path.iterdir()] == [".partial"]
    with replacing(tmp_path / "a") as living:
        living.write_text("last")
        with replacing(tmp_path / "a") as scratch:
            scratch.write_text("first")
    assert {path.name: path.read_text() for path in tmp_path.iterdir()} == {"a": "last"}
