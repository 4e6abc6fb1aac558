"""What error reports teach the classifier: python benchmarks/error_reports.py PEERS

Half of the peers train it. False positives of a quarter are reported, and the last quarter
measures the quality of the page verdicts before and after.
"""

import random
from argparse import ArgumentParser
from collections.abc import Iterator, Sequence
from itertools import product
from pathlib import Path
from statistics import mean

from threadpoolctl import threadpool_limits

from l2q_crawl.aspects.classifier import Classifier
from l2q_crawl.aspects.counterexamples import Counterexample
from l2q_crawl.aspects.training import train
from l2q_crawl.domain.learning import language_of, learnable_aspects
from l2q_crawl.text.corpus import LabelledPage, read_corpus
from l2q_crawl.text.entities import Entity


def false_positives(
    classifier: Classifier, pages: Sequence[LabelledPage]
) -> Iterator[tuple[float, Counterexample]]:
    for page in pages:
        entity = Entity(page.entity)
        for row, chances in enumerate(classifier.probabilities(page.document, entity)):
            for model, chance in zip(classifier.aspects, chances, strict=True):
                if chance >= model.threshold and model.name not in page.labels[row]:
                    yield chance, Counterexample(model.name, entity, page.document, row)


def quality(classifier: Classifier, pages: Sequence[LabelledPage]) -> str:
    """Of page verdicts, as means over the aspects that the pages have."""
    verdicts = [classifier.judge(page.document, Entity(page.entity)) for page in pages]
    scores = []
    for model in classifier.aspects:
        kept = {n for n, verdict in enumerate(verdicts) if verdict[model.name].relevant}
        if wanted := {n for n, page in enumerate(pages) if model.name in page.aspects}:
            right = len(kept & wanted)
            f_score = 2 * right / (len(kept) + len(wanted))
            scores.append((right / max(len(kept), 1), right / len(wanted), f_score))
    return "precision {:.3f}, recall {:.3f}, F {:.3f}".format(*map(mean, zip(*scores, strict=True)))


def main() -> None:
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("peers", type=Path)
    parser.add_argument("--reports", type=int, nargs="+", default=[50])
    args = parser.parse_args()
    pages = [page for page in read_corpus(args.peers) if page.labels]
    quarters = {name: n % 4 for n, name in enumerate(sorted({page.entity for page in pages}))}
    taught, reported, held_out = (
        [page for page in pages if quarters[page.entity] in part] for part in ((0, 2), (1,), (3,))
    )
    aspects, language = learnable_aspects(taught), language_of(taught)
    before = train(taught, aspects, lambda: None, language)
    errors = list(false_positives(before, reported))
    random.Random(0).shuffle(errors)
    print(f"No reports: {quality(before, held_out)}")
    surest = sorted(errors, key=lambda error: -error[0])  # a profile shows these first
    for count, (order, ranked) in product(args.reports, [("random", errors), ("surest", surest)]):
        reports = [example for _, example in ranked[:count]]
        after = train(taught, aspects, lambda: None, language, counterexamples=reports)
        flipped = sum(not report.fools(after) for report in reports)
        print(f"{len(reports)} {order} errors, {flipped} flipped: {quality(after, held_out)}")


if __name__ == "__main__":
    with threadpool_limits(1):
        main()
