"""A subprocess that classifies a run's pages, so that a second core does that work."""

import pickle
from collections.abc import Sequence
from typing import Any, NamedTuple

from l2q_crawl.aspects.verdicts import Verdict
from l2q_crawl.harvest.relevance import RelevanceCheck
from l2q_crawl.subprocesses import parent_pipes, start_module, stop
from l2q_crawl.text.documents import Document
from l2q_crawl.text.entities import Entity


class PageToClassify(NamedTuple):
    """The arguments of `RelevanceCheck.judge`."""

    document: Document
    entity: Entity
    scores: dict[str, Any]


Classified = tuple[dict[str, Verdict], dict[str, Any]]  # by aspect, and the page's `scores`


class RelevanceProcess:
    """It gets a copy of the check, which goes on learning there. It ends when this process does."""

    def __init__(self, check: RelevanceCheck) -> None:
        self._unsent: RelevanceCheck | None = check
        self._process = start_module(__name__)

    def judge(self, pages: Sequence[PageToClassify]) -> list[Classified] | None:
        """Waits for the verdicts. None if the process has failed."""
        requests, replies = self._process.stdin, self._process.stdout
        assert requests is not None and replies is not None
        try:
            if self._unsent:
                pickle.dump(self._unsent, requests)
                self._unsent = None
            requests.write(pickle.dumps(pages))
            requests.flush()
            classified: list[Classified] = pickle.load(replies)
        except (OSError, EOFError, pickle.UnpicklingError):
            return None
        return classified

    def stop(self) -> None:
        stop(self._process)


def _serve() -> None:
    requests, replies = parent_pipes()
    check: RelevanceCheck = pickle.load(requests)
    while requests.peek(1):
        pages: list[PageToClassify] = pickle.load(requests)
        replies.write(pickle.dumps([(check.judge(*page), page.scores) for page in pages]))
        replies.flush()


if __name__ == "__main__":
    _serve()
