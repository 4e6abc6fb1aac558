"""How long computations report their progress, without knowing who shows it."""

from collections.abc import Callable

Advance = Callable[[], None]
Progress = Callable[[str, int], Advance]
"""Starts a stage with a title and a number of steps. Call the result after each step."""


def silent(title: str, steps: int) -> Advance:
    return lambda: None
