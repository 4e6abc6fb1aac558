"""Mistakes on the command line of a harvest, which are named before any call."""

import sys

import pytest
from support.crawls import run_crawl

from l2q_crawl.cli.main import main
from l2q_crawl.harvest.config import Config
from l2q_crawl.harvest.domain_model import load_domain_model


@pytest.mark.parametrize(
    ("option", "message"),
    [
        ("-sDOWNLOAD_SLOTS=x", "DOWNLOAD_SLOTS=x: expected a JSON object"),
        ('-sDOWNLOAD_SLOTS={"a": 3}', "a JSON object for 'a'"),
        ('-sEXTENSIONS={"a.B": "first"}', "a number or null"),
        ("-sCONCURRENT_REQUESTS=1.5", "a whole one"),
        ("-sDOWNLOAD_DELAY=long", "expected a number"),
        ("-sROBOTSTXT_OBEY=maybe", "ROBOTSTXT_OBEY=maybe"),
        ("-sLOG_FORMAT=%", "LOG_FORMAT=%"),
        ("-sLOG_FILE=no/harvest.log", "cannot write LOG_FILE=no/harvest.log"),
        ('-adescription={"fod": "soup"}', "has 'fod', but not the aspect 'food'"),
        ("-aaspect=about", "only stop words"),
        ("-aaspect=*", "cannot name an aspect"),
    ],
)
def test_a_mistake_is_named(option, message, web, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    settings = ["-sL2Q_BACKEND=searxng", f"-sL2Q_BACKEND_URL={web.url}", "-sDOWNLOAD_TIMEOUT=2.5"]

    assert main(["harvest", "-aentity=Ada", "-aaspect=food", *settings, option]) == 2
    assert message in capsys.readouterr().err


def test_rendering_without_its_extra_is_a_mistake(web, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setitem(sys.modules, "scrapy_playwright", None)
    settings = ["-sL2Q_BACKEND=searxng", f"-sL2Q_BACKEND_URL={web.url}", "-sL2Q_RENDER=True"]

    assert main(["harvest", "-aentity=Ada", "-aaspect=food", *settings]) == 2
    assert "pip install 'l2q-crawl[browser]'" in capsys.readouterr().err


def test_a_component_that_cannot_be_loaded_is_named(web, tmp_path):
    settings = {"L2Q_BACKEND": "searxng", "L2Q_BACKEND_URL": web.url}
    pipelines = {"ITEM_PIPELINES": {"support.plugins.Missing": 1}}

    crawl = run_crawl(tmp_path, {"entity": "Ada", "aspect": "food"}, settings | pipelines)

    assert crawl.status == 2 and "Traceback" not in crawl.log
    assert "ITEM_PIPELINES: cannot load support.plugins.Missing" in crawl.log


def test_an_empty_description_is_the_aspects_name():
    config = Config.read({"entity": "Ada", "description": {"food": "", "*": ""}}, {})

    assert load_domain_model(config).descriptions == {"food": "food", "*": ""}


@pytest.mark.parametrize("aspect", ["犯罪", "獎項"])
def test_one_chinese_word_is_taken_for_chinese(aspect):
    config = Config.read({"entity": "Ada", "aspect": aspect}, {})

    assert load_domain_model(config).knowledge.lexicon.language.code == "zh"
