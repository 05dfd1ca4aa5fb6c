"""The lock file, and the script that installs from it."""

import os
import re
import shutil
import subprocess
import sys
import tomllib

import pytest
from packaging.requirements import Requirement
from packaging.specifiers import SpecifierSet
from packaging.utils import canonicalize_name

from tools import install

PROJECT = tomllib.loads((install.ROOT / "pyproject.toml").read_text("utf-8"))["project"]


def test_the_lock_file_has_every_dependency_at_a_version_that_is_allowed():
    extras = (line for lines in PROJECT["optional-dependencies"].values() for line in lines)
    pins = re.findall(r"(?m)^([\w-]+)==(\S+)", install.LOCK.read_text("utf-8"))
    for wanted in map(Requirement, [*PROJECT["dependencies"], *extras]):
        versions = [version for name, version in pins if name == canonicalize_name(wanted.name)]
        assert versions, f"{wanted} is not locked. Run scripts/lock."
        assert all(map(wanted.specifier.contains, versions)), f"{wanted}: run scripts/lock."


def test_the_lock_file_leaves_the_index_to_the_user():
    assert not re.search(r"://|(?m:^-)", install.LOCK.read_text("utf-8"))


def test_uv_itself_is_fetched_by_its_hash():
    first, *hashes = install.locked("uv").splitlines()
    assert first.startswith("uv==")
    assert hashes
    assert all(line.lstrip().startswith("--hash=sha256:") for line in hashes)


def test_uv_is_given_pips_settings(tmp_path):
    (tmp_path / "pip.conf").write_text(
        "[global]\nindex-url = https://general.example/simple\ncert = /from/the/file.pem\n"
        "find-links =\n  /wheels/a\n  /wheels/b\n"
        "[install]\nindex-url = https://me:it's@installs.example/simple\n"
        "[download]\nproxy = http://unused.example\n"
    )
    environment = {name: value for name, value in os.environ.items() if not name.startswith("PIP_")}
    environment |= {"PIP_CONFIG_FILE": str(tmp_path / "pip.conf"), "PIP_CERT": "/from/outside.pem"}
    command = [sys.executable, "-m", "pip", "config", "list"]
    listing = subprocess.check_output(command, env=environment, text=True)
    variables = install.uv_variables(install.pip_settings(listing))
    assert variables["UV_DEFAULT_INDEX"] == "https://me:it's@installs.example/simple"
    assert variables["UV_FIND_LINKS"] == "/wheels/a,/wheels/b"
    assert variables["SSL_CERT_FILE"] == "/from/outside.pem"
    assert "unused" not in str(variables)


@pytest.mark.parametrize("minor", range(10, 16))
def test_the_scripts_take_only_a_python_that_the_package_supports(minor, tmp_path):
    python = tmp_path / "python3"
    pretending = f"import sys; sys.version_info = (3, {minor}, 1)"
    python.write_text(f'#!/bin/sh\nexec "{sys.executable}" -c "{pretending}; $2"\n')
    python.chmod(0o755)
    script = f'. "{install.ROOT}/scripts/environment.sh"; PATH="{tmp_path}" PYTHON=; find_python'
    found = subprocess.run(["sh", "-c", script], capture_output=True, text=True)
    is_supported = f"3.{minor}.1" in SpecifierSet(PROJECT["requires-python"])
    assert found.stdout == ("python3\n" if is_supported else "")
    assert is_supported or "set PYTHON" in found.stderr


@pytest.mark.parametrize(
    ("arguments", "extra"),
    [
        ("score review serve", ""),
        ("serve", "serve"),
        ("review a.csv", "serve"),
        ("dedupe in --scheduler=tcp://127.0.0.1:1", "dask"),
        ("info --store opensearch+http://127.0.0.1:1", "opensearch"),
    ],
)
def test_the_run_script_installs_the_extra_that_a_command_needs(tmp_path, arguments, extra):
    """The installer here only notes what it is asked for."""
    shutil.copytree(install.ROOT / "scripts", tmp_path / "scripts")
    (tmp_path / "scripts/tools/install.py").write_text("import sys; print('asked', sys.argv[1])")
    (tmp_path / ".venv").mkdir()
    command = [tmp_path / "scripts/run", *arguments.split()]
    environment = os.environ | {"PYTHON": sys.executable}
    done = subprocess.run(command, env=environment, capture_output=True, text=True)
    assert "".join(re.findall(r"(?m)^asked (.*)", done.stderr)) == extra
