"""The dry run: the most that a job could spend, given what its store already holds."""

from collections import Counter
from collections.abc import Mapping

from l2q_crawl.crawl.job import Job
from l2q_crawl.crawl.recall import Recall


def estimate(job: Job) -> str:
    harvests, queries = len(job.entities) * len(job.aspects), job.config.queries
    lines = [
        f"Dry run: {len(job.entities)} entities x {len(job.aspects)} aspects "
        f"x {queries} queries = {harvests * queries} calls"
    ]
    if job.router:
        lines.append(f"They are shared by the backends {job.config.backend}")
    return "\n".join([*lines, most_spent(job, dict.fromkeys(job.aspects, queries))])


def most_spent(job: Job, shares: Mapping[str, int]) -> str:
    """What the store and the cap leave of the calls. `shares` are an entity's, by aspect."""
    calls, allowed, lines = len(job.entities) * sum(shares.values()), job.max_queries, []
    if job.store:
        recall, spared = Recall(job, job.store), 0
        for history in map(recall.history, job.entities.values()):
            done = Counter(round_.aspect for round_, _ in history.rounds)
            for aspect, share in shares.items():
                spared += share if aspect in history.stops else min(done[aspect], share)
        calls, allowed = calls - spared, recall.calls_allowed
        if spared:
            lines.append(f"The store {job.store.name} spares {spared} of them")
    if allowed is not None and allowed < calls:
        calls = allowed
        lines.append(f"L2Q_MAX_QUERIES={job.max_queries} allows {allowed}")
    return "\n".join([*lines, f"At most {calls} search calls{job.cost_of(calls)}"])
