"""Lemmas, parts of speech, entities and dependencies, from spaCy."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cache
from importlib.util import find_spec
from typing import TYPE_CHECKING, NamedTuple, Self

from indexer.errors import UnavailableError
from indexer.forks import fork_safe_lock
from indexer.text.tokens import fold, term_of
from indexer.threads import cached_property

if TYPE_CHECKING:
    from spacy.language import Language
    from spacy.tokens import Doc

MODEL = "en_core_web_sm"

_lock = fork_safe_lock()  # a pipeline adds to its vocabulary as it reads


class Token(NamedTuple):
    text: str
    lemma: str
    """Folded, as `form` is."""
    pos: str
    """The universal tag, such as NOUN."""
    tag: str
    """The Penn Treebank tag, such as NNS."""
    head: int
    """The place of the token that it depends on; its own, for a root."""
    relation: str

    @property
    def form(self) -> str:
        return fold(self.text)

    @property
    def term(self) -> str:
        """Empty for stop words and punctuation."""
        return term_of(self.text)

    @property
    def is_word(self) -> bool:
        return any(map(str.isalnum, self.text))


@dataclass(frozen=True)
class Annotation:
    tokens: tuple[Token, ...]
    entities: tuple[range, ...]

    @classmethod
    def of(cls, doc: "Doc") -> Self:
        tokens = (Token(t.text, fold(t.lemma_), t.pos_, t.tag_, t.head.i, t.dep_) for t in doc)
        return cls(tuple(tokens), tuple(range(entity.start, entity.end) for entity in doc.ents))

    @cached_property
    def words(self) -> list[Token]:
        return [token for token in self.tokens if token.is_word]


def require_model() -> None:
    if find_spec(MODEL) is None:
        raise UnavailableError(
            f"This needs spaCy's English model, which is not installed. Install it with: "
            f"python -m spacy download {MODEL}"
        )


def annotate(texts: Iterable[str | Sequence[str]], *, entities: bool = True) -> list[Annotation]:
    """Each text is a string, or a list of tokens that is not to be cut again."""
    pipeline = _pipeline()
    from spacy.tokens import Doc

    docs = (text if isinstance(text, str) else Doc(pipeline.vocab, list(text)) for text in texts)
    with _lock:
        found = pipeline.pipe(docs, batch_size=64, disable=[] if entities else ["ner"])
        return list(map(Annotation.of, found))


@cache
def _pipeline() -> "Language":
    require_model()
    import spacy

    return spacy.load(MODEL)
