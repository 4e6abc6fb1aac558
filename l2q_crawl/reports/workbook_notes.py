"""Saving a workbook that has a comment and a link in every cell.

openpyxl would build the XML of them all at once, which takes 10 kB of memory for each cell.
"""

import io
import shutil
from collections.abc import Callable, Iterable, Mapping
from datetime import UTC, datetime
from typing import IO, Any
from xml.sax.saxutils import escape, quoteattr
from zipfile import ZIP_DEFLATED, ZipFile

from openpyxl.comments.comment_sheet import CommentSheet
from openpyxl.packaging.relationship import Relationship, get_rels_path
from openpyxl.utils import coordinate_to_tuple
from openpyxl.writer.excel import ExcelWriter
from openpyxl.xml.constants import REL_NS, SHEET_MAIN_NS

_FIRST_SHAPE = 1026
_DRAWING = (
    '<xml xmlns:v="urn:schemas-microsoft-com:vml" xmlns:o="urn:schemas-microsoft-com:office:office"'
    ' xmlns:x="urn:schemas-microsoft-com:office:excel">'
    '<o:shapelayout v:ext="edit"><o:idmap v:ext="edit" data="1"/></o:shapelayout>'
    '<v:shapetype id="_x0000_t202" coordsize="21600,21600" o:spt="202"'
    ' path="m,l,21600r21600,l21600,xe"><v:stroke joinstyle="miter"/>'
    '<v:path gradientshapeok="t" o:connecttype="rect"/></v:shapetype>'
)
_SHAPE = (
    '<v:shape type="#_x0000_t202" style="position:absolute; margin-left:59.25pt;margin-top:1.5pt;'
    'width:{width}px;height:{height}px;z-index:1;visibility:hidden" fillcolor="#ffffe1"'
    ' o:insetmode="auto" id="_x0000_s{number}"><v:fill color2="#ffffe1"/>'
    '<v:shadow color="black" obscured="t"/><v:path o:connecttype="none"/>'
    '<v:textbox style="mso-direction-alt:auto"><div style="text-align:left"/></v:textbox>'
    '<x:ClientData ObjectType="Note"><x:MoveWithCells/><x:SizeWithCells/>'
    "<x:AutoFill>False</x:AutoFill><x:Row>{row}</x:Row><x:Column>{column}</x:Column>"
    "</x:ClientData></v:shape>"
)


def save(
    worksheet: Any,
    links: Mapping[str, str],
    file: IO[bytes],
    mended: Callable[[str, bytes], bytes] = lambda title, part: part,
) -> None:
    """Save a worksheet's workbook. Each comment gets a box that fits it.

    Args:
        worksheet: The one that gets the links.
        links: Their URLs, by the reference of a cell that has no link.
        file: Where it goes.
        mended: Is given each worksheet's title and XML, and returns what is to be saved.
    """
    further = list(links)
    if further:  # openpyxl makes the lists of links, which the others join
        cell = worksheet[further.pop()]
        is_empty, cell.hyperlink = cell.value is None, links[cell.coordinate]
        if is_empty:
            cell.value = None  # it has been given the URL
    worksheet.parent.properties.modified = datetime.now(UTC).replace(tzinfo=None)
    _Writer(worksheet.parent, ZipFile(saved := io.BytesIO(), "w", ZIP_DEFLATED)).save()
    titles = {each.path[1:]: each.title for each in worksheet.parent.worksheets}
    with ZipFile(saved) as old, ZipFile(file, "w", ZIP_DEFLATED) as new:
        for name in old.namelist():
            with new.open(name, "w") as part:
                if name in titles:
                    content = mended(titles[name], old.read(name))
                    added = map(_link, further) if name == worksheet.path[1:] else ()
                    _write_with(part, content, added, b"</hyperlinks>")
                elif name == get_rels_path(worksheet.path[1:]):
                    targets = (_target(reference, links[reference]) for reference in further)
                    _write_with(part, old.read(name), targets, b"</Relationships>")
                else:
                    with old.open(name) as unchanged:
                        shutil.copyfileobj(unchanged, part)


def _write_with(part: IO[bytes], content: bytes, elements: Iterable[str], closing: bytes) -> None:
    """With further elements before a closing tag."""
    before, tag, after = content.rpartition(closing)
    part.write(before)
    part.writelines(element.encode() for element in elements)
    part.write(tag + after)


def _link(reference: str) -> str:
    return f'<hyperlink xmlns:r="{REL_NS}" ref="{reference}" r:id="link{reference}"/>'


def _target(reference: str, url: str) -> str:
    kind = f'Type="{REL_NS}/hyperlink" TargetMode="External"'
    return f'<Relationship Id="link{reference}" {kind} Target={quoteattr(url)}/>'


class _Writer(ExcelWriter):  # type: ignore[misc]
    def _write_comment(self, ws: Any) -> None:
        comments, ws._comments = ws._comments, []
        self._comments.append(part := CommentSheet.from_comments([]))
        part._id = len(self._comments)
        self.manifest.append(part)
        ws._rels.append(Relationship(Id="comments", type=part._rel_type, Target=part.path))
        ws.legacy_drawing = f"xl/drawings/commentsDrawing{part._id}.vml"
        authors = {name: n for n, name in enumerate(dict.fromkeys(c.author for c in comments))}
        listed = "".join(f"<author>{_text(name)}</author>" for name in authors)
        start = f'<comments xmlns="{SHEET_MAIN_NS}"><authors>{listed}</authors><commentList>'
        entries = (_entry(comment, authors[comment.author]) for comment in comments)
        self._write_part(part.path[1:], start, entries, "</commentList></comments>")
        shapes = (_shape(comment, n) for n, comment in enumerate(comments, _FIRST_SHAPE))
        self._write_part(ws.legacy_drawing, _DRAWING, shapes, "</xml>")

    def _write_part(self, name: str, start: str, elements: Iterable[str], end: str) -> None:
        with self._archive.open(name, "w") as part:
            for texts in ([start], elements, [end]):
                part.writelines(text.encode() for text in texts)


def _entry(comment: Any, author: int) -> str:
    text = f'<text><t xml:space="preserve">{_text(comment.content)}</t></text>'
    return f'<comment ref="{comment.ref}" authorId="{author}" shapeId="0">{text}</comment>'


def _shape(comment: Any, number: int) -> str:
    lines, (row, column) = comment.content.split("\n"), coordinate_to_tuple(comment.ref)
    width = min(max(7 * max(map(len, lines)) + 20, 144), 440)
    height = min(18 * sum(len(line) // 55 + 1 for line in lines) + 20, 500)
    return _SHAPE.format(width=width, height=height, number=number, row=row - 1, column=column - 1)


def _text(text: str | None) -> str:
    return escape(text or "", {"\r": "&#13;"})
