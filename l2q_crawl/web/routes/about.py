"""The API's description as a page."""

from fastapi import APIRouter, Request, Response

from l2q_crawl.web.app_state import CurrentApp
from l2q_crawl.web.rendering import render
from l2q_crawl.web.views.api_reference import ApiReference

pages = APIRouter()


@pages.get("/api")
def api_page(request: Request, app_state: CurrentApp) -> Response:
    own_aspects = {} if app_state.jobs.allowance().aspects else {"aspects": ["awards"]}
    more_fields = {"start_harvest": own_aspects}
    reference = ApiReference(request.app.openapi(), str(request.base_url), more_fields)
    return render(request, "api.html", reference=reference)
