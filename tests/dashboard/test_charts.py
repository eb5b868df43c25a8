"""A ticker's page, in a browser."""

import re
from datetime import date

import pytest
from playwright.sync_api import expect

from tests.dashboard.pointing import INKED, PHONE, QUARTER, across, loaded, point, shown

DAILY_Z = """SELECT substr(bucket, 1, 10), z FROM sentiment
WHERE ticker = 'ACME' AND scorer = 'bing' AND resolution = '1d'"""

# For every column of pixels in the z pane: the colour drawn there, the date that hovering reads
# out, and the bucket that a click opens. The page is kept from redrawing after each click.
SWEEP = """async (pane) => {
  const canvas = pane.querySelector("canvas"), area = pane.querySelector(".u-over");
  const [scale, box, frame] = [devicePixelRatio, area, canvas].map(
    (each) => each.getBoundingClientRect?.() ?? each);
  const image = canvas.getContext("2d").getImageData(0, 0, canvas.width, canvas.height);
  const hex = (x, y) => "#" + [...image.data.subarray(4 * (y * image.width + x)).subarray(0, 3)]
    .map((value) => value.toString(16).padStart(2, "0")).join("");
  const paints = ["up", "up-faint", "down", "down-faint"].map(
    (name) => [getComputedStyle(pane).getPropertyValue(`--${name}`), name.split("-")[0]]);
  const zero = Math.round((box.y - frame.y + box.height / 2) * scale), kinds = new Map(paints);
  const send = (type, x) => area.dispatchEvent(new PointerEvent(type, {
    pointerType: "mouse", clientX: Math.round(frame.x * scale + x) / scale, clientY: box.y + 5 }));
  const columns = [];
  for (let x = Math.round((box.x - frame.x) * scale); x < (box.right - frame.x) * scale; x++) {
    send("pointermove", x);
    await null;
    const drawn = kinds.get(hex(x, zero - 2)) ?? kinds.get(hex(x, zero + 1)) ?? null;
    columns.push({ x, drawn, read: document.querySelector(".readout time").textContent });
  }
  addEventListener("hashchange", (event) => event.stopImmediatePropagation(), true);
  for (const column of columns) {
    for (const type of ["pointerdown", "pointerup"]) send(type, column.x);
    column.opened = new URLSearchParams(location.hash.slice(1)).get("at");
  }
  return columns;
}"""


@pytest.mark.parametrize("options", [{}, {"device_scale_factor": 2, **PHONE, "has_touch": False}])
def test_every_bar_of_a_year_reads_out_and_opens_its_own_day(archive, address, open_page, options):
    stored = dict(archive.sql(DAILY_Z))
    page = loaded(open_page(f"{address}#ticker=ACME&range=1Y", **options))

    columns = page.locator(".pane.tone").evaluate(SWEEP)

    opened = [column["opened"] for column in columns]
    assert opened == sorted(opened)
    assert len(set(opened)) == 365
    for column in columns:
        day = date.fromisoformat(column["opened"])
        assert column["read"] == f"{day.day} {day:%b %Y} UTC"
        if column["drawn"]:
            assert column["drawn"] == ("up" if stored[column["opened"]] > 0 else "down")
    drawn = {column["opened"] for column in columns if column["drawn"]}
    assert drawn >= {day for day, z in stored.items() if abs(z) > 0.3}


def test_clicking_a_spike_shows_its_posts_as_text_with_their_words(archive, address, open_page):
    page = loaded(open_page(f"{address}{QUARTER}&at=2014-01-02"))
    expect(page.locator("#posts > header")).to_contain_text("2 Jan 2014")

    page.mouse.click(*point(page, "tone", across(3, 12)))

    expect(page).to_have_url(re.compile("at=2014-03-12$"))
    hostile = page.locator(".posts li", has_text="<i>eve</i>")
    expect(hostile.locator("p")).to_have_text(archive.HOSTILE)
    expect(hostile.locator("mark")).to_have_text(["awful", "fraud", "scandal"])
    expect(page.locator(".posts :is(img, script, p b, header i)")).to_have_count(0)
    expect(page.locator(".posts")).to_contain_text("This post was deleted")
    expect(page.locator("#posts dd").first).to_have_text(
        shown(dict(archive.sql(DAILY_Z))["2014-03-12"])
    )


