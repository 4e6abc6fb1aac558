"""Giving up on a name that no engine knows, such as a mistyped one.

Each planner sees only its own aspect's calls, so none of them can tell. Empty replies alone do not
tell either: an engine that requires every word may know the name, and none of the words.
"""

from collections.abc import Collection

from l2q_crawl.harvest.routing.moves import routed, unrouted
from l2q_crawl.harvest.state import EntityState
from l2q_crawl.querying.strategy import Move, Stop

NO_RESULTS = "no search returned anything"
EMPTY_REPLIES = 4  # for all aspects together, after which the bare name is searched
_BARE_NAME = Move(why="the bare name, as no query has returned anything")


def seems_unknown(state: EntityState) -> bool:
    """Whether the entity has had enough replies, and nothing was ever listed for it."""
    rounds = state.closed_rounds
    return not (state.listed or len(rounds) < EMPTY_REPLIES or any(r.listed for r in rounds))


def in_place_of(move: Move, state: EntityState, backends: Collection[str]) -> Move | Stop:
    """A search for the bare name, or a stop once every backend has had one."""
    asked = {round_.backend for round_ in state.closed_rounds if _is_bare(round_.move)}
    if asked.issuperset(backends):
        return Stop(NO_RESULTS)
    backend, _ = unrouted(move)
    return move if backend in asked or _is_bare(move) else routed(_BARE_NAME, backend)


def _is_bare(move: object) -> bool:
    return isinstance(move, Move) and move.page == 1 and not (move.words or move.exact or move.site)
