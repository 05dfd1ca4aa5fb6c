"""Install spaCy's English model into this environment, from conda-forge. It is on no index."""

import asyncio
import shutil
import sysconfig
import tempfile
from importlib.util import find_spec
from pathlib import Path

from rattler import VirtualPackage, install, solve

from indexer.text.annotation import MODEL


async def fetch(prefix: Path) -> None:
    wanted = f"spacy-model-{MODEL}"
    found = await solve(
        ["conda-forge"], [f"{wanted} 3.8.*"], virtual_packages=VirtualPackage.detect()
    )
    # A pure Python package is laid out for some Python, so one has to come with it.
    needed = [record for record in found if record.name.normalized in (wanted, "python")]
    await install(needed, prefix, show_progress=False)


def main() -> None:
    if find_spec(MODEL):
        return
    with tempfile.TemporaryDirectory() as prefix:
        asyncio.run(fetch(Path(prefix)))
        # The package itself goes last, so that an interrupted copy is done again.
        for folder in sorted(Path(prefix).glob(f"lib/*/site-packages/{MODEL}*"), reverse=True):
            target = Path(sysconfig.get_path("purelib"), folder.name)
            shutil.copytree(folder, target, dirs_exist_ok=True)


if __name__ == "__main__":
    main()