def test_gaps_outages_and_splits_are_drawn_for_what_they_are(address, open_page):
    page = loaded(open_page(f"{address}{QUARTER}&at=2014-02-12"))

    def inked(pane, colour, *day):
        return page.locator(f".pane.{pane}").evaluate(INKED, [across(*day), colour])

    expect(page.locator("#posts")).to_contain_text("Outage: nothing was received from 9 Feb 2014")
    expect(page.locator(".pane.volume header")).to_contain_text("outage")
    assert [inked("volume", "--volume", 2, day) for day in (9, 10, 16, 17)] == [1, 0, 0, 1]
    assert [inked("volume", "--outage", 2, day) for day in (8, 10, 16, 18)] == [0, 1, 1, 0]
    assert not inked("volume", "--outage", 1, 13)  # A day on which ACME merely had no posts.
    assert [inked("prices", "--price", 1, day) for day in (16, 21, 24, 29)] == [1, 0, 0, 1]
    page.mouse.move(*point(page, "prices", across(2, 28)))
    before_the_split = re.compile(r"Adjusted close5\d\.\d\d.*quoted at 3\d\d\.")
    expect(page.locator(".pane.prices header")).to_have_text(before_the_split)


def test_news_and_social_are_shown_together_or_alone(archive, address, open_page):
    z = dict(
        archive.sql("""SELECT channel, z FROM sentiment_by_channel WHERE ticker = 'ACME'
            AND scorer = 'bing' AND resolution = '1d' AND bucket LIKE '2014-03-12%'""")
    )
    page = open_page(f"{address}{QUARTER}&at=2014-03-12")
    expect(page.locator(".pane.channel header b")).to_have_text(
        [shown(z["social"]), shown(z["news"])]
    )

    page.get_by_role("link", name="news", exact=True).click()

    expect(page.locator(".posts .tag")).to_have_count(2)
    expect(page.locator(".posts li")).to_have_count(2)
    expect(page.locator(".pane.channel")).to_have_count(0)
    expect(page.locator("#posts dd").first).to_have_text(shown(z["news"]))
    article = page.locator(".posts li", has_text="recalls")
    expect(article).not_to_contain_text("ending")
    article.get_by_role("button", name="Read on").click()
    expect(article.locator("p")).to_have_text(archive.ARTICLE)


def test_every_choice_is_in_the_address(address, open_page):
    page = open_page(f"{address}#ticker=ACME")
    for choice in "vader", "social", "1h", "1M", "decayed", "Dark":
        page.get_by_role("link", name=choice, exact=True).click()
        expect(page).to_have_url(re.compile(f"={choice}", re.IGNORECASE))
    expect(page.locator("#charts footer")).to_contain_text("posts, 1 Mar 2014 to 31 Mar 2014")
    net = loaded(page).locator("#posts dd").last.inner_text()
    expect(page.locator(".pane.tone header")).to_have_text(f"Decayed score{net}")

    page.mouse.move(*point(page, "volume", 10.5 / 31))
    page.mouse.down()
    page.mouse.move(*point(page, "volume", 12.5 / 31), steps=4)
    page.mouse.up()
    expect(page.locator("#charts footer")).to_contain_text(re.compile("11 Mar.* to 13 Mar"))

    linked = open_page(page.url)
    chosen = ["vader", "social", "1h", "decayed"]
    expect(linked.locator("a[aria-current=true]")).to_have_text(chosen)
    expect(linked.locator("#posts > header")).to_contain_text("12 Mar 2014 15:00")
    expect(linked.locator("html")).to_have_attribute("data-theme", "dark")
    page.go_back()
    expect(page.locator("#charts footer")).to_contain_text("1 Mar 2014 to 31 Mar 2014")


