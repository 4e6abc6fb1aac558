"""Pages whose text is in frames, or that refresh to another, in real crawls."""

from support.web import Answer, listing, redirect

FOOD = "In Zed the restaurant and bakery serve cheese soup and dumplings for dinner."
WINE = "The chef of the Zed market has a menu of local cuisine and wine."
STEW = "Zed has a cafe whose menu is bread, stew and cheese for lunch."


def markup(text):
    return Answer(200, text.encode(), {"Content-Type": "text/html"})


def frameset(*sources):
    return markup("<frameset>" + "".join(f"<frame src='{source}'>" for source in sources))


def texts(crawl):
    return {item["url"]: [each["text"] for each in item["paragraphs"]] for item in crawl.items}


def test_frames_are_part_of_their_page_and_are_stored_with_it(scripted, web):
    old = web.add("/old/", frameset("a", "inner", "/old/", "gone", "http://[", "javascript:0"))
    web.add("/old/a", markup(f"<p>{FOOD}"))
    web.add("/old/inner", frameset("a", "moved"))
    web.add("/old/moved", redirect("/b"))
    web.add("/b", markup(f"<p>{WINE}"))
    accessories = "<iframe src=/x width=1></iframe><aside><iframe src=/x></iframe></aside>"
    new = web.add("/new", markup(f"<iframe srcdoc='<p>{STEW}'></iframe>{accessories}"))
    web.search = lambda query, page: listing([old, new])

    first = scripted(entity="Zed", queries=1)
    downloads = list(web.downloads)
    again = scripted(entity="Zed", queries=1)

    assert texts(first) == texts(again) == {old: [FOOD, WINE], new: [STEW]}
    assert web.downloads == downloads
    assert downloads.count("/old/a") == 1 and "/x" not in downloads


def test_frames_meet_the_guards_and_the_limits(scripted, web):
    private = web.add("/private", markup(f"<p>{WINE}")).replace("127.0.0.1", "localhost")
    web.add("/robots.txt", Answer(200, b"User-agent: *\nDisallow: /closed"))
    web.add("/closed", markup(f"<p>{WINE}"))
    web.add("/away", redirect(private.replace("localhost", "127.0.0.2")))
    web.add("/large", markup(f"<p>{WINE}" * 100))
    web.add("/good", markup(f"<p>{FOOD}"))
    many = [f"/more/{n}" for n in range(30)]
    url = web.add("/", frameset(private, "/closed", "/away", "/large", "/good", *many))
    web.search = lambda query, page: listing([url])

    crawl = scripted(entity="Zed", queries=1, DOWNLOAD_MAXSIZE=3000)

    assert texts(crawl) == {url: [FOOD]}
    assert web.downloads == ["/", "/away", "/large", "/good", *many[:6]]
    assert crawl.stats["l2q/refused/private"] == 1


def test_a_page_whose_frame_fails_is_asked_for_again(scripted, web):
    url = web.add("/", frameset("/a", "/b"))
    web.add("/a", markup(f"<p>{FOOD}"))
    web.add("/b", Answer(500))
    web.search = lambda query, page: listing([url])
    assert not scripted(entity="Zed", queries=1).items
    web.add("/b", markup(f"<p>{WINE}"))

    assert texts(scripted(entity="Zed", queries=1)) == {url: [FOOD, WINE]}


def test_a_refresh_is_followed_unless_the_page_is_there_to_be_read(scripted, web):
    def refreshing(path, delay, target, text):
        tag = f"<meta http-equiv=refresh content='{delay}; url={target}'>"
        return web.add(path, markup(f"{tag}<p>{text}"))

    article = f"{FOOD} {WINE} {STEW} Its bakery opens early."
    urls = [
        refreshing("/story", 30, "/front", article),
        refreshing("/note", 30, "/a", "Zed is elsewhere now."),
        refreshing("/long", 10, "/b", f"{article} Go to <a href=/b>our new pages</a>."),
        refreshing("/quick", 0, "/c", article),
        refreshing("/brief", 60, "/front", f"{FOOD} {WINE}"),
    ]
    for path, text in {"/a": FOOD, "/b": WINE, "/c": STEW}.items():
        web.add(path, markup(f"<p>{text}"))
    web.search = lambda query, page: listing(urls)

    delivered = texts(scripted(entity="Zed", queries=1))

    assert [delivered[url] for url in urls] == [
        [article],
        [FOOD],
        [WINE],
        [STEW],
        [f"{FOOD} {WINE}"],
    ]
    assert "/front" not in web.downloads
