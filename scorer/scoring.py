"""The `Scorer`: a model and a store, and all that can be done with them."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Self, Unpack

from indexer.errors import InputError
from indexer.progress import Progress, counted, silent
from indexer.stores import Address, Store, store_at
from scorer.answers.grading import Grading, grade
from scorer.answers.sheet import Sheet
from scorer.collecting import Collection
from scorer.decision import THRESHOLD
from scorer.distributed import BLOCK_SIZE
from scorer.distributed.jobs import DaskScorer
from scorer.documents.changes import Comparison
from scorer.documents.comparing import compare
from scorer.documents.reading import read_files, read_strings
from scorer.engine import Engine
from scorer.engine.explanations import Explanation
from scorer.engine.extraction import Extractor
from scorer.engine.pickling import EngineRecipe, Reloading
from scorer.engine.results import Result
from scorer.engine.tables import score_file, scored_frame
from scorer.engine.workers import results_on_every_core
from scorer.evaluation import Evaluation, evaluate
from scorer.evaluation.thresholds import Threshold, choose_threshold, matches_of
from scorer.files.arguments import (
    ExampleNames,
    ListColumns,
    ListNames,
    PairNames,
    TwoListNames,
    columns_to_classify,
    list_columns,
    pair_columns,
    two_list_columns,
)
from scorer.files.columns import USUAL_COLUMNS, Columns, Names
from scorer.files.frames import Frame
from scorer.files.lists import TextList, Texts
from scorer.files.sources import DataSets, Source, pairs_in, read_data_sets
from scorer.limits import check_text
from scorer.matching import NEIGHBOURS
from scorer.matching.collection import CollectionInfo, described
from scorer.matching.deduplication import Deduplication
from scorer.matching.join import Join
from scorer.matching.matches import Matches
from scorer.matching.options import SearchOptions
from scorer.matching.recoding import recode
from scorer.review.session import Review
from scorer.searching import Searcher
from scorer.systems.loading import load_model, open_store, warn_of_other_knowledge
from scorer.text import Pair
from scorer.themes import CONFIDENCE, TOP_CONCEPTS
from scorer.themes.classification import Classification, classify
from scorer.themes.groups import Groups
from scorer.themes.vectors import ENCODER, Vectors, vectors_of

if TYPE_CHECKING:
    from distributed import Client


class Scorer(Reloading):
    """Scores pairs of texts. Get one from `Scorer.load()`. Threads and processes may share it.

    A table is a file's path, any library's frame, or a list. Its columns are named with plain
    arguments, such as `text="title"`, or all at once with `columns`.
    """

    def __init__(self, engine: Engine, store: Store) -> None:
        self._engine = replace(engine, store=store.address)
        self._store = store

    @classmethod
    def load(
        cls, model: Address | None = None, store: Address | None = None, *, create: bool = False
    ) -> Self:
        """Load a model (a shipped one's name, or a path) and a store (`starter` or an address).

        Either one left out comes from `SAMESENSE_MODEL` or `SAMESENSE_STORE`, if that is set.
        With `create`, a store that does not exist is made, for collections; it uses the starter.
        """
        loaded, opened = load_model(model), open_store(store)
        if create:
            opened.establish()
        knowledge = opened.knowledge_base()
        extractor = Extractor(loaded.system, knowledge, opened.name)
        warn_of_other_knowledge(loaded, opened.name, knowledge)
        return cls(Engine(loaded, extractor), opened)

    def save(self, path: Address) -> None:
        """Write the model as one file, for `Scorer.load`."""
        self._engine.model.save(Path(path).expanduser())

    @property
    def signature(self) -> str:
        """Names all that a score depends on. Quote it beside any figure."""
        return self._engine.signature

    @property
    def domains(self) -> tuple[str, ...]:
        """After micro training, the data sets among which each whole input is placed."""
        return tuple(domain.name for domain in self._engine.model.domains)

    def score(self, text1: str, text2: str) -> Result:
        (result,) = self._engine.results([_checked(text1, text2)])
        return result

    def explain(self, text1: str, text2: str) -> Explanation:
        """The result of `score`, with its reasons."""
        (explanation,) = self._engine.explanations([_checked(text1, text2)])
        return explanation

    def score_pairs(
        self, pairs: Source, *, columns: Columns = USUAL_COLUMNS, **named: Unpack[PairNames]
    ) -> Iterator[Result]:
        """A result for each pair, in order. The pairs are read a batch at a time."""
        return results_on_every_core(self._engine, pairs_in(pairs, pair_columns(columns, named)))

    def explain_pairs(
        self, pairs: Source, *, columns: Columns = USUAL_COLUMNS, **named: Unpack[PairNames]
    ) -> Iterator[Explanation]:
        return self._engine.explanations(pairs_in(pairs, pair_columns(columns, named)))

    def score_frame(
        self, frame: Source, *, columns: Columns = USUAL_COLUMNS, **named: Unpack[PairNames]
    ) -> Frame:
        """A copy of the frame, with the columns that `score_file` adds."""
        return scored_frame(self._engine, frame, pair_columns(columns, named))

    def score_file(
        self,
        source: Address,
        output: Address | None = None,
        *,
        explain: bool = False,
        html: Address | None = None,
        columns: Columns = USUAL_COLUMNS,
        as_json: bool = False,
        progress: Progress = silent,
        **named: Unpack[PairNames],
    ) -> int:
        """Stream a table to `output` (or standard output), and return the number of rows.

        Each row gains its result's fields, prefixed with `samesense_` if a name is taken.
        With `html`, a page that explains every pair is written too.
        """
        columns = pair_columns(columns, named)
        return score_file(self._engine, source, output, explain, html, columns, as_json, progress)

    def evaluate(
        self,
        data: DataSets,
        *,
        scale: tuple[float, float] | None = None,
        columns: Columns = USUAL_COLUMNS,
        progress: Progress = silent,
        **named: Unpack[PairNames],
    ) -> Evaluation:
        """Correlate scores with labels. Each file, frame or list of rows is one data set."""
        data_sets = read_data_sets(data, pair_columns(columns, named))
        return evaluate(self._engine, data_sets, progress, scale)

    def threshold(
        self,
        data: Source,
        precision: float,
        *,
        match_label: float | None = None,
        columns: Columns = USUAL_COLUMNS,
        progress: Progress = silent,
        **named: Unpack[PairNames],
    ) -> Threshold:
        """The lowest cut that labelled pairs show to have this precision.

        A pair is a match if its label is at least `match_label`: by default yes, or a grade of 4.
        """
        if not 0 < precision < 1:
            raise InputError(f"The precision is {precision:g}. Give one between 0 and 1, as 0.95.")
        (labelled,) = read_data_sets({"the pairs": data}, pair_columns(columns, named))
        is_match = matches_of(labelled, match_label)
        scores = self._engine.scores(counted(labelled.pairs, "Scoring", progress, len(is_match)))
        return choose_threshold(scores, is_match, precision)

    def pairs(
        self,
        texts: Texts,
        other: "Texts | None" = None,
        *,
        threshold: float | None = None,
        one_to_one: bool = False,
        decisions: Address | None = None,
        neighbours: int = NEIGHBOURS,
        exhaustive: bool = False,
        columns: ListColumns = USUAL_COLUMNS,
        other_columns: ListColumns | None = None,
        progress: Progress = silent,
        **named: Unpack[TwoListNames],
    ) -> Matches:
        """The pairs that score at least `threshold`, within one list or across two.

        The search stops when matches dry up, and warns if it may have missed some. With
        `exhaustive`, it scores all of each text's `neighbours`. Rows of several columns are matched
        as records. With no `threshold`, it is 4 for texts, and is chosen from the data for records.
        `decisions` is a file from `review`.
        """
        from scorer.matching.decisions import read_rulings  # SciPy is slow to import
        from scorer.matching.matcher import matches
        from scorer.records.choosing import matcher_for

        options = SearchOptions.of(threshold, neighbours, exhaustive)
        lists = TextList.read_each(texts, other, *two_list_columns(columns, other_columns, named))
        rulings = read_rulings(decisions, lists, self._engine, one_to_one)
        return matches(matcher_for(self._engine, lists, options, progress), rulings, one_to_one)

    def join(
        self,
        left: Texts,
        right: Texts,
        *,
        threshold: float | None = None,
        decisions: Address | None = None,
        neighbours: int = NEIGHBOURS,
        exhaustive: bool = False,
        columns: ListColumns = USUAL_COLUMNS,
        other_columns: ListColumns | None = None,
        progress: Progress = silent,
        **named: Unpack[TwoListNames],
    ) -> Join:
        """Each left row with its best match on the right, or with blanks if it has none.

        Left rows may share a partner. Right rows that share an id are aliases of one thing.
        """
        from scorer.matching.decisions import read_rulings  # SciPy is slow to import
        from scorer.matching.matcher import join
        from scorer.records.choosing import matcher_for

        options = SearchOptions.of(threshold, neighbours, exhaustive)
        both = two_list_columns(columns, other_columns, named)
        lists = TextList.read_each(left, right, *both, has_aliases=True)
        rulings = read_rulings(decisions, lists, self._engine, one_to_one=False)
        return join(matcher_for(self._engine, lists, options, progress, is_lookup=True), rulings)

    def dedupe(
        self,
        texts: Texts,
        *,
        against: "Texts | None" = None,
        keep: str = "first",
        fill: bool = False,
        threshold: float | None = None,
        merge_conflicts: bool = False,
        strict: bool = False,
        decisions: Address | None = None,
        neighbours: int = NEIGHBOURS,
        exhaustive: bool = False,
        columns: ListColumns = USUAL_COLUMNS,
        other_columns: ListColumns | None = None,
        progress: Progress = silent,
        **named: Unpack[TwoListNames],
    ) -> Deduplication:
        """Keep one row of each group of duplicates, and none that matches a row of `against`.

        `keep` is `first`, `last`, `fullest` or `max:COLUMN`. With `fill`, a kept row's blank cells
        are filled from its duplicates. `other_columns` are those of `against`. With `strict`,
        only rows whose relation is `same` are merged.
        """
        from scorer.matching.cleaning import dedupe  # SciPy is slow to import
        from scorer.records.choosing import matcher_to_clean

        options = SearchOptions.of(threshold, neighbours, exhaustive, merge_conflicts, strict)
        lists = TextList.read_each(texts, against, *two_list_columns(columns, other_columns, named))
        matcher = partial(matcher_to_clean, self._engine, lists, options, progress)
        return dedupe(self._engine, lists, matcher, decisions, keep, fill)

    def compare(
        self,
        old: Address,
        new: Address,
        *,
        threshold: float = THRESHOLD,
        format: str | None = None,
        encoding: str | None = None,
        ignore_links: bool = False,
        progress: Progress = silent,
    ) -> Comparison:
        """What changed in meaning between two files of plain text, Markdown, HTML, Word or PDF."""
        documents = read_files(old, new, format, encoding)
        return compare(self._engine, documents, threshold, ignore_links, progress)

    def compare_texts(
        self,
        old: str,
        new: str,
        *,
        threshold: float = THRESHOLD,
        format: str = "text",
        ignore_links: bool = False,
        progress: Progress = silent,
    ) -> Comparison:
        """The same for two strings, whose `format` is `text`, `markdown` or `html`."""
        documents = read_strings(old, new, format)
        return compare(self._engine, documents, threshold, ignore_links, progress)

    def groups(
        self,
        texts: Texts,
        count: int | None = None,
        *,
        columns: ListColumns = USUAL_COLUMNS,
        progress: Progress = silent,
        **named: Unpack[ListNames],
    ) -> Groups:
        """The themes of a list: as many as it seems to have, or `count`."""
        from scorer.themes.grouping import find_groups  # SciPy is slow to import

        read = TextList.read(texts, list_columns(columns, named))
        return find_groups(self._engine, read, count, progress)

    def classify(
        self,
        examples: Texts,
        texts: Texts,
        *,
        threshold: float = CONFIDENCE,
        columns: ListColumns = USUAL_COLUMNS,
        example_columns: ListColumns | None = None,
        progress: Progress = silent,
        **named: Unpack[ExampleNames],
    ) -> Classification:
        """Give each text one of the examples' labels, if its confidence reaches `threshold`."""
        own, columns = columns_to_classify(columns, example_columns, named)
        known, asked = TextList.read(examples, own, "the examples"), TextList.read(texts, columns)
        return classify(self._engine.retriever, known, own, asked, threshold, progress)

    def grade(
        self,
        answers: Texts,
        *,
        answer: str = "answer",
        reference: Names = None,
        question: str | None = None,
        by: str | None = None,
        label: str | None = None,
        id: str | None = None,
        progress: Progress = silent,
    ) -> Grading:
        """Whether each row's answer says what one of its references says. Keywords name columns.

        By default those are `answer`, `reference` or a list `references`, and perhaps `question`.
        """
        sheet = Sheet.read(answers, answer, reference, question, by, label, id)
        return grade(self._engine.model.system, sheet, progress)

    def vectors(
        self,
        texts: Texts,
        space: str = ENCODER,
        *,
        top: int = TOP_CONCEPTS,
        columns: ListColumns = USUAL_COLUMNS,
        progress: Progress = silent,
        **named: Unpack[ListNames],
    ) -> Vectors:
        """Each row's vector: the `encoder`'s, its `top` `concepts`, or in a space such as `lsa`."""
        read = TextList.read(texts, list_columns(columns, named))
        return vectors_of(self._engine, read, space, top, progress)

    def review(
        self,
        texts: Texts,
        other: "Texts | None" = None,
        *,
        decisions: Address,
        keep: str = "first",
        fill: bool = False,
        threshold: float | None = None,
        merge_conflicts: bool = False,
        one_to_one: bool = False,
        neighbours: int = NEIGHBOURS,
        exhaustive: bool = False,
        columns: ListColumns = USUAL_COLUMNS,
        other_columns: ListColumns | None = None,
        progress: Progress = silent,
        **named: Unpack[TwoListNames],
    ) -> Review:
        """Confirm and correct what `dedupe` or `pairs` finds. `decisions` is made if it is new."""
        from scorer.matching.decisions import Decisions  # SciPy is slow to import
        from scorer.records.choosing import matcher_for

        if (fill or keep != "first") and (other is not None or one_to_one):
            raise InputError(
                "--keep and --fill are for the duplicates in one list. Leave them out."
            )
        if merge_conflicts and (other is not None or one_to_one):
            raise InputError(
                "--merge-conflicts is for reviewing the duplicates in one list. Leave it out, and "
                "call a pair in conflict the same on the page."
            )
        options = SearchOptions.of(threshold, neighbours, exhaustive, with_doubts=merge_conflicts)
        lists = TextList.read_each(texts, other, *two_list_columns(columns, other_columns, named))
        saved = Decisions(decisions, lists, self._engine, create=True)
        matcher = matcher_for(self._engine, lists, options, progress)
        return Review(matcher, saved, one_to_one, keep, fill)

    def on_dask(self, scheduler: "str | Client", *, block_size: int = BLOCK_SIZE) -> DaskScorer:
        """`score`, `pairs` and `dedupe` on the Dask cluster at an address, or of a client."""
        return DaskScorer(self._engine, self._store, scheduler, block_size)

    def collection(self, name: str, *, create: bool = False) -> Collection:
        """A collection of the store. With `create`, it is made if it does not exist."""
        return Collection(self._engine, self._store, name, create)

    def searcher(self, index: Address, text: Names = None) -> Searcher:
        """Searches your own Elasticsearch or OpenSearch index, by the fields that `text` names."""
        return Searcher(self._engine, index, text)

    def encode_collection(self, name: str, *, progress: Progress = silent) -> int:
        """Give a collection this model's encoder, and return how many texts were encoded.

        If that is stopped, the collection is still whole, and the same call finishes the job.
        """
        return recode(self._store.collection(name), self._engine.retriever, progress)

    def collections(self) -> list[CollectionInfo]:
        return described(self._store)

    def _loader(self) -> Callable[[], Self]:
        return partial(self._from_recipe, EngineRecipe.of(self._engine, self._store))

    @classmethod
    def _from_recipe(cls, recipe: EngineRecipe) -> Self:
        return cls(recipe.load(), store_at(recipe.store))


def _checked(text1: str, text2: str) -> Pair:
    return check_text(text1, "The first text"), check_text(text2, "The second text")
