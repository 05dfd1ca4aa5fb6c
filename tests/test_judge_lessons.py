"""What the judge learns from: the edits, their labels, and the rules on held-out data."""

import random

import numpy as np
import pytest
import spacy

from indexer.lexicon import COMPILED_WORDNET, Lexicon
from indexer.text.annotation import MODEL
from scorer import encoders
from tools.judge import labels, short_texts
from tools.judge.changes import Changes
from tools.judge.course import Course
from tools.judge.editing import Words
from tools.judge.held_out import HeldOut, fields
from tools.judge.labels import CONFLICT, SAME, Example
from tools.judge.preparing import prepare
from tools.judge.public import graded_sets, labelled_sets
from tools.judge.rewordings import Rewordings

EDITS = [
    ("aspect", "The mayor opened the school.", "The mayor tried to open the school."),
    ("tense", "The school was opened in May.", "The school will be opened in May."),
    ("mood", "The school is open.", "Is the school open?"),
    ("direction", "We flew from Oslo to Rome.", "We flew to Oslo from Rome."),
    ("roles", "The dog chased the cat.", "The cat chased the dog."),
    ("voice", "The dog chased the cat.", "The dog was chased by the cat."),
    ("exchanged values", "We have 3 cats and 5 dogs.", "We have 5 cats and 3 dogs."),
    ("dropped detail", "The mayor opened the school in May.", "The mayor opened the school."),
    ("condition", "We will come if it is dry.", "We will come."),
    ("negation", "The dog chased the cat.", "The dog did not chase the cat."),
    ("passive", "The dog chased the cat.", "The cat was chased by the dog."),
    ("active", "The cat was chased by the dog.", "The dog chased the cat."),
    ("moved phrase", "The mayor opened the school in May.", "In May, the mayor opened the school."),
    ("equivalent", "It is a big house.", "It is a large house."),
]


@pytest.fixture(scope="module")
def edited():
    parser, chance = spacy.load(MODEL), random.Random(0)
    docs = {text: parser(text) for _, text, _ in EDITS}
    words = Words(docs.values(), Lexicon.from_bytes(COMPILED_WORDNET.read_bytes()))
    edits = {kind: edit for kind, (edit, _) in Changes(words, chance).kinds().items()}
    edits |= Rewordings(words, chance).kinds()
    return lambda kind, text: {edits[kind](docs[text]) for _ in range(200)}


@pytest.mark.parametrize(("kind", "text", "wanted"), EDITS)
def test_an_edit_makes_its_kind_of_change(edited, kind, text, wanted):
    made = edited(kind, text)
    assert wanted in made
    assert text not in made


def test_a_form_is_the_same_only_if_each_field_keeps_its_answer():
    examples = list(short_texts.forms(300, random.Random(0)))
    plain = [e for e in examples if all(": " in t and ", " in t for t in e[:2])]
    assert {example.label for example in plain} == {SAME, CONFLICT}
    for first, second, label in plain:
        assert (set(first.split(", ")) == set(second.split(", "))) == (label == SAME)


def test_training_and_the_package_name_the_relations_alike():
    assert labels.RELATIONS == encoders.RELATIONS


def test_a_held_out_pair_is_refused_in_any_order_case_and_punctuation():
    held = HeldOut([("A dog barks.", "It's loud!")])
    held.refuse([("A dog barks.", "A cat mews.")])
    with pytest.raises(ValueError, match="1 held-out"):
        held.refuse([("it 's loud", "a dog  barks")])


def test_no_public_lesson_is_held_out(gold):
    held = HeldOut.of(gold)
    for name in ("stsb/dev", "rewrites/arxiv.test", "conflicts/scientsbank.test"):
        assert all(held.has_pair(*row[1:]) for row in fields(gold.folder / f"{name}.tsv"))
    assert all(held.has_pair(*pair) for pair in gold.cases[0])
    assert held.has_text(fields(gold.folder / "lists/hwu64.tsv")[0][1])
    sets = graded_sets(gold, held) | labelled_sets(gold, held, random.Random(0))
    gold.refuse_held_out(example[:2] for examples in sets.values() for example in examples)


@pytest.mark.slow
def test_a_prepared_folder_has_the_pairs_that_fit_in_the_order_that_they_are_read(tmp_path):
    examples = [Example("A cat.", "A big cat.", SAME), Example("word " * 300, "word", CONFLICT)]
    prepare({"some": examples}, tmp_path)
    course = Course.load(tmp_path)
    pairs, is_turned = course.as_read(course.rows_of(["so"]))
    assert is_turned.tolist() == [True]
    assert np.flatnonzero(course.marked(pairs)[0] == 2).tolist() == [5, 9]
    assert course.relations.tolist() == [[True, False, False, False, False]]
