"""What the pages of a PDF file hold: lines of text, in the order drawn, and all else."""

import math
from collections.abc import Iterator
from ctypes import c_double, c_float, c_int, c_uint, c_ushort, create_string_buffer
from dataclasses import dataclass, field
from threading import Lock
from typing import Any, NamedTuple

import pypdfium2
from pypdfium2 import raw

from scorer.documents.paragraphs import (
    HIDDEN,
    LINK,
    LOWERED,
    RAISED,
    STRIKE,
    Mark,
    Marks,
    digest,
    is_light,
)

_ONE_THREAD = Lock()
"""PDFium cannot be called from two at once."""
_HYPHENS = {2: "-", 0xFFFE: "-", 0xAD: "-"}
_SAID = (b"Contents", b"V", b"AS")
"""An annotation's text, value and state."""
_THIN, _TICK = 3, 16
"""In points: the greatest height of a rule or a strike, and of a tick."""
_SMALL, _SHIFTED = 0.85, 0.08
"""As shares of a line's size: how small raised or lowered type is, and how far off its baseline."""
_KERN, _GAP, _GAP_WITH_A_SPACE = 0.14, 1, 4
"""In the same unit: the widest gap within a word, and within a line."""


@dataclass
class Line:
    """A line of text, or as much of it as has no wide gap. `y` is its baseline, from the top."""

    left: float
    right: float
    y: float
    size: float
    is_slanted: bool = False
    runs: list[tuple[str, Marks]] = field(default_factory=list)

    @property
    def text(self) -> str:
        return "".join(text for text, _ in self.runs)


class Thing(NamedTuple):
    mark: Mark
    words: str = ""


class Page(NamedTuple):
    lines: list[Line]
    things: list[Thing]
    width: float


Box = tuple[float, float, float, float]
"""Left, bottom, right and top."""
Letter = tuple[str, Line | None, Marks]
"""With its place. A space has none, and is empty if the file only leaves a gap for it."""


def read_pages(content: bytes) -> list[Page]:
    with _ONE_THREAD, pypdfium2.PdfDocument(content) as document:
        pages = [_page(document, page) for page in document]
        for at in range(document.count_attachments()):
            attached = document.get_attachment(at)
            mark = Mark("embedded file", digest(bytes(attached.get_data())))
            pages[-1].things.append(Thing(mark, attached.get_name()))
    return pages


def _page(document: Any, page: Any) -> Page:
    areas: list[tuple[Box, Mark]] = []
    drawn, annotations = list(_drawn(page, areas)), list(_annotations(document, page, areas))
    lines = _lines(_letters(page.get_textpage(), page.get_bbox(), areas))
    things = [_placed(box, mark, lines) for box, mark in drawn]
    found = Page(lines, things + annotations, page.get_width())
    page.close()
    return found


def _placed(box: Box, mark: Mark, lines: list[Line]) -> Thing:
    """A small thing may be a tick, whose meaning is in its column and in the words beside it."""
    left, bottom, _, top = box
    beside = [line for line in lines if abs(-line.y - bottom) < line.size]
    if top - bottom > _TICK or not beside:
        return Thing(mark)
    return Thing(Mark(mark.kind, digest([mark.key, round(left)])), f"by {beside[0].text}")


def _drawn(page: Any, areas: list[tuple[Box, Mark]]) -> Iterator[tuple[Box, Mark]]:
    """Pictures and drawings. A rule goes to `areas`, since it matters only if it strikes text."""
    texts: list[Box] = []
    for its in page.get_objects():
        left, bottom, right, top = box = its.get_bounds()
        if its.type == raw.FPDF_PAGEOBJ_TEXT:
            texts.append(box)
        elif its.type == raw.FPDF_PAGEOBJ_IMAGE:
            yield box, Mark("picture", digest(bytes(its.get_data())))
        elif its.type == raw.FPDF_PAGEOBJ_FORM or right - left < _THIN:
            continue
        elif top - bottom < _THIN and not its.level:  # in a form, its place is not the page's
            areas.append((box, STRIKE))
        elif shape := _shape(its, any(_covers(box, text) for text in texts)):
            yield box, Mark("drawing", digest(shape))


def _covers(box: Box, text: Box) -> bool:
    return (
        box[1] < (text[1] + text[3]) / 2 < box[3] and box[0] < text[2] - 1 and text[0] + 1 < box[2]
    )


def _annotations(document: Any, page: Any, areas: list[tuple[Box, Mark]]) -> Iterator[Thing]:
    """Comments, stamps and the fields of forms. A link goes to `areas`."""
    for at in range(raw.FPDFPage_GetAnnotCount(page)):
        its, edges = raw.FPDFPage_GetAnnot(page, at), raw.FS_RECTF()
        raw.FPDFAnnot_GetRect(its, edges)
        box = edges.left, edges.bottom, edges.right, edges.top
        if (kind := raw.FPDFAnnot_GetSubtype(its)) == raw.FPDF_ANNOT_LINK:
            if address := _address(document, its):
                areas.append((box, Mark(LINK, address)))
        elif kind != raw.FPDF_ANNOT_POPUP:
            words = [_string(raw.FPDFAnnot_GetStringValue, its, key) for key in _SAID]
            key = digest([kind, box, words, _string(raw.FPDFAnnot_GetAP, its, 0)])
            yield Thing(Mark("annotation", key), " ".join(words).strip())
        raw.FPDFPage_CloseAnnot(its)


