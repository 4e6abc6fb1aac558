"""docs/reference.md names all that the code takes and gives, and nothing else."""

import ast
import re
import tomllib
from pathlib import Path

import pytest
from l2q_crawl.spiders.harvest import HarvestSpider
from scrapy.settings import Settings
from support.runs import Bench

from l2q_crawl import Addon, PageItem, settings, signals
from l2q_crawl.answers.llm.client import KEY
from l2q_crawl.backends.backend import Fault, SearchFailure
from l2q_crawl.backends.registry import BACKENDS, load_backend
from l2q_crawl.cli.main import COMMANDS
from l2q_crawl.crawl.guards.refusals import Reason
from l2q_crawl.crawl.signal_sender import SignalSender
from l2q_crawl.harvest.config import ARGUMENTS, SETTINGS
from l2q_crawl.harvest.endings import CloseReason, Ending
from l2q_crawl.harvest.losses import Loss, kind_of
from l2q_crawl.store.store import Store
from l2q_crawl.text.limits import Refusal
from l2q_crawl.text.notices import Junk

ROOT = Path(__file__).parents[1]
REFERENCE = (ROOT / "docs" / "reference.md").read_text("utf-8")


def rows(header, section=""):
    """The cells of the tables whose first column has this header, under this heading."""
    text = REFERENCE.partition(f"# {section}\n")[2].partition("\n#")[0] if section else REFERENCE
    tables = re.findall(rf"^\| {header} \|.*\n\|---.*\n((?:\|.*\n)+)", text, re.MULTILINE)
    return [line.split("|")[1:] for table in tables for line in table.splitlines()]


def names(cell):
    return set(re.findall("`([^`]+)`", cell))


def documented(header, section=""):
    return {name for row in rows(header, section) for name in names(row[0])}


def calls_of(*functions):
    for folder in ("l2q_crawl", "spiders", "pipelines"):
        for path in (ROOT / folder).rglob("*.py"):
            source = path.read_text("utf-8")
            if any(f"{function}(" in source for function in functions):
                for node in ast.walk(ast.parse(source)):
                    if isinstance(node, ast.Call) and node.args:
                        name = ast.unparse(node.func).rpartition(".")[2]
                        if name in functions:
                            yield name, node.args[0]


def texts(node):
    """What an expression may come to, with * for the parts that vary."""
    match node:
        case ast.Constant(str(text)):
            return [text]
        case ast.JoinedStr(parts):
            return ["".join(p.value if isinstance(p, ast.Constant) else "*" for p in parts)]
        case ast.IfExp(_, this, that):
            return texts(this) + texts(that)
    return []


def scrapy_settings():
    changed = Settings()
    HarvestSpider.update_settings(changed)
    Addon().update_settings(changed)
    default = Settings().copy_to_dict()
    ours = {name for name, value in changed.copy_to_dict().items() if value != default.get(name)}
    return ours | set(filter(str.isupper, vars(settings)))


def close_reasons():
    return {*CloseReason, *(text for _, node in calls_of("CloseSpider") for text in texts(node))}


def keys():
    of_backends = (getattr(load_backend(name), "key", None) for name in BACKENDS)
    return {key.variable for key in (*of_backends, KEY) if key}


def extras():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"]
    return project["optional-dependencies"]


@pytest.mark.parametrize(
    ("header", "section", "in_code"),
    [
        ("Command", "", lambda: COMMANDS),
        ("Extra", "", extras),
        ("Argument", "", lambda: ARGUMENTS),
        ("Setting", "Settings", lambda: SETTINGS),
        ("Setting", "Scrapy's settings", scrapy_settings),
        ("Variable", "Environment", keys),
        ("Field", "", lambda: PageItem.__match_args__),
        ("Signal", "", lambda: [k for k, v in vars(signals).items() if type(v) is object]),
        ("`LOSS`", "", lambda: map(kind_of, [*Loss, *Refusal, *Junk])),
        ("Cause", "", lambda: [loss for loss in Loss if kind_of(loss) != loss]),
        ("`ENDING`", "", lambda: Ending),
        ("Reason", "", close_reasons),
    ],
)
def test_a_table_lists_what_the_code_has(header, section, in_code):
    assert documented(header, section) == set(map(str, in_code()))


def test_stats_keys():
    counted = {
        f"l2q/{text}" if function == "_count" else text
        for function, node in calls_of("_count", "inc_value", "set_value", "max_value")
        for text in texts(node)
    }

    assert {re.sub("[A-Z]+$", "*", key) for key in documented("Key")} == {
        key for key in counted if key.startswith("l2q/")
    }


def test_choices_within_a_row():
    meanings = {row[0].strip(" `"): names(row[-2]) for row in rows("Key") + rows("Setting")}

    assert meanings["l2q/searches/failed/FAULT"] == set(Fault)
    assert meanings["l2q/refused/REASON"] == set(Reason)
    assert meanings["L2Q_BACKEND"] == {*BACKENDS, "Backend"}


def test_the_arguments_of_signals(tmp_path):
    sent = {}

    def send(signal, dont_log=None, **arguments):
        sent[signal] = set(arguments)
        return ()

    with Store(tmp_path / "harvest.db", create=True) as store:
        Bench(store, ["Ash"], hooks=SignalSender(send)).play()
        refusal = SearchFailure(Fault.BAD_KEY, "no")
        Bench(store, ["Elm"], hooks=SignalSender(send)).play(lambda search: refusal)

    assert sent == {getattr(signals, row[0].strip(" `")): names(row[1]) for row in rows("Signal")}
