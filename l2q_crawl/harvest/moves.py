"""Talking to planners: asking one for its next move, and telling all of them what a round found."""

from collections.abc import Callable, Collection

from l2q_crawl.backends.urls import is_web_url
from l2q_crawl.harvest.pages import NO_TEXT, Offer, canonical
from l2q_crawl.harvest.state import EntityState, Harvest, Round
from l2q_crawl.harvest.unknown_names import in_place_of, seems_unknown
from l2q_crawl.querying.links.sites import stays_on_site
from l2q_crawl.querying.strategy import Follow, JudgedPage, Move, Stop

# In a row, after which a harvest ends. One page can have hundreds of links that are known already.
MOST_VETOES, MOST_SKIPPED_LINKS = 50, 10_000


def next_round(
    harvest: Harvest, backends: Collection[str], most_links: int, vetoes: Callable[[Round], bool]
) -> Round | Stop | None:
    """The round of the best move that is allowed, or None if the harvest must wait its turn."""
    state, has_calls = harvest.state, harvest.calls < harvest.most_calls
    while state.requested:
        if _may_follow(state, link := state.requested.popleft(), most_links):
            return Round(harvest, 0, link)
    if not harvest.may_move:
        return Stop("no call is left")
    if harvest.missed_pages and not state.awaits_late_pages:
        restart_planner(harvest)
    vetoed = skipped = 0
    waits = harvest.planner.takes_turns and state.is_busy
    while vetoed < MOST_VETOES and skipped < MOST_SKIPPED_LINKS:
        # Choosing a query takes time, which is wasted if it cannot be sent.
        propose = (
            harvest.planner.propose if has_calls and not waits else harvest.planner.propose_link
        )
        move = _stored_stop(harvest) or propose() or Stop("no call is left")
        if waits and not isinstance(move, Follow):
            return None
        if isinstance(move, Move) and seems_unknown(state):
            if state.is_busy:
                return None
            if (instead := in_place_of(move, state, backends)) not in harvest.declined:
                move = instead
        if isinstance(move, Stop):
            return move
        if move in harvest.declined:
            kind = "vetoed query" if isinstance(move, Move) else "link that it cannot follow"
            return Stop(f"its strategy has only a {kind}")
        if isinstance(move, Follow):
            if _may_follow(state, move, most_links):
                return Round(harvest, 0, move)
            skipped += 1
        elif vetoes(round_ := Round(harvest, harvest.calls + 1, move)):
            vetoed += 1
        else:
            return round_
        decline(harvest, move)
    if vetoed == MOST_VETOES:
        return Stop(f"{vetoed} queries in a row were vetoed")
    return Stop(f"{skipped} links in a row could not be followed")


def queue_requested_links(state: EntityState, offer: Offer, most_depth: int) -> None:
    """Those that the spider asked to follow from one of the entity's pages."""
    for url in offer.page.requested if offer.depth < most_depth else ():
        own_site = offer.page.document.origin.own_site and stays_on_site(
            offer.page.url, url, state.name
        )
        state.requested.append(Follow(url, offer.url, "the spider follows it", own_site=own_site))


def _may_follow(state: EntityState, link: Follow, most_links: int) -> bool:
    is_new = canonical(link.url) not in state.listed
    return state.links < most_links and is_new and is_web_url(link.url)


def decline(harvest: Harvest, move: Move | Follow) -> None:
    """Tell a planner that its move will not be made."""
    harvest.declined.add(move)
    if isinstance(move, Move):
        harvest.planner.forgo(move)
    else:
        _tell_of_link(harvest, move)


def tell(listener: Harvest, round_: Round) -> None:
    """Tell a harvest's planner of a closed round of its entity."""
    move, aspect = round_.move, round_.other_aspect or round_.harvest.aspect
    if isinstance(move, Follow):
        _tell_of_link(listener, move, lost=canonical(move.url) not in listener.state.late)
    elif listener.aspect == aspect:
        listener.planner.observe(round_.outcome(move, aspect))
    else:
        listener.planner.overhear(aspect, round_.outcome(move, listener.aspect))


def restart_planner(harvest: Harvest) -> None:
    """Start a harvest's planner anew, and tell it of all rounds with their late pages."""
    del harvest.planner
    harvest.missed_pages = False
    for round_ in harvest.state.closed_rounds:
        tell(harvest, round_)
    for move in harvest.declined:
        decline(harvest, move)


def _tell_of_link(harvest: Harvest, link: Follow, lost: bool = False) -> None:
    """`lost` says that a page which the entity does not have by now will not come."""
    pages = harvest.state.pages.as_judged([canonical(link.url)], harvest.aspect)
    unread = JudgedPage(link.url, NO_TEXT, relevant=False) if lost else None
    harvest.planner.followed(link, pages[0] if pages else unread)


def _stored_stop(harvest: Harvest) -> Stop | None:
    """An earlier run's stop. A strategy that learns across entities might not repeat it."""
    history, aspect = harvest.state.history, harvest.aspect
    if aspect in history.unread_stops and not harvest.state.pages.as_judged(harvest.listed, aspect):
        return history.unread_stops[aspect]
    return history.stops.get(aspect)
