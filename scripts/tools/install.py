"""Set up `.venv` from `constraints.txt`, using only the standard library.

uv does the installing, since it is several times quicker than pip. It is fetched with pip, and is
given pip's settings. Where the locked versions do not fit, pip installs whichever versions do.
"""

import ast
import fcntl
import os
import re
import subprocess
import sys
import tempfile
import venv
from collections.abc import Mapping
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
LOCK = ROOT / "constraints.txt"
VENV = ROOT / ".venv"
PYTHON = VENV / "bin" / "python"

Command = list[str | Path]

_UV_VARIABLES = {
    "index-url": "UV_DEFAULT_INDEX",
    "extra-index-url": "UV_EXTRA_INDEX_URL",
    "find-links": "UV_FIND_LINKS",
    "trusted-host": "UV_INSECURE_HOST",
    "cert": "SSL_CERT_FILE",
    "client-cert": "SSL_CLIENT_CERT",
    "proxy": "HTTPS_PROXY",
    "keyring-provider": "UV_KEYRING_PROVIDER",
    "no-cache-dir": "UV_NO_CACHE",
}
_PIP_SECTIONS = ("global", "install", ":env:")
"""Each one overrules those before it."""


def pip_settings(listing: str) -> dict[str, str]:
    """What applies to `pip install`, from the output of `pip config list`."""
    return {
        name: ast.literal_eval(value)
        for section in _PIP_SECTIONS
        for name, value in re.findall(rf"(?m)^{section}\.([\w-]+)=(.*)$", listing)
    }


def uv_variables(settings: Mapping[str, str]) -> dict[str, str]:
    """The same settings for uv. Unlike arguments, variables keep a password out of `ps`."""
    variables = {"UV_INDEX_STRATEGY": "unsafe-best-match"}  # pip's way with several indexes
    for name, variable in _UV_VARIABLES.items():
        if value := settings.get(name, "").strip():
            variables[variable] = value
    for variable, gap in [
        ("UV_EXTRA_INDEX_URL", " "),
        ("UV_INSECURE_HOST", " "),
        ("UV_FIND_LINKS", ","),
    ]:
        if variable in variables:
            variables[variable] = gap.join(variables[variable].split())
    return variables


def locked(package: str) -> str:
    """The package's entry in the lock file, with its hashes."""
    entries = re.split(r"(?<!\\)\n", LOCK.read_text("utf-8"))
    return next(entry for entry in entries if entry.startswith(f"{package}=="))


def install(extra: str) -> None:
    project: Command = ["--editable", f"{ROOT}[{extra}]" if extra else ROOT]
    pip, settings = _find_pip()
    uv: Command = [VENV / "bin" / "uv", "pip", "install", "--quiet", "--python", PYTHON]
    # Other programs expect to find pip in a virtual environment.
    uv += ["--constraints", LOCK, *project, "pip"]
    if settings.get("no-index", "no").lower() in ("1", "true", "yes", "on"):
        uv.append("--no-index")
    environment = os.environ | uv_variables(settings)
    # A dry run decides on the fallback, so that a download with a wrong hash stays an error.
    if _fetch_uv(pip) and _succeeds([*uv, "--dry-run"], environment):
        subprocess.run(uv, env=environment, check=True)
        return
    print("The versions in constraints.txt cannot be installed here. Letting pip choose others.")
    subprocess.run([*pip, "install", "--quiet", "--prefer-binary", *project, "pip"], check=True)


def _find_pip() -> tuple[Command, dict[str, str]]:
    """A pip that installs into `.venv`. Borrowing this Python's is quicker than adding one."""
    own: Command = [PYTHON, "-m", "pip"]
    borrowed: Command = [sys.executable, "-m", "pip", "--python", PYTHON]
    for pip in (own, borrowed):
        listing = subprocess.run([*pip, "config", "list"], capture_output=True, text=True)
        if listing.returncode == 0:
            return pip, pip_settings(listing.stdout)
    if not _succeeds([PYTHON, "-m", "ensurepip"], os.environ):
        sys.exit(f"error: {sys.executable} has no pip. On Debian or Ubuntu, install python3-venv.")
    return own, pip_settings(subprocess.check_output([*own, "config", "list"], text=True))


def _fetch_uv(pip: Command) -> bool:
    with tempfile.TemporaryDirectory() as folder:
        wanted = Path(folder, "uv.txt")
        wanted.write_text(locked("uv"))
        options: Command = ["--quiet", "--only-binary", "uv", "--requirement", wanted]
        return _succeeds([*pip, "install", *options], os.environ)


def _succeeds(command: Command, environment: Mapping[str, str]) -> bool:
    return subprocess.run(command, env=environment, capture_output=True).returncode == 0


def main(extra: str = "") -> None:
    # mwparserfromhell has no wheel for Python 3.14. This lets it install without a C compiler.
    os.environ.setdefault("WITH_EXTENSION", "optional")
    with LOCK.open() as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)  # another script may be setting up the same folder
        if not PYTHON.exists():
            venv.create(VENV, clear=True, symlinks=True)
        try:
            install(extra)
        except subprocess.CalledProcessError:
            sys.exit("error: the packages could not be installed. The cause is above.")


if __name__ == "__main__":
    main(*sys.argv[1:])
