import math

import pytest

from indexer.lexicon import Lexicon
from indexer.lexicon.wordnet import compile_wordnet


def test_lemmas_undo_regular_and_irregular_inflection(starter):
    assert starter.lexicon.lemmas("ponies") == ["pony"]
    assert starter.lexicon.lemmas("saw") == ["saw", "see"]
    assert starter.lexicon.lemmas("zorblex") == []


def test_relations(starter):
    lexicon = starter.lexicon
    assert "automobile" in lexicon.synonyms("car")
    assert lexicon.antonyms("hot") == {"cold"}
    assert "spain" in lexicon.derivations("spanish")
    dog = lexicon.senses("dog", "n")[0]
    assert lexicon.supersense(dog) == "noun.animal"
    assert set(lexicon.hypernyms(dog)) & set(lexicon.senses("canine"))
    assert lexicon.supersense(lexicon.senses("rain", "v")[0]) == "verb.weather"


def test_compiling_a_small_wordnet(tmp_path):
    for name in ("noun", "verb", "adj", "adv"):
        (tmp_path / f"data.{name}").write_text("")
        (tmp_path / f"{name}.exc").write_text("")
    (tmp_path / "noun.exc").write_text("geese goose\n")
    (tmp_path / "data.noun").write_text(
        "  1 a line of the licence\n"
        "01 05 n 01 bird 0 000 | gloss\n"
        "02 05 n 01 goose 0 002 @ 01 n 0000 ! 03 n 0102 | gloss\n"
        "03 05 n 02 Tom 0 gander 0 001 @ 01 n 0000 | gloss\n"
    )
    (tmp_path / "index.sense").write_text(
        "bird%1:05:00:: 01 1 3\ngoose%1:05:00:: 02 1 1\n"
        "tom%1:05:00:: 03 1 0\ngander%1:05:00:: 03 1 1\n"
    )
    lexicon = Lexicon.from_bytes(compile_wordnet(tmp_path))
    assert lexicon.lemmas("geese") == ["goose"]
    assert lexicon.synonyms("gander") == {"tom"}
    assert lexicon.antonyms("gander") == {"goose"}
    # Counts with one added: bird 4, goose 2, gander 2. A bird is any of the 8.
    assert lexicon.information_content(0) == 0
    assert lexicon.information_content(1) == pytest.approx(math.log(8 / 2), abs=1e-3)
