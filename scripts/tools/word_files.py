"""Small Word files, written from scratch for the tests and the benchmark."""

import zipfile
from collections.abc import Mapping
from html import escape
from pathlib import Path

_OFFICE = "http://schemas.openxmlformats.org/officeDocument/2006"
_PACKAGE = "http://schemas.openxmlformats.org/package/2006"
_NAMESPACES = (
    'xmlns:w="http://schemas.openxmlformats.org/wordprocessingml/2006/main" '
    f'xmlns:r="{_OFFICE}/relationships" xmlns:m="{_OFFICE}/math" '
    'xmlns:w14="http://schemas.microsoft.com/office/word/2010/wordml" '
    'xmlns:v="urn:schemas-microsoft-com:vml"'
)
_ROOTS = {"header": "hdr", "footer": "ftr"}
_STYLES = (
    '<w:style w:type="paragraph" w:default="1" w:styleId="Normal"><w:name w:val="Normal"/>'
    '<w:pPr><w:spacing w:after="140"/></w:pPr><w:rPr><w:sz w:val="22"/><w:lang w:val="en-US"/>'
    '</w:rPr></w:style><w:style w:type="paragraph" w:styleId="H"><w:name w:val="heading 1"/>'
    '<w:basedOn w:val="Normal"/><w:rPr><w:b/><w:sz w:val="30"/></w:rPr></w:style>'
)
_LISTS = [
    [("decimal", "%1."), ("decimal", "%1.%2"), ("lowerLetter", "(%3)"), ("lowerRoman", "(%4)")],
    [("bullet", "•")],
    [("bullet", "☐")],
    [("bullet", "☒")],
]
CLAUSES, BULLETS, UNTICKED, TICKED = range(1, 5)
HEADING = '<w:pStyle w:val="H"/>'


def run(text: str, properties: str = "") -> str:
    return f'<w:r><w:rPr>{properties}</w:rPr><w:t xml:space="preserve">{escape(text)}</w:t></w:r>'


def paragraph(content: str, properties: str = "") -> str:
    """Of plain text, or of runs."""
    runs = content if content.startswith(("<w:", "<m:")) else run(content)
    return f"<w:p><w:pPr>{properties}</w:pPr>{runs}</w:p>"


def item(content: str, kind: int = CLAUSES, depth: int = 0) -> str:
    place = f'<w:ilvl w:val="{depth}"/><w:numId w:val="{kind}"/>'
    return paragraph(content, f"<w:numPr>{place}</w:numPr>")


def table(*rows: list[str]) -> str:
    cells = ("".join(f"<w:tc>{paragraph(cell)}</w:tc>" for cell in row) for row in rows)
    grid = '<w:gridCol w:w="2200"/>' * len(rows[0])
    body = "".join(f"<w:tr>{row}</w:tr>" for row in cells)
    return f"<w:tbl><w:tblGrid>{grid}</w:tblGrid>{body}</w:tbl>"


def field(code: str, result: str) -> str:
    begin, separate, end = (
        f'<w:r><w:fldChar w:fldCharType="{kind}"/></w:r>' for kind in ("begin", "separate", "end")
    )
    return f"{begin}<w:r><w:instrText>{code}</w:instrText></w:r>{separate}{run(result)}{end}"


def write_docx(path: Path, body: str, parts: Mapping[str, str] = {}, section: str = "") -> Path:
    """`parts` has the content of others, such as `header` or `footnotes`, by their names."""
    section = "".join(
        [f'<w:{its}Reference w:type="default" r:id="{its}"/>' for its in _ROOTS if its in parts]
        + [section]
    )
    parts = {"numbering": _numbering(), **parts, "styles": _STYLES + parts.get("styles", "")}
    document = f"<w:body>{body}<w:sectPr>{section}</w:sectPr></w:body>"
    types = ""
    with zipfile.ZipFile(path, "w") as archive:
        for name, content in {"document": document, **parts}.items():
            root = _ROOTS.get(name, name)
            archive.writestr(f"word/{name}.xml", f"<w:{root} {_NAMESPACES}>{content}</w:{root}>")
            kind = "document.main" if name == "document" else name
            kind = f"application/vnd.openxmlformats-officedocument.wordprocessingml.{kind}+xml"
            types += f'<Override PartName="/word/{name}.xml" ContentType="{kind}"/>'
        kind = "application/vnd.openxmlformats-package.relationships+xml"
        types = f'<Default Extension="rels" ContentType="{kind}"/>{types}'
        archive.writestr(
            "[Content_Types].xml", f'<Types xmlns="{_PACKAGE}/content-types">{types}</Types>'
        )
        archive.writestr("_rels/.rels", _relationships({"officeDocument": "word/document.xml"}))
        targets = {name: f"{name}.xml" for name in parts}
        archive.writestr("word/_rels/document.xml.rels", _relationships(targets))
    return path


def _relationships(targets: Mapping[str, str]) -> str:
    each = (
        f'<Relationship Id="{name}" Type="{_OFFICE}/relationships/{name}" Target="{target}"/>'
        for name, target in targets.items()
    )
    return f'<Relationships xmlns="{_PACKAGE}/relationships">{"".join(each)}</Relationships>'


def _numbering() -> str:
    schemes = lists = ""
    for name, levels in enumerate(_LISTS, 1):
        each = "".join(
            f'<w:lvl w:ilvl="{depth}"><w:start w:val="1"/><w:numFmt w:val="{form}"/>'
            f'<w:lvlText w:val="{text}"/>'
            '<w:pPr><w:ind w:left="720" w:hanging="720"/></w:pPr></w:lvl>'
            for depth, (form, text) in enumerate(levels)
        )
        schemes += f'<w:abstractNum w:abstractNumId="{name}">{each}</w:abstractNum>'
        lists += f'<w:num w:numId="{name}"><w:abstractNumId w:val="{name}"/></w:num>'
    return schemes + lists
