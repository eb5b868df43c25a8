"""Take out of a text what its author did not write: markup, entities and a publisher's name."""

import html
import re
from html.entities import html5

ENTITY = re.compile(r"&(#\d{1,7};|#[xX][0-9a-fA-F]{1,6};|\w{2,32};)")
INLINE = "a|abbr|b|code|del|em|font|i|mark|s|small|span|strong|sub|sup|u"
BLOCK = "article|blockquote|br|div|figure|h[1-6]|hr|iframe|img|li|ol|p|pre|script|style|table|ul"
# A tag shows that a text is HTML. `<3`, `a<b and c>d` and the symbols `<B>` and `<BA.N>` do not.
HTML = re.compile(
    rf"<(?:{INLINE}|{BLOCK}|BR)(?:\s+[\w:-]+=[^<>]*|\s?/?)>|(?i:</(?:{INLINE}|{BLOCK})>)"
)
UNSEEN = re.compile(r"(?is)<(script|style)\b.*?(</\1>|\Z)|<!--.*?(-->|\Z)")
INLINE_TAG = re.compile(rf"(?i)</?(?:{INLINE})(?:\s[^<>]*)?>")
TAG = re.compile(r"</?[a-zA-Z][\w:]*(?:\s[^<>]*|/)?>")
DASH = re.compile(r" [-–—|] ")


def without_markup(text: str) -> str:
    """Return the words of a text that is HTML, and any other text as it is.

    >>> without_markup("<p>Up <b>5</b>%</p><p>x < 3</p>"), without_markup("<BA.N> <3")
    ('Up 5% x < 3', '<BA.N> <3')
    """
    return without_tags(text) if "<" in text and HTML.search(text) else text


def without_tags(text: str) -> str:
    text = TAG.sub(" ", INLINE_TAG.sub("", UNSEEN.sub(" ", text)))
    return " ".join(text.replace("&nbsp;", " ").split())


def unescape(text: str) -> str:
    """Decode HTML entities, but only whole ones: `html.unescape` would spoil a link's `&copy=1`.

    >>> unescape("AT&amp;T&#39;s S&P ?a=1&copy=2")
    "AT&T's S&P ?a=1&copy=2"
    """
    return ENTITY.sub(_character, text)


def _character(entity: re.Match[str]) -> str:
    return html.unescape(entity[0]) if entity[1][0] == "#" else html5.get(entity[1], entity[0])


def without_publisher(title: str, summary: list[str], publisher: str | None) -> list[str]:
    """Drop a headline's " - Publisher", and a summary that only repeats the two.

    >>> without_publisher("Acme wins - Wall St - Daily", [], "Wall St - Daily")
    ['Acme wins']
    >>> without_publisher("Acme wins - shares soar", [], "Daily")
    ['Acme wins - shares soar']
    """
    if not (dashes := list(DASH.finditer(title))):
        return [title, *summary]
    repeats = [_words(each) for each in summary] == [_words(title)]
    for dash in dashes[:-3:-1]:
        headline, suffix = title[: dash.start()], title[dash.end() :]
        if _words(suffix) == _words(publisher or "") or (
            repeats and dash[0] + suffix not in summary[0]
        ):
            return [headline] if repeats else [headline, *summary]
    return [title, *summary]


def _words(text: str) -> str:
    return re.sub(r"&\w+;|^the |^www\.|\.com\b|\W", "", text.casefold())
