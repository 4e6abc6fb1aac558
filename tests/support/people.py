"""Pages on an invented researcher and on a country. Some of their text tries to be markup."""

import json

from l2q_crawl.text.documents import Document, Paragraph
from support.web import Answer, html, listing

ASPECTS = {"awards": "award prize medal", "food": "restaurant bakery cuisine cheese dinner"}
MARKUP = (
    "\"'></a></title></textarea><script>window.ran=1</script>"
    "<img src=/planted onerror=window.ran=1> {{ 7 * 7 }}"
)
DEGREE = "Ada Quill received her Ph.D. in Chemistry from Northfield University in 2001."
POST = "Ada Quill is a Professor at Southgate University since 2010."
PRIZE = "She won the Lantern Prize in 2015, an award with a medal."
PIES = "Ada Quill likes saffron pies from the bakery, and cheese for dinner in a restaurant."
PLANTED = f"Ada Quill wrote {MARKUP} on the cuisine, cheese and dinner of a bakery restaurant."
CEVICHE = "Peru has a ceviche cuisine, served for dinner in every restaurant and bakery."


def page(title, *texts):
    return html(Document(title, tuple(map(Paragraph, texts))))


def publish_people(web):
    person = {
        "@context": "https://schema.org",
        "@type": "Person",
        "name": "Ada Quill",
        "image": f"{web.url}/portrait.png",
        "birthDate": "1974-05-06",
    }
    home = page("Ada Quill", POST, DEGREE, PRIZE)
    metadata = f'<script type="application/ld+json">{json.dumps(person)}</script></head>'
    home = Answer(200, home.body.replace(b"</head>", metadata.encode()), home.headers)
    results = {
        "ada": [
            web.add("/ada", home),
            web.add("/pies", page("Ada Quill at lunch", "It rained that day.", PIES, DEGREE)),
            web.add("/planted-page", page(f"Ada Quill {MARKUP}", PLANTED)),
        ],
        "peru": [web.add("/peru", page("Peru", CEVICHE, "Peru lies on the Pacific coast."))],
    }
    web.search = lambda query, _: listing(results.get(query.split()[0].strip('"').lower(), []))
