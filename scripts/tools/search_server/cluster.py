"""Starting a cluster of one or more nodes, and removing it afterwards."""

import json
import os
import shutil
import signal
import socket
import ssl
import subprocess
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any
from unittest.mock import patch

import httpx

from tools.search_server.engines import Engine, Installation
from tools.search_server.packages import AS_SERVER_USER, SERVER_USER

_START_SECONDS = 600
_LOG = "output.log"


class Node:
    def __init__(
        self, home: Path, port: int, launch: Callable[[], subprocess.Popen[bytes]]
    ) -> None:
        self.name, self.port, self.log = home.name, port, home / _LOG
        self._launch = launch
        self.start()

    def start(self) -> None:
        self._process = self._launch()

    @property
    def is_alive(self) -> bool:
        return self._process.poll() is None

    def kill(self) -> None:
        """Elasticsearch's server is a child of its launcher, so the whole group is killed."""
        if self._process.returncode is None:
            with suppress(ProcessLookupError):
                os.killpg(self._process.pid, signal.SIGKILL)
            self._process.wait()


@dataclass(frozen=True)
class Cluster:
    store_scheme: str
    nodes: list[Node]
    credentials: dict[str, str]

    @property
    def address(self) -> str:
        """A store's address, but for its prefix."""
        hosts = ",".join(f"127.0.0.1:{node.port}" for node in self.nodes)
        return f"{self.store_scheme}://{hosts}"

    def request(self, method: str, path: str, body: object = None) -> Any:
        """Ask the first node that is alive, as the administrator."""
        port = next(node.port for node in self.nodes if node.is_alive)
        url = f"{self.store_scheme.removeprefix('opensearch+')}://127.0.0.1:{port}{path}"
        user, password, authority = (
            self.credentials.get(f"SAMESENSE_{name}", "")
            for name in ("USER", "PASSWORD", "CA_CERT")
        )
        trust = ssl.create_default_context(cafile=authority or None)
        with httpx.Client(auth=(user, password), verify=trust, trust_env=False) as client:
            return client.request(method, url, json=body, timeout=600).raise_for_status().json()

    def await_green(self) -> None:
        """Wait until every node answers, and every copy of every shard is in place."""
        health = f"/_cluster/health?wait_for_nodes={len(self.nodes)}&wait_for_status=green"
        deadline = time.monotonic() + _START_SECONDS
        while time.monotonic() < deadline and all(node.is_alive for node in self.nodes):
            try:
                for node in self.nodes:
                    replace(self, nodes=[node]).request("GET", f"{health}&timeout=5s")
            except httpx.HTTPError:
                time.sleep(1)
            else:
                return
        logs = "\n".join(node.log.read_text()[-3000:] for node in self.nodes)
        raise RuntimeError(f"The search server did not start:\n{logs}")


@contextmanager
def running(
    engine: Engine,
    count: int = 1,
    heap: str = "512m",
    *,
    is_timed: bool = False,
    data: Path | None = None,
) -> Iterator[Cluster]:
    """A new, empty cluster. While it runs, its credentials are in the environment.

    Unless it `is_timed`, Java's optimising compiler is off: in a short run it costs more
    processor time than it saves. Indices that are kept in a `data` folder outlast the cluster.
    """
    installation = engine.install()
    ports = _free_ports(2 * count)
    java_options = f"-Xms{heap} -Xmx{heap}" + ("" if is_timed else " -XX:TieredStopAtLevel=1")
    with tempfile.TemporaryDirectory(prefix="samesense-nodes-") as name, ExitStack() as stack:
        (folder := Path(name)).chmod(0o755)
        cluster = Cluster(engine.store_scheme, [], engine.credentials(folder))
        for number in range(count):
            home = folder / f"node{number}"
            settings = _settings(engine, number, ports[number], ports[count:])
            if data:
                (kept := data.absolute() / home.name).mkdir(parents=True, exist_ok=True)
                if SERVER_USER:
                    os.chown(kept, SERVER_USER, SERVER_USER)
                settings["path.data"] = str(kept)
            _make_home(engine, installation, home, settings)
            launch = partial(_launch, engine, installation, home, java_options)
            cluster.nodes.append(node := Node(home, ports[number], launch))
            stack.callback(node.kill)
        cluster.await_green()
        with patch.dict(os.environ, cluster.credentials | {"no_proxy": "127.0.0.1"}):
            os.environ.pop("SAMESENSE_API_KEY", None)  # it would win over the password
            yield cluster


def _free_ports(count: int) -> list[int]:
    with ExitStack() as stack:
        servers = [
            stack.enter_context(socket.create_server(("127.0.0.1", 0))) for _ in range(count)
        ]
        return [server.getsockname()[1] for server in servers]


def _settings(
    engine: Engine, number: int, http_port: int, transport_ports: list[int]
) -> dict[str, object]:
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
        engine.first_voters_setting: [f"node{n}" for n in range(len(transport_ports))],
    }


def _make_home(
    engine: Engine, installation: Installation, home: Path, settings: dict[str, object]
) -> None:
    """A server writes inside its home, so each node gets its own, of hard links to the package."""
    shutil.copytree(
        installation.folder, home, copy_function=os.link, ignore=shutil.ignore_patterns("config")
    )
    config = shutil.copytree(installation.folder / "config", home / "config")
    for name in ("plugins", "logs", "tmp"):
        (home / name).mkdir(exist_ok=True)
    (config / f"{engine.name}.yml").write_text(json.dumps(settings | engine.secure(config)))
    options = (config / "jvm.options").read_text().splitlines(keepends=True)
    kept = (line for line in options if "gc.log" not in line and "HeapDump" not in line)
    (config / "jvm.options").write_text("".join(kept))
    config.chmod(0o700)
    if SERVER_USER:
        for path in (home, home / "logs", home / "tmp", config, *config.rglob("*")):
            os.chown(path, SERVER_USER, SERVER_USER)


def _launch(
    engine: Engine, installation: Installation, home: Path, java_options: str
) -> subprocess.Popen[bytes]:
    variables = {
        "HOME": home,
        "JAVA_HOME": installation.java_home,
        "PATH_CONF": home / "config",
        "TMPDIR": home / "tmp",
        "JAVA_OPTS": java_options,
    }
    environment = {f"{engine.variable_prefix}_{name}": str(v) for name, v in variables.items()}
    with (home / _LOG).open("ab") as log:
        return subprocess.Popen(
            [home / "bin" / engine.name],
            cwd=home,
            env=environment | {"PATH": os.environ["PATH"]},
            stdin=subprocess.DEVNULL,
            stdout=log,
            stderr=log,
            process_group=0,
            **AS_SERVER_USER,
        )
