"""OpenSearch from conda-forge, on loopback, for the tests, the benchmark and the failover drill."""

import asyncio
import json
import os
import shutil
import socket
import subprocess
import tempfile
import time
import urllib.request
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

PACKAGE = "opensearch 3.5.*"
_NOBODY = 65534  # the server refuses to run as root
_START_SECONDS = 240


@dataclass(frozen=True)
class Node:
    url: str
    process: subprocess.Popen[bytes]


def request(method: str, url: str, body: object = None) -> Any:
    data = None if body is None else json.dumps(body).encode()
    asked = urllib.request.Request(url, data, {"content-type": "application/json"}, method=method)
    with urllib.request.build_opener(urllib.request.ProxyHandler({})).open(
        asked, timeout=300
    ) as reply:
        return json.load(reply)


@contextmanager
def running(count: int = 1, heap: str = "1g") -> Iterator[list[Node]]:
    """A new, empty cluster of this many nodes, removed afterwards."""
    prefix = _installed()
    ports = _free_ports(2 * count)
    with tempfile.TemporaryDirectory(prefix="samesense-nodes-") as folder, ExitStack() as stack:
        Path(folder).chmod(0o755)
        nodes = []
        for number in range(count):
            settings = _settings(number, ports[number], ports[count:])
            process = _start(prefix, Path(folder, str(number)), settings, heap)
            stack.callback(process.wait)
            stack.callback(process.kill)
            nodes.append(Node(f"http://127.0.0.1:{ports[number]}", process))
        _await_cluster(nodes, Path(folder))
        yield nodes


def _installed() -> Path:
    # Not the user's cache: under root, the server's own user could not read that.
    prefix = Path(tempfile.gettempdir()) / f"samesense-opensearch-{os.getuid()}"
    prefix.mkdir(mode=0o755, exist_ok=True)
    if prefix.lstat().st_uid != os.getuid():
        raise PermissionError(f"{prefix} belongs to someone else. Set TMPDIR to another folder.")
    if not (stamp := prefix / "installed").exists() or stamp.read_text() != PACKAGE:
        from rattler import VirtualPackage, install, solve

        async def fetch() -> None:
            records = await solve(
                ["conda-forge"], [PACKAGE], virtual_packages=VirtualPackage.detect()
            )
            await install(records, prefix, show_progress=False)

        asyncio.run(fetch())
        stamp.write_text(PACKAGE)
    return prefix


def _free_ports(count: int) -> list[int]:
    with ExitStack() as stack:
        servers = [
            stack.enter_context(socket.create_server(("127.0.0.1", 0))) for _ in range(count)
        ]
        return [server.getsockname()[1] for server in servers]


def _settings(number: int, http_port: int, transport_ports: list[int]) -> dict[str, object]:
    settings: dict[str, object] = {
        "node.name": f"node{number}",
        "network.host": "127.0.0.1",
        "http.port": http_port,
        "transport.port": transport_ports[number],
        "cluster.routing.allocation.disk.threshold_enabled": False,
    }
    if len(transport_ports) == 1:
        return settings | {"discovery.type": "single-node"}
    return settings | {
        "discovery.seed_hosts": [f"127.0.0.1:{port}" for port in transport_ports],
        "cluster.initial_cluster_manager_nodes": [f"node{n}" for n in range(len(transport_ports))],
    }


def _start(
    prefix: Path, home: Path, settings: dict[str, object], heap: str
) -> subprocess.Popen[bytes]:
    """The server writes inside its home, so each node gets one that links to the package."""
    package = prefix / "libexec" / "opensearch"
    for name in ("plugins", "logs", "tmp"):
        (home / name).mkdir(parents=True)
    for name in ("bin", "lib", "modules", "agent"):
        (home / name).symlink_to(package / name)
    config = shutil.copytree(package / "config", home / "config")
    lines = (f"{name}: {json.dumps(value)}\n" for name, value in settings.items())
    (config / "opensearch.yml").write_text("".join(lines))
    options = (config / "jvm.options").read_text().splitlines(keepends=True)
    kept = (line for line in options if "gc.log" not in line and "HeapDump" not in line)
    (config / "jvm.options").write_text("".join(kept))

    user = _NOBODY if os.getuid() == 0 else None
    for path in [home, *home.iterdir(), *config.rglob("*")] if user else []:
        os.chown(path, _NOBODY, _NOBODY, follow_symlinks=False)
    environment = {
        "PATH": os.environ["PATH"],
        "OPENSEARCH_HOME": str(home),
        "OPENSEARCH_JAVA_HOME": str(prefix / "lib" / "jvm"),
        "OPENSEARCH_PATH_CONF": str(config),
        "OPENSEARCH_TMPDIR": str(home / "tmp"),
        "OPENSEARCH_JAVA_OPTS": f"-Xms{heap} -Xmx{heap}",
    }
    with (home / "output.log").open("wb") as log:
        return subprocess.Popen(
            [home / "bin" / "opensearch"],
            cwd=home,
            env=environment,
            user=user,
            group=user,
            extra_groups=[] if user else None,
            stdin=subprocess.DEVNULL,
            stdout=log,
            stderr=log,
        )


def _await_cluster(nodes: list[Node], folder: Path) -> None:
    deadline = time.monotonic() + _START_SECONDS
    while time.monotonic() < deadline and all(node.process.poll() is None for node in nodes):
        try:
            for node in nodes:
                request(
                    "GET",
                    f"{node.url}/_cluster/health?wait_for_nodes={len(nodes)}&wait_for_status=green&timeout=5s",
                )
        except OSError:
            time.sleep(0.5)
        else:
            return
    logs = "\n".join(log.read_text()[-2000:] for log in folder.glob("*/output.log"))
    raise RuntimeError(f"OpenSearch did not start:\n{logs}")
