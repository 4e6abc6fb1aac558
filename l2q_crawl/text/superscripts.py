"""Raised text on one line: an exponent stays one, and a footnote's mark leaves its word."""

import re
from itertools import takewhile

_RAISED, _LEVEL = "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻", "0123456789+-"
_LOWERED = str.maketrans(_RAISED, _LEVEL)
_RAISED_RUN = re.compile(f"[{_RAISED}]+(?:[,˒][{_RAISED}]+)*")
_MARKS = re.compile(r"(?:\d{1,3}+|[a-z](?![a-z])|[*∗†‡§¶#✉,;–() -])+|\[.*\]")
_SIGNED = re.compile(r"[-−–+]\d[\d./]*|\d?[-−–+]")
_ORDINAL_ENDING = re.compile(r"st|nd|rd|th|[eè]?(?:re?|me)|e|[oaºª]", re.IGNORECASE)
_GIVEN_NAME = re.compile(r"\b[A-Z][a-z]+ [A-Z]+$")  # as in "Wei XU"
_PRICE = re.compile(r"[$€£]\s?\d[\d,]*$")
_OPERAND = r"\s*+(<m[ino]\b[^<>]*+>[^<>]*+</m[ino]>|<mrow\b[^<>]*+>(?:(?!</?mrow).){0,400}+</mrow>)"
_FORMULA = re.compile(rf"<(msup|mfrac)\b[^<>]*+>{_OPERAND}{_OPERAND}\s*+</\1>", re.DOTALL)
_LONGEST_SYMBOL = 3  # letters, as in "km" or "mol"
CONTEXT = 20  # characters before raised text that tell what it is


def levelled(before: str, raised: str, is_link: bool = False) -> str:
    """What to write for the raised text that follows `before`.

    An exponent gets a caret, because "10⁶" is "106" once its Unicode form is folded.
    """
    text = raised.strip()
    is_mark = _MARKS.fullmatch(text) is not None
    if not text or (is_mark and (is_link or text[0] in "[*∗†‡§¶#✉,")):
        return "" if before[-1:].isalnum() and not raised[-1:].isspace() else " "
    last = before[-1:]
    word = "".join(takewhile(str.isalpha, reversed(before)))[::-1]
    is_name = word.istitle() or (word.isupper() and _GIVEN_NAME.search(before) is not None)
    is_symbol = len(word) == 1 or (0 < len(word) <= _LONGEST_SYMBOL and not is_name)
    if last.isdigit():
        if _ORDINAL_ENDING.fullmatch(text) or not any(map(str.isalnum, text)):
            return raised
        if _PRICE.search(before) and len(text) == 2 and text.isdigit():
            return f".{raised}"
    elif word and is_symbol and word.isascii() and text in ("2", "3"):
        return raised.replace(text, _RAISED[int(text)])
    elif is_mark and not (word and _SIGNED.fullmatch(text)):
        if word.isupper() and text in ("c", "e"):  # "McKay", "XIXe"
            return raised
        if not (last == ")" or word.islower() or (is_symbol and word.isascii())):
            return " " if raised[-1].isspace() or not word else ""
    elif not word or not (is_symbol or _SIGNED.fullmatch(text)):
        return f" {raised}" if text[0].isalnum() else raised
    elif text.isalpha() and text.islower():  # "Mme"
        return raised
    return f"^{raised.lstrip()}"


def with_formulas_on_one_line(markup: str) -> str:
    """Write the sign of each simple power and fraction in MathML, whose parts would else touch."""
    if "<math" not in markup:
        return markup
    return _FORMULA.sub(lambda f: f"{f[2]}{'^' if f[1] == 'msup' else '/'}{f[3]}", markup)


def with_raised_digits_levelled(text: str) -> str:
    """Treat Unicode's raised digits as any other raised text."""

    def replacement(run: re.Match[str]) -> str:
        before = text[max(0, run.start() - CONTEXT) : run.start()]
        if (
            not before[-1:].isalnum()
            or before[-1] in "ÂÃ"
            or text[run.end() : run.end() + 1].islower()
        ):
            # An isotope, a fraction, or a letter in the wrong encoding.
            return run[0]
        return levelled(before, run[0].translate(_LOWERED).replace("˒", ","))

    return _RAISED_RUN.sub(replacement, text)
