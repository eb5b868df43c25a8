import pytest

from tests.reading.samples import WHEN, read, read_whole
from tickertone.reading import parse_article
from tickertone.reading.news import feed_posts

ITEM = """<item><guid>a1</guid><title>Acme &amp; Zed merge</title>
<description><![CDATA[<p>A <b>big</b> deal.</p><p>R&amp;D &lt; sales</p>]]></description>
<category domain="https://wire.example/rss/stock">ACME</category><category>Deals</category>
<pubDate>Thu, 14 Mar 2024 14:30 GMT</pubDate></item>"""
RSS = f'<rss version="2.0"><channel><language>en-us</language>{ITEM}</channel></rss>'
ATOM = """<?xml version="1.0" encoding="ISO-8859-1"?><feed xmlns="http://www.w3.org/2005/Atom">
<entry><id>a1</id><title>Café &lt;3</title><published>2024-03-01T00:00:00Z</published>
<updated>2024-03-14T10:30:00-04:00</updated></entry></feed>"""
STORY = "Acme raised its forecast on Thursday after strong sales of anvils in every region. "
DATE = '<meta property="article:published_time" content="2024-03-14T14:30:00Z">'
PAGE = f"""<!DOCTYPE html><html><head><title>Acme soars</title>{DATE}</head><body>
<nav><a href="/">Subscribe</a></nav><article><p>{STORY * 5}</p></article></body></html>"""


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_rss(saved, encoding):
    posts = read_whole(saved(RSS.encode(encoding)))

    found = posts["post_id", "posted_at", "text", "tickers", "channel"]
    assert found.rows() == [
        ("a1", WHEN, "Acme & Zed merge\nA big deal. R&D < sales", "ACME", "news")
    ]


def test_an_atom_entry_is_dated_by_its_last_change(saved):
    posts = read_whole(saved(ATOM.encode("latin-1")))
    assert posts["posted_at", "text"].rows() == [(WHEN, "Café <3")]


def test_a_truncated_feed_keeps_its_whole_entries(saved):
    posts, _, problems = read(saved(RSS.replace("</channel></rss>", "<item><title>Acme f")))
    assert (len(posts), problems) == (1, ["truncated: the feed ends early"])


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ('<?xml version="1.0"?><urlset xmlns="x"><url/></urlset>', "a sitemap"),
        ("<prices><day/></prices>", "not an RSS or Atom feed"),
        (RSS.replace("Acme", "&#99999999999;"), "a broken feed"),
        (PAGE.replace(DATE, ""), "when it was published"),
        ("<html><body></body></html>", "no article text"),
    ],
    ids=["sitemap", "other", "broken", "undated", "empty"],
)
def test_other_markup_is_refused_with_the_cause(saved, content, cause):
    assert cause in read(saved(content))[2][0]


def test_a_feed_cannot_read_a_local_file(saved):
    secret = saved(RSS.replace("Acme", "SECRET"), "secret")
    entity = f'<!DOCTYPE rss [<!ENTITY x SYSTEM "{secret.as_uri()}">]>' + RSS.replace("Acme", "&x;")

    assert "SECRET" not in str(feed_posts(entity.encode()))
    assert feed_posts(bytes(secret)) == ([], "not an RSS or Atom feed")


def test_an_article_is_its_text_without_the_menus(saved):
    article = parse_article(PAGE.encode())
    (post,) = read_whole(saved(PAGE)).to_dicts()

    assert (article.title, article.text) == ("Acme soars", (STORY * 5).strip())
    assert post["text"] == f"{article.title}\n{article.text}"
    assert (post["posted_at"].date(), post["date_only"]) == (WHEN.date(), True)


@pytest.mark.parametrize(
    "item",
    [
        '<source url="https://x.example">Fast Fortune</source>',
        "<description>&lt;a&gt;Acme wins&lt;/a&gt;&amp;nbsp;Fast Fortune</description>",
    ],
)
def test_a_feeds_publisher_suffix_is_dropped(saved, item):
    entry = f"<item><title>Acme wins - Fast Fortune</title>{item}<pubDate>{WHEN}</pubDate></item>"
    assert read_whole(saved(RSS.replace(ITEM, entry)))["text"].item() == "Acme wins"
