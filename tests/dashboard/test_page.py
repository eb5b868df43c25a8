"""The live page, in a browser."""

import re
from datetime import UTC, datetime, timedelta

import pytest
from playwright.sync_api import expect

from tests.support.posts import post

PHONE = {"viewport": {"width": 360, "height": 740}, "has_touch": True, "is_mobile": True}
QUARTER = "#ticker=ACME&from=2014-01-01&to=2014-04-01"

# Whether a pane has any of a colour, which is opaque, in the column at a fraction of its width.
INKED = """(pane, [fraction, name]) => {
  const canvas = pane.querySelector("canvas"), area = pane.querySelector(".u-over");
  const context = canvas.getContext("2d");
  const x = area.offsetLeft + fraction * area.offsetWidth;
  const pixels = context.getImageData(x, area.offsetTop, 1, area.offsetHeight).data;
  const colour = getComputedStyle(pane).getPropertyValue(name).slice(1).match(/../g);
  const near = (at) => colour.every((hex, n) => Math.abs(pixels[at + n] - parseInt(hex, 16)) < 9);
  return pixels.some((alpha, at) => at % 4 === 3 && alpha > 100 && near(at - 3));
}"""


def across(month, day):
    """How far across QUARTER the middle of a day is."""
    return (datetime(2014, month, day, 12) - datetime(2014, 1, 1)) / timedelta(days=90)


def point(page, pane, fraction):
    box = page.locator(f".pane.{pane} .u-over").bounding_box()
    return box["x"] + fraction * box["width"], box["y"] + box["height"] / 2


@pytest.fixture
def address(archive, serve):
    return serve(archive.url)


def test_the_overview_ranks_tickers_and_says_when_an_archive_ends(address, open_page):
    page = open_page(address)
    rows = page.locator(".tickers tbody tr")

    expect(page.locator(".freshness")).to_contain_text("archive: shown as of 31 Mar 2014")
    expect(page.locator(".freshness")).not_to_contain_text("generated")
    expect(rows).to_have_count(40)
    expect(rows.first).to_contain_text("Superb Acme")
    page.get_by_role("button", name="Show more").click()
    expect(rows).to_have_count(160)

    page.get_by_label("As of").fill("2014-03-12")
    expect(page.locator(".tile", has_text="Lowest z")).to_contain_text("ACME")
    expect(rows.first.locator(".sparkline").last.locator("rect")).to_have_count(24)
    rows.first.click()
    expect(page.locator("#posts > header")).to_contain_text("12 Mar 2014")
    expect(page.locator("#charts footer")).to_contain_text("to 12 Mar 2014")


def test_clicking_a_spike_shows_its_posts_as_text_with_their_words(archive, address, open_page):
    page = open_page(f"{address}{QUARTER}&at=2014-01-02")
    expect(page.locator("#posts > header")).to_contain_text("2 Jan 2014")

    page.mouse.click(*point(page, "tone", across(3, 12)))

    expect(page).to_have_url(re.compile("at=2014-03-12$"))
    hostile = page.locator(".posts li", has_text="<i>eve</i>")
    expect(hostile.locator("p")).to_have_text(archive.HOSTILE)
    expect(hostile.locator("mark")).to_have_text(["awful", "fraud", "scandal"])
    expect(page.locator(".posts :is(img, script, p b, header i)")).to_have_count(0)
    expect(page.locator(".posts")).to_contain_text("This post was deleted")
    expect(page.locator("#lead-lag canvas")).to_be_visible()


def test_gaps_are_drawn_as_gaps(address, open_page):
    page = open_page(address + QUARTER)

    def inked(pane, colour, *day):
        return page.locator(f".pane.{pane}").evaluate(INKED, [across(*day), colour])

    expect(page.locator(".pane canvas")).to_have_count(3)
    assert [inked("volume", "--volume", 2, day) for day in (9, 10, 16, 17)] == [1, 0, 0, 1]
    assert [inked("prices", "--price", 1, day) for day in (16, 21, 24, 29)] == [1, 0, 0, 1]


