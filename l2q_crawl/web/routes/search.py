"""Search over the harvest and the indexed files."""

from fastapi import APIRouter, Request, Response

from l2q_crawl.web.app_state import CurrentApp
from l2q_crawl.web.rendering import render
from l2q_crawl.web.routes.inputs import LAST_PAGE, Id, ResultPage, Typed
from l2q_crawl.web.views.search import DocumentView, ResultsView, document_with, results_for

api, pages = APIRouter(tags=["Search"]), APIRouter()


@api.get("/search")
def search(
    app_state: CurrentApp, q: Typed = "", type: Typed = "", aspect: Typed = "", page: ResultPage = 1
) -> ResultsView:
    """Ranked hits, ten a page. `type` may name several, by comma."""
    types = type.lower().replace(",", " ").split()
    return results_for(*app_state.documents.get(), q, types, aspect, page)


@api.get("/documents/{document_id}")
def read_document(app_state: CurrentApp, document_id: Id, q: Typed = "") -> DocumentView:
    """A hit's text, with the words of `q` marked."""
    return document_with(app_state.document_index(), document_id, q)


@pages.get("/search")
def search_page(
    request: Request,
    app_state: CurrentApp,
    q: Typed = "",
    type: Typed = "",
    aspect: Typed = "",
    page: ResultPage = 1,
) -> Response:
    results = search(app_state, q, type, aspect, page)
    asked = {"q": q, "type": type, "aspect": aspect}
    return render(request, "search.html", results=results, last_page=LAST_PAGE, **asked)


@pages.get("/documents/{document_id}")
def document(
    request: Request,
    app_state: CurrentApp,
    document_id: Id,
    q: Typed = "",
    type: Typed = "",
    aspect: Typed = "",
    page: ResultPage = 1,
) -> Response:
    """The parameters are those of the search that led here."""
    asked = {"q": q, "type": type, "aspect": aspect, "page": page > 1 and page}
    shown = read_document(app_state, document_id, q)
    return render(request, "document.html", document=shown, asked=asked)
