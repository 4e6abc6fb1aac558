"""The signals of a harvest. Connect plain functions to them with `crawler.signals.connect`.

A handler takes those arguments that it names. Each signal also has `spider`.
"""

query_chosen = object()
"""`entity`, `aspect`, `round`, `query`, `move`: before a call. A handler may raise `VetoQuery`."""

call_failed = object()
"""`entity`, `aspect`, `round`, `query`, `failure`, `retry_in`: in seconds, or None for never."""

page_judged = object()
"""`entity`, `url`, `aspects`, `items`: after the last pipeline. No `aspects` means irrelevant."""

round_finished = object()
"""`entity`, `aspect`, `round`, `query`, `outcome`, `paid`: with what the strategy is to learn."""

harvest_finished = object()
"""`entity`, `aspect`, `ending`, `reason`, `calls`: after the last of the entity's pages."""


class VetoQuery(Exception):
    """Raise this in a handler of `query_chosen` to refuse a query.

    No call is made, and the strategy chooses again. Pass the reason as the argument.
    """
