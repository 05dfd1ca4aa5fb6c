"""`samesense features`."""

from pathlib import Path
from typing import Annotated

from scorer.cli import options
from scorer.cli.progress import progress_bars, rows_go_to_terminal
from scorer.featurizing import Featurizer


def features(
    source: Annotated[Path, options.INPUT_OPTION],
    loading: options.Loading,
    reading: options.Pairs,
    output: options.Output = None,
    system: options.SystemName = None,
    as_json: options.Json = False,
) -> None:
    """Write the feature table of a file's pairs, for a learner of your own."""
    featurizer = Featurizer.load(system, loading.store, model=loading.model)
    table, columns = reading.table(source), reading.columns()
    with progress_bars(wanted=not rows_go_to_terminal(output)) as progress:
        featurizer.features_file(table, output, columns=columns, as_json=as_json, progress=progress)
