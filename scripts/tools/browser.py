"""Find Chromium for the browser tests, or install Debian's where this user may."""

import os
import shutil
import subprocess

_NAMES = ("chromium", "chromium-browser", "google-chrome")


def find_chromium() -> str | None:
    return next(filter(None, map(shutil.which, _NAMES)), None)


def main() -> None:
    if find_chromium():
        return
    if shutil.which("apt-get") and os.geteuid() == 0:
        quiet = os.environ | {"DEBIAN_FRONTEND": "noninteractive"}
        for step in (["update"], ["install", "--yes", "--no-install-recommends", "chromium"]):
            subprocess.run(
                ["apt-get", "-qq", *step], env=quiet, stdout=subprocess.DEVNULL, check=True
            )
    else:
        print("Chromium is not installed, so the browser tests will skip.")


if __name__ == "__main__":
    main()
