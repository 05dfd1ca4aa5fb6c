"""Fitting a system's learner to features that are already computed."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cache
from typing import Self, cast

import numpy as np

from indexer.arrays import Array
from indexer.progress import Progress, counted
from scorer.engine.extraction import Extractor
from scorer.features import CONTEXT, GROUPS, Needs, learnt_group, named_columns
from scorer.files.sources import DataSet
from scorer.learners import make_learner, nested
from scorer.learners.documents_predictor import FIRST_COLUMNS, VIEWS
from scorer.learners.verdict_predictor import JUDGED_COLUMNS, SCREENED_COLUMNS, TUNED_COLUMNS
from scorer.limits import MAX_SCORE
from scorer.systems import LearnerSpec, Model, Stage, System
from scorer.systems.domains import Domain, top_words
from scorer.systems.model import EARLIER_SCORE
from scorer.text import Pair

# It leans on the earlier score far more than a first stage leans on cosine.
_CORRECTION = LearnerSpec("kernel", {"anchor": EARLIER_SCORE, "context": CONTEXT, "noise": 2.0})
_UNJUDGED_VERDICT = LearnerSpec(
    "verdict", {"has_judge": False, "caution": 1.45, "question_caution": 4.0}
)

_NOT_FOR_A_FIRST_STAGE = (
    "judge.",
    "judgement.",
    "cores.",
    "edits.values_differ",
    "edits.only_tense",
)
"""So that the first stage can score alone where the judge is not asked, or is missing. The last
two are only for the policy."""
_FOR_DOCUMENTS = (
    "embedding.",
    "large_embedding.",
    "alignment.",
    "lexical.",
    "esa.",
    "distributional.",
)
_BLOCK = 32
"""Rows that stay together in a fold, since neighbours in a file often share a text."""


@dataclass(frozen=True)
class Examples:
    """Labelled pairs with their features: a row in each array for each pair."""

    pairs: Sequence[Pair]
    labels: Array
    data_sets: Array
    set_names: Sequence[str]
    table: Array
    names: Sequence[str]
    knowledge_base: str

    @classmethod
    def compute(cls, data: Sequence[DataSet], extractor: Extractor, progress: Progress) -> Self:
        pairs = [pair for data_set in data for pair in data_set.pairs]
        table = extractor.table(counted(pairs, "Computing features", progress, len(pairs)))
        return cls.of(
            data, table, extractor.names, extractor.resources.knowledge.manifest.fingerprint
        )

    @classmethod
    def of(
        cls, data: Sequence[DataSet], table: Array, names: Sequence[str], knowledge_base: str
    ) -> Self:
        return cls(
            [pair for data_set in data for pair in data_set.pairs],
            np.concatenate([data_set.labels for data_set in data]),
            np.repeat(np.arange(len(data)), [len(data_set.pairs) for data_set in data]),
            [data_set.name for data_set in data],
            table,
            names,
            knowledge_base,
        )

    def keeping(self, is_wanted: Callable[[str], bool]) -> Self:
        """With only the features whose names pass the test."""
        kept = [at for at, name in enumerate(self.names) if is_wanted(name)]
        return replace(self, names=[self.names[at] for at in kept], table=self.table[:, kept])

    def take(self, rows: Array) -> Self:
        return replace(
            self,
            pairs=[self.pairs[row] for row in rows],
            labels=self.labels[rows],
            data_sets=self.data_sets[rows],
            table=self.table[rows],
        )

    def by_data_set(self) -> Iterator[tuple[Array, Self]]:
        for number in np.unique(self.data_sets):
            rows = np.flatnonzero(self.data_sets == number)
            yield rows, self.take(rows)

    def scores(self, model: Model, *, with_rules: bool = True) -> Array:
        """Each data set is one input, which matters to a model that chooses a domain for it."""
        scores, score = np.empty(len(self.pairs)), model.score if with_rules else model.predict
        for rows, part in self.by_data_set():
            scores[rows] = score(part.pairs, part.names, part.table)
        return scores


def fit(start: System | Model, examples: Examples) -> Model:
    """A new model of a system, or a model with one more stage, which corrects its scores."""
    if isinstance(start, Model):
        earlier = {EARLIER_SCORE: examples.scores(start, with_rules=False)}
        stage = _fit_stage(_CORRECTION, examples, earlier)
        return Model(start.system, (*start.stages, stage), examples.knowledge_base)
    is_macro = start.training == "macro"
    stages = [first_stage(start, examples)] if is_macro else [*_domain_stages(start, examples)]
    if start.needs & (Needs.VERDICT | Needs.SCREEN):
        stages.append(deciding_stage(start, examples, unseen_first_scores(start, examples)))
    return Model(start, tuple(stages), examples.knowledge_base)


def with_document_stage(model: Model, examples: Examples) -> Model:
    """The model, with a last stage that grades long texts as these examples do."""
    measures = (name for name in examples.names if name.startswith(_FOR_DOCUMENTS))
    columns = dict(zip(examples.names, examples.table.T, strict=True))
    columns[EARLIER_SCORE] = examples.scores(model, with_rules=False)
    chosen = {name: columns[name] for name in (*FIRST_COLUMNS, *VIEWS, *measures)}
    stage = _fit_stage(LearnerSpec("documents"), examples.keeping(lambda _: False), chosen)
    return replace(model, stages=(*model.stages, stage))


def unsupervised_model(extractor: Extractor) -> Model:
    from scorer.learners.linear import FixedRegressor

    system, names = extractor.system, tuple(extractor.names)
    learner = cast(FixedRegressor, make_learner(system.learner.name, system.learner.settings))
    stage = Stage(
        system.learner.name, names, 0, learner.line_for(names) | {"typical": np.zeros(len(names))}
    )
    return Model(system, (stage,), extractor.resources.knowledge.manifest.fingerprint)


def _domain_stages(system: System, examples: Examples) -> Iterator[Stage]:
    domains = [
        (Domain(part.set_names[part.data_sets[0]], top_words(part.pairs)), rows)
        for rows, part in examples.by_data_set()
    ]

    @cache
    def fitted_to(*members: int) -> Stage:
        rows = np.concatenate([domains[member][1] for member in members])
        return first_stage(system, examples.take(rows))

    for own, (domain, _) in enumerate(domains):
        kin = (at for at, (other, _) in enumerate(domains) if domain.is_kin(other))
        yield replace(fitted_to(*kin if system.training == "pooled" else [own]), domain=domain)


def first_stage(system: System, examples: Examples) -> Stage:
    arrays: dict[str, Array] = {}
    columns: dict[str, Array] = {}
    for name in (name for name in system.features if Needs.LABELS in GROUPS[name]):
        group = learnt_group(name)
        learnt = group.learn(examples.pairs, examples.labels)
        arrays |= nested(f"learnt.{name}", learnt)
        columns |= named_columns(name, group.apply(learnt, examples.pairs))
    measured = examples.keeping(lambda name: not name.startswith(_NOT_FOR_A_FIRST_STAGE))
    stage = _fit_stage(system.learner, measured, columns)
    return replace(stage, arrays={**stage.arrays, **arrays})


def unseen_first_scores(system: System, examples: Examples) -> Array:
    """First scores as they are on new pairs: each half is scored by a stage fitted to the other."""
    earlier = examples.labels.astype(np.float64)
    halves = np.arange(len(earlier)) // _BLOCK % 2
    for half in (0, 1) if halves.any() else ():
        stage = first_stage(system, examples.take(np.flatnonzero(halves != half)))
        tested = examples.take(np.flatnonzero(halves == half))
        earlier[halves == half] = first_scores(system, stage, tested)
    return earlier


def first_scores(system: System, stage: Stage, examples: Examples) -> Array:
    model = Model(system, (stage,), examples.knowledge_base)
    names, table = model.with_learnt(examples.pairs, examples.names, examples.table)
    features = table[:, [names.index(name) for name in stage.features]].astype(np.float32)
    scores: Array = np.clip(stage.predictor.predict(features), 0, MAX_SCORE)
    return scores


def deciding_stage(system: System, examples: Examples, earlier: Array) -> Stage:
    """The stage that says which pairs are matches, given the first stage's scores."""
    has_judge = Needs.VERDICT in system.needs
    wanted = list(TUNED_COLUMNS if Needs.TUNED_JUDGE in system.needs else JUDGED_COLUMNS)
    if not has_judge:
        measures = (name for name in examples.names if not name.startswith(("cores.", *CONTEXT)))
        wanted = [*SCREENED_COLUMNS, *measures]
    columns = dict(zip(examples.names, examples.table.T, strict=True)) | {EARLIER_SCORE: earlier}
    chosen = {name: columns[name] for name in wanted}
    spec = LearnerSpec("verdict") if has_judge else _UNJUDGED_VERDICT
    return _fit_stage(spec, examples.keeping(lambda _: False), chosen)


def _fit_stage(spec: LearnerSpec, examples: Examples, more: Mapping[str, Array]) -> Stage:
    from pandas import DataFrame

    table = np.column_stack([examples.table, *(v.astype(np.float32) for v in more.values())])
    frame = DataFrame(table, columns=[*examples.names, *more])
    learner = make_learner(spec.name, spec.settings).fit(frame, examples.labels, examples.data_sets)
    return Stage(
        spec.name,
        tuple(frame.columns),
        len(table),
        learner.export() | {"typical": np.median(table, axis=0)},
    )
