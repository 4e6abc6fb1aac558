"""A harvest that follows links and meets a forbidden page, as the app shows it."""

import json

from support.apps import served, settings_for
from support.web import Answer, Web

NAME = "Ilse Varnholt"
LESSONS = "teaching courses and lectures on {}, with a syllabus for each term."


def page(title, text, menu=""):
    markup = f"<title>{title}</title><nav>{menu}</nav><main><h1>{title}</h1><p>{text}</p></main>"
    return Answer(200, markup.encode(), {"Content-Type": "text/html; charset=utf-8"})


def test_progress_counts_links_and_sources_say_how_they_were_reached(tmp_path):
    described = json.dumps({"teaching": "teaching, courses, lectures, syllabus"})
    with Web() as web:
        welcome = f"{NAME} is a soil chemist at Lund, where she lives by the sea with two dogs."
        home = web.add("/~varnholt/", page(NAME, welcome, '<a href="t.html">Teaching</a>'))
        web.add("/~varnholt/t.html", page("Teaching", f"I am {LESSONS.format('soil')}"))
        blocked = {"url": web.add("/news/1", Answer(403)), "title": NAME}
        blocked["content"] = f"{NAME} of Lund is {LESSONS.format('glaciers')}"
        listing = json.dumps({"results": [{"url": home}, blocked]}).encode()
        web.search = lambda query, page: Answer(200, listing)
        options = ("-a", f"description={described}", "-a", "queries=1", *settings_for(web))
        with served(tmp_path / "harvest.db", *options) as app:
            progress = app.progress(app.order(NAME, context="Lund"))
            shown = app.get(f"/harvests/{progress['id']}").text
            here = f"/entities/{progress['entity_id']}"
            profile, sources = app.get(here).text, app.get(f"/api{here}").json()["sources"]
            [fact] = next(source["fact_ids"] for source in sources if source["snippet"])
            evidence = app.get(f"{here}/facts/{fact}").text

    assert f"{progress['links']} link" in shown and progress["links"] >= 1
    assert "1 page found by following links" in shown and "1 refused by their" in shown
    assert "Linked from" in profile and "Only a search snippet" in profile
    assert "A search snippet" in evidence and "glaciers" in evidence
