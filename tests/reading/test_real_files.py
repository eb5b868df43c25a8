"""Every public sample is read in full, or refused with the cause."""

import gzip
import json

import pytest

from tests.reading.samples import read
from tests.support.data import DATA
from tickertone.reading import parse_article, read_text

pytestmark = pytest.mark.real_data

# Posts, and other records.
READ = {
    "posts/jetstream_v1_picked.jsonl.gz": (1, 9),
    "posts/jetstream_v1_window.jsonl.gz": (16, 136),
    "posts/kaggle_apple_twitter_sentiment.csv.gz": (3886, 0),
    "posts/kaggle_cnbc_headlines.csv.gz": (453, 0),
    "posts/kaggle_reuters_headlines.csv.gz": (499, 0),
    "posts/kaggle_stock_tweets.csv.gz": (1499, 0),
    "posts/reddit_comments.ndjson.gz": (23, 4),
    "posts/reddit_submissions.ndjson.gz": (28, 3),
    "posts/snscrape_crypto_2021.jsonl.gz": (150, 0),
    "posts/stocktwits_symbol_stream.json.gz": (30, 0),
    "posts/v1_edge_cases.jsonl.gz": (25, 0),
    "posts/v1_filter_limit_notices_2015.jsonl.gz": (234, 12),
    "posts/v1_sample_2017-01-26_1600.json.bz2": (3696, 583),
    "posts/v2_compliance.jsonl.gz": (0, 2),
    "posts/v2_edited.jsonl.gz": (1, 0),
    "posts/v2_quoted_edit.jsonl.gz": (1, 0),
    "posts/v2_stream_with_error.jsonl.gz": (7, 1),
    "posts/v2_twarc2_cashtags.jsonl.gz": (1, 0),
    "posts/v2_twarc2_flattened.jsonl.gz": (50, 0),
    "posts/v2_twarc2_page.jsonl.gz": (100, 0),
    "news/alpaca_news.json.gz": (2, 0),
    "news/cnbc_rss.xml.gz": (30, 0),
    "news/google_news_rss.xml.gz": (100, 0),
    "news/newsapi_everything.json.gz": (100, 0),
    "news/nyt_business_rss.xml.gz": (50, 0),
    "news/polygon_news.json.gz": (1, 0),
    "news/sec_edgar_current.atom.gz": (100, 0),
}
REFUSED = {
    "posts/cashtag_tweets_text_only.csv.gz": "no time column",
    "posts/v2_counts_not_posts.jsonl.gz": "counts reply",
    "news/bloomberg_news_sitemap.xml.gz": "a sitemap",
    "news/article_expected_text.json.gz": "no text field",
}
ARTICLES = ["barrons_home_depot", "cnbc_coty", "foxbusiness_home_depot", "reuters_markets"]


@pytest.mark.parametrize("name", READ)
def test_read_in_full(name):
    posts, rejects, problems = read(DATA / name)
    assert (len(posts), len(rejects), problems) == (*READ[name], [])


@pytest.mark.parametrize("name", REFUSED)
def test_refused_with_the_cause(name):
    posts, rejects, problems = read(DATA / name)
    assert posts.is_empty() and REFUSED[name] in (problems + rejects)[0]


def test_a_page_and_its_flattened_form_agree():
    page, flat = (
        read(DATA / f"posts/v2_twarc2_{form}.jsonl.gz")[0] for form in ("page", "flattened")
    )
    assert page.head(50).equals(flat)


@pytest.mark.parametrize("name", ARTICLES)
def test_article_text_is_mostly_the_expected_text(name):
    expected = json.loads(read_text(DATA / "news/article_expected_text.json.gz"))[name]
    wanted = set(expected["articleBody"].split())
    found = set(
        parse_article(
            gzip.decompress((DATA / f"news/article_{name}.html.gz").read_bytes())
        ).text.split()
    )
    assert len(wanted & found) > 0.85 * len(wanted)
    assert len(wanted & found) > 0.75 * len(found)
