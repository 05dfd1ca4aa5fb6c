"""Measure samesense beside its peers. Each part prints its tables, and writes them to a page."""

import sys
import tempfile
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Annotated

import typer

from tools.benchmark import (
    accuracy,
    answers,
    cluster,
    concepts,
    decisions,
    distinct,
    documents,
    encoders,
    fast,
    growing,
    indexing,
    judged,
    knn,
    languages,
    large_lists,
    matching,
    own_index,
    people,
    records,
    results,
    serving,
    several_machines,
    shapes,
    speed,
    ten_times,
    themes,
    transfer,
    typeset,
)
from tools.benchmark.context import Context
from tools.gold import DATA
from tools.tables import FRESH, forget_tables

PARTS: dict[str, Callable[[Context], Iterator[str]]] = {
    "decisions": decisions.measure,
    "ranking": judged.ranking,
    "intents": judged.intents,
    "speed": speed.measure,
    "accuracy": accuracy.shipped,
    "precise-speed": speed.of_precise,
    "documents": accuracy.documents,
    "alignment": accuracy.alignment,
    "untidy": accuracy.untidy,
    "sources": transfer.left_out_sources,
    "training": transfer.few_labels,
    "encoders": encoders.agreement,
    "encoder-training": encoders.few_labels,
    "ablation": transfer.ablation,
    "fast-speed": fast.speed,
    "fast-sources": fast.unseen_sources,
    "technical": fast.technical,
    "million": large_lists.million,
    "by-source": large_lists.by_source,
    "last-release": large_lists.planted_beside_release,
    "last-release-mixed": large_lists.mixed_beside_release,
    "screen": large_lists.recall_of_screen,
    "languages": languages.accuracy,
    "languages-speed": languages.speed,
    "recall": matching.recall,
    "quora": matching.beside_semhash,
    "quora-pairs": matching.beside_mining,
    "search": matching.search,
    "dask": several_machines.of_default,
    "dask-fast": several_machines.of_fast,
    "compare": documents.planted,
    "compare-revisions": documents.revisions,
    "compare-cases": documents.cases,
    "compare-pdf": typeset.against_pdf,
    "compare-speed": documents.speed,
    "groups": themes.groups,
    "classify": themes.classify,
    "themes-at-scale": themes.at_scale,
    "grade": answers.measure,
    "records": records.measure,
    "distinct": distinct.measure,
    "people": people.measure,
    "people-at-scale": people.at_scale,
    "shapes": shapes.measure,
    "review": records.reviewed,
    "in-parts": growing.in_parts,
    "against": growing.against,
    "serve": serving.measure,
    "index": indexing.measure,
    "german": concepts.german,
    "cluster": cluster.measure,
    "ten-times": ten_times.measure,
    "knn": knn.measure,
    "own-index": own_index.of_default,
    "own-index-fast": own_index.of_fast,
}


def main(
    parts: Annotated[
        list[str] | None, typer.Argument(help=f"Any of {', '.join(PARTS)}. Default: all.")
    ] = None,
    peer_python: Annotated[
        Path | None,
        typer.Option(help="A Python that has sentence-transformers. Default: one is set up."),
    ] = None,
    fresh: Annotated[bool, FRESH] = False,
) -> None:
    if fresh:
        forget_tables()
    if unknown := set(parts or ()) - set(PARTS):
        raise typer.BadParameter(f"there is no part called {min(unknown)}")
    if not DATA.is_dir():
        sys.exit(f"{DATA} does not exist. Set SAMESENSE_DATA; docs/data.md gives the layout.")
    with tempfile.TemporaryDirectory() as scratch:
        context = Context(Path(scratch), peer_python)
        for name in parts or PARTS:
            results.write(name, PARTS[name], context)


if __name__ == "__main__":
    typer.run(main)
