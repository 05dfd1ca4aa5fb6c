"""Fetching the servers once: Elasticsearch with Maven, and all else from conda-forge."""

import asyncio
import hashlib
import os
import re
import shutil
import subprocess
import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import Any

from filelock import FileLock

ELASTICSEARCH = {
    "9": ("9.5.4", "d9b0c28e08e499f6510b52ad66ec4bf9cdceab97cc28b3456989b8744b896934"),
    "8": ("8.19.21", "215d5f3dbf0609a149f6218a9e47b6ae2df34ebbff3c5754e35f15a5e5393c8a"),
}
"""For each major version, the release that is tested and the SHA-256 of its archive."""

SERVER_USER = 65534 if os.getuid() == 0 else None
"""The servers refuse to run as root, so root runs them as `nobody`."""
AS_SERVER_USER: dict[str, Any] = (
    {"user": SERVER_USER, "group": SERVER_USER, "extra_groups": []} if SERVER_USER else {}
)

_ARTIFACT = "org.elasticsearch.distribution.integ-test-zip:elasticsearch:{}:zip"
_PLUGIN = Path(__file__).with_name("SecurityIndexAnalysis.java")
_JAVA_VERSIONS = range(21, 26)


def elasticsearch(major: str) -> Path:
    """Elastic's own build for tests. It has the security module, but no JDK and no Painless."""
    version, checksum = ELASTICSEARCH[major]
    name = f"elasticsearch-{version}"

    def install(folder: Path) -> None:
        archive = _download_with_maven(_ARTIFACT.format(version), folder)
        if hashlib.sha256(archive.read_bytes()).hexdigest() != checksum:
            raise RuntimeError(f"{archive.name} does not have the SHA-256 that is pinned for it.")
        shutil.unpack_archive(archive, folder)
        archive.unlink()
        for script in folder.glob("*/bin/*"):  # Python's unzip does not keep modes
            script.chmod(0o755)
        _add_plugin(folder / name, version)

    plugin = hashlib.sha256(_PLUGIN.read_bytes()).hexdigest()[:8]
    return _cached(f"{name}-{plugin}", install) / name


def from_conda_forge(package: str) -> Path:
    """The prefix of an environment that holds the package and what it needs."""

    async def fetch(prefix: Path) -> None:
        from rattler import VirtualPackage, install, solve

        records = await solve(["conda-forge"], [package], virtual_packages=VirtualPackage.detect())
        await install(records, prefix, show_progress=False)

    return _cached("-".join(re.findall(r"\w+", package)), lambda to: asyncio.run(fetch(to)))


def java_home() -> Path:
    """This machine's JDK if Elasticsearch can run on it, and otherwise conda-forge's."""
    command = ["java", "-XshowSettings:properties", "-version"]
    try:
        shown = subprocess.run(command, capture_output=True, text=True, cwd="/", **AS_SERVER_USER)
    except OSError:
        properties = {}
    else:
        properties = dict(re.findall(r"java\.(\S+) = (.*)", shown.stderr))
    is_fit = properties.get("specification.version") in set(map(str, _JAVA_VERSIONS))
    if is_fit and Path(properties["home"], "bin", "javac").exists():
        return Path(properties["home"])
    return from_conda_forge(f"openjdk {_JAVA_VERSIONS[-1]}.*") / "lib" / "jvm"


def _add_plugin(home: Path, version: str) -> None:
    (folder := home / "plugins" / _PLUGIN.stem).mkdir(parents=True)
    tools, java = java_home() / "bin", str(_JAVA_VERSIONS[0])
    with tempfile.TemporaryDirectory() as classes:
        options = ["--release", java, "-proc:none", "-cp", f"{home}/lib/*", "-d", classes]
        subprocess.run([tools / "javac", *options, _PLUGIN], check=True)
        subprocess.run([tools / "jar", "cf", folder / "plugin.jar", "-C", classes, "."], check=True)
    descriptor = {
        "name": _PLUGIN.stem,
        "description": "The analysis that the security index needs",
        "version": "1",
        "classname": f"samesense.{_PLUGIN.stem}",
        "java.version": java,
        "elasticsearch.version": version,
    }
    lines = (f"{key}={value}\n" for key, value in descriptor.items())
    (folder / "plugin-descriptor.properties").write_text("".join(lines))


def _download_with_maven(artifact: str, folder: Path) -> Path:
    maven = shutil.which("mvn") or from_conda_forge("maven 3.*") / "bin" / "mvn"
    options = ["--batch-mode", "--quiet", f"-Dartifact={artifact}", f"-DoutputDirectory={folder}"]
    # Any Java runs Maven, and only the machine's own trusts the machine's private authorities.
    environment = os.environ | ({} if shutil.which("java") else {"JAVA_HOME": str(java_home())})
    subprocess.run([maven, "dependency:copy", *options], cwd=folder, env=environment, check=True)
    (archive,) = folder.glob("*.zip")
    return archive


def _cached(name: str, install: Callable[[Path], None]) -> Path:
    # Not in the user's own cache: under root, the server's user could not read that.
    cache = Path(tempfile.gettempdir()) / f"samesense-servers-{os.getuid()}"
    cache.mkdir(mode=0o755, exist_ok=True)
    if cache.lstat().st_uid != os.getuid():
        raise PermissionError(f"{cache} belongs to someone else. Set TMPDIR to another folder.")
    folder = cache / name
    with FileLock(cache / f"{name}.lock"):
        if not (stamp := folder / "installed").exists():
            shutil.rmtree(folder, ignore_errors=True)
            folder.mkdir()
            install(folder)
            stamp.touch()
    return folder
