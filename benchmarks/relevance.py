"""Measure the relevance model of harvests without an artifact, on labelled pages and with no crawl.

A corpus is a folder of saved sites (`pages.jsonl.xz` with each page's `url` and `html`, and
`sheet.json`, whose `rows` have an `entity` and the aspects of its `pages`), or a labelled corpus.
A site is read from its home page, breadth first. Of a labelled corpus, each aspect is a run of its
own, over the pages of each entity that BM25 ranks first for the description.
"""

import argparse
import json
import lzma
import re
import time
from collections import Counter, deque
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from math import log
from pathlib import Path
from statistics import mean
from urllib.parse import unquote, urljoin, urlsplit

from l2q_crawl.aspects.described import DescribedClassifier
from l2q_crawl.harvest.own_text import own_text
from l2q_crawl.harvest.pages import EntityPages
from l2q_crawl.text.corpus import by_entity, read_corpus
from l2q_crawl.text.documents import Document, Origin
from l2q_crawl.text.entities import Entity
from l2q_crawl.text.html import read_html
from l2q_crawl.text.language import ENGLISH

RESULTS = 20  # four calls of five
FEWEST_RELEVANT = 3
K1, B = 1.2, 0.75


@dataclass(frozen=True)
class Row:
    """An entity with its pages in the order of arrival. `relevant` counts unseen pages too."""

    entity: Entity
    pages: list[tuple[Document, frozenset[str]]]
    relevant: Counter[str]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path)
    parser.add_argument("descriptions", type=Path, help="JSON: each aspect's text or keywords")
    parser.add_argument("--half", type=int, choices=[0, 1], help="only even or odd entities")
    parser.add_argument("--lists-of", type=int, default=40, help="entities in one run")
    parser.add_argument("--precision", type=float, default=0.5)
    args = parser.parse_args()
    descriptions = {
        aspect: words if isinstance(words, str) else ", ".join(words)
        for aspect, words in json.loads(args.descriptions.read_text("utf-8")).items()
    }
    half = slice(None) if args.half is None else slice(args.half, None, 2)
    if args.corpus.is_dir():
        runs = [(descriptions, list(sites(args.corpus))[half])]
    else:
        found = search_results(args.corpus, descriptions)
        runs = [({aspect: descriptions[aspect]}, rows[half]) for aspect, rows in found]
    print(json.dumps(score(runs, args.lists_of, args.precision)))


def score(
    runs: Sequence[tuple[Mapping[str, str], Sequence[Row]]], size: int, precision: float = 0.5
) -> dict[str, float]:
    """The figures over all pairs of page and aspect, and the mean F of entity and aspect."""
    counts, pages, start = [], 0, time.process_time()
    for descriptions, rows in runs:
        for number, row in enumerate(rows):
            if number % size == 0:
                model = DescribedClassifier(descriptions, ENGLISH).weighing(precision)
            kept, right = Counter[str](), Counter[str]()
            seen = EntityPages(row.entity, {})
            for page, aspects in row.pages:
                seen.pages[page.origin.url] = page
                document = own_text(seen, page.origin.url, page, {})
                found = {a for a, v in model.judge(document, row.entity).items() if v.relevant}
                model.learn(document, row.entity)
                kept.update(found)
                right.update(found & aspects)
            pages += len(row.pages)
            counts += [(right[a], kept[a], row.relevant[a]) for a in descriptions]
    hits, delivered, relevant = map(sum, zip(*counts, strict=True))
    figures = {
        "precision": hits / max(delivered, 1),
        "recall": hits / relevant,
        "F": 2 * hits / (delivered + relevant),
        "mean F": mean(2 * h / (k + r) for h, k, r in counts if r),
        "ms a page": 1e3 * (time.process_time() - start) / pages,
    }
    return {name: round(figure, 3) for name, figure in figures.items()}


def sites(folder: Path) -> Iterator[Row]:
    with lzma.open(folder / "pages.jsonl.xz", "rt", encoding="utf-8") as lines:
        saved = {place(page["url"]): page["html"] for page in map(json.loads, lines)}
    for row in json.loads((folder / "sheet.json").read_text("utf-8"))["rows"]:
        labels = {place(url): frozenset(aspects) for url, aspects in row["pages"].items()}
        relevant = Counter(aspect for aspects in labels.values() for aspect in aspects)
        pages, queue = [], deque([Origin(min(row["pages"], key=len))])
        unlinked = [Origin(url) for url in row["pages"]]
        while labels:
            origin = queue.popleft() if queue else unlinked.pop(0)
            if (aspects := labels.pop(place(origin.url), None)) is not None:
                document = replace(read_html(saved[place(origin.url)]), origin=origin)
                pages.append((document, aspects))
                for link in document.links:
                    url = urljoin(origin.url, link.href)
                    queue.append(Origin(url, link.text, link.heading, own_site=True))
        yield Row(Entity(row["entity"]), pages, relevant)


def place(url: str) -> tuple[str, str, str]:
    """What tells one saved page from another."""
    parts = urlsplit(url)
    path = re.sub(r"(index)?\.html?$", "", unquote(parts.path)).strip("/")
    return (parts.hostname or "").removeprefix("www."), path, parts.query


def search_results(path: Path, descriptions: Mapping[str, str]) -> Iterator[tuple[str, list[Row]]]:
    corpus = read_corpus(path)
    stems = {p: Counter(ENGLISH.stems(ENGLISH.words(p.document.text))) for p in corpus}
    holders = Counter(stem for counts in stems.values() for stem in counts)
    usual = mean(counts.total() for counts in stems.values())

    def bm25(counts: Counter[str], terms: list[str]) -> float:
        damping = K1 * (1 - B + B * counts.total() / usual)
        rarity = (log((len(corpus) + 1) / (holders[term] + 0.5)) for term in terms)
        return sum(
            r * counts[t] / (counts[t] + damping) for r, t in zip(rarity, terms, strict=True)
        )

    for aspect, description in descriptions.items():
        terms, rows = ENGLISH.stems(ENGLISH.words(description)), []
        for name, pages in by_entity(corpus).items():
            relevant = Counter(a for page in pages for a in page.aspects)
            if relevant[aspect] >= FEWEST_RELEVANT:
                best = sorted(pages, key=lambda page: -bm25(stems[page], terms))[:RESULTS]
                rows.append(Row(Entity(name), [(p.document, p.aspects) for p in best], relevant))
        yield aspect, rows


if __name__ == "__main__":
    main()
