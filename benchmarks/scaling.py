"""Time selection and learning on some pages, and on ten times as many."""

import os
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

from harvests import corpus_parser, new_strategy, sample_harvests, settle, timed_harvest
from threadpoolctl import threadpool_limits

from l2q_crawl.domain.artifact import Domain
from l2q_crawl.domain.learning import learn_domain
from l2q_crawl.querying.labelled_web import LabelledWeb
from l2q_crawl.querying.strategies import load_strategy
from l2q_crawl.querying.strategy import Setup
from l2q_crawl.text.corpus import LabelledPage, by_entity, read_corpus

FACTOR = 10


def main() -> None:
    """With an artifact, only selection is timed."""
    options = corpus_parser(__doc__, entities=5).parse_args()
    print(f"{'':<12}{'pages':>8}{'ms':>12}{'pages':>8}{'ms':>12}{'x pages':>9}{'x time':>8}")
    domain = Domain.load(options.domain) if options.domain else time_learning(options.peers)
    targets = read_corpus(options.targets)
    # An entity with few pages cannot fill the larger harvest, so the largest ones are taken.
    largest = sorted(by_entity(targets).values(), key=len, reverse=True)[: options.entities]
    pages = [page for own in largest for page in own]
    for name in ["l2q-bal", *options.beside]:
        time_selection(name, Setup(domain.knowledge), pages)


def time_learning(corpus: Path) -> Domain:
    """Learn from a tenth of the peers, and then from all of them."""
    pages = read_corpus(corpus)
    few = tenth(pages)
    settle()
    _, small = timed_learning(few)
    domain, large = timed_learning(pages)
    report("learn", (len(few), small), (len(pages), large))
    return domain


def tenth(pages: Sequence[LabelledPage]) -> list[LabelledPage]:
    """Every tenth peer by size, which holds close to a tenth of the pages."""
    peers = sorted(by_entity(pages).values(), key=len)
    return [page for own in peers[FACTOR // 2 :: FACTOR] for page in own]


def timed_learning(pages: Sequence[LabelledPage]) -> tuple[Domain, float]:
    start = cpu_seconds()
    domain = learn_domain(pages)
    with TemporaryDirectory() as folder:
        domain.save(Path(folder, "domain.l2q"))
    return domain, cpu_seconds() - start


def cpu_seconds() -> float:
    """With those of the subprocess that trains the classifiers."""
    return sum(os.times()[:4])


def time_selection(name: str, setup: Setup, targets: Sequence[LabelledPage]) -> None:
    """The mean pages of a harvest and seconds of a query, with few and many results a call."""
    harvests = sample_harvests(targets, setup.knowledge, len(targets))

    def measure(results: int) -> tuple[float, float]:
        web = LabelledWeb(targets, results)
        strategy = new_strategy(load_strategy(name), replace(setup, results=results))
        settle()
        runs = [timed_harvest(strategy, *harvest, web.searcher(*harvest)) for harvest in harvests]
        pages = sum(len({p.url for o in run.outcomes for p in o.pages}) for run in runs)
        seconds = sum(run.seconds for run in runs) / sum(run.choices for run in runs)
        return pages / len(runs), seconds

    small = measure(setup.results)
    # Long result lists overlap, so ten times the pages take more than ten times the results.
    for factor in range(FACTOR, 4 * FACTOR, FACTOR // 2):
        large = measure(factor * setup.results)
        if large[0] >= FACTOR * small[0]:
            break
    report(name, small, large)


def report(name: str, small: tuple[float, float], large: tuple[float, float]) -> None:
    sizes = "".join(f"{pages:>8,.0f}{1000 * seconds:>12,.1f}" for pages, seconds in (small, large))
    print(f"{name:<12}{sizes}{large[0] / small[0]:>9.1f}{large[1] / small[1]:>8.1f}", flush=True)


if __name__ == "__main__":
    with threadpool_limits(1):
        main()
