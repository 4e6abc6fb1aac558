"""The child's side: prepare a job, crawl, and report how that ended."""

import logging
from abc import ABC, abstractmethod
from threading import Event

from scrapy.crawler import Crawler
from scrapy.settings import Settings

from l2q_crawl.crawl.process import crawl
from l2q_crawl.errors import L2QError
from l2q_crawl.harvest.job import Job
from l2q_crawl.runner.process import JobResult, JobStatus
from l2q_crawl.store.database import StoreError

logger = logging.getLogger(__name__)


class JobRunner(ABC):
    """Runs one job in the process that `JobProcess` has started.

    A subclass takes the job's description as keyword arguments, and only stores them: all that
    can fail belongs in `prepare`.
    """

    @abstractmethod
    def prepare(self, stopping: Event) -> tuple[Job, Settings]:
        """Return the job, with its `Pace` if it shares one, and the settings of its crawl.

        Args:
            stopping: Is set when the parent asks the job to stop.
        """

    def connect(self, crawler: Crawler) -> None:  # noqa: B027 (optional)
        """Connect to the crawl's signals."""

    def finish(self, job: Job) -> None:  # noqa: B027 (optional)
        """Do what follows a crawl that was not interrupted."""

    def report(self, result: JobResult) -> None:  # noqa: B027 (optional)
        """Record the result in the store. It is called however far `prepare` came."""

    def run(self, stopping: Event) -> JobResult:
        """Run the job, which a process can do once."""
        result = self._crawl(stopping)
        try:
            self.report(result)
        except StoreError as error:
            return JobResult(JobStatus.STORE_FAILED, str(error))
        return result

    def _crawl(self, stopping: Event) -> JobResult:
        try:
            job, settings = self.prepare(stopping)
            undone = crawl(job, settings, self.connect)
            self.finish(job)
        except KeyboardInterrupt:
            return JobResult(JobStatus.INTERRUPTED)
        except StoreError as error:
            return JobResult(JobStatus.STORE_FAILED, str(error))
        except L2QError as error:
            return JobResult(JobStatus.REJECTED, str(error))
        except Exception as error:
            logger.exception("The job crashed")
            # Only its type is passed on, since its message may hold a key.
            return JobResult(JobStatus.CRASHED, f"met a {type(error).__name__}")
        return JobResult(JobStatus.INCOMPLETE if undone else JobStatus.FINISHED)
