"""How often a further call fills a cell, as a sheet's rows so far show."""

import math
from collections.abc import Collection
from typing import NamedTuple

from pydantic import BaseModel, NonNegativeFloat

from l2q_crawl.querying.links.templates import LinkTemplates

# The chance that a second call fills a blank cell, before any was seen to.
FIRST_CHANCE = 0.3
_LATER, _UNSURE, _SITE_READ = 0.6, 0.4, 0.4  # by how much each of these lowers it
_PRIOR_TRIES = 4.0
_FEWEST_FOLLOWED = 3  # links with a template, for it to be saved

Tally = tuple[NonNegativeFloat, NonNegativeFloat]  # tries, and how many of them paid


class Situation(NamedTuple):
    """What is known of a cell before a call."""

    calls: int  # that its row has made, up to 2
    has_value: bool  # an unsure one
    has_site: bool  # the entity's own site has been read
    has_pages: bool

    @property
    def prior(self) -> float:
        lowered = _LATER ** max(self.calls - 1, 0) * _UNSURE**self.has_value
        return float(FIRST_CHANCE * lowered * _SITE_READ**self.has_site)

    def __str__(self) -> str:
        return " ".join([str(self.calls), *(f for f in self._fields[1:] if getattr(self, f))])


class MoveYields(BaseModel):
    """Tallies of queries and links. An artifact holds them."""

    situations: dict[str, Tally] = {}
    # By a column's words. Here a try counts as much as its situation promised.
    words: dict[str, Tally] = {}
    links: dict[str, tuple[NonNegativeFloat, dict[str, NonNegativeFloat]]] = {}  # by template

    def chance(self, situation: Situation, words: str, rows: int) -> float:
        """The chance that a call with a column's words fills its cell, after so many rows."""
        promised, paid = self.words.get(words, (0, 0))
        worth = _after_tries(1, (paid + 1) / (promised + 1), promised)
        return min(self._chance_in(situation, rows) * worth, 1)

    def note(self, situation: Situation, words: str, gain: float) -> None:
        promised, paid = self.words.get(words, (0, 0))
        self.words[words] = promised + self._chance_in(situation, 0), paid + gain
        tries, paid = self.situations.get(str(situation), (0, 0))
        self.situations[str(situation)] = tries + 1, paid + gain

    def _chance_in(self, situation: Situation, rows: int) -> float:
        tries, paid = self.situations.get(str(situation), (0, 0))
        # The prior slowly regains weight, so that a long sheet tries a situation again at times.
        weight = _PRIOR_TRIES * math.log2(2 + rows / 20)
        prior = situation.prior
        return _after_tries(prior, (paid + weight * prior) / (tries + weight), tries * prior)

    def teach(self, templates: LinkTemplates) -> None:
        for template, (followed, found) in self.links.items():
            templates.followed[template], templates.found[template] = int(followed), dict(found)

    def keep_links(self, templates: LinkTemplates, names: Collection[str]) -> None:
        """Without the rare templates, and those with a stem of an entity's name."""
        self.links = {
            template: (followed, templates.found.get(template, {}))
            for template, followed in templates.followed.items()
            if followed >= _FEWEST_FOLLOWED and template.partition(":")[2] not in names
        }


def _after_tries(prior: float, estimate: float, promised: float) -> float:
    """Misses count once a hit was due. Or the first would end the tries that could prove it."""
    return estimate if promised >= 1 else max(prior, estimate)
