"""`L2Q_*` variables are settings, below `-s`."""

import pytest
from scrapy.settings import Settings
from support.crawls import L2Q_HARVEST, SCRAPY_CRAWL, TESTS, run_crawl

from l2q_crawl.cli.main import main
from l2q_crawl.crawl.environment import read_config
from l2q_crawl.crawl.overrides import project_settings
from l2q_crawl.errors import ConfigError


@pytest.fixture
def read(monkeypatch):
    def read(environment, project=None, flags=None):
        for name, value in environment.items():
            monkeypatch.setenv(name, value)
        settings = Settings(project)
        settings.setdict(flags or {}, "cmdline")
        return read_config({"entity": "Ash"}, settings)

    return read


@pytest.mark.parametrize("command", [L2Q_HARVEST, SCRAPY_CRAWL], ids=["l2q", "scrapy"])
@pytest.mark.parametrize(("name", "calls"), [("L2Q_DRY_RUN", 0), ("L2Q_MAX_QUERIES", 1)])
def test_a_crawl_spends_no_more_than_allowed(web, tmp_path, monkeypatch, command, name, calls):
    monkeypatch.setenv(name, "1")
    arguments = {"entity": "Ash", "aspect": "food,weather"}
    settings = {"L2Q_BACKEND": "searxng", "L2Q_BACKEND_URL": web.url}

    crawl = run_crawl(tmp_path, arguments, settings, command, TESTS.parent)

    assert len(web.queries) == calls
    assert ("Dry run" in crawl.log + crawl.printed) == (not calls)


@pytest.mark.parametrize(
    ("project", "flag", "cap"), [(None, None, 5), (9, None, 5), (0, None, 0), (2, 7, 7)]
)
def test_the_lower_cap_holds_unless_a_flag_sets_one(read, project, flag, cap):
    name = "L2Q_MAX_QUERIES"

    assert read({name: "5"}, {name: project}, flag and {name: flag}).max_queries == cap


def test_a_projects_cap_on_the_language_model_is_not_raised(read):
    assert read({"L2Q_LLM_MAX_CALLS": "500"}, {"L2Q_LLM_MAX_CALLS": 5}).llm_max_calls == 5


def test_a_projects_dry_run_is_not_ended(read):
    config = read({"L2Q_DRY_RUN": "0", "L2Q_RESULTS": "3"}, {"L2Q_DRY_RUN": True, "L2Q_RESULTS": 9})

    assert (config.dry_run, config.results) == (True, 3)


def test_an_address_stays_with_the_backend_that_it_was_set_for(read):
    own = {"L2Q_BACKEND": "searxng", "L2Q_BACKEND_URL": "http://search.invalid"}
    other = {"L2Q_BACKEND": "brave"}

    assert read(other, project=own).backend_url == ""
    assert read(own, flags=other).backend_url == ""
    assert read(own, flags={"L2Q_BACKEND": "searxng"}).backend_url == "http://search.invalid"


@pytest.mark.parametrize("name", ["L2Q_MAX_QUERY", "L2Q_MAX_CALLS", "L2Q_DRYRUN", "l2q_dry_run"])
def test_a_mistyped_variable_is_refused(read, name):
    with pytest.raises(ConfigError, match=f"{name} is no setting; did you mean L2Q_"):
        read({name: "1"})


def test_other_variables_are_left_alone(read):
    addresses = dict.fromkeys(["L2Q_REDIS", "L2Q_DBLP_URL", "L2Q_WIKIDATA_URL"], "x://a.invalid")
    numbers = dict.fromkeys(["L2Q_TOKEN", "L2Q_BACKEND_KEY", "L2Q_SERVICE_PORT"], "8642")

    assert read({**addresses, **numbers, "L2Q_RESULTS": "3"}).results == 3


def test_a_child_process_keeps_to_its_jobs_settings(monkeypatch):
    for name in ("L2Q_DRY_RUN", "L2Q_MAX_QUERIES", "L2Q_RESULTS"):
        monkeypatch.setenv(name, "1")

    config = read_config({"entity": "Ash"}, project_settings({"L2Q_RESULTS": "7"}))

    assert (config.dry_run, config.max_queries, config.results) == (False, None, 7)


def test_learning_from_names_obeys_a_dry_run(web, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "peers.txt").write_text("Ash\nElm")
    (tmp_path / "domain.toml").write_text('peers = "peers.txt"\n[aspects]\nfood = "bakery"')
    for name, value in {"BACKEND": "searxng", "BACKEND_URL": web.url, "DRY_RUN": "1"}.items():
        monkeypatch.setenv(f"L2Q_{name}", value)

    assert main(["learn", "domain.toml", "-o", "towns.l2q"]) == 0
    assert "At most 50 search calls" in capsys.readouterr().out
    assert not web.queries


def test_the_store_is_the_environments_unless_named(store, tmp_path, monkeypatch, capsys):
    monkeypatch.setenv("L2Q_STORE", store.name)
    export = ["export", "-o", str(tmp_path / "pages.csv")]

    assert main(export) == 0
    assert store.name in capsys.readouterr().err
    assert main([*export, "--store", str(tmp_path / "other.db")]) == 2
