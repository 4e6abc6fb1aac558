"""Text that plain markup hides or garbles, and the structure that a page keeps."""

import json
from html import escape
from urllib.parse import quote

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from l2q_crawl.text.documents import Cell
from l2q_crawl.text.html import read_html
from l2q_crawl.text.readers.reader import Reader

ONE = "Ada Byron studies engines that weave algebraic patterns, just as a loom weaves its flowers."
TWO = "Her notes on the engine are three times as long as the paper that they were written for."
BODY = "".join(f"<p>{text} So ends part {n}.</p>" for n, text in enumerate([ONE, TWO] * 3))
ARTICLE = '<meta property="og:type" content="article">'


def texts(markup):
    return [paragraph.text for paragraph in read_html(markup).paragraphs]


def cells(markup):
    return [cell for paragraph in read_html(markup).paragraphs for cell in paragraph.cells]


def json_ld(record):
    text = record if isinstance(record, str) else json.dumps(record).replace("</", "<\\/")
    return f'<script type="application/ld+json">{text}</script>'


def data(value):
    return f'<script type="application/json">{json.dumps(value)}</script>'


def pushed(*chunks):
    return "".join(f"<script>self.__next_f.push({json.dumps([1, c])})</script>" for c in chunks)


def element(tag, children):
    return ["$", tag, None, {"children": children}]


STREAM = f'1:I["chunk.js"]\n2:T{len(ONE):x},{ONE}3:["$","p",null,{{"children":"{TWO}"}}]\n'
RUNS = [{"text": ONE[:20]}, {"text": ONE[20:], "bold": True}]


@pytest.mark.parametrize(
    "markup",
    [
        json_ld({"@type": "Article", "articleBody": f"{ONE}\n\n{TWO}"}),
        json_ld({"@graph": [{"@type": ["Article"], "articleBody": f"<p>{ONE}</p><p>{TWO}</p>"}]}),
        json_ld(f'{{"@type": "Article", "articleBody": "{ONE}\n{TWO}",}};'),
        json_ld(f"//<![CDATA[\n{{'@type': 'Article', articleBody: '{ONE}\\n{TWO}'}}\n//]]>"),
        f"<p>{ONE}</p>" + json_ld({"@type": "Article", "articleBody": f"{ONE}\n{TWO}"}),
        f"<p>{ONE}</p>" + json_ld({"@type": "Product", "description": TWO}),
        data({"id": "k3J", "post": {"lead": ONE, "html": f"<p>{TWO}</p>"}, "again": ONE}),
        data({"i18n": {"saved": "We have saved all of your changes."}, "text": [ONE, TWO]}),
        data({"blocks": [{"children": RUNS}, {"children": [{"text": TWO}]}]}),
        f'<script>window.__NUXT__=(function(a){{return {{x:a,b:"{ONE}",c:"{TWO}"}}}}(1))</script>',
        f"<script>window.state = JSON.parse({json.dumps(json.dumps([ONE, TWO]))})</script>",
        pushed(STREAM[:50], STREAM[50:]),
        data({"content": [{"text": "A heading"}, {"children": RUNS}, {"text": TWO}]}),
        pushed("1:" + json.dumps([element("p", [ONE[:4], element("b", ONE[4:9]), ONE[9:]]), TWO])),
        data(
            [
                {
                    "content": [
                        {"value": ONE[:4]},
                        {"content": [{"value": ONE[4:9]}]},
                        {"value": ONE[9:]},
                    ]
                },
                TWO,
            ]
        ),
        data([f"**{ONE[:3]}** [{ONE[4:9]}](https://a.example/){ONE[9:]}\n\n![Loom](a.png){TWO}"]),
        f'<script>{{__sveltekit_1 = {{}}; start([{{a: "{ONE}", b: "{TWO}"}}])}}</script>',
        f"<script>/* <![CDATA[ */ var pageData = {{a: '{ONE}', b: `{TWO}`}};</script>",
        f"<script>window.state = JSON.parse('{json.dumps([ONE, TWO])}')</script>",
        f'<script>window.a = decodeURIComponent("{quote(json.dumps([ONE, TWO]))}")</script>',
        f'<script type="application/json">{{&q;a&q;:[&q;{ONE}&q;,&q;{TWO}&q;]}}</script>',
        f'<div id="app" data-page="{escape(json.dumps({"props": [ONE, TWO]}))}"></div>',
        f'<astro-island props="{escape(json.dumps({"a": [0, ONE, TWO]}))}"></astro-island>',
        json_ld(escape(json.dumps({"@type": "Article", "articleBody": f"{ONE}\n{TWO}"}))),
        json_ld({"@type": "Article", "articleBody": {"@value": f"{ONE}\n{TWO}"}}),
        f'<script>var hints = ["We have saved all of your changes."]</script>{data([ONE, TWO])}',
        '<!--$?--><template id="B:0"></template><p>Loading</p><!--/$-->'
        f'<p>{TWO}</p><div hidden id="note">Saved</div><div hidden id="S:0">'
        f'<template id="P:1"></template></div><div hidden id="S:1"><p>{ONE}</p></div>'
        '<script>$RS("S:1","P:1");$RC("B:0","S:0")</script>',
        f"<noscript><p>Please enable JavaScript.</p><p>{ONE}</p></noscript><p>{TWO}"
        "<noscript>You need JavaScript to see this.</noscript>",
        f'<div><template shadowrootmode="open"><p>{ONE}</p></template></div><p>{TWO}',
    ],
)
def test_text_outside_plain_markup_is_read_once(markup):
    assert texts(markup) == [ONE, TWO]


