"""What an HTML element is for, judged by its tag and attributes alone."""

import re
from collections.abc import Mapping
from enum import Enum, auto
from functools import lru_cache


class Role(Enum):
    HIDDEN = auto()
    LINK = auto()
    CONTACT = auto()
    MAIN = auto()
    CAPTION = auto()  # the words that go with a picture or a video
    CHROME = auto()  # navigation, a footer, a banner
    LIKELY_CHROME = auto()  # a sidebar, or a page's wrapper with a name like "sidebar-left"


def _set(names: str) -> frozenset[str]:
    return frozenset(names.split())


HEADING_LEVELS = {f"h{level}": level for level in range(1, 7)}
BLOCK_TAGS = frozenset(HEADING_LEVELS) | _set(
    "address article aside blockquote body caption center dd details dialog dir div dl dt "
    "fieldset figcaption figure footer form header hgroup hr legend li main menu nav ol p pre "
    "section summary table tbody td tfoot th thead tr ul"
)

_HIDDEN_TAGS = _set(
    "audio canvas datalist iframe noembed rp rt script select style svg template textarea title "
    "video"
)
_HIDDEN_CLASSES = _set("screen-reader-text skip-link sr-only visually-hidden visuallyhidden")
_HIDING_ATTRIBUTES = _set("hidden style")
_HIDDEN_STYLE = re.compile(r"display\s*:\s*none|visibility\s*:\s*hidden", re.IGNORECASE)
_CONTACT_LINK = re.compile(r"mailto:[^?]|tel:", re.IGNORECASE)
_CART = re.compile(
    r"(?<![a-z])(?:(?:add_?to)?(?:cart|basket|bag)|buy|panier|product|qty|quantity|sku|warenkorb)"
    r"(?![a-z])",
    re.IGNORECASE,
)
_BUY_LABEL = re.compile(
    r"\s*+(?:add to (?:\w+ )?(?:cart|basket|bag)|buy now|in den warenkorb|ajouter au panier)\b",
    re.IGNORECASE,
)

_ROLES_OF_TAGS = {
    "address": Role.CONTACT,
    "figcaption": Role.CAPTION,
    "main": Role.MAIN,
    **dict.fromkeys(["aside", "form"], Role.LIKELY_CHROME),
    **dict.fromkeys(["dialog", "footer", "nav"], Role.CHROME),
}
_ROLES_OF_ARIA = {
    "complementary": Role.LIKELY_CHROME,
    "main": Role.MAIN,
    **dict.fromkeys(
        _set("alertdialog contentinfo dialog menu menubar navigation search toolbar"),
        Role.CHROME,
    ),
}
# Words in a class or an id, the strongest evidence first.
_ROLES_OF_WORDS = {
    Role.CONTACT: _set("address contact contacts vcard"),
    Role.CHROME: _set("breadcrumb breadcrumbs comments consent cookie cookies disqus footer gdpr"),
    Role.LIKELY_CHROME: _set(
        "ad ads advert advertisement comment menu modal nav navbar navigation newsletter pager "
        "pagination popup promo recommended related share sharing sidebar signup subscribe "
        "toolbar trending"
    ),
    Role.CAPTION: _set("caption credit gallery slideshow"),
}
_ROLE_WORDS = frozenset().union(*_ROLES_OF_WORDS.values())
# These tell a state or a topic, not what the element is: "has-sidebar", "tag-cookies".
_DESCRIPTIVE_NAME = re.compile(r"(?<![^\s_-])(?:has|no|with|without|tag|category|format)[-_]\S+")
_NAME_WORD = re.compile(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])")


def role_of(tag: str, attributes: Mapping[str, str]) -> Role | None:
    """The element's role, or None for ordinary content."""
    if tag in _HIDDEN_TAGS:
        return None if "shadowrootmode" in attributes else Role.HIDDEN
    # Scripts hide a whole body while it loads, and its classes describe the page.
    if not attributes or tag in ("html", "body"):
        return _ROLES_OF_TAGS.get(tag)
    names = attributes.get("class", "")
    if not _HIDING_ATTRIBUTES.isdisjoint(attributes) and _is_hidden(attributes):
        return Role.HIDDEN
    if names and _has_hidden_class(names):
        return None if attributes.get("role") == "tabpanel" else Role.HIDDEN
    if tag == "a" and "href" in attributes:
        return Role.CONTACT if _CONTACT_LINK.match(attributes["href"]) else Role.LINK
    if attributes.get("aria-hidden") == "true":
        # An open dialog sets this on the page behind it.
        return Role.LIKELY_CHROME if tag in BLOCK_TAGS else Role.HIDDEN
    if tag not in BLOCK_TAGS or tag in HEADING_LEVELS:
        return None
    if tag == "ul" and "social" in names:
        return Role.LIKELY_CHROME
    # A section's id is usually made from its heading: "robot-navigation".
    if tag != "section" and "id" in attributes:
        names = f"{names} {attributes['id']}"
    return (
        _ROLES_OF_TAGS.get(tag)
        or _ROLES_OF_ARIA.get(attributes.get("role", ""))
        or _role_of_names(names)
    )


def sells(tag: str, attributes: Mapping[str, str]) -> bool:
    """Whether a form, or a control in it, is for buying something."""
    names = ("action", "class", "id") if tag == "form" else ("name", "class", "value")
    return _CART.search(" ".join(attributes.get(name, "") for name in names)) is not None


def is_buy_label(text: str) -> bool:
    """Whether a button with this text buys something."""
    return _BUY_LABEL.match(text) is not None


@lru_cache(maxsize=16_384)
def _has_hidden_class(names: str) -> bool:
    return not _HIDDEN_CLASSES.isdisjoint(names.split())


def _is_hidden(attributes: Mapping[str, str]) -> bool:
    if attributes.get("role") == "tabpanel":  # content that is one click away
        return False
    return attributes.get("hidden", "until-found") != "until-found" or (
        "style" in attributes and _HIDDEN_STYLE.search(attributes["style"]) is not None
    )


@lru_cache(maxsize=16_384)
def _role_of_names(names: str) -> Role | None:
    if _ROLE_WORDS.isdisjoint(map(str.lower, _NAME_WORD.findall(names))):
        return None
    found = {word.lower() for word in _NAME_WORD.findall(_DESCRIPTIVE_NAME.sub("", names))}
    return next((role for role, known in _ROLES_OF_WORDS.items() if found & known), None)
