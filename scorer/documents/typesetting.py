"""From the lines on a PDF file's pages back to the paragraphs, tables and notes that were set."""

from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import groupby, pairwise, takewhile
from statistics import median
from uuid import uuid4

from scorer.documents.pages import running_heads
from scorer.documents.paragraphs import NOTE, RAISED, UNREAD, Level, Mark, Paragraph, Writer
from scorer.documents.pdf import Line, Page, Thing
from scorer.documents.sentences import NUMBER

Block = list[Line]
"""Lines that are set one under another: a paragraph or a cell."""

_STRETCH = 6
"""The widest space in justified text, in the size of its type."""
_NEW_PARAGRAPH = 1.2
"""Times the usual distance between lines."""


def pdf_paragraphs(pages: Sequence[Page]) -> tuple[list[Paragraph], list[str]]:
    """The paragraphs, and the running heads."""
    heads = _take_running_heads(pages)
    lines = [line for page in pages for line in page.lines]
    size = Counter(round(line.size, 1) for line in lines for _ in line.runs).most_common(1)
    body = size[0][0] if size else 0
    # Where most paragraphs have one line, the usual step is that between paragraphs.
    wrapped = [
        (a, b) for a, b in pairwise(lines) if b.text[0].isalpha() and not b.text[0].isupper()
    ]
    steps = [(b.y - a.y) / a.size for a, b in wrapped or pairwise(lines) if a.size]
    leading = median([step for step in steps if 0.9 < step < 2.4] or [1.2])
    notes = {id(run): note for page in pages for run, note in _take_notes(page, body)}
    rows = [row for page in pages for row in _rows(page, leading, body)]
    writer, later = Writer(), list[Block]()
    for is_table, its in groupby(_continued(rows), lambda row: len(row) > 1):
        for at, row in enumerate(_in_columns(list(its)) if is_table else its):
            writer.open_rows = is_table
            for column, block in enumerate(row):
                if column:
                    writer.next_cell()
                _write(writer, block)
                later += [notes[id(run)] for line in block for run in line.runs if id(run) in notes]
            if is_table:
                writer.end_row(is_first=not at)
            else:
                is_larger = row[0][0].size > 1.1 * body
                writer.level = Level.LABEL if is_larger else Level.BODY
                writer.end()
            while later:
                writer.level = Level.NOTE
                _write(writer, later.pop(0))
                writer.end()
    for number, thing in _things(pages):
        writer.level, writer.number = Level.ASIDE, f"page {number}"
        writer.opaque(*thing.mark, thing.words)
        writer.end()
    return writer.finish(), heads


def _write(writer: Writer, block: Block) -> None:
    if _is_numbered(block) and not writer.open_rows:
        writer.number, block = block[0].text, block[1:]
    for at, line in enumerate(block):
        if at:  # a link or a strike goes on over the break
            is_kept = (marks := line.runs[0][1]) == block[at - 1].runs[-1][1]
            writer.write("\n", marks if is_kept else ())
        for text, marks in line.runs:
            writer.write(text, marks)


def _is_numbered(block: Block) -> bool:
    return len(block) > 1 and block[0].y == block[1].y and bool(NUMBER.fullmatch(block[0].text))


def _things(pages: Sequence[Page]) -> Iterator[tuple[int, Thing]]:
    """Each with its page. A logo or a watermark counts once, however many pages there are."""
    found = [
        [
            *page.things,
            *(Thing(Mark("watermark"), its.text) for its in page.lines if its.is_slanted),
        ]
        for page in pages
    ]
    on_every_page = set.intersection(*map(set, found[1:] or found))
    seen: set[Thing] = set()
    for number, (page, things) in enumerate(zip(pages, found, strict=True), 1):
        if page.things and not page.lines:  # with a key that nothing equals
            things = [Thing(Mark(UNREAD, uuid4().hex))]
        yield from ((number, thing) for thing in things if thing not in seen)
        seen |= on_every_page.intersection(things)


def _take_running_heads(pages: Sequence[Page]) -> list[str]:
    heads = []
    for step in (1, -1):
        edges = []
        for page in pages:
            level = (line for line in page.lines if not line.is_slanted)
            ordered = sorted(level, key=lambda line: (step * round(line.y), line.left))
            edges.append([list(its) for _, its in groupby(ordered, lambda line: round(line.y))])
        texts = [[" ".join(line.text for line in its) for its in edge] for edge in edges]
        for page, edge, running in zip(pages, edges, running_heads(texts), strict=True):
            taken = [line for across in edge[: len(running)] for line in across]
            page.lines[:] = [line for line in page.lines if line not in taken]
            heads += running
    return heads


