"""Fetching the Elasticsearch that the tests run on."""

import re
from pathlib import Path

import pytest

from tools.search_server import packages

pytestmark = pytest.mark.slow

ROOT = Path(__file__).parents[1]


def test_docker_compose_pins_the_tested_version():
    pinned = re.findall(r"elasticsearch:(\d[\d.]*)", (ROOT / "docker-compose.yml").read_text())
    assert pinned == [packages.ELASTICSEARCH[max(packages.ELASTICSEARCH)][0]]


def test_an_archive_with_another_checksum_is_never_installed(tmp_path, monkeypatch):
    def download(artifact, folder):
        (archive := folder / "elasticsearch.zip").write_bytes(b"something else")
        return archive

    monkeypatch.setattr("tempfile.tempdir", str(tmp_path))
    monkeypatch.setattr(packages, "_download_with_maven", download)
    for _ in range(2):  # the failed try must not count as installed
        with pytest.raises(RuntimeError, match="SHA-256"):
            packages.elasticsearch("9")
