"""The `train` call."""

from dataclasses import dataclass
from pathlib import Path

from indexer.disk import check_writable
from indexer.errors import InputError
from indexer.progress import Progress, silent
from indexer.stores import Address
from scorer.extraction import Extractor
from scorer.files.columns import USUAL_COLUMNS, Columns
from scorer.files.sources import DataSets, read_data_sets
from scorer.files.table import format_of
from scorer.loading import choose_system, load_model, open_knowledge
from scorer.scoring import Scorer
from scorer.systems import Model, System
from scorer.training.fitting import Examples, fit
from scorer.training.targets import Scale, TrainingSet, to_targets
from scorer.training.validation import HeldOut, cross_validate

_BACKWARDS = {"pearson": -0.2, "auc": 0.35}


@dataclass(frozen=True)
class Training:
    scorer: Scorer
    """Scores with the new model, which has learnt from all the pairs."""
    sets: tuple[TrainingSet, ...]
    held_out: HeldOut
    warnings: tuple[str, ...]


def train(
    data: DataSets,
    output: Address | None = None,
    *,
    model: Address | None = None,
    store: Address | None = None,
    system: str | None = None,
    from_scratch: bool = False,
    scale: Scale | None = None,
    columns: Columns = USUAL_COLUMNS,
    progress: Progress = silent,
) -> Training:
    """Learn from labelled pairs, and save the model to `output` if that is given.

    Each file, frame or list of rows in `data` is one data set. The new model builds on `model`,
    unless `from_scratch`. `scale` gives the labels that mean 0 and 5; without it, labels that are
    plainly 0-5 stay as they are, and others are stretched to fit.
    """
    data_sets, reports = to_targets(read_data_sets(data, columns), scale)
    if output is not None:
        _check_output(Path(output).expanduser(), [Path(report.name) for report in reports])
    start = _starting_point(model, system, from_scratch)
    declared = start if isinstance(start, System) else start.system
    extractor = Extractor.for_system(declared, open_knowledge(store)[1])
    examples = Examples.compute(data_sets, extractor, progress)
    held_out = cross_validate(start, examples, extractor.resources.encoder, progress)
    progress("Fitting", 0, 1)
    scorer = Scorer(fit(start, examples), extractor)
    progress("Fitting", 1, 1)
    if output is not None:
        scorer.save(output)
    return Training(scorer, reports, held_out, _warnings(held_out))


def _check_output(path: Path, inputs: list[Path]) -> None:
    check_writable(path)
    if format_of(path) or path.resolve() in map(Path.resolve, inputs):
        raise InputError(f"{path} is the name of a table. Name the model like my.model instead.")


def _starting_point(
    model: Address | None, system: str | None, from_scratch: bool
) -> System | Model:
    declared = choose_system(system, model)
    if from_scratch:
        return declared
    loaded = load_model(model)
    return loaded if loaded.system.name == declared.name else declared


def _warnings(held_out: HeldOut) -> tuple[str, ...]:
    if held_out.before < _BACKWARDS[held_out.metric]:
        return (
            "The labels fall as similarity rises. If they are distances, give the scale "
            "backwards, as in --scale 1 0.",
        )
    return ()
