"""Build the starter knowledge base that ships in the package."""

import tempfile
from pathlib import Path
from typing import Annotated

import typer

from indexer import build_index
from indexer.lexicon import COMPILED_WORDNET
from indexer.lexicon.wordnet import compile_wordnet
from indexer.starter import STARTER_FOLDER
from indexer.starter.prune import prune
from scorer.cli.progress import progress_bars
from tools.gold import ARTICLES


def main(
    wordnet: Annotated[
        Path | None,
        typer.Option(help="Also compile the lexicon, from the folder of WordNet 3.0's data.noun."),
    ] = None,
) -> None:
    if wordnet is not None:
        COMPILED_WORDNET.write_bytes(compile_wordnet(wordnet))
    with tempfile.TemporaryDirectory() as full, progress_bars() as progress:
        build_index(ARTICLES, full, progress=progress)
        prune(Path(full), STARTER_FOLDER)
    size = sum(path.stat().st_size for path in STARTER_FOLDER.rglob("*"))
    print(f"The starter takes {size / 1e6:.1f} MB. Now run scripts/train-default.")


if __name__ == "__main__":
    typer.run(main)