def _take_notes(page: Page, body: float) -> Iterator[tuple[object, Block]]:
    """Each with the run that marks it. A note opens with a number that is raised further up."""
    raised: dict[str, tuple[Line, int]] = {}
    note: Block | None = None
    for line in [its for its in page.lines if not its.is_slanted]:
        merged = groupby(line.runs, lambda run: run[1])
        line.runs = [("".join(text for text, _ in its), marks) for marks, its in merged]
        opening, marks = line.runs[0]
        number = "".join(takewhile(str.isdecimal, opening))
        if number in raised and (RAISED in marks or line.size < 0.95 * body):
            anchor, at = raised.pop(number)
            anchor.runs[at], note = ("", (NOTE,)), []
            line.runs[0] = opening.removeprefix(number), marks
            yield anchor.runs[at], note
        if note is None:
            raised |= {its[0]: (line, at) for at, its in enumerate(line.runs) if RAISED in its[1]}
        else:
            page.lines.remove(line)
            if line.text:
                note.append(line)


def _rows(page: Page, leading: float, body: float) -> list[list[Block]]:
    """The blocks, with those that stand side by side together. Most rows have only one."""
    rows: list[list[Block]] = []
    for line in _unstretched(page):
        block = rows[-1][-1] if rows else []
        if not block:
            rows.append([[line]])
            continue
        last, near = block[-1], line.size * 0.6
        level = [its for its in block if its.y > line.y - near] or [last]
        is_beside = line.y < last.y + near and all(its.right < line.left for its in level)
        is_column = len(level) > 2 and level[0].right - level[0].left > 0.3 * page.width
        is_a_figure = last.text.isdecimal() and last.size < 1.1 * body
        is_a_number = len(rows[-1]) == len(level) == 1 and NUMBER.fullmatch(last.text)
        if is_beside and is_a_number and not is_a_figure:
            if len(block) > 1:
                rows.append([[block.pop()]])
            last.y = line.y
            rows[-1][0].append(line)
        elif is_beside and line.y > block[0].y - 2.5 * near and not is_column:
            if len(rows[-1]) == 1 and len(level) < len(block):
                del block[-len(level) :]
                rows.append([level])
            rows[-1].append([line])
        elif (
            0 < line.y - last.y < _NEW_PARAGRAPH * leading * line.size
            and abs(line.size - last.size) < 0.1 * line.size
            and (len(rows[-1]) == 1 or line.left > max(its.right for its in rows[-1][-2]))
        ):
            block.append(line)
        else:
            rows.append([[line]])
    return rows


def _unstretched(page: Page) -> Iterator[Line]:
    """Pieces that end together at the margin of justified text are one line, with wide spaces."""
    ends = Counter(round(its.right) for its in page.lines if its.right - its.left > page.width / 4)
    for _, its in groupby((line for line in page.lines if not line.is_slanted), lambda at: at.y):
        first, *others = pieces = list(its)
        are_near = all(b.left - a.right < _STRETCH * a.size for a, b in pairwise(pieces))
        if ends[round(pieces[-1].right)] > 3 and are_near and not NUMBER.fullmatch(first.text):
            first.runs += [run for line in others for run in [(" ", ()), *line.runs]]
            first.right, pieces = pieces[-1].right, [first]
        yield from pieces


def _continued(rows: Sequence[list[Block]]) -> list[list[Block]]:
    """A paragraph goes on at the top of the next column or page."""
    joined: list[list[Block]] = []
    for row in rows:
        if joined and len(row) == len(joined[-1]) == 1:
            last, first = joined[-1][0][-1], row[0][0]
            if first.y < last.y and abs(first.size - last.size) < 0.1 and not _is_numbered(row[0]):
                joined[-1][0] += row[0]
                continue
        joined.append(row)
    return joined


def _in_columns(rows: Sequence[list[Block]]) -> list[list[Block]]:
    """The rows of a table, with an empty cell for each column that a row has nothing in."""
    columns: list[tuple[float, float]] = []
    filled: list[dict[int, Block]] = [{} for _ in rows]
    for row, own in sorted(zip(rows, filled, strict=True), key=lambda its: -len(its[0])):
        for cell in row:
            left, right = min(its.left for its in cell), max(its.right for its in cell)
            met = (
                at for at, (a, b) in enumerate(columns) if a < right and left < b and at not in own
            )
            if (at := next(met, len(columns))) == len(columns):
                columns.append((left, right))
            own[at] = cell
    order = sorted(range(len(columns)), key=columns.__getitem__)
    return [[own.get(at, []) for at in order] for own in filled]
