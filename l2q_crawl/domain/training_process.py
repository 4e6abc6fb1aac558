"""Training the classifier in a subprocess, as much of that work holds Python's lock."""

import gc
import pickle
import signal
import sys
from collections.abc import Sequence
from contextlib import suppress

from threadpoolctl import threadpool_limits

from l2q_crawl.aspects.classifier import Classifier
from l2q_crawl.aspects.counterexamples import Counterexample
from l2q_crawl.aspects.training import train
from l2q_crawl.errors import L2QError
from l2q_crawl.progress import Advance
from l2q_crawl.subprocesses import has_spare_core, parent_pipes, start_module
from l2q_crawl.text.corpus import LabelledPage
from l2q_crawl.text.language import Language

LEAST_PARAGRAPHS = 5_000  # fewer are learned in about the time that a process takes to start
# Every fit copies the vectors. With these, glibc reuses that memory instead of mapping it anew.
_KEEP_MEMORY = {"MALLOC_MMAP_MAX_": "0", "MALLOC_TRIM_THRESHOLD_": str(2**31 - 1)}


def pays_off(pages: Sequence[LabelledPage]) -> bool:
    paragraphs = sum(len(page.labels) for page in pages)
    return paragraphs >= LEAST_PARAGRAPHS and bool(sys.executable) and has_spare_core()


def train_in_subprocess(
    pages: Sequence[LabelledPage],
    aspects: Sequence[str],
    advance: Advance,
    language: Language,
    counterexamples: Sequence[Counterexample],
) -> Classifier:
    """`training.train` without embeddings. The subprocess ends if `advance` raises."""
    with start_module(__name__, **_KEEP_MEMORY) as process:
        assert process.stdin is not None and process.stdout is not None
        try:
            with suppress(OSError), process.stdin:  # it has died, and so will give no reply
                process.stdin.write(pickle.dumps((pages, aspects, language, counterexamples)))
            while (reply := pickle.load(process.stdout)) is None:
                advance()
        except (EOFError, pickle.UnpicklingError):
            raise L2QError(
                "the process that trains the classifiers died, maybe for lack of memory; "
                "use fewer pages"
            ) from None
        finally:
            process.kill()
    if not isinstance(reply, Classifier):
        raise reply
    return reply


def _serve() -> None:
    """Replies with None for each step, and then with the classifier or an error."""
    requests, replies = parent_pipes()
    signal.signal(signal.SIGINT, signal.SIG_DFL)  # Ctrl-C ends learning at once
    gc.disable()  # training makes no cycles worth collecting

    def reply(message: Classifier | Exception | None = None) -> None:
        pickle.dump(message, replies)
        replies.flush()  # which ends this process if the learning was killed

    pages, aspects, language, counterexamples = pickle.load(requests)
    try:
        with threadpool_limits(1):
            reply(train(pages, aspects, reply, language, None, counterexamples))
    except Exception as error:
        reply(error)


if __name__ == "__main__":
    _serve()
