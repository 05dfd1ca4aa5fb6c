"""Describing a model and a store, without loading the encoder."""

from dataclasses import dataclass
from importlib.metadata import version

from indexer.disk import cache_folder
from indexer.stores import Address, Manifest, bm25
from scorer import limits
from scorer.learners import LATER_STAGES
from scorer.systems.loading import (
    encoder_name,
    load_model,
    model_address,
    open_store,
    signature,
    warn_of_other_knowledge,
)
from scorer.version import VERSION


@dataclass(frozen=True)
class Info:
    model: str
    system: str
    features: tuple[str, ...]
    """The system's feature groups."""
    training_pairs: tuple[int, ...]
    """For each stage: each domain if there are any, and each round of training after."""
    domains: tuple[str, ...]
    """After micro training, the data sets that have a learner each."""
    encoder: str
    store: str
    articles: int
    knowledge_base: Manifest
    signature: str
    cache: str
    versions: dict[str, str]
    limits: dict[str, int]


def info(
    model: Address | None = None, store: Address | None = None, *, verify: bool = False
) -> Info:
    """What `Scorer.load` would load. With `verify`, first check every byte of the store."""
    loaded, opened = load_model(model), open_store(store)
    knowledge = opened.knowledge_base()
    if verify:
        knowledge.verify()
    warn_of_other_knowledge(loaded, opened.name, knowledge)
    return Info(
        model=str(model_address(model)),
        system=loaded.system.name,
        features=loaded.system.features,
        training_pairs=tuple(
            stage.pairs for stage in loaded.stages if stage.learner not in LATER_STAGES
        ),
        domains=tuple(domain.name for domain in loaded.domains),
        encoder=encoder_name(loaded),
        store=opened.name,
        articles=knowledge.manifest.articles,
        knowledge_base=knowledge.manifest,
        signature=signature(loaded, knowledge),
        cache=str(cache_folder()),
        versions={"samesense": VERSION}
        | {name: version(name) for name in ("numpy", "onnxruntime")},
        limits={
            "text_tokens": limits.MAX_TEXT_TOKENS,
            "text_tokens_in_paper_systems": limits.MAX_SHORT_TEXT_TOKENS,
            "text_characters": limits.MAX_TEXT_CHARACTERS,
            "row_characters": limits.MAX_ROW_CHARACTERS,
            "workbook_bytes": limits.MAX_WORKBOOK_BYTES,
            "pairs_on_a_page": limits.MAX_PAGE_PAIRS,
            "request_bytes": limits.MAX_REQUEST_BYTES,
            "request_pairs": limits.MAX_REQUEST_PAIRS,
            "search_results": limits.MAX_SEARCH_RESULTS,
            "concept_query_terms": bm25.MAX_QUERY_TERMS,
        },
    )