def test_every_choice_is_in_the_address(address, open_page):
    page = open_page(address)
    page.get_by_label("Find a ticker").fill("$acme")
    page.keyboard.press("Enter")
    for choice in "vader", "1h", "1M", "Dark":
        page.get_by_role("link", name=choice, exact=True).click()
        expect(page).to_have_url(re.compile(f"={choice}", re.IGNORECASE))
    expect(page.locator("#charts footer")).to_contain_text("1 Mar 2014 to 31 Mar 2014")

    page.mouse.move(*point(page, "volume", 10.5 / 31))
    page.mouse.down()
    page.mouse.move(*point(page, "volume", 12.5 / 31), steps=4)
    page.mouse.up()
    expect(page.locator("#charts footer")).to_contain_text("11 Mar 2014 to 13 Mar 2014")

    linked = open_page(page.url)
    expect(linked.locator(".controls [aria-current=true]")).to_have_text(["vader", "1h"])
    expect(linked.locator("#posts > header")).to_contain_text("12 Mar 2014 15:00")
    expect(linked.locator("html")).to_have_attribute("data-theme", "dark")
    page.go_back()
    expect(page.locator("#charts footer")).to_contain_text("1 Mar 2014 to 31 Mar 2014")


def test_the_mean_score_can_be_drawn_in_place_of_z(address, open_page):
    page = open_page(address + QUARTER)
    expect(page.locator(".pane.tone h2")).to_have_text("Sentiment z")

    page.get_by_title("Draw mean").click()

    expect(page.locator(".pane.tone h2")).to_have_text("Mean score")
    expect(page).to_have_url(re.compile("measure=mean$"))


def test_what_is_missing_is_named(address, open_page):
    page = open_page(address)

    for fragment, said in [
        ("ticker=BOLT&range=1W", "3 posts"),  # The week of its last post, not of the archive's.
        ("ticker=BOLT", "No prices for these days"),
        ("ticker=BOLT", "too little history for z"),
        ("ticker=BOLT", "This needs daily prices"),
        ("ticker=<img src=x>", "No posts about <IMG"),
        ("ticker=ACME&from=2020-01-01&to=2020-02-01", "0 posts"),
        ("ticker=ACME&from=soon&range=constructor&at=x", "to 31 Mar 2014"),
        ("scorer=finbert", "has no finbert scores"),
        ("day=2001-01-01&sort=toString", "Nothing was scored by bing"),
    ]:
        page.goto(f"{address}#{fragment}")
        expect(page.locator("main")).to_contain_text(said)


def test_new_posts_appear_and_a_lost_server_is_noticed(tmp_path, make_pipeline, serve, open_page):
    pipeline = make_pipeline(tmp_path / "live.db")
    page = open_page("about:blank")
    page.clock.install()
    page.goto(serve(pipeline.db.name))

    def soon(selector, text):
        """Run the page's clock on to its next polls."""
        for _ in range(600):
            if page.locator(selector, has_text=text).count():
                return
            page.clock.run_for(5000)
            page.wait_for_timeout(50)
        pytest.fail(f"{text!r} never appeared")

    soon("main", "No sentiment yet")
    now = datetime.now(UTC)
    pipeline.feed(post(1, "$ACME good", now, source="wire"))
    soon(".badge.live", "wire live")
    page.locator(".tickers a", has_text="ACME").click()
    pipeline.feed(post(2, "$ACME superb", now, source="wire"))
    soon(".posts mark", "superb")

    page.context.set_offline(True)
    soon("[role=alert]", "not answering")
    soon(".freshness", "offline")
    expect(page.locator(".posts li")).to_have_count(2)
    page.context.set_offline(False)
    soon(".badge.live", "wire live")


def test_it_fits_a_phone_and_follows_its_theme(address, open_page):
    page = open_page(address, color_scheme="dark", **PHONE)

    for fragment, last_to_load in [("", ".tickers"), (f"{QUARTER}&resolution=1h", ".verdict")]:
        page.goto(address + fragment)
        expect(page.locator(last_to_load)).to_be_visible()
        assert page.evaluate("document.documentElement.scrollWidth") == 360
    expect(page.locator("html")).to_have_attribute("data-theme", "dark")
    page.touchscreen.tap(*point(page, "tone", across(3, 12)))
    expect(page).to_have_url(re.compile("at=2014-03-12T15:00$"))
