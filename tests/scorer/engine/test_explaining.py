import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from samples import SENTENCES, pairs_matched_by_time
from scorer import train
from scorer.engine.contributions import contributions
from scorer.systems import Model, Stage, System

MARKUP = '<img src=x onerror="alert(1)"></svg><script>alert(2)</script> & {{ 7 * 7 }}'
texts = st.one_of(st.sampled_from(SENTENCES), st.text(max_size=20))


@given(texts, texts)
@settings(max_examples=15)
def test_the_parts_add_up_to_the_score(shipped, a, b):
    why = shipped.explain(a, b)
    assert why.score == shipped.score(a, b).score
    assert why.base + sum(why.contributions.values()) == pytest.approx(why.score, abs=1e-6)
    assert "rules" not in why.contributions or why.score in (0, 4.99, 5)
    for link in why.alignment:
        assert a[link.span1.start : link.span1.end] == link.span1.text
        assert b[link.span2.start : link.span2.end] == link.span2.text


def test_a_linear_models_parts_are_its_terms():
    names = ("lexical.a", "lexical.b", "numbers.c")
    line = {"line": np.array([1.0, 2, -1, 1])}
    stage = Stage("linear", names, 0, line | {"typical": np.array([0.5, 0.5, 0])})
    system = System.from_dict({"name": "x", "features": ["lexical"], "learner": {"name": "linear"}})
    base, points = contributions(
        Model(system, (stage,), ""), ("a", "b"), names, np.array([1, 1, 2.0])
    )
    assert (base, points) == (2.5, pytest.approx({"lexical": 1.5, "numbers": -2}))


def test_aligned_and_leftover_words_and_concepts(scorer):
    why = scorer.explain(" A physician bought a car", "A doctor purchased a van in Leeds")
    assert {"physician = doctor", "bought = purchased"} <= set(map(str, why.alignment))
    assert "Leeds" in map(str, why.leftover2)
    guitars = scorer.explain("He tuned the guitar.", "Guitar strings need tuning.")
    assert any("uitar" in concept.title for concept in guitars.concepts)


def test_unknown_words_match_by_spelling_and_are_reported(scorer):
    why = scorer.explain("Quellmark depot", "Quellmark")
    assert list(map(str, why.alignment)) == ["Quellmark = Quellmark"]
    assert why.score > 2
    assert "second text has mostly unknown words (1 of 1)" in why.warnings[0]


@pytest.mark.filterwarnings("ignore::scorer.SmallInputWarning")
@pytest.mark.parametrize("system", ["uniba-dsm-perm", "uniba-2steps", "nuig-m5all3", "nuig-m5dom1"])
def test_the_papers_systems_explain_too(full_store, system):
    data = [pairs_matched_by_time(30, seed) for seed in (0, 1)]
    why = train(data, system=system, store=full_store).scorer.explain("A dog ran", "The dog sat")
    assert why.base + sum(why.contributions.values()) == pytest.approx(why.score, abs=1e-6)
    assert "dog = dog" in map(str, why.alignment)


def test_the_page_draws_the_reasons_and_keeps_markup_as_text(scorer, page):
    requests = []
    page.on("request", lambda request: requests.append(request.url))
    why = scorer.explain(f"The lid is sealed {MARKUP}", "The lid is not sealed")
    page.set_content(why.to_html())
    assert page.locator("svg.words path").count() == len(why.alignment) > 0
    assert page.locator("svg.chart rect").count() == len(why.contributions) + 2
    assert MARKUP in page.inner_text("body")
    assert page.locator("img, script").count() == len(requests) == 0
    assert "<svg" in why._repr_html_()


def test_the_evaluation_page_has_its_charts_and_worst_errors(scorer, page):
    rows = [*pairs_matched_by_time(30), (MARKUP, MARKUP, 0)]
    page.set_content(scorer.evaluate({MARKUP: rows}).to_html())
    for title in ("Scores against labels", "Calibration", "Precision and recall"):
        assert page.get_by_role("img", name=title).is_visible()
    assert page.inner_text("summary").startswith("Row 31: label 0, score 5.00")
    assert page.locator("img, script").count() == 0


def test_the_duplicates_page_starts_with_the_weakest_group(scorer, page):
    texts = [MARKUP, MARKUP, "The shop closes at noon.", "The store shuts at noon."]
    page.set_content(scorer.dedupe(texts).to_html())
    assert page.locator(".text").all_inner_texts() == [*texts[2:], *texts[:2]]