def _shape(path: Any, is_over_text: bool) -> object:
    """Its colour and outline, but not its place. None for a frame, or a pale box behind text."""
    points, x, y, fill, stroke = [], c_float(), c_float(), c_int(), c_int()
    for at in range(raw.FPDFPath_CountSegments(path)):
        raw.FPDFPathSegment_GetPoint(raw.FPDFPath_GetPathSegment(path, at), x, y)
        points.append((x.value, y.value))
    raw.FPDFPath_GetDrawMode(path, fill, stroke)
    is_box = all(len({round(its) for its in axis}) == 2 for axis in zip(*points, strict=True))
    is_behind = not fill.value or (is_light(_colour(path)) and not is_over_text)
    if is_box and len(points) > 3 and is_behind:
        return None
    return _colour(path), [(round(x - points[0][0]), round(y - points[0][1])) for x, y in points]


def _colour(thing: Any) -> str:
    """A transparent one is as good as white."""
    *parts, opacity = values = [c_uint() for _ in range(4)]
    is_known = raw.FPDFPageObj_GetFillColor(thing, *values)
    return bytes(its.value if opacity.value or not is_known else 255 for its in parts).hex()


def _address(document: Any, annotation: Any) -> str:
    action = raw.FPDFLink_GetAction(raw.FPDFAnnot_GetLink(annotation))
    buffer = create_string_buffer(raw.FPDFAction_GetURIPath(document, action, None, 0))
    raw.FPDFAction_GetURIPath(document, action, buffer, len(buffer))
    return buffer.value.decode(errors="replace")


def _string(getter: Any, annotation: Any, key: object) -> str:
    size = getter(annotation, key, None, 0)
    buffer = (c_ushort * (size // 2))()
    getter(annotation, key, buffer, size)
    return bytes(buffer).decode("utf-16-le", "replace").rstrip("\0")


def _lines(letters: Iterator[Letter]) -> list[Line]:
    lines: list[Line] = []
    spaces: list[str] = []
    for letter, place, marks in letters:
        if place is None:
            spaces.append(letter)
            continue
        line = lines[-1] if lines else place
        size = max(place.size, line.size, 1)
        gap = (place.left - line.right) / size
        widest = _GAP_WITH_A_SPACE if any(spaces) else _GAP
        if line is place or abs(place.y - line.y) > 0.6 * size or gap > widest:
            lines.append(line := place)
        elif len(line.runs) < 4 and abs(place.size - line.size) > (1 - _SMALL) * size:
            # The line opened with a drop cap or a note's number, so its true size shows only now.
            if place.size > line.size and place.y > line.y + _SHIFTED * size:
                line.runs = [(its, (*its_marks, RAISED)) for its, its_marks in line.runs]
                line.y = place.y
            line.size = place.size if abs(place.y - line.y) < _SHIFTED * size else line.size
        if place.size < _SMALL * line.size and abs(place.y - line.y) > _SHIFTED * line.size:
            marks = (*marks, RAISED if place.y < line.y else LOWERED)
        if line.runs and spaces and (any(spaces) or abs(gap) > _KERN):
            line.runs.append((" ", marks if marks == line.runs[-1][1] else ()))
        line.runs.append((letter, marks))
        line.left, line.right = min(line.left, place.left), max(line.right, place.right)
        spaces = []
    return lines


def _letters(text: Any, paper: Box, areas: list[tuple[Box, Mark]]) -> Iterator[Letter]:
    x, y, edges, matrix = c_double(), c_double(), raw.FS_RECTF(), raw.FS_MATRIX()
    handle, last, near = text.raw, None, areas
    for at in range(text.count_chars()):
        code = raw.FPDFText_GetUnicode(handle, at)
        if (letter := _HYPHENS.get(code) or chr(code or 0xFFFD)).isspace():
            yield letter * (not raw.FPDFText_IsGenerated(handle, at)), None, ()
            continue
        thing = raw.FPDFText_GetTextObject(handle, at)
        raw.FPDFText_GetCharOrigin(handle, at, x, y)
        if last != (last := (bytes(thing), y.value)):
            raw.FPDFText_GetMatrix(handle, at, matrix)
            angle = math.atan2(matrix.b, matrix.a)
            cos, sin = math.cos(angle), math.sin(angle)
            size = abs(raw.FPDFText_GetFontSize(handle, at)) * math.hypot(matrix.c, matrix.d)
            is_seen = (
                raw.FPDFTextObj_GetTextRenderMode(thing) != raw.FPDF_TEXTRENDERMODE_INVISIBLE
                and paper[0] <= x.value <= paper[2]
                and paper[1] <= y.value <= paper[3]
                and size > 4
                and not is_light(_colour(thing))
            )
            own = () if is_seen else (HIDDEN,)
            height = y.value + 0.3 * size  # half way up a small letter
            near = [
                (box, mark) for box, mark in areas if box[1] - size / 6 < height < box[3] + size / 6
            ]
        raw.FPDFText_GetLooseCharBox(handle, at, edges)
        middle = (edges.left + edges.right) / 2
        marks = own + tuple(mark for box, mark in near if box[0] < middle < box[2])
        ends = edges.left * cos + edges.bottom * sin, edges.right * cos + edges.top * sin
        baseline = x.value * sin - y.value * cos
        yield letter, Line(min(ends), max(ends), baseline, size, abs(cos * sin) > 0.1), marks
