"""The overview and the search box, in a browser."""

import re

import pytest
from playwright.sync_api import expect

from tests.dashboard.pointing import QUARTER, loaded, shown

ROWS = ".tickers tbody tr"

# The lowest contrast of any visible text with what lies behind it, by WCAG's formula.
LOWEST_CONTRAST = """() => {
  const context = new OffscreenCanvas(1, 1).getContext("2d", { willReadFrequently: true });
  const luminance = (layers) => {
    for (const layer of layers) Object.assign(context, { fillStyle: layer }).fillRect(0, 0, 1, 1);
    const [r, g, b] = [...context.getImageData(0, 0, 1, 1).data].map(
      (v) => (v <= 10 ? v / 3294 : ((v / 255 + 0.055) / 1.055) ** 2.4));
    return 0.2126 * r + 0.7152 * g + 0.0722 * b + 0.05;
  };
  const styles = (node) => (node ? [...styles(node.parentElement), getComputedStyle(node)] : []);
  const written = (node) => [...node.childNodes].some((each) => each.data?.trim());
  const nodes = [...document.querySelectorAll("#app :not([aria-disabled=true])")];
  return Math.min(...nodes.filter((node) => written(node) && node.checkVisibility()).map((node) => {
    if (styles(node).some((style) => style.opacity < 1)) return 0;
    const behind = styles(node).map((style) => style.backgroundColor);
    const ratio = luminance(behind) / luminance([...behind, getComputedStyle(node).color]);
    return Math.max(ratio, 1 / ratio);
  }));
}"""


def test_an_archive_opens_on_its_last_day(address, open_page):
    page = open_page(address)

    expect(page.locator("h1")).to_have_text("Overview31 Mar 2014 UTC")
    expect(page.locator(".freshness")).to_contain_text("posts end on 31 Mar 2014")
    expect(page.locator("footer")).to_contain_text("40 of the 77 tickers")


def test_a_chosen_day_ranks_only_its_own_buckets(archive, address, open_page):
    page = open_page(address)

    page.get_by_label("As of").fill("2014-01-04")  # BOLT's last post was the day before.

    expect(page.locator("h1")).to_have_text("Overview4 Jan 2014 UTC")
    expect(page.locator(f"{ROWS} a")).to_have_text(["ACME"])
    assert set(re.findall(r"\d+ \w{3} 2014", page.locator("#app").inner_text())) == {"4 Jan 2014"}


def test_a_day_of_hours_ranks_each_tickers_strongest_and_one_can_be_chosen(
    archive, address, open_page
):
    hours = dict(
        archive.sql("""SELECT substr(bucket, 12, 5), z FROM sentiment WHERE ticker = 'ACME'
            AND scorer = 'bing' AND resolution = '1h' AND bucket LIKE '2014-03-12%'""")
    )
    page = open_page(f"{address}#day=2014-03-12&resolution=1h")
    cells = page.locator(f"{ROWS} td")
    expect(cells.nth(0)).to_have_text("15:00")
    expect(cells.nth(1)).to_have_text(shown(hours["15:00"]))

    page.get_by_label("Hour").select_option("08:00")

    expect(page.locator("h1")).to_contain_text("12 Mar 2014 08:00 to 09:00")
    expect(cells.nth(1)).to_have_text(shown(hours["08:00"]))
    page.locator(ROWS).click()
    expect(page.locator("#charts footer")).to_contain_text("to 12 Mar 2014 09:00")
    expect(loaded(page).locator("#spikes")).not_to_contain_text("12 Mar 2014 15:00")


def test_nothing_after_the_chosen_day_shows_through_search(address, open_page):
    page = open_page(f"{address}#day=2014-03-11")
    page.get_by_role("combobox", name="Find").fill("acme")
    page.keyboard.press("Enter")

    expect(loaded(page).locator("#posts > header")).to_contain_text("11 Mar 2014")
    expect(page.get_by_role("button", name="Later")).to_be_disabled()
    page.goto(f"{address}{QUARTER}&day=2014-03-11")
    expect(page.locator("#charts footer")).to_contain_text("posts, 1 Jan 2014 to 11 Mar 2014")
    assert not re.search(r"(1[2-9]|[23]\d) Mar 2014", loaded(page).locator("#app").inner_text())
    page.goto(f"{address}#day=2014-03-11&ticker=DUO")
    expect(page.locator("main")).to_contain_text("No posts about DUO up to 11 Mar 2014")


def test_search_takes_names_and_former_symbols_and_suggests_the_nearest(address, open_page):
    page = open_page(address)
    search = page.get_by_role("combobox", name="Find")

    for typed in "$acme", "SUPERB acmé", "wdgt":
        page.goto(f"{address}#ticker=BOLT")
        search.fill(typed)
        search.press("Enter")
        expect(page).to_have_url(re.compile("#ticker=ACME$"))
    page.goto(f"{address}#ticker=superb+amce")
    expect(page.locator(".suggestions a")).to_have_text(["ACME Superb Acme"])
    page.goto(f"{address}#ticker=<img src=x>")
    expect(page.locator("main")).to_contain_text("No posts about “<img src=x>”")


def test_back_returns_to_the_same_row(address, open_page):
    page = open_page(address)
    page.get_by_role("button", name="Show more").click()
    row = page.locator(ROWS).nth(60)
    row.hover()
    page.evaluate("new Promise(requestAnimationFrame)")
    top, ticker = row.bounding_box()["y"], row.locator("a").inner_text()

    row.click()
    expect(loaded(page).locator("h1")).to_contain_text(ticker)
    assert page.evaluate("scrollY") == 0
    page.go_back()

    expect(row).to_contain_text(ticker)
    assert row.bounding_box()["y"] == top


@pytest.mark.parametrize("theme", ["light", "dark"])
def test_all_text_has_enough_contrast(address, open_page, theme):
    page = open_page(f"{address}#day=2014-03-12", color_scheme=theme)
    expect(page.locator(ROWS)).to_be_visible()
    assert page.evaluate(LOWEST_CONTRAST) >= 4.5

    page.goto(address + QUARTER)
    assert loaded(page).evaluate(LOWEST_CONTRAST) >= 4.5
