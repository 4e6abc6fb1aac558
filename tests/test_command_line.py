"""What all subcommands share."""

import os
import subprocess
import sys

import pytest
from support.crawls import L2Q

from l2q_crawl.cli.main import main


@pytest.mark.parametrize("unbuffered", ["", "1"])
def test_a_closed_pipe_ends_a_command_quietly(tmp_path, unbuffered):
    (tmp_path / "note.txt").write_text("The ferry leaves at noon.")
    assert main(["index", str(tmp_path / "note.txt"), "-o", str(tmp_path / "index")]) == 0
    reading, writing = os.pipe()
    os.close(reading)

    with os.fdopen(writing, "w") as pipe:
        search = subprocess.run(
            [sys.executable, *L2Q, "search", tmp_path / "index", "ferry", "--json"],
            stdout=pipe,
            stderr=subprocess.PIPE,
            env={**os.environ, "PYTHONUNBUFFERED": unbuffered},
            check=False,
        )

    assert (search.returncode, search.stderr) == (1, b"")
