"""An explanation, to be read at a glance in a terminal. It is whole without colour too."""

from collections.abc import Sequence

from rich.console import Console
from rich.table import Table
from rich.text import Text

from scorer.engine.explanations import Explanation
from scorer.reports.marking import group_in_words, likely_concepts, signed, verdict
from scorer.text.spans import printable

_STYLES = {"conflict": "bold red", "leftover": "yellow", "reworded": "cyan", "linked": "green"}
_BAR_WIDTH = 24
_MOST_LISTED = 40


def print_explanation(explanation: Explanation) -> None:
    low, high = explanation.interval
    rows = Table.grid(padding=(0, 2))
    rows.add_column(style="dim", no_wrap=True)
    rows.add_column(overflow="fold")
    grade = verdict(explanation.score, explanation.decision, explanation.relation)
    headline = f"  {grade}  (90% interval {low:.1f} to {high:.1f})"
    rows.add_row("score", Text.assemble((f"{explanation.score:.2f}", "bold"), headline))
    for number, marked in enumerate(explanation.marked_texts(), 1):
        styled = ((printable(text), _STYLES.get(role, "")) for text, role in marked.pieces())
        rows.add_row(f"text {number}", Text.assemble(*styled))
    rows.add_row()
    for conflict in explanation.conflicts[:_MOST_LISTED]:
        rows.add_row("conflict", Text(printable(str(conflict)), _STYLES["conflict"]))
    for reason in () if explanation.conflicts else explanation.reasons:
        rows.add_row("reason", Text(printable(reason.sentence), _STYLES["leftover"]))
    rows.add_row("relation", explanation.relation)
    links = [link for link in explanation.alignment if link.span1.text[0].isalnum()]
    same = [link for link in links if link.span1.text.lower() == link.span2.text.lower()]
    lists: dict[str, Sequence[object]] = {
        "aligned": [f"{k} ({k.similarity:.2f})" for k in links if k.similarity < 1],
        "in both": [link.span1 for link in same],
        "only in 1": explanation.leftover1,
        "only in 2": explanation.leftover2,
        "concepts": likely_concepts(explanation.concepts, explanation.text1, explanation.text2),
    }
    for name, items in lists.items():
        if listed := list(map(str, items)):
            rest = [f"and {len(listed) - _MOST_LISTED:,} more"] * (len(listed) > _MOST_LISTED)
            rows.add_row(name, Text(printable(", ".join(listed[:_MOST_LISTED] + rest))))
    rows.add_row()
    rows.add_row("points", _points(explanation))
    Console(highlight=False).print(rows)


def _points(explanation: Explanation) -> Table:
    table = Table.grid(padding=(0, 1))
    table.add_column()
    table.add_column(justify="right")
    table.add_row("a typical pair", f"{explanation.base:.2f}")
    largest = max([1, *map(abs, explanation.contributions.values())])
    for group, points in explanation.contributions.items():
        mark, colour = ("+", "green") if points > 0 else ("-", "red")
        bar = Text(mark * round(abs(points) / largest * _BAR_WIDTH), colour)
        name, _ = group_in_words(group)
        table.add_row(name, signed(points), bar)
    table.add_row("score", f"{explanation.score:.2f}", style="bold")
    return table
