"""What inline elements do to a line: where they part words, and the addresses that they hide."""

import re
from collections.abc import Mapping
from functools import cached_property

LABEL_TAGS = frozenset("a b cite data em i label small span strong time".split())
_LABEL_CLASS = re.compile(
    r"(?<![a-z])(?:badge|block|btn|chip|item|keyword|label|pill|skill|tag|value)s?(?![a-z])"
)
_SET_APART = re.compile(
    r"display\s*:\s*(?:inline-)?(?:block|flex|grid)|(?:margin|padding)(?:-left|-right)?\s*:"
)
_LAST_CLASS = re.compile(r"\.([\w-]+)\s*(?:,|$)")
_RAISED_STYLE = re.compile(r"vertical-align\s*:\s*super", re.IGNORECASE)
_RAISED_CLASSES = ("sup", "superscript")
_NAME_PREFIXES = ("Mc", "Mac")
_PROTECTED_LINK = "/cdn-cgi/l/email-protection#"

Element = tuple[str, Mapping[str, str]]  # a tag and its attributes


class Spacing:
    """Tells two labels that touch in the markup from one word that is set in two styles."""

    def __init__(self) -> None:
        self.styles: list[str] = []

    def parts(self, left: Element, before: str, right: Element, after: str) -> bool:
        """Whether a reader sees a gap between the text of two adjacent elements."""
        if len(before) < 2 or before[-1].isspace() or not after[0].isalnum():
            return False  # a single letter is an initial, or one of an animation
        if left[0] == right[0] == "a":
            return before[-1] not in "([/“" and left[1].get("href") != right[1].get("href")
        last, first = before[-1], after[0]
        if (last.islower() or last in ":)!?") and not first.islower():
            return not before.endswith(_NAME_PREFIXES)
        if last.isdigit() and first.isupper() and after[1:2].islower():
            return True
        return (last.isalnum() or last in ".,:+#%") and (
            self._is_label(left[1]) and self._is_label(right[1])
        )

    def _is_label(self, attributes: Mapping[str, str]) -> bool:
        names = attributes.get("class", "")
        return bool(
            _LABEL_CLASS.search(names)
            or _SET_APART.search(attributes.get("style", ""))
            or (names and not self._spaced_classes.isdisjoint(names.split()))
        )

    @cached_property
    def _spaced_classes(self) -> set[str]:
        rules = (rule.rpartition("{") for rule in "".join(self.styles).split("}"))
        return {
            name
            for selectors, _, declarations in rules
            if _SET_APART.search(declarations)
            for name in _LAST_CLASS.findall(selectors)
        }


def is_raised(attributes: Mapping[str, str]) -> bool:
    """Whether an element is styled as a `sup`, as word processors export one."""
    return attributes.get("class") in _RAISED_CLASSES or (
        "style" in attributes and _RAISED_STYLE.search(attributes["style"]) is not None
    )


def protected_address(attributes: Mapping[str, str]) -> str:
    """The e-mail address that Cloudflare has encoded in an element, if any.

    It is in hexadecimal, and its first byte is the key that the others are XORed with.
    """
    code = attributes.get("data-cfemail")
    code = code or attributes.get("href", "").partition(_PROTECTED_LINK)[2]
    if not code:
        return ""
    try:
        key, *others = bytes.fromhex(code)
        return bytes(byte ^ key for byte in others).decode()
    except ValueError:
        return ""
