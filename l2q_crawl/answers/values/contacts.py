"""Phone numbers, e-mail addresses and web addresses."""

from collections.abc import Iterator

import regex

from l2q_crawl.answers.page_text import PageText
from l2q_crawl.answers.values.base import Key, Value, ValueType
from l2q_crawl.answers.values.periods import PERIOD

_PHONE = regex.compile(
    r"(?<![\w$€£#=/]|\d[.,-])(?:\+ ?)?\(?\+?\d(?:[ .·–-]{0,3}[()/]?[ .–-]{0,2}\d){6,14}"
    r"(?!\w|[.-]\d)"
)
_NORTH_AMERICAN = regex.compile(r"(?:\+?1\W{0,3})?\(?\d{3}\W{1,3}\d{3}\W{1,3}\d{4}(?!\d)")
_AT = r""" ?[\[({<'"-]{1,2} ?(?i:at) ?[\])}>'"-]{1,2} ?| AT | @ """
_DOT = r""" ?[\[({<'"-]{1,2} ?(?i:dot) ?[\])}>'"-]{1,2} ?| (?i:dot) """
_EMAIL = regex.compile(
    rf"(?<![\w.+-])(?P<user>\w[\w+-]{{0,60}}+(?:(?:\.|{_DOT})[\w+-]++){{0,4}})(?P<at>@|{_AT}| at )"
    rf"(?P<host>(?:[\w-]++(?:\.|{_DOT})){{1,5}}(?:[a-z]{{2,12}}+|[A-Z][A-Za-z]{{1,11}}+))"
    r"(?![\d/@])"
)
_URL = regex.compile(
    r"(?<![\w@.-])(?:(?:https?://|www\.)[\w-]+(?:\.[\w-]+)+"
    r"|(?P<bare>[a-z\d-]+(?:\.[a-z\d-]+)*\.(?:com|org|net|edu|gov|io|co\.uk)\b))"
    r"(?:[/?][^\s<>\"|]*[^\s<>\"|.,;:)])?(?!@)"
)
_FEWEST_DIGITS = 7


class Phone(ValueType):
    reach = 3.0

    def find(self, page: PageText) -> Iterator[Value]:
        for found in _PHONE.finditer(page.text):
            start, written = found.start(), found[0]
            # The digits of a postcode or of a second number may stand right beside it.
            if not written.startswith("+") and (parts := list(_NORTH_AMERICAN.finditer(written))):
                for part in parts:
                    if not written[: part.start()][-1:].isdigit():
                        yield _phone(start + part.start(), part[0])
            elif not PERIOD.fullmatch(written):
                yield _phone(start, written)

    def same(self, one: Key, other: Key) -> bool:
        """With or without the country's code."""
        short, long = sorted(("".join(one), "".join(other)), key=len)
        return len(short) >= _FEWEST_DIGITS and long.endswith(short)


class Email(ValueType):
    reach = 6.0

    def find(self, page: PageText) -> Iterator[Value]:
        for found in _EMAIL.finditer(page.text):
            address = regex.sub(_DOT, ".", f"{found['user']}@{found['host']}")
            # "Find us at example.org" is no address.
            fit = 0.2 if found["at"] == " at " and "." in found["host"] else 1.0
            yield Value(found.start(), found.end(), address, (address.lower(),), fit)


class Url(ValueType):
    reach = 6.0

    def find(self, page: PageText) -> Iterator[Value]:
        for found in _URL.finditer(page.text):
            key = regex.sub(r"^(?:https?://)?(?:www\.)?|/$", "", found[0].lower())
            yield Value(found.start(), found.end(), found[0], (key,), 0.7 if found["bare"] else 1.0)


def _phone(start: int, written: str) -> Value:
    import phonenumbers  # slow to import

    digits = regex.sub(r"\(0\)|\D", "", written)
    try:
        is_valid = phonenumbers.is_valid_number(phonenumbers.parse(written, "US"))
    except phonenumbers.NumberParseException:
        is_valid = False
    if digits == written or regex.fullmatch(r"\d+\.\d+ \d+", written):
        fit = 0.4
    elif is_valid or _NORTH_AMERICAN.fullmatch(written):
        fit = 1.0
    else:  # a national number of an unknown country
        fit = 0.85 if written.lstrip("(")[0] in "0+" and len(digits) > 8 else 0.45
    text = written.lstrip("(") if ")" not in written else written
    text = f"({text}" if ")" in text and "(" not in text else text
    return Value(start, start + len(written), text, (digits.lstrip("0"),), fit)
