import time
from email.utils import formatdate
from pathlib import Path

import pytest

from tests.feeds.helpers import drive, query, stored
from tests.feeds.servers import HANG, Reply, rss
from tests.support.workers import eventually
from tickertone.errors import TickertoneError
from tickertone.feeds.rss import Feed
from tickertone.feeds.web import Web
from tickertone.settings import Settings

ONCE = ["listen", "rss", "--once", "--db", "live.db"]
MODIFIED = "Tue, 05 Mar 2024 15:00:00 GMT"
STORY = "Acme reported a wonderful quarter, with rocket sales far ahead of the plan it set. " * 5
PAGE = Reply(200, [f"<html><body><article><p>{STORY}</p></article></body></html>".encode()])


def poll(url, polls):
    records, _, pauses = drive(Feed(url, Web(""), Settings()), polls)
    return [record["id"] for record in records], pauses


@pytest.fixture
def public(monkeypatch):
    """Lets links lead to the test's own server."""
    monkeypatch.setattr("tickertone.reading.fetching.is_public", lambda at: at == "127.0.0.1")


def test_both_validators_survive_a_restart(cli, site):
    url = site.add("/feed", rss(1, 2, **{"ETag": '"v1"', "Last-Modified": MODIFIED}))

    for _ in range(3):
        cli(*ONCE, url, "--contact", "Research desk@example.com")

    first, _, last = (request.headers for request in site.requests)
    assert stored() == ["n1", "n2"]
    assert "If-None-Match" not in first
    assert (last["If-None-Match"], last["If-Modified-Since"]) == ('"v1"', MODIFIED)
    assert last["User-Agent"].endswith(" Research desk@example.com")


def test_an_item_is_passed_on_once_even_if_it_leaves_and_returns(site):
    url = site.add("/feed", rss(1, 1, 2), rss(2, 3), rss(), rss(1, 4))

    assert poll(url, 4) == (["n1", "n2", "n3", "n4"], [300] * 4)


def test_a_failing_feed_is_polled_less_often_until_it_recovers(site):
    url = site.add("/feed", *[Reply(500)] * 4, Reply(200, [b"<html>oops</html>"]), rss(1))

    assert poll(url, 6) == (["n1"], [600, 1200, 2400, 3600, 3600, 300])


def test_a_truncated_feed_is_asked_for_again(site):
    whole = rss(1, 2, ETag="v1")
    cut = whole._replace(body=[whole.body[0].partition(b"<item><guid>n2")[0]])

    assert poll(site.add("/feed", cut, whole), 2)[0] == ["n1", "n2"]


def test_only_a_permanent_redirect_is_remembered(cli, site):
    site.add("/new", rss(1))
    urls = [site.add(f"/{code}", Reply(code, [], {"Location": "/new"})) for code in (301, 302)]

    cli(*ONCE, *urls)
    cli(*ONCE, *urls)

    assert [len(site.asked(path)) for path in ("/301", "/302", "/new")] == [1, 2, 4]


def test_a_saved_redirect_to_another_host_is_still_a_strangers_link(site):
    site.add("/new", rss(1))
    feed = Feed(site.url.replace("127.0.0.1", "localhost"), Web(""), Settings(), once=True)

    with pytest.raises(TickertoneError, match="private address"):
        drive(feed, 1, saved={"moved_to": f"{site.url}/new"})
    assert not site.requests


@pytest.mark.parametrize(
    ("refusal", "cause"), [(Reply(410), "is gone"), (Reply(429, [], {"Retry-After": 900}), "pause")]
)
def test_a_feed_that_says_stop_is_left_alone_after_a_restart(cli, site, refusal, cause):
    url = site.add("/feed", refusal, rss(1))

    cli(*ONCE, url, code=1)

    assert cause in cli(*ONCE, url, code=1).stderr
    assert len(site.requests) == 1
    cli(*ONCE, url, "--afresh")
    assert stored() == ["n1"]


def test_retry_after_lengthens_the_pause(site):
    url = site.add("/feed", Reply(503, [], {"Retry-After": formatdate(time.time() + 7200)}))

    assert poll(url, 1)[1] == [pytest.approx(7200, abs=100)]


def test_failing_feeds_are_named_without_their_keys_and_stop_no_other(cli, site):
    urls = [f"{site.url}/missing?key=SECRET", site.add("/page", PAGE), site.add("/feed", rss(1))]
    Path("tickertone.toml").write_text(f"[feeds]\nrss_urls = {urls}")

    said = cli(*ONCE, code=1).stderr

    assert stored() == ["n1"]
    assert "feed 1 at 127.0.0.1: the server answered 404" in said
    assert "feed 2 at 127.0.0.1: not an RSS or Atom feed" in said
    assert "SECRET" not in said + str(query("SELECT key || value FROM state"))


