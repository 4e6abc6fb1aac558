"""A real Scrapyd on loopback, in an environment that has our dependencies but not this package."""

import json
import os
import shutil
import site
import subprocess
import sys
import sysconfig
import venv
from contextlib import suppress
from dataclasses import dataclass
from importlib.util import find_spec
from pathlib import Path
from signal import SIGKILL
from urllib.parse import urlencode

import pytest
from support.search_servers import send
from support.servers import free_port, missing, wait_for_port, wait_until

ROOT = Path(__file__).parents[2]
PROJECT = "l2q_crawl"
_PATIENCE = 240  # seconds
_CONFIGURATION = """\
[scrapyd]
bind_address = 127.0.0.1
http_port = {port}
items_dir = items
jobs_to_keep = 100
max_proc = 8
poll_interval = 0.1
"""


@dataclass(frozen=True)
class Scrapyd:
    url: str
    folder: Path
    packages: Path  # its site-packages
    key: str = "a-key-in-the-servers-environment"

    def ask(self, service, form=None):
        body = urlencode(form, doseq=True).encode() if form else None
        answer = json.loads(send(f"{self.url}/{service}", body).body)
        assert answer["status"] == "ok", answer
        return answer

    def schedule(self, **values):
        """Names in upper case are settings, the others arguments. Returns the job's id."""
        form = {name: value for name, value in values.items() if not name.isupper()}
        form["setting"] = [f"{name}={value}" for name, value in values.items() if name.isupper()]
        return self.ask("schedule.json", {"project": PROJECT, "spider": "harvest", **form})["jobid"]

    def wait_for(self, *jobs):
        def finished():
            return set(jobs) <= {job["id"] for job in self.ask("listjobs.json")["finished"]}

        wait_until(finished, "Scrapyd takes too long", _PATIENCE)

    def log(self, job, spider="harvest"):
        return send(f"{self.url}/logs/{PROJECT}/{spider}/{job}.log").body.decode()

    def items(self, job, spider="harvest"):
        reply = send(f"{self.url}/items/{PROJECT}/{spider}/{job}.jl")
        assert reply.status == 200, self.log(job, spider)
        return [json.loads(line) for line in reply.body.splitlines()]


@pytest.fixture
def checkout(tmp_path):
    """A copy of what an egg is built from."""
    copy = tmp_path / "checkout"
    for folder in ("l2q_crawl", "spiders", "pipelines"):
        shutil.copytree(ROOT / folder, copy / folder, ignore=shutil.ignore_patterns("__pycache__"))
    for file in (".gitignore", "LICENSE", "README.md", "pyproject.toml", "scrapy.cfg", "setup.py"):
        shutil.copy(ROOT / file, copy)
    return copy


@pytest.fixture
def scrapyd(tmp_path):
    for name in ("scrapyd", "scrapyd_client"):
        if not find_spec(name):
            missing(f"{name} is not installed; the dev extra has it")
    folder = tmp_path / "server"
    (folder / "tmp").mkdir(parents=True)
    port = free_port()
    (folder / "scrapyd.conf").write_text(_CONFIGURATION.format(port=port))
    server = Scrapyd(f"http://127.0.0.1:{port}", folder, _dependencies_only(tmp_path / "venv"))
    with (folder / "server.log").open("w") as output:
        process = subprocess.Popen(
            [tmp_path / "venv/bin/python", "-m", "scrapyd"],
            cwd=folder,
            env={
                "PATH": os.defpath,
                "HOME": str(folder),
                "TMPDIR": str(folder / "tmp"),
                "OMP_NUM_THREADS": "1",
                "BRAVE_API_KEY": server.key,
            },
            stdout=output,
            stderr=output,
            start_new_session=True,  # so that its jobs can be ended with it
        )
    try:
        wait_for_port(process, port, folder / "server.log", _PATIENCE)
        yield server
    finally:
        with suppress(ProcessLookupError):
            os.killpg(process.pid, SIGKILL)
        process.wait()


@pytest.fixture
def deploy(checkout, scrapyd):
    """Runs `scrapyd-deploy` in the checkout, whose default target becomes the test's server."""
    config = checkout / "scrapy.cfg"
    text = config.read_text()
    assert "http://localhost:6800" in text
    config.write_text(text.replace("http://localhost:6800", scrapyd.url))

    def deploy():
        done = subprocess.run(
            [sys.executable, "-m", "scrapyd_client.deploy"],
            cwd=checkout,
            env={"PATH": os.defpath, "HOME": str(checkout.parent)},
            capture_output=True,
            text=True,
            timeout=_PATIENCE,
        )
        assert done.returncode == 0, done.stdout + done.stderr
        answer = json.loads(done.stdout)
        assert answer["status"] == "ok", answer["message"]  # it exits with 0 all the same
        return answer

    return deploy


def _dependencies_only(folder):
    """Even an editable install would make up for a module or metadata that the egg lacks."""
    venv.create(folder, symlinks=True)
    packages = Path(sysconfig.get_path("purelib", "venv", {"base": str(folder)}))
    installed = {p.name: p for s in reversed(site.getsitepackages()) for p in Path(s).glob("*")}
    for name, path in installed.items():
        if "l2q_crawl" not in name:
            (packages / name).symlink_to(path)
    return packages
