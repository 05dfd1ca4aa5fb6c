import pytest

from scorer.text.languages import ENGLISH
from scorer.text.languages.language import CHECKED
from scorer.text.values.amounts import conversion_of
from scorer.text.values.quantities import CONVERSIONS


def test_every_unit_that_a_sentence_can_name_has_the_conversion_that_pint_gives():
    listed = {unit for language in CHECKED.values() for unit in language.get("units", {}).values()}
    for unit in filter(str.islower, {*ENGLISH.measures, *listed}):
        name = unit.replace("-per-", "/").replace("square-", "square ").replace("cubic-", "cubic ")
        expected = conversion_of(name.replace("-", "_"))
        assert CONVERSIONS.get(unit) == (expected and pytest.approx(expected)), unit