def test_json_ld_may_have_bare_quotes_missing_commas_and_several_records():
    first = '{"@type": "Person"\n "name": "Ada", /* note */ "url": "http://a.example"}'
    second = '{"text": "She called it "poetical science", and \\u00e9 it\\\'s so."}'
    document = read_html(json_ld(first + second))
    assert document.blocks() == ['She called it "poetical science", and é it\'s so.']
    assert Cell("http://a.example", "Ada", "Person.url") in document.metadata


def test_a_page_that_shows_its_text_takes_none_from_scripts():
    other = "This sentence is for a dialog that nobody has opened."
    scripts = data([other]) + json_ld({"@type": "WebSite", "description": other})
    assert texts(BODY + scripts) == texts(BODY)
    assert texts(f'<script>alert("{ONE}")</script>') == []


@pytest.mark.parametrize(
    "text", ["Ada has studied the engine since 1833.", "एडा कई वर्षों से इस इंजन का अध्ययन करती हैं।"]
)
def test_a_sentence_in_a_data_script_may_end_in_a_year_or_in_another_scripts_stop(text):
    assert texts(data([text])) == [text]


def test_noscript_loses_only_its_call_for_javascript():
    club = "Ada supports our JavaScript club."
    markup = f"<noscript><p>Please enable JavaScript. {ONE}</p><p>{club}</p></noscript>"
    assert texts(markup) == [ONE, club]


@pytest.mark.parametrize(
    "others",
    [
        "<h2>Customers also bought</h2><p>Loom 2<p>$19<h2>Notes</h2>",
        "<p>Frequently bought together</p><ul><li>Loom 2, $19<li>Oil, $2</ul>",
        "<div><div><h2>Similar items</h2></div><div><h3>Loom 2</h3>$19</div><p>Oil</div>",
    ],
)
def test_a_list_of_other_products_is_left_out(others):
    assert texts(f"<h1>Loom</h1><p>{ONE}</p>{others}<p>{TWO}") == [ONE, TWO]


def test_noframes_is_read_as_markup_without_its_call_for_frames():
    inner = f"<body><p>This page uses frames, but they are not supported.</p><p>{ONE}</p></body>"
    assert texts(f"<frameset><frame src=a><NOFRAMES>{inner}</NOFRAMES></frameset>") == [ONE]


def test_a_carts_form_may_show_only_by_its_button():
    form = "<form><p>Made of oak.</p><button><b>Add to basket</b></button></form>"
    assert texts(f"<p>{ONE}</p>{form}") == [ONE, "Made of oak."]


def test_a_carts_form_is_content_and_a_sign_up_form_is_not():
    forms = f'<form><p>{ONE}<input name="qty"></form><form><p>Join us<input type="email"></form>'
    assert texts(BODY + forms) == [*texts(BODY), ONE]


def test_an_encoded_address_is_decoded_even_in_a_footer():
    code = bytes([7, *(byte ^ 7 for byte in b"ada@example.org")]).hex()
    link = f'<a href="/cdn-cgi/l/email-protection#{code}">'
    span = f'<span data-cfemail="{code}">[email protected]</span>'
    document = read_html(f"<footer><p>{link}{span}</a><p>{link}Write</a></footer>")
    assert document.blocks() == ["ada@example.org", "Write (ada@example.org)"]
    assert document.links == ()
    assert texts('<span data-cfemail="no">Mail</span>') == ["Mail"]


