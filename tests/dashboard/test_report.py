"""`tickertone report`, and the one that the demo ends with."""

from datetime import timedelta
from pathlib import Path

import orjson
from playwright.sync_api import expect

from tests.support.posts import START, post
from tickertone.dashboard import report


def answers_in(path):
    return orjson.loads(path.read_text().split('id="answers">')[1].split("</script>")[0])


def test_a_report_shows_the_same_views_with_no_network(archive, cli, open_page):
    path = Path(cli("report", "--db", archive.url, "--tickers", "ACME").stdout.strip()).resolve()
    page, requests = open_page("about:blank", offline=True), []
    page.on("request", lambda request: requests.append(request.url))
    page.goto(path.as_uri())

    expect(page.locator("footer")).to_contain_text("among those chosen by --tickers")
    page.locator(".tickers a", has_text="ACME").click()
    expect(page.locator("#posts > header")).to_contain_text("31 Mar 2014")
    expect(page.locator(".posts li").first).to_be_visible()
    page.locator("#spikes a", has_text="12 Mar 2014").first.click()
    expect(page.locator(".posts li", has_text="<i>eve</i>")).to_contain_text(archive.HOSTILE)
    expect(page.locator("canvas")).to_have_count(5)
    for choice in "vader", "1h", "All", "decayed", "news":
        (option := page.get_by_role("link", name=choice, exact=True)).click()
        expect(option).to_have_attribute("aria-current", "true")
    expect(page.locator("#charts")).to_contain_text("the decayed score only by day")
    page.get_by_role("button", name="Read on").click()
    expect(page.locator(".posts")).to_contain_text("The report ends here")
    assert set(requests) == {path.as_uri()}
    assert "secret" not in orjson.dumps(answers_in(path)).decode()  # The erased post.


def test_a_report_never_presents_its_selection_as_the_whole(
    archive, address, cli, open_page, monkeypatch
):
    monkeypatch.setattr(report, "BUCKETS", 400)
    cli("report", "--db", archive.url, "--top", 4, "-o", "few.html")
    file = Path("few.html").resolve().as_uri()
    page, live = open_page(file), open_page(address)

    for fragment, part in [
        ("#scorer=vader", ".tiles"),
        ("#scorer=vader&sort=posts", ".tickers"),
        ("#scorer=vader", "footer > span"),
        ("#ticker=ACME&range=3M", "#spikes:has(tbody)"),
    ]:
        page.goto("about:blank")
        page.goto(file + fragment)
        live.goto(address + fragment)
        expect(live.locator(part)).to_have_text(page.locator(part).text_content())
    for fragment, said in [
        ("ticker=ACME&resolution=1h&range=All", "are left out of this report"),
        ("ticker=ACME&resolution=1h&from=2013-05-01&to=2013-05-09", "Adjusted close"),
        ("ticker=superb acme", "Largest spikes"),
        ("ticker=bolt", "BOLT is not in this report"),
        ("ticker=botl", "Did you mean"),
        ("day=2014-03-12", "a report cannot go back in time"),
    ]:
        page.goto(f"{file}#{fragment}")
        expect(page.locator("main")).to_contain_text(said)


def test_named_tickers_are_included_even_if_they_went_quiet(archive, cli):
    cli("report", "--db", archive.url, "--tickers", "bolt", "-o", "bolt.html")

    answers = answers_in(Path("bolt.html"))

    assert answers["about"]["included"] == ["BOLT"]
    assert answers["series BOLT bing 1d"]["buckets"]["posts"] == [1, 1, 1]


def test_a_report_stops_growing(cli, make_pipeline, monkeypatch):
    monkeypatch.setattr(report, "BUCKETS", 20)
    at = (START + timedelta(hours=number // 20 * 24) for number in range(2000))
    make_pipeline("big.db").feed(*(post(n, f"$ACME good {n}", each) for n, each in enumerate(at)))

    cli("report", "--db", "big.db", "-o", "big.html")

    answers = answers_in(Path("big.html"))
    lists = [each["posts"] for key, each in answers.items() if key.startswith("posts ACME bing 1d")]
    assert len(answers["series ACME bing 1d"]["buckets"]["bucket"]) == 20
    assert max(report.SPIKES.values()) <= len(lists) <= 2 * sum(report.SPIKES.values()) + 1
    assert set(map(len, lists)) == {report.POSTS}


def test_a_report_of_nothing_or_over_the_database_is_refused(archive, cli, make_pipeline):
    make_pipeline("empty.db")

    for arguments, cause in [
        (["--db", "empty.db"], "replay some posts first"),
        (["--db", archive.url, "--tickers", "NONE"], "no sentiment for those tickers"),
        (["--db", archive.url, "-o", archive.url], "is the database itself"),
        (["--db", archive.url, "--tickers", "BOLT", "-o", "no/folder.html"], "No such file"),
    ]:
        assert cause in cli("report", *arguments, code=1).stderr
    assert not list(Path().glob("*.html"))


def test_the_demo_ends_with_a_report_that_says_it_is_generated(cli, open_page):
    said = cli("demo").stdout
    address = Path("tickertone-demo.html").resolve().as_uri()

    page = open_page(address)

    assert address in said
    expect(page.locator(".freshness")).to_contain_text("generated data")
    expect(page.locator(".tickers tbody tr")).to_have_count(8)
