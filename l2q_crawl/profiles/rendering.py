"""A profile as plain text, Markdown or JSON. Whatever a page says stays text."""

import json
import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import asdict
from urllib.parse import quote

from l2q_crawl.profiles.facts import Citation, Event, Fact, Profile
from l2q_crawl.profiles.snapshot import sort_of
from l2q_crawl.search.passages import one_line

# All that Markdown could read as markup, or turn into a link.
_MARKUP = re.compile(r"[\\`*_{}\[\]<>#|~&!$@]|:(?=\S)|(?<=www)\.|^[-+=]|(?<=\d)[.)](?= |$)", re.I)


def as_json(profile: Profile, *, compact: bool = False) -> str:
    return json.dumps(asdict(profile), indent=None if compact else 2)


def as_text(profile: Profile) -> str:
    lines = [one_line(_title(profile)), _summary(profile)]
    if snapshot := _snapshot(profile):
        lines += ["", "SNAPSHOT", *(f"  {one_line(line)}" for line in snapshot)]
    for aspect, facts in _sections(profile):
        lines += ["", one_line(aspect).upper()]
        for fact in facts:
            lines.append(f"  {fact.confidence:.2f}  {one_line(fact.value)}")
            lines += (f"        conflicts with: {one_line(other)}" for other in fact.conflicts)
            for source in fact.sources:
                said = "" if source.quote == fact.value else f'  "{one_line(source.quote)}"'
                lines.append(f"        {one_line(source.url)}{_note(profile, source)}{said}")
    if profile.timeline:
        lines += ["", "TIMELINE"]
        lines += (f"  {one_line(_when(e)):<18}  {one_line(_what(e))}" for e in profile.timeline)
    return "\n".join(lines)


def as_markdown(profile: Profile) -> str:
    lines = [f"# {_escaped(_title(profile))}", "", _summary(profile)]
    if snapshot := _snapshot(profile):
        lines += ["", "## Snapshot", "", *(f"- {_escaped(line)}" for line in snapshot)]
    for aspect, facts in _sections(profile):
        lines += ["", f"## {_escaped(aspect)}", ""]
        for fact in facts:
            lines.append(f"- {_escaped(fact.value)} (confidence {fact.confidence:.2f})")
            lines += (f"  - **Conflicts with:** {_escaped(other)}" for other in fact.conflicts)
            for source in fact.sources:
                said = "" if source.quote == fact.value else f' "{_escaped(source.quote)}"'
                lines.append(f"  - {_link(source.url)}{_note(profile, source)}{said}")
    if profile.timeline:
        lines += ["", "## Timeline", ""]
        lines += (f"- {_escaped(_when(e))}: {_escaped(_what(e))}" for e in profile.timeline)
    return "\n".join(lines)


def _note(profile: Profile, source: Citation) -> str:
    return " (search snippet)" if source.url in profile.snippets else ""


def _title(profile: Profile) -> str:
    return f"{profile.entity} ({profile.context})" if profile.context else profile.entity


def _summary(profile: Profile) -> str:
    passages = sum(fact.kind == "passage" for fact in profile.facts)
    facts = len(profile.facts) - passages
    return f"Facts: {facts:,}. Passages: {passages:,}. Pages read: {profile.pages:,}."


def _snapshot(profile: Profile) -> list[str]:
    by_id = {fact.id: fact for fact in profile.facts}
    facts = (by_id[id_] for id_ in profile.snapshot)
    return [f"{sort_of(fact) or fact.aspect}: {fact.value}" for fact in facts]


def _sections(profile: Profile) -> Iterator[tuple[str, list[Fact]]]:
    sections = defaultdict[str, list[Fact]](list)
    has_fields = any(fact.kind == "field" for fact in profile.facts)
    for fact in profile.facts:
        apart = has_fields and fact.kind == "passage"
        sections[f"passages on {fact.aspect}" if apart else fact.aspect].append(fact)
    yield from sections.items()


def _when(event: Event) -> str:
    return f"{event.date} to {event.end}" if event.end else event.date


def _what(event: Event) -> str:
    return event.aspect if event.is_bare else event.value


def _escaped(text: str) -> str:
    return _MARKUP.sub(r"\\\g<0>", one_line(text))


def _link(url: str) -> str:
    if not url.lower().startswith(("http://", "https://")):
        return _escaped(url)
    return f"<{quote(one_line(url), safe='%/:?#[]@!$&()*+,;=~')}>"