@pytest.mark.parametrize(
    ("markup", "text"),
    [
        ("10<sup>6</sup> cells, 10<sup>−3</sup> g, 10⁶", "10^6 cells, 10^−3 g, 10^6"),
        ("2<sup>n</sup> or x<sup>n+1</sup>", "2^n or x^n+1"),
        ("5 km<sup>2</sup>, 3 m², Ca<sup>2+</sup>", "5 km², 3 m², Ca^2+"),
        ("the 21<sup>st</sup> M<sup>c</sup>Kay, $19<sup>99</sup>", "the 21st McKay, $19.99"),
        ("Ada Byron<sup>1,*</sup>, Li Wu<sup>a</sup>, Bo Ek²", "Ada Byron, Li Wu, Bo Ek"),
        ("<sup>1</sup>Institute for <sup>14</sup>C dating", "Institute for 14C dating"),
        ('in 1843<sup><a href="#n">2</a></sup>.<sup>[3]</sup>Then', "in 1843. Then"),
        ("<span>Glass</span><span>Enamel</span>", "Glass Enamel"),
        ('<span class="tag">glass</span><span class="tag">wood</span>', "glass wood"),
        ("<style>.k{margin:4px}</style><i class=k>12</i><i class=k>34</i>", "12 34"),
        ("<span>W</span><span>ork</span><b>shops</b> <i>20</i><i>19</i>", "Workshops 2019"),
        ("<span>Mc</span><span>Kay</span> on You<b>Tube</b>", "McKay on YouTube"),
    ],
)
def test_inline_markup_reads_as_it_looks(markup, text):
    assert texts(markup) == [text]


HEAD = "<table><tr><th>Year<th>Gold<th>Silver"


@pytest.mark.parametrize(
    ("rows", "expected"),
    [
        ("<tr><td rowspan=2>1843<td>A<td>B<tr><td>C<td>D", ["1843 | A | B", "1843 | C | D"]),
        ("<tr><td>1843<td rowspan=0>A<td>B<tr><td>1844<td>C", ["1843 | A | B", "1844 | A | C"]),
        ("<tr><td>1843<td>&nbsp;<td>B", ["1843 | Silver: B"]),
        ("<tr><td colspan=2>Never<td>B", ["Never | Silver: B"]),
        ("<tr><th colspan=3>Juniors<tr><td>1843<td>A<td>B", ["Juniors", "Juniors | 1843 | A | B"]),
        ("<tr><td rowspan=9>1843<td>A<tbody><tr><td>1844<td>B", ["1843 | A", "1844 | B"]),
    ],
)
def test_a_cell_stays_in_its_row_and_column(rows, expected):
    assert texts(HEAD + rows) == ["Year | Gold | Silver", *expected]


def links(*names):
    return [f'<a href="/{name}">{name}</a>' for name in names]


@pytest.mark.parametrize(
    ("rows", "last"),
    [
        (f"{HEAD}<tr><td>" + "<td>".join(links("2019", "Ann", "Bob")), "2019 | Ann | Bob"),
        (f"{HEAD}<tr><td>2019<td>" + "<br>".join(links("Al", "Bo", "Cy")), "2019 | Al; Bo; Cy"),
        (f"{HEAD}<tr><td>2019<td><ul><li>A<li>B<li>C<li>D<li>E</ul>", "2019 | A; B; C; D; E"),
        (f"{HEAD}<tr><td>2019<td><a href=/a>Ann<br>Lee</a>", "2019 | Ann Lee"),
        (f"{HEAD}<tr><td>2019<td>Ann<td class=comments>none", "2019 | Ann | none"),
        (f"{HEAD}<tr><td rowspan='2;'>2019<td>Ann<tr><td>Bob", "2019 | Bob"),
        (f"{HEAD}<tr><td>1<td>A<tr><th>Year<th>Oak<th>Elm<tr><td>2<td><td>B", "2 | Elm: B"),
        (f"{HEAD}<tr><td>1<td>4<tr><th>Sum<th>4<th>0<tr><td>2<td><td>B", "2 | Silver: B"),
        (f"{HEAD}<tr><td colspan=3><b>Men</b><tr><td>2019<td>Al", "Men | 2019 | Al"),
        ("<tr><td><b>Year</b><td><b>Gold</b><td><b>Tin</b><tr><td>2<td><td>B", "2 | Tin: B"),
        ("<tr><td><b>Age</b> 3<td><b>Sex</b> f<td><b>Kin</b> 0<tr><td>2<td><td>B", "2 | | B"),
    ],
)
def test_a_row_under_headers_is_whole_and_has_the_right_ones(rows, last):
    assert texts(f"<table>{rows}</table>")[-1] == last


