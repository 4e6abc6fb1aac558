"""The API's description as a page."""

from collections import defaultdict
from typing import Any

from fastapi import APIRouter, Request, Response

from l2q_crawl.web.rendering import render

pages = APIRouter()


@pages.get("/api")
def api_page(request: Request) -> Response:
    description = request.app.openapi()
    schemas = description["components"]["schemas"]
    sections = defaultdict[str, list[dict[str, Any]]](list)
    for path, methods in description["paths"].items():
        for method, operation in methods.items():
            parameters = [p["name"] for p in operation.get("parameters", ()) if p["in"] == "query"]
            body = operation.get("requestBody", {}).get("content", {}).get("application/json")
            fields = (
                schemas[body["schema"]["$ref"].rpartition("/")[2]]["properties"] if body else ()
            )
            about = {"method": method, "path": path, "parameters": parameters, "fields": fields}
            sections[operation["tags"][0]].append({**about, "text": operation["description"]})
    return render(request, "api.html", sections=sections, needs_token="security" in description)
