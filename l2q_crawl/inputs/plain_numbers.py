"""Numbers as spreadsheets save them in any locale, and their plain form: 1234.5."""

import re
from collections import Counter
from collections.abc import Iterable
from decimal import Decimal

_GAP = "[ '’]"
# With its currency or unit.
_AMOUNT = re.compile(
    r"(?P<before>[-+−]?(?:[A-Z]{0,2}[$€£¥₹] ?|[A-Z]{3} )?[-+−]?)"
    rf"(?P<digits>\d+(?:(?:[.,]|{_GAP}(?=\d{{3}}))\d+)*)(?P<power>[eE][-+]\d\d)?"
    r"(?P<after>(?: ?[^\d\s.,;:/(-][^\d\s]{0,15}[23]?(?: [^\d\s]{1,15})?)?)"
)
_NUMBERS = {
    mark: re.compile(
        rf"(?P<whole>\d+|[1-9]\d{{0,2}}(?:(?:{group}|{_GAP})\d{{3}})+"
        rf"|[1-9]\d?(?:{group}\d\d)+{group}\d{{3}})(?:[{mark}](?P<fraction>\d+))?"  # as in India
    )
    for mark, group in {".": ",", ",": r"\."}.items()
}
_PLAIN = re.compile(r"-?(?:0|[1-9][0-9]*)(?:\.[0-9]+)?")
_EXACT_DIGITS = 15  # of a spreadsheet's numbers


def is_amount(text: str) -> bool:
    return bool(_readings(text))


def is_ambiguous(text: str) -> bool:
    """As 1.234 is."""
    return len(set(_readings(text).values())) > 1


def decimal_mark(texts: Iterable[str]) -> str:
    """The one that most of these numbers show, or "" if they leave it open."""
    votes = Counter(mark for found in map(_readings, texts) if len(found) == 1 for mark in found)
    return "" if votes["."] == votes[","] else votes.most_common(1)[0][0]


def plain_number(text: str, mark: str) -> str:
    """With a decimal point and no grouping. `mark` settles only what can be read both ways."""
    found = _readings(text)
    return found.get(mark) or next(iter(found.values()), text)


def with_mark(plain: str, mark: str) -> str:
    return re.sub(r"(?<=\d)\.(?=\d)", mark, plain, count=1) if is_amount(plain) else plain


def exact_number(plain: str) -> Decimal | None:
    """If a spreadsheet's number can show this text digit for digit."""
    is_exact = _PLAIN.fullmatch(plain) and sum(map(str.isdigit, plain)) <= _EXACT_DIGITS
    return Decimal(plain) if is_exact else None


def without_zeros(plain: str) -> str:
    """2.5 for 2.50, as a spreadsheet would save it."""
    return re.sub(r"(?<=\d)(?:\.0+|(\.\d*[1-9])0+)(?![\d.])", r"\1", plain)


def _readings(text: str) -> dict[str, str]:
    """The plain form, by each decimal mark with which the text is a number."""
    if not (amount := _AMOUNT.fullmatch(text)):
        return {}
    readings = {}
    for mark, pattern in _NUMBERS.items():
        if found := pattern.fullmatch(amount["digits"]):
            number = re.sub(r"\D", "", found["whole"])
            number += f".{found['fraction']}" if found["fraction"] else ""
            if amount["power"]:
                number = f"{Decimal(number + amount['power']):f}"
            after = "%" if amount["after"] == " %" else amount["after"]
            readings[mark] = amount["before"].replace("−", "-") + number + after
    return readings
