"""Leaving out a shop's lists of other products, whose names and prices are not the page's."""

import re

from l2q_crawl.text.html_model import Box, Line

_LABEL = re.compile(
    r"(?:(?:customers|people|shoppers|others)(?: who .{1,40})? (?:have )?(?:also|often) "
    r"(?:bought|viewed|liked?|buy|purchased|looked at)|(?:frequently|often) bought together|"
    r"(?:related|similar|recommended|sponsored|recently viewed) (?:products|items)|recently viewed|"
    r"you (?:may|might) also (?:like|be interested in))\W*",
    re.IGNORECASE,
)
_DEEPEST = 60
_LONGEST_LABEL = 80  # characters
_LONGEST_ENTRY = 200  # characters outside links; a longer block is the page's own text again


def without_recommendations(blocks: list[Line]) -> list[Line]:
    """Drop each label such as "Customers also bought", and the list that follows it."""
    kept: list[Line] = []
    number = 0
    while number < len(blocks):
        block = blocks[number]
        # A page that opens with such a label is that list, and a link only leads to one.
        is_label = kept and block.prose and len(block.text) <= _LONGEST_LABEL
        if is_label and _LABEL.fullmatch(block.text):
            number = _end_of_list(blocks, number)
        else:
            kept.append(block)
            number += 1
    return kept


def _end_of_list(blocks: list[Line], start: int) -> int:
    """A list ends with the element that it shares with its label, or at the next section."""
    label, end = blocks[start], start + 1
    around_first = _elements(blocks[end]) if end < len(blocks) else []
    shared = next((box for box in _elements(label) if box in around_first), None)
    # Among a page's other blocks, only the element after a label that is no heading is its list.
    if shared and not label.level and shared in _elements(blocks[start - 1]):
        shared = around_first[max(0, around_first.index(shared) - 1)]
    while end < len(blocks):
        block = blocks[end]
        is_section = block.prose and 0 < block.level <= (label.level or 2)
        is_own = block.contact or block.prose > _LONGEST_ENTRY
        if is_section or is_own or (shared and shared not in _elements(block)):
            break
        end += 1
    return end


def _elements(block: Line) -> list[Box]:
    """The elements around a block, from the innermost."""
    boxes: list[Box] = []
    box = block.box
    while box and len(boxes) < _DEEPEST:
        boxes.append(box)
        box = box.parent
    return boxes
