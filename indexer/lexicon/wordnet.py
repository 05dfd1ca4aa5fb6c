"""Compiling the WordNet 3.0 database files (see wndb(5) and senseidx(5)) into a lexicon."""

import io
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from indexer.arrays import Array, Ragged

_FILES = {"n": "noun", "v": "verb", "a": "adj", "r": "adv"}
_SENSE_KEY_POS = {"1": "n", "2": "v", "3": "a", "4": "r", "5": "a"}
_ADJECTIVE_MARKER = re.compile(r"\(\w+\)$")
_NOUN_CLASSES = (
    "Tops act animal artifact attribute body cognition communication event feeling food group "
    "location motive object person phenomenon plant possession process quantity relation shape "
    "state substance time"
)
_VERB_CLASSES = (
    "body change cognition communication competition consumption contact creation emotion motion "
    "perception possession social stative weather"
)
_SUPERSENSES = [
    *("adj.all", "adj.pert", "adv.all"),
    *(f"noun.{name}" for name in _NOUN_CLASSES.split()),
    *(f"verb.{name}" for name in _VERB_CLASSES.split()),
    "adj.ppl",
]

_Address = tuple[str, str]  # part of speech, byte offset


@dataclass(frozen=True)
class _Pointer:
    symbol: str
    target: _Address
    source_word: int  # from 1; 0 when the pointer joins whole synsets
    target_word: int


@dataclass(frozen=True)
class _Synset:
    address: _Address
    supersense: int
    lemmas: list[str]
    pointers: list[_Pointer]


def compile_wordnet(folder: Path) -> bytes:
    """The bytes for `Lexicon.from_bytes`, from the folder that holds `data.noun`."""
    synsets = list(_read_synsets(folder))
    sense_at = {synset.address: sense for sense, synset in enumerate(synsets)}
    uses: dict[str, list[tuple[int, int, int]]] = defaultdict(list)
    counts = np.ones(len(synsets))  # add-one smoothing: most senses were never tagged
    for lemma, address, rank, count in _read_sense_index(folder):
        uses[lemma].append((-count, rank, sense_at[address]))
        counts[sense_at[address]] += count
    lemmas = sorted(uses)
    row_of = {lemma: row for row, lemma in enumerate(lemmas)}

    def between_senses(*symbols: str) -> list[list[int]]:
        return [[sense_at[p.target] for p in s.pointers if p.symbol in symbols] for s in synsets]

    def between_lemmas(*symbols: str) -> list[list[int]]:
        links: list[set[int]] = [set() for _ in lemmas]
        for synset in synsets:
            for pointer in synset.pointers:
                if pointer.symbol in symbols and pointer.source_word:
                    other = synsets[sense_at[pointer.target]]
                    source = row_of[synset.lemmas[pointer.source_word - 1]]
                    target = row_of[other.lemmas[pointer.target_word - 1]]
                    links[source].add(target)
                    links[target].add(source)
        return [sorted(linked - {row}) for row, linked in enumerate(links)]

    pos = [synset.address[0] for synset in synsets]
    hypernyms = between_senses("@", "@i")
    arrays: dict[str, Any] = {
        "lemmas": _lines(lemmas),
        "irregular": _lines(_read_irregular_forms(folder)),
        "supersense_names": _lines(_SUPERSENSES),
        "pos": _lines(["".join(pos)]),
        "supersenses": np.array([synset.supersense for synset in synsets], dtype=np.uint8),
        "information": _information_content(counts, hypernyms, np.array(pos)),
    }
    for name, rows in {
        "senses": [[sense for *_, sense in sorted(uses[lemma])] for lemma in lemmas],
        "antonyms": between_lemmas("!"),
        "derivations": between_lemmas("+", "\\", "<"),
        "hypernyms": hypernyms,
        "similar": between_senses("&", "$", "*", "^"),
    }.items():
        ragged = Ragged.from_rows(rows)
        arrays[name] = ragged.values
        arrays[f"{name}_lengths"] = np.diff(ragged.offsets).astype(np.uint16)
    compiled = io.BytesIO()
    np.savez_compressed(compiled, **arrays)
    return compiled.getvalue()


def _information_content(counts: Array, hypernyms: list[list[int]], pos: Array) -> Array:
    subsumed = np.zeros(len(counts))
    for sense, count in enumerate(counts):
        ancestors, frontier = set(), {sense}
        while frontier:
            ancestors |= frontier
            frontier = {parent for child in frontier for parent in hypernyms[child]} - ancestors
        subsumed[list(ancestors)] += count
    totals = {tag: counts[pos == tag].sum() for tag in _FILES}
    information: Array = np.log(np.array([totals[tag] for tag in pos]) / subsumed)
    return information.astype(np.float16)


def _read_synsets(folder: Path) -> Iterator[_Synset]:
    for pos, name in _FILES.items():
        for offset, supersense, _, word_count, *rest in _records(folder / f"data.{name}"):
            end = 2 * int(word_count, 16)
            lemmas = [_ADJECTIVE_MARKER.sub("", word).lower() for word in rest[:end:2]]
            starts = range(end + 1, end + 1 + 4 * int(rest[end]), 4)
            pointers = [
                _Pointer(symbol, (tag.replace("s", "a"), at), *bytes.fromhex(words))
                for symbol, at, tag, words in (rest[start : start + 4] for start in starts)
            ]
            yield _Synset((pos, offset), int(supersense), lemmas, pointers)


def _read_sense_index(folder: Path) -> Iterator[tuple[str, _Address, int, int]]:
    for key, offset, rank, count in _records(folder / "index.sense"):
        lemma, _, kind = key.partition("%")
        yield lemma, (_SENSE_KEY_POS[kind[0]], offset), int(rank), int(count)


def _read_irregular_forms(folder: Path) -> list[str]:
    bases: dict[str, list[str]] = defaultdict(list)
    for name in _FILES.values():
        for form, *lemmas in _records(folder / f"{name}.exc"):
            bases[form] += lemmas
    return [" ".join([form, *lemmas]) for form, lemmas in sorted(bases.items())]


def _records(path: Path) -> list[list[str]]:
    lines = path.read_text(encoding="utf-8").splitlines()
    return [line.split() for line in lines if not line.startswith(" ")]  # indented: the licence


def _lines(lines: Iterable[str]) -> Array:
    return np.frombuffer("\n".join(lines).encode(), dtype=np.uint8)
