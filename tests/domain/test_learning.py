import random
from concurrent.futures import CancelledError
from dataclasses import replace
from threading import Event

import pytest

from l2q_crawl.aspects import training
from l2q_crawl.domain.learning import learn_domain
from l2q_crawl.domain.seed_recall import CHOICES
from l2q_crawl.domain.threads import Threads
from l2q_crawl.domain.training_process import train_in_subprocess
from l2q_crawl.errors import InputError
from l2q_crawl.text.documents import Document
from l2q_crawl.text.entities import Entity


def test_the_classifier_carries_over_to_other_entities(domain, targets):
    right = [
        verdict.relevant == (aspect in page.aspects)
        for page in targets
        for aspect, verdict in domain.classifier.judge(page.document, Entity(page.entity)).items()
    ]
    assert sum(right) / len(right) > 0.98


def test_a_page_without_text_is_not_relevant(domain):
    verdicts = domain.classifier.judge(Document("", ()), Entity("Anywhere"))
    assert [verdict.relevant for verdict in verdicts.values()] == [False] * 3


def test_the_printed_quality_is_that_of_held_out_entities(peers):
    rng = random.Random(0)
    noise = [
        replace(
            page, labels=(frozenset(["luck"] if rng.random() < 0.2 else []),) * len(page.labels)
        )
        for page in peers
    ]
    assert learn_domain(noise).classifier.aspects[0].precision < 0.45


def test_types_are_induced_without_any_list(domain):
    types_of = domain.knowledge.lexicon.types_of
    assert types_of("tram") != ["<rare>"] == types_of("zeppelin")
    templates = domain.knowledge.templates
    assert types_of("tram")[0] in map(templates.text, range(len(templates)))
    assert domain.knowledge.seed_recall in CHOICES


def test_a_listed_type_makes_a_template_of_its_aspect(peers):
    knowledge = learn_domain(peers, {"vehicle": ["tram", "bus", "taxi", "cable car"]}).knowledge
    number = [*map(knowledge.templates.text, range(len(knowledge.templates)))].index("<vehicle>")
    transport, food = (
        knowledge.aspects[a].template_precision[number] for a in ("transport", "food")
    )
    assert transport > 2 * food


def test_a_subprocess_trains_the_same_classifier(domain, peers):
    pages, steps = sorted(peers, key=lambda page: (page.entity, page.url)), []
    trained = train_in_subprocess(
        pages, domain.aspects, lambda: steps.append(1), domain.language, ()
    )
    assert trained.aspects == domain.classifier.aspects
    assert (trained.weights == domain.classifier.weights).all()
    assert len(steps) == training.steps(domain.aspects)


def test_an_interruption_ends_a_running_task():
    def endless(advance):
        started.set()
        while True:
            advance()

    started = Event()
    with pytest.raises(KeyboardInterrupt), Threads() as threads:
        task = threads.submit(endless, threads.stopping(lambda: None))
        started.wait()
        raise KeyboardInterrupt
    assert isinstance(task.exception(), CancelledError)


def test_the_order_of_the_corpus_has_no_effect(domain, peers):
    again = learn_domain(peers[::-1])
    assert again.classifier.aspects == domain.classifier.aspects
    assert again.knowledge.aspects["food"].queries == domain.knowledge.aspects["food"].queries


def test_two_peers_are_enough_and_one_is_not(peers):
    assert learn_domain(peers[:80]).aspects == ("food", "transport", "weather")
    with pytest.raises(InputError, match="at least 2 entities"):
        learn_domain(peers[:40])
