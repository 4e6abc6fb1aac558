"""Text that stays text when a spreadsheet opens it from a CSV file."""

import re

_SIGNS = r"=+\-@＝＋－＠"


def _formula_start(others: str) -> re.Pattern[str]:
    return re.compile(
        rf"\A(?=[\t\r]|[\s\x00-\x1f\ufeff\u200b]*[{_SIGNS}])"
        # A spreadsheet that expects another delimiter starts cells in mid-text. Dashes are common
        # there, so those count only before a call, a link or a reference.
        rf"|(?<=[{others}])(?=[ \"]*(?:[=＝]|[{_SIGNS}][^{others}]*?(?:\w\(|[|!]\S)))"
    )


_BETWEEN_COMMAS, _BETWEEN_OTHERS = _formula_start(r";\t\r\n"), _formula_start(r",;\t\r\n")
_ESCAPE = re.compile(rf"(?:\A|(?<=[,;\t\r\n]))'(?=[\s\"]*[{_SIGNS}])")


def escape_cell(text: str, delimiter: str = ",") -> str:
    """The text, with an apostrophe wherever a formula could begin."""
    return (_BETWEEN_COMMAS if delimiter == "," else _BETWEEN_OTHERS).sub("'", text)


def unescape_cell(text: str) -> str:
    return _ESCAPE.sub("", text)