def test_a_token_in_a_feeds_path_is_neither_printed_nor_stored(cli, site):
    site.add("/v2/SECRET", rss(1, link="SECRET/story"), Reply(500))
    url = site.add("/SECRET/feed", Reply(301, [], {"Location": "/v2/SECRET"}))

    runs = [(url, "--full-text", 0), (url, 1), (f"htps:/{url[7:]}", 1), (f"{url}\n[", 1)]
    said = "".join(cli(*ONCE, *arguments, code=code).output for *arguments, code in runs)

    assert stored() == ["n1"] and "has moved" in said and "answered 500" in said
    assert "SECRET" not in said
    assert not [path for path in Path().rglob("*.*") if b"SECRET" in path.read_bytes()]


@pytest.mark.parametrize("bad", [b"", b"a while ago", b"Tue, 05 Mar 2124 15:00 GMT"])
def test_an_item_arrives_once_its_date_is_corrected(cli, site, bad):
    good = rss(1)
    wrong = good._replace(body=[good.body[0].replace(b"Tue, 05 Mar 2024 15:00 GMT", bad)])
    redated = good._replace(body=[good.body[0].replace(b"Tue, 05", b"Wed, 06")])
    url = site.add("/feed", wrong, wrong, good, redated)

    read = [cli(*ONCE, url).stderr.partition("stopped: ")[2][:1] for _ in range(4)]

    assert read == ["1", "0", "1", "0"]
    assert stored() == ["n1"]


def test_an_unchanged_feed_is_read_again_while_an_item_is_dated_ahead(site):
    early = rss(1, ETag="v1")
    poll(site.add("/feed", early._replace(body=[early.body[0].replace(b"2024", b"2124")])), 2)

    assert [request.headers["If-None-Match"] for request in site.requests] == [None, None]


def test_a_feed_that_hangs_holds_up_neither_the_others_nor_a_stop(start, site):
    hanging, gone = site.add("/hang", Reply(200, [HANG])), site.add("/gone", Reply(410))
    url = site.add("/feed", rss(1), rss(1, 2))
    process = start("rss", hanging, gone, url, "--every", "1", "--db", "live.db")
    eventually(lambda: stored() == ["n1", "n2"] or process.poll() is not None)

    process.terminate()
    log = process.communicate(timeout=10)[1]

    assert process.returncode == 0, log
    assert (len(site.asked("/hang")), len(site.asked("/gone"))) == (1, 1)


def test_an_article_is_fetched_once_and_replaces_the_summary(cli, site, public):
    site.add("/story", PAGE, Reply(404))
    url = site.add("/feed", rss(1), rss(1, 2))

    for _ in range(3):
        cli(*ONCE, url, "--full-text")

    texts = query("SELECT text FROM mentions ORDER BY post_id")
    assert texts == [f"$ACME gains 1\n{STORY.strip()}", "$ACME gains 2\nA summary"]
    assert len(site.asked("/story")) == 2


def test_a_site_that_answers_429_is_asked_for_no_more_articles(cli, site, public):
    site.add("/story", Reply(429))

    cli(*ONCE, site.add("/feed", rss(1, 2, 3)), "--full-text")

    assert (len(stored()), len(site.asked("/story"))) == (3, 1)


def test_an_article_that_robots_txt_forbids_is_not_fetched(cli, site, public):
    site.add("/robots.txt", Reply(200, [b"User-agent: *\nDisallow: /story"]))
    site.add("/story", PAGE)

    cli(*ONCE, site.add("/feed", rss(1)), "--full-text")

    assert stored() == ["n1"] and not site.asked("/story")


def test_a_link_leads_to_no_private_address_or_local_file(cli, site, tmp_path):
    (tmp_path / "page.html").write_bytes(PAGE.body[0])
    links = [site.add("/story", PAGE), (tmp_path / "page.html").as_uri()]
    urls = [site.add(f"/{at}", rss(at, link=link)) for at, link in enumerate(links)]

    said = cli(*ONCE, *urls, "--full-text").stderr

    assert query("SELECT count(*) FROM mentions WHERE text LIKE '%A summary'") == [2]
    assert not site.asked("/story")
    assert "private address" in said


def test_edgar_needs_a_contact():
    with pytest.raises(TickertoneError, match="--contact"):
        Web("").check("https://www.SEC.gov/cgi-bin/browse-edgar")
    Web("Research desk@example.com").check("https://www.sec.gov/cgi-bin/browse-edgar")


def test_a_feed_must_be_named_by_its_url(cli):
    assert "rss_urls" in cli(*ONCE, code=2).stderr
    assert "not an http or https address" in cli(*ONCE, "feed.xml", code=1).stderr
