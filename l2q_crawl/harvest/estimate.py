"""The dry run: the most that a job could spend, given what its store already holds."""

from collections import Counter

from l2q_crawl.harvest.job import Job
from l2q_crawl.harvest.resuming import EarlierRuns


def estimate(job: Job) -> str:
    harvests, queries = len(job.entities) * len(job.aspects), job.config.queries
    lines = [
        f"Dry run: {len(job.entities)} entities x {len(job.aspects)} aspects "
        f"x {queries} queries = {harvests * queries} calls"
    ]
    if job.filling:
        from l2q_crawl.filling.summary import column_table

        rows = len(job.entities)
        lines = [
            column_table(job.filling.sheet, job.filling.extractor),
            f"Dry run: {rows} rows to harvest x {queries} queries = {rows * queries} calls",
        ]
    if len(job.router.sources) > 1:
        lines.append(f"They are shared by the backends {job.config.backend}")
    lines.append(most_spent(job))
    if job.filling and job.filling.model:
        sheet = job.filling.sheet
        blank = sum(len(sheet.questions) - len(row.given) for row in sheet.rows)
        lines.append(job.filling.model.estimate(blank))
    return "\n".join(lines)


def most_spent(job: Job) -> str:
    """What the store and the cap leave of the calls."""
    calls, allowed, lines = (
        len(job.entities) * job.most_calls,
        job.config.max_queries,
        [],
    )
    if job.store:
        spared = spared_calls(job, earlier := EarlierRuns(job, job.store))
        calls, allowed = calls - spared, earlier.calls_allowed
        if spared:
            lines.append(f"The store {job.store.name} spares {spared} of them")
    if allowed is not None and allowed < calls:
        calls = allowed
        lines.append(f"L2Q_MAX_QUERIES={job.config.max_queries} allows {allowed}")
    return "\n".join([*lines, f"At most {calls} search calls{job.config.cost_of(calls)}"])


def spared_calls(job: Job, earlier: EarlierRuns) -> int:
    """Those of the job's most calls that earlier runs have made, or found needless."""
    spared = 0
    for entity in job.entities.values():
        history = earlier.history(entity)
        done = Counter(past.aspect for past in history.rounds if past.number)
        if job.filling:
            is_over = history.stops.keys() >= job.filling.sought(entity)
            spared += job.most_calls if is_over else min(done.total(), job.most_calls)
            continue
        for aspect, share in job.queries.items():
            spared += share if aspect in history.stops else min(done[aspect], share)
    return spared
