"""Reports as HTML that needs no other file. The templates escape every value."""

from functools import cache

from jinja2 import Environment, PackageLoader, StrictUndefined

from scorer.files.lists import Id, TextList
from scorer.files.pandas_frames import is_pandas
from scorer.reports import drawings, marking


def fragment(macro: str, result: object) -> str:
    """One of the macros of `parts.html`, with its style, to stand inside another page."""
    return render("fragment.html", macro=macro, result=result)


def row_names(texts: TextList) -> dict[Id, str]:
    """What a page calls each row. Rows are counted as messages and spreadsheets count them."""
    if is_pandas(texts.table.original):
        return {key: f"id {key}" for key in texts.ids}
    return {
        key: f"row {row.number}" + f", id {key}" * texts.has_own_ids
        for key, row in zip(texts.ids, texts.rows, strict=True)
    }


def render(template: str, **values: object) -> str:
    page = _templates().get_template(template).render(values)
    return page.encode(errors="replace").decode()


@cache
def _templates() -> Environment:
    templates = Environment(
        loader=PackageLoader("scorer.reports"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    templates.globals |= {"drawings": drawings, "marking": marking, "zip": zip}
    templates.filters["fixed"] = marking.fixed
    templates.filters["count"] = "{:,}".format
    templates.filters["counted"] = lambda count, noun: f"{count:,} {noun}{'s' * (count != 1)}"
    templates.filters["percent"] = "{:.0%}".format
    return templates
