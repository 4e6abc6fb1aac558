"""Calling a testbed's methods on several cores."""

import signal
from collections.abc import Callable, Iterator, Mapping
from concurrent.futures import ProcessPoolExecutor, as_completed
from concurrent.futures.process import BrokenProcessPool
from contextlib import contextmanager
from multiprocessing import get_context
from typing import Any, TypeVar

from threadpoolctl import threadpool_limits

from l2q_crawl.errors import L2QError
from l2q_crawl.evaluation.testbed import Testbed
from l2q_crawl.progress import Progress

Key = TypeVar("Key")
Result = TypeVar("Result")

_testbed: Testbed  # a worker's own copy, sent once


class Workers:
    def __init__(
        self, testbed: Testbed, pool: ProcessPoolExecutor | None, progress: Progress
    ) -> None:
        self._testbed, self._pool, self._progress = testbed, pool, progress

    def run(
        self, title: str, method: Callable[..., Result], tasks: Mapping[Key, tuple[Any, ...]]
    ) -> dict[Key, Result]:
        """Call a method of `Testbed` with each task's arguments. Results keep the tasks' order."""
        advance, results = self._progress(title, len(tasks)), {}
        if self._pool is None:
            for key, arguments in tasks.items():
                results[key] = _call(self._testbed, method, arguments)
                advance()
        else:
            keys = {self._pool.submit(_work, method, args): key for key, args in tasks.items()}
            for future in as_completed(keys):
                results[keys[future]] = future.result()
                advance()
        return {key: results[key] for key in tasks}


@contextmanager
def workers(testbed: Testbed, jobs: int, progress: Progress) -> Iterator[Workers]:
    if jobs == 1:
        yield Workers(testbed, None, progress)
        return
    # A fork would copy the locks of the thread that draws the progress bars.
    pool = ProcessPoolExecutor(jobs, get_context("spawn"), _start, (testbed,))
    try:
        yield Workers(testbed, pool, progress)
    except BrokenProcessPool:
        raise L2QError(
            "a worker process died, maybe for lack of memory; use fewer --jobs"
        ) from None
    finally:
        pool.shutdown(cancel_futures=True)


def _start(testbed: Testbed) -> None:
    global _testbed
    _testbed = testbed
    # On Ctrl-C a worker ends at once, instead of taking the next task.
    signal.signal(signal.SIGINT, signal.SIG_DFL)


def _work(method: Callable[..., Result], arguments: tuple[Any, ...]) -> Result:
    return _call(_testbed, method, arguments)


def _call(testbed: Testbed, method: Callable[..., Result], arguments: tuple[Any, ...]) -> Result:
    # BLAS threads would fight the other workers, and make sums depend on the machine.
    with threadpool_limits(1):
        return method(testbed, *arguments)