@pytest.mark.parametrize(
    ("markup", "text"),
    [
        ('10<span style="vertical-align: super">6</span> cells', "10^6 cells"),
        ('<span>Ann Lee</span><span class="sup">1</span> wrote', "Ann Lee wrote"),
        ("Wei XU<sup>2</sup> wrote", "Wei XU wrote"),
        ("<math><msup><mn>10</mn><mrow><mo>-</mo><mn>6</mn></mrow></msup></math> m", "10^-6 m"),
        ("<math><mfrac><mn>1</mn><mn>2</mn></mfrac></math> cup", "1/2 cup"),
        ("Now <del>12</del><ins>10</ins> euros", "Now 12 10 euros"),
    ],
)
def test_figures_and_marks_that_touch_are_told_apart(markup, text):
    assert texts(f"<p>{markup}</p>") == [text]


def test_a_table_without_headers_keeps_its_gaps():
    assert texts("<table><tr><td>1<td>A<td>B<tr><td>2<td><td>C") == ["1 | A | B", "2 | | C"]


def test_cells_have_their_headers():
    head = "<table><tr><th rowspan=2>Year<th colspan=2>Medal<tr><th>Gold<th>Silver"
    assert cells(f"{head}<tr><td>1843<td><td>Bob") == [
        Cell("1843", "", "Year"),
        Cell("Bob", "1843", "Medal Silver"),
    ]


@pytest.mark.parametrize(
    "markup",
    [
        "<table><tr><th>Office<td>Room 12</table>",
        "<dl><dt>Office:<dd>Room 12</dl><p>Welcome",
        "<p>Ada Byron<br><b>Office:</b> Room 12<br>London",
        "<p>Office:<br>Room 12",
    ],
)
def test_values_have_their_labels(markup):
    assert cells(markup) == [Cell("Room 12", "Office")]


def test_structure_comes_back_from_a_reader_process():
    record = {"@type": "Product", "name": "Kettle", "offers": {"price": 49}}
    markup = (
        f'<meta name="viewport" content="x"><meta name="author" content="Ada">{json_ld(record)}'
        "<p>Welcome<main><p>Size: 2 l</main><footer><p>ada@example.org</footer>"
    )
    with Reader() as reader:
        document = reader.read_apart(markup.encode(), "text/html").document
    assert [(p.main, p.cells) for p in document.paragraphs] == [
        (False, ()),
        (True, (Cell("2 l", "Size"),)),
        (False, ()),
    ]
    assert document.metadata == (
        Cell("Ada", "", "author"),
        Cell("Kettle", "Kettle", "Product.name"),
        Cell("49", "Kettle", "Product.offers.price"),
    )


TEASER = f'<div><h3><a href="/other">A story about something else</a></h3><p>{TWO}</p></div>'
PAGE = (
    f"<div>The Daily Loom</div><h1>Engines</h1><p>By Mary</p><div>{BODY}"
    f"<figure><figcaption>Ada in 1843</figcaption></figure></div><div>{TEASER * 3}</div>"
    '<div><h2>Students</h2><ul><li><a href="/ann">Ann</a><li><a href="/bob">Bob</a></ul></div>'
    "<footer><p>desk@example.org</footer>"
)


def test_an_article_loses_its_surroundings_but_not_its_lists_contacts_or_links():
    document = read_html(ARTICLE + PAGE)
    assert [p.text for p in document.paragraphs if p.main] == ["By Mary", *texts(BODY)]
    assert [p.text for p in document.paragraphs if not p.main] == ["Ann", "Bob", "desk@example.org"]
    assert [link.href for link in document.links] == ["/other", "/ann", "/bob"]
    assert Cell("Ada in 1843", "", "caption") in document.metadata


def test_a_page_that_is_no_article_keeps_them():
    assert {"The Daily Loom", "Ada in 1843", TWO} <= set(texts(PAGE))


TAGS = ["table", "tr", "td rowspan=3", "th colspan=2", "td", "thead", "sup", "noscript", "span"]
TAGS += ["form", "dl", "dd", "dt", "h1", "div", "template id=B", "div hidden id=S", "figcaption"]
PIECES = [*(f"<{t}>" for t in TAGS), *(f"</{t.split()[0]}>" for t in TAGS), "1", "a:", "|", " "]
PIECES += [ARTICLE, BODY, '<script>$RC("B","S")</script>', json_ld('{"text": "\\ud800\\u0000 b",')]


@settings(deadline=None, derandomize=True, max_examples=300)
@given(st.lists(st.sampled_from(PIECES), max_size=40))
def test_any_tag_soup_gives_text_that_can_be_stored(pieces):
    for text in texts("".join(pieces)):
        assert text and text.isprintable() and text == " ".join(text.split())
