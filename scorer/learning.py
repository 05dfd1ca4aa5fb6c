"""The `train` call."""

from dataclasses import dataclass, replace
from os import PathLike
from pathlib import Path
from typing import Unpack

from indexer.disk import check_writable
from indexer.errors import InputError
from indexer.progress import Progress, silent
from indexer.stores import Address
from scorer.encoders import STATIC, EncoderSpec
from scorer.encoders.published import describe_encoder
from scorer.engine import Engine
from scorer.engine.extraction import Extractor
from scorer.evaluation.scales import Scale
from scorer.files.arguments import PairNames, pair_columns
from scorer.files.columns import USUAL_COLUMNS, Columns
from scorer.files.sources import DataSets, read_data_sets
from scorer.files.table import format_of
from scorer.learners import make_learner
from scorer.scoring import Scorer
from scorer.systems import Model, System
from scorer.systems.calibration import Calibration
from scorer.systems.loading import choose_system, load_model, open_store, wrong_language
from scorer.systems.model import SHIPPED
from scorer.systems.system import BUILT_IN
from scorer.training.fitting import Examples, fit, unsupervised_model
from scorer.training.labels import TrainingSet, to_targets
from scorer.training.validation import HeldOut, compare, unseen_scores

_BACKWARDS = {"pearson": -0.2, "auc": 0.35}


@dataclass(frozen=True)
class Training:
    scorer: Scorer
    """Scores with the new model, which has learnt from all the pairs."""
    sets: tuple[TrainingSet, ...]
    held_out: HeldOut | None
    """None for an unsupervised system, which is saved as it is."""
    warnings: tuple[str, ...]


def train(
    data: DataSets = (),
    output: Address | None = None,
    *,
    model: Address | None = None,
    store: Address | None = None,
    system: Address | None = None,
    encoder: Address | None = None,
    prompt: str | None = None,
    from_scratch: bool = False,
    scale: Scale | None = None,
    columns: Columns = USUAL_COLUMNS,
    progress: Progress = silent,
    **named: Unpack[PairNames],
) -> Training:
    """Learn from labelled pairs, and save the model to `output` if that is given.

    Each file, frame or list of rows in `data` is one data set. The new model builds on `model`,
    unless `from_scratch` or given another `system` or `encoder`. An encoder is a
    sentence-transformers model, by its name or its folder, and `prompt` replaces its own prompt.
    `scale` gives the labels that mean 0 and 5; without it, labels that are
    plainly 0-5 stay as they are, and others are stretched to fit.
    """
    columns, start = pair_columns(columns, named), starting_point(model, system, from_scratch)
    if encoder is not None:
        start = _with_encoder(start, describe_encoder(encoder, prompt))
    elif prompt is not None:
        raise InputError("A prompt is for an encoder of your own. Name that too, with --encoder.")
    declared = start if isinstance(start, System) else start.system
    make_learner(declared.learner.name, declared.learner.settings)  # a wrong setting fails early
    is_fixed = start is declared and declared.is_unsupervised
    data_sets, reports = ([], ()) if is_fixed else to_targets(read_data_sets(data, columns), scale)
    if output is not None:
        _check_output(Path(output).expanduser(), data)
    opened = open_store(store)
    knowledge = opened.knowledge_base()
    if isinstance(start, Model) and (problem := wrong_language(start, opened.name, knowledge)):
        raise InputError(problem)
    extractor = Extractor(declared, knowledge, opened.name)

    def saved(trained: Model) -> Scorer:
        scorer = Scorer(Engine(trained, extractor), opened)
        if output is not None:
            scorer.save(output)
        return scorer

    if is_fixed:
        return Training(saved(unsupervised_model(extractor)), (), None, ())
    examples = Examples.compute(data_sets, extractor, progress)
    tested, scores = unseen_scores(start, examples, progress)
    held_out = compare(start, tested, scores, extractor.resources.encoder)
    calibration = Calibration.fit(tested.names, tested.table, scores, tested.labels)
    progress("Fitting", 0, 1)
    scorer = saved(replace(fit(start, examples), calibration=calibration))
    progress("Fitting", 1, 1)
    return Training(scorer, reports, held_out, _warnings(held_out, declared))


def _with_encoder(start: System | Model, spec: EncoderSpec) -> System | Model:
    """What a model has learnt holds only for its own encoder, so with another it starts anew."""
    system = start if isinstance(start, System) else start.system
    if system.encoder in (None, STATIC):
        raise InputError(f"The system {system.name} runs no network. Choose another, as default.")
    changed = replace(system, encoder=spec)
    is_same = system.encoder and system.encoder.modules and system.encoder.identity == spec.identity
    return replace(start, system=changed) if is_same and isinstance(start, Model) else changed


def _check_output(path: Path, data: DataSets) -> None:
    check_writable(path)
    sources = data if isinstance(data, list | tuple) else [data]
    inputs = [Path(source).resolve() for source in sources if isinstance(source, str | PathLike)]
    if format_of(path) or path.suffix == ".toml" or path.resolve() in inputs:
        raise InputError(
            f"{path} is the name of a table or a system. Name the model like my.model instead."
        )


def starting_point(
    model: Address | None, system: Address | None, from_scratch: bool
) -> System | Model:
    declared = choose_system(system, model)
    if from_scratch:
        return declared.unlearnt
    if model is None and system is not None and declared.name not in SHIPPED:
        return declared
    loaded = load_model(model or (declared.name if system else None))
    # A built-in system may have changed since the model was saved. The model keeps its own.
    is_same_system = str(system) in BUILT_IN or loaded.system == declared
    return loaded if is_same_system or system is None else declared


def _warnings(held_out: HeldOut, system: System) -> tuple[str, ...]:
    if held_out.before < _BACKWARDS[held_out.metric]:
        return (
            "The labels fall as similarity rises. If they are distances, give the scale "
            "backwards, as in --scale 1 0.",
        )
    if (
        held_out.baseline == "cosine"
        and not held_out.helped
        and (spec := system.encoder)
        and spec.modules
    ):
        return (
            f"On held-out pairs, the model does not beat the plain cosine of {spec.repository} by "
            f"more than chance explains: {held_out.after:.3f} against {held_out.before:.3f}. "
            "Check the labels, or add more.",
        )
    return ()
