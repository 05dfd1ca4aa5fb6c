"""What a job is to build, besides the concept index that every knowledge base has."""

import hashlib
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Self

from indexer.arrays import Array
from indexer.corpus.streams import read_lines
from indexer.errors import InputError
from indexer.lexicon import COMPILED_WORDNET
from indexer.lexicon.paraphrases import with_paraphrases
from indexer.spaces import SYNTACTIC, chosen_spaces
from indexer.spaces.imported import read_space
from indexer.stores import Address
from indexer.stores.arrays import term_keys
from indexer.text.annotation import require_model
from indexer.text.language import ENGLISH, Language

PARSE_WORDS = 4_000_000
MAX_KEPT_TERMS = 100_000


@dataclass(frozen=True)
class Recipe:
    spaces: tuple[str, ...]
    parse_words: int
    """0 if no space needs a parse."""
    kept_terms: Array
    imported: Mapping[str, tuple[Array, Array]]
    """Each imported space's terms and vectors."""
    lexicon: bytes
    language: Language

    @classmethod
    def read(
        cls,
        spaces: Iterable[str],
        parse_words: int,
        keep_terms: Address | None,
        import_spaces: Mapping[str, Address],
        paraphrases: Address | None,
        code: str,
    ) -> Self:
        """Reads every file now, so that a bad one does not cost hours of indexing first."""
        language, asked = Language.named(code), list(spaces)
        names = chosen_spaces(asked)
        if language != ENGLISH:
            if parsed := SYNTACTIC.intersection(asked):
                raise InputError(
                    f"The space '{min(parsed)}' needs the parser, which reads only English, not "
                    f"{language.name}. Leave it out."
                )
            names = tuple(name for name in names if name not in SYNTACTIC)
        if parse_words < 1:
            raise InputError("The sample to parse needs at least 1 word. Give a larger size.")
        needs_parse = not SYNTACTIC.isdisjoint(names)
        if needs_parse:
            require_model()
        lexicon = COMPILED_WORDNET.read_bytes()
        return cls(
            names,
            parse_words if needs_parse else 0,
            term_keys(_terms_in(Path(keep_terms), language) if keep_terms else []),
            {name: read_space(name, Path(path), language) for name, path in import_spaces.items()},
            with_paraphrases(lexicon, Path(paraphrases)) if paraphrases else lexicon,
            language,
        )

    @property
    def variant(self) -> bytes:
        """Tells apart builds of one corpus whose spaces have the same names and sizes."""
        arrays = [array for _, space in sorted(self.imported.items()) for array in space]
        parts = [self.kept_terms.tobytes(), *(hashlib.sha256(a.data).digest() for a in arrays)]
        if self.language != ENGLISH:
            parts.append(self.language.to_bytes())
        return b"".join([str(self.parse_words or "").encode(), *parts])

    @property
    def digest(self) -> str:
        names = repr((self.spaces, sorted(self.imported))).encode()
        return hashlib.sha256(names + self.variant + self.lexicon).hexdigest()


def _terms_in(path: Path, language: Language) -> list[str]:
    terms: set[str] = set()
    for _, line in read_lines(path):
        terms.update(language.terms_of(line))
        if len(terms) > MAX_KEPT_TERMS:
            raise InputError(f"{path} has over {MAX_KEPT_TERMS:,} different terms. Keep fewer.")
    return sorted(terms)
