"""Finding one's way on the page's canvases."""

from datetime import datetime, timedelta

from playwright.sync_api import expect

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


def across(month, day, hour=12):
    """How far across QUARTER a moment is."""
    return (datetime(2014, month, day, hour) - datetime(2014, 1, 1)) / timedelta(days=90)


def point(page, pane, fraction):
    area = page.locator(f".pane.{pane} .u-over")
    area.scroll_into_view_if_needed()
    box = area.bounding_box()
    return box["x"] + fraction * box["width"], box["y"] + box["height"] / 2


def loaded(page):
    """Wait until every view has answered, so that no canvas is about to be replaced."""
    expect(page.locator("#charts[aria-busy=false]")).to_be_visible()
    expect(page.locator(".loading")).to_have_count(0)
    return page


def shown(number):
    """A number as the page writes it."""
    return f"{number:+.2f}".replace("-", "−") if round(number, 2) else "0.00"
