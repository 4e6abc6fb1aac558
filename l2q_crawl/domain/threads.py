"""Threads for the steps of learning that mostly run without Python's lock."""

from concurrent.futures import CancelledError, ThreadPoolExecutor
from threading import Event

from l2q_crawl.progress import Advance


class Threads(ThreadPoolExecutor):
    """Two threads, as more would wait for the lock. An error or Ctrl-C ends their tasks."""

    def __init__(self) -> None:
        super().__init__(2, "l2q-learn")
        self._left = Event()

    def __exit__(self, *error: object) -> None:
        self._left.set()
        self.shutdown(cancel_futures=True)

    def stopping(self, advance: Advance) -> Advance:
        """For a long task's steps: it ends the task once the `with` block is left."""

        def step() -> None:
            if self._left.is_set():
                raise CancelledError
            advance()

        return step
