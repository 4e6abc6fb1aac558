"""What sheets and pages write where they have no value."""

import re

from l2q_crawl.inputs.entity_lists import FORMULA_ERROR

# "None" and "no" are answers.
_PLACEHOLDER = re.compile(
    r"[-–—_.?…/\s]*|[(\[<]?(?:#?n\.? ?/? ?a\.?|#nv|k\. ?a\.|nan|nat|null|\\n|tb[acd]|to ?do"
    r"|unknown|missing|blank|empty|no data|not (?:available|applicable|found|known))[)\]>]?",
    re.IGNORECASE,
)


def is_placeholder(text: str) -> bool:
    """Whether it only says that a value is missing, as "n/a" does."""
    return bool(_PLACEHOLDER.fullmatch(text) or FORMULA_ERROR.fullmatch(text))
