"""Telling a page's format. Servers mislabel files, so its first bytes count for most."""

import re
from enum import StrEnum
from io import BytesIO
from zipfile import ZipFile

from l2q_crawl.text.limits import MOST_UNPACKED_BYTES, Refusal, Unreadable, check_size


class Format(StrEnum):
    """By media type."""

    HTML = "text/html"
    TEXT = "text/plain"
    PDF = "application/pdf"
    DOCX = "application/vnd.openxmlformats-officedocument.wordprocessingml.document"
    PPTX = "application/vnd.openxmlformats-officedocument.presentationml.presentation"
    EML = "message/rfc822"
    MBOX = "application/mbox"
    ICS = "text/calendar"
    SITEMAP = "application/xml"


# What opens each message of a mailbox: "From ", a sender, and a date with a time.
MAILBOX_LINE = re.compile(rb"From \S.{0,300}?\s[A-Z][a-z]{2},? +[\w ]{5,12} \d\d?:\d\d")

_HEAD = 1024  # bytes; a PDF's signature may stand anywhere in them
_ZIP = b"PK\x03\x04"
_PDF = re.compile(rb"(?:\A\W*|[\r\n])%PDF-\d")
_WIDE_TEXT = (b"\xff\xfe", b"\xfe\xff")
_CONTROL = re.compile(rb"[\x00-\x08\x10-\x19\x1c-\x1f]")
_PAGE_START = re.compile(rb"\W*(?:\?xml[^>]*>\s*<)?(?:!?doctype\s+html|(?<=<)(?:html|head|body)\b)")
_TAG = re.compile(rb"<(?:!--|(?:html|head|body|title|meta|script|div|p|h[1-6]|table|a|br)[\s/>])")
_HTML_TYPES = ("text/html", "application/xhtml+xml")
_TEXT_TYPES = ("text/plain", "text/markdown", "text/x-markdown", "text/x-rst")
_SITEMAP = re.compile(rb"\A\W*(?:\?[^>]*>\s*<|(?>!--[\s\S]*?-->)\s*<)*(?:urlset|sitemapindex)[\s>]")
_CALENDAR = re.compile(rb"\W*BEGIN:VCALENDAR", re.IGNORECASE)
# Headers that only mail opens with. The files of a Maildir have no suffix to tell them by.
_DELIVERED = re.compile(rb"(?:Return-Path|Received|Delivered-To|Message-ID): ", re.IGNORECASE)
_VAGUE_TYPE = re.compile(r"|\*/\*|.*(?:octet-stream|download|unknown|binary)")


def is_binary_document(body: bytes) -> bool:
    """Whether it starts as a PDF or an Office file does. Nothing is parsed."""
    return body.startswith(_ZIP) or _is_pdf(body[:_HEAD])


def format_of(body: bytes, content_type: str, url: str) -> Format:
    head = body[:_HEAD]
    if head.startswith(_ZIP):
        return _office_format(body)
    declared = content_type.partition(";")[0].partition(",")[0].strip().lower()
    path = re.split("[?#]", url.lower())[0] if "://" in url else url.lower()
    if kind := _mail_or_calendar(head, declared, path):
        return kind
    if _is_pdf(head):
        return Format.PDF
    if _SITEMAP.search(head):
        return Format.SITEMAP
    is_wide = head.startswith(_WIDE_TEXT) or "utf-16" in content_type.lower()
    head = (head.replace(b"\0", b"") if is_wide else head).lower()
    if _PAGE_START.match(head):
        return Format.HTML
    looks_binary = not is_wide and 50 * len(_CONTROL.findall(head)) > len(head)
    if declared in _HTML_TYPES and (not looks_binary or _TAG.search(head)):
        return Format.HTML
    if not looks_binary and declared in _TEXT_TYPES:
        return Format.TEXT
    if not looks_binary and _VAGUE_TYPE.fullmatch(declared):
        if path.endswith((".txt", ".md", ".rst")):
            return Format.TEXT
        if path.endswith((".html", ".htm", ".xhtml")) or _TAG.search(head):
            return Format.HTML
        if not head.startswith((b"%!", b"{\\rtf", b"<?xml")):
            return Format.TEXT
    raise _unsupported()


def _mail_or_calendar(head: bytes, declared: str, path: str) -> Format | None:
    if _CALENDAR.match(head):
        return Format.ICS
    if MAILBOX_LINE.match(head):
        return Format.MBOX
    is_vague = declared == Format.TEXT or _VAGUE_TYPE.fullmatch(declared)
    if declared == Format.EML or (is_vague and (path.endswith(".eml") or _DELIVERED.match(head))):
        return Format.EML
    return None


def _is_pdf(head: bytes) -> bool:
    signature = _PDF.search(head) if b"%PDF-" in head else None
    return signature is not None and not _TAG.search(head[: signature.start()].lower())


def _office_format(body: bytes) -> Format:
    with ZipFile(BytesIO(body)) as archive:
        parts = archive.infolist()
    # `zipfile` unpacks no more of a part than the size that is stated here.
    check_size(sum(part.file_size for part in parts), MOST_UNPACKED_BYTES, "bytes once unpacked")
    folders = {part.filename.partition("/")[0] for part in parts}
    if "word" in folders:
        return Format.DOCX
    if "ppt" in folders:
        return Format.PPTX
    raise _unsupported()


def _unsupported() -> Unreadable:
    return Unreadable(
        Refusal.UNREADABLE, "it is not HTML, PDF, DOCX, PPTX, e-mail, a calendar or plain text"
    )
