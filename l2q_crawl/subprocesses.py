"""Helper processes that talk to their parent over pipes, and end when it does.

They do not use `multiprocessing`, which would import the user's main script a second time.
"""

import os
import signal
import subprocess
import sys
from contextlib import suppress
from io import BufferedReader, BufferedWriter


def has_spare_core() -> bool:
    """Unlike `os.cpu_count`, it heeds a container's quota and the process's affinity."""
    from joblib import cpu_count  # slow to import, and no helper process needs it

    return bool(cpu_count() > 1)


def start_module(module: str, *arguments: str, **variables: str) -> subprocess.Popen[bytes]:
    # The path may hold an egg. Each of NumPy's threads would reserve memory.
    fixed = {"PYTHONPATH": os.pathsep.join(sys.path), "OMP_NUM_THREADS": "1"}
    return subprocess.Popen(
        [sys.executable, "-P", "-m", module, *arguments],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=subprocess.DEVNULL,
        env={**variables, **os.environ, **fixed},
    )


def stop(process: subprocess.Popen[bytes]) -> None:
    process.kill()
    with suppress(OSError), process:  # closes the pipes, and waits
        pass


def parent_pipes() -> tuple[BufferedReader, BufferedWriter]:
    """In a helper process, the pipes for requests and for replies."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # after Ctrl-C, a crawl finishes its pages
    requests, replies = os.fdopen(0, "rb"), os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)  # what a library prints is no reply
    return requests, replies
