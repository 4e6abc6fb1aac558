"""The bearers of an entity's name, and a user's choice among them and their pages."""

from __future__ import annotations

from collections.abc import Collection, Mapping
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

from l2q_crawl.errors import ConfigError
from l2q_crawl.store.records import CandidatesRecord, ChoiceRecord, FindingRecord, address_of

if TYPE_CHECKING:  # SQLAlchemy is slow to import
    from l2q_crawl.store.store import Store


@dataclass(frozen=True, slots=True)
class StoredCandidate:
    """One bearer of an entity's name, with the user's choices applied."""

    number: int
    description: str
    pages: Mapping[str, float]  # by URL, the confidence that each is about the user's entity
    status: str  # chosen or rejected by the user, or else accepted or a namesake


def choices_of(store: Store, entity_id: str) -> dict[str, bool]:
    """By address, whether the user has said that a page is the entity's."""
    return {c.address: c.own for c in store.read(ChoiceRecord, entity_id=entity_id)}


def stored_candidates(store: Store, entity_id: str) -> list[StoredCandidate]:
    records = store.read(CandidatesRecord, entity_id=entity_id)
    choices = choices_of(store, entity_id) if records else {}
    candidates = []
    for number, found in enumerate(records[0].candidates if records else (), 1):
        said = {url: choices.get(address_of(url)) for url in found["pages"]}
        pages = {url: found["pages"][url] if s is None else float(s) for url, s in said.items()}
        status = "accepted" if found["accepted"] else "namesake"
        if any(said.values()):
            status = "chosen"
        elif None not in said.values():
            status = "rejected"
        candidates.append(StoredCandidate(number, found["description"], pages, status))
    return candidates


def choose(store: Store, entity_id: str, numbers: Collection[int]) -> None:
    """Give the entity the pages of these candidates, and take those of the others from it."""
    candidates = stored_candidates(store, entity_id)
    if unknown := set(numbers) - {candidate.number for candidate in candidates}:
        raise ConfigError(f"there is no candidate {min(unknown)}; the list has {len(candidates)}")
    # A page that was rejected on its own stays so.
    said = choices_of(store, entity_id)
    standing = (address_of(url) for c in candidates if c.status != "rejected" for url in c.pages)
    singled_out = {address for address in standing if said.get(address) is False}
    store.write(
        ChoiceRecord(entity_id, address_of(url), url, candidate.number in numbers)
        for candidate in candidates
        for url in candidate.pages
        if address_of(url) not in singled_out
    )


def reject(store: Store, entity_id: str, urls: Collection[str]) -> None:
    """Take these pages from the entity, under whichever of their addresses they are given."""
    findings = {f.address: f for f in store.read(FindingRecord, entity_id=entity_id)}
    records = []
    for url in urls:
        if not (finding := findings.get(address_of(url))):
            raise ConfigError(f"no harvest has found {url!r} for this entity")
        original = finding.detail if finding.status == "copy" else finding.url
        records.append(ChoiceRecord(entity_id, address_of(original), original, own=False))
    store.write(records)


def restore(store: Store, entity_id: str, urls: Collection[str]) -> None:
    """Take back the rejection of these pages. Each then goes with the rest of its candidate."""
    addresses = set(map(address_of, urls))
    chosen = (c for c in stored_candidates(store, entity_id) if c.status == "chosen")
    own = {address_of(url) for candidate in chosen for url in candidate.pages}
    said = [c for c in store.read(ChoiceRecord, entity_id=entity_id) if c.address in addresses]
    store.write([replace(c, own=True) for c in said if c.address in own], remove=said)


def reset(store: Store, entity_id: str) -> None:
    store.write((), remove=store.read(ChoiceRecord, entity_id=entity_id))
