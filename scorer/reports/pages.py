"""Reports as HTML that needs no other file. The templates escape every value."""

from functools import cache

from jinja2 import Environment, PackageLoader, StrictUndefined

from scorer.reports import drawings, marking


def fragment(macro: str, result: object) -> str:
    """One of the macros of `parts.html`, with its style, to stand inside another page."""
    return render("fragment.html", macro=macro, result=result)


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
    templates.globals |= {"drawings": drawings, "marking": marking}
    templates.filters["fixed"] = lambda number, digits=1: f"{number:.{digits}f}"
    templates.filters["count"] = "{:,}".format
    templates.filters["counted"] = lambda count, noun: f"{count:,} {noun}{'s' * (count != 1)}"
    templates.filters["percent"] = "{:.0%}".format
    return templates