def test_a_range_that_is_loading_shows_nothing_of_the_last(address, open_page):
    page = loaded(open_page(address + QUARTER))
    page.route("**/api/series?*", lambda route: None)

    page.get_by_role("button", name="Earlier").click()

    expect(page.locator("#charts footer")).to_contain_text("Loading 17 Nov 2013 to 14 Feb 2014")
    expect(page.locator("#spikes tr, .posts li")).to_have_count(0)
    page.unroute_all(behavior="ignoreErrors")


def test_it_works_by_keyboard_alone(address, open_page):
    page = open_page(address)
    expect(page.locator(".tickers")).to_be_visible()
    page.keyboard.press("/")
    page.keyboard.type("superb")
    expect(page.get_by_role("option")).to_have_text("ACME Superb Acme")
    page.keyboard.press("Enter")
    expect(loaded(page).locator("#posts time").first).to_have_text("12 Mar 2014 UTC")

    for _ in range(40):
        page.keyboard.press("Tab")
        if page.locator(".panes:focus").count():
            break
    page.keyboard.press("ArrowRight")
    expect(page.locator("#posts time").first).to_have_text("13 Mar 2014 UTC")
    page.keyboard.press("+")
    expect(page.locator("#charts footer")).to_contain_text("posts, 30 Jan 2014 to 31 Mar 2014")
    page.keyboard.press("Home")
    expect(page.locator("#posts time").first).to_have_text("30 Jan 2014 UTC")


def test_a_phone_can_tap_and_zoom(address, open_page):
    page = open_page(address, color_scheme="dark", **PHONE)

    for fragment, last in [
        ("#resolution=1h", ".tickers"),
        (f"{QUARTER}&resolution=1h", ".verdict"),
    ]:
        page.goto(address + fragment)
        expect(page.locator(last)).to_be_visible()
        assert page.evaluate("document.documentElement.scrollWidth") == 360
    expect(page.locator("html")).to_have_attribute("data-theme", "dark")
    expect(page.get_by_text("Tap a bar")).to_be_visible()
    page.touchscreen.tap(*point(loaded(page), "tone", across(3, 11)))
    expect(page).to_have_url(re.compile("at=2014-03-12T15:00$"))
    page.get_by_role("button", name="Zoom in").tap()
    expect(page.locator("#charts footer")).to_contain_text(re.compile("25 Feb.* to 27 Mar"))


def test_what_is_missing_is_explained(address, open_page):
    page = open_page(address)

    for fragment, said in [
        ("ticker=BOLT&range=1W", "3 posts"),  # The week of its last post, not of the archive's.
        ("ticker=BOLT", "No prices for BOLT. Add them with tickertone prices fetch --tickers BOLT"),
        ("ticker=BOLT", "This needs daily prices"),
        ("ticker=DATED&resolution=1h", "1 post with a date but no time"),
        ("ticker=ACME&at=2013-04-12", "None for 12 Apr 2013"),
        ("ticker=ACME&range=1W&at=2013-05-02", "outside the range"),
        ("ticker=ACME&from=2020-01-01&to=2020-02-01", "Those stored run from 1 Apr 2013 to 31 Mar"),
        ("ticker=ACME&range=constructor&measure=toString", "to 31 Mar 2014"),
        ("ticker=ACME&from=soon", "“from=soon” is not a date"),
        ("ticker=ACME&from=2014-02-01&to=2014-01-01", "is not after 2014-02-01"),
        ("day=2014-02-31", "“day=2014-02-31” is not a date"),
        ("day=2014-02-03&hour=25", "is not an hour"),
        ("scorer=finbert", "is not in this database, which has bing, vader"),
        ("day=2001-01-01&sort=toString", "Nothing was scored by bing before then"),
        ("day=2014-02-12", "The last day with posts scored by bing is 9 Feb 2014"),
        ("day=2014-02-12", "Outage: nothing was received from 9 Feb 2014"),
        ("day=2014-01-26&resolution=1h", "1 post with a date but no time"),
    ]:
        page.goto(f"{address}#{fragment}")
        expect(page.locator("main")).to_contain_text(said)
