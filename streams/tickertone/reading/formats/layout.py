"""Find which of a table's columns, or of a record's fields, holds each part of a post."""

import re
from dataclasses import dataclass
from functools import lru_cache

from tickertone.settings.reading import ReadingSettings

# Best first, and spelt as `simple` leaves them. `user.name` and `User Name` are both `username`.
USUAL = {
    "title": "title headline headlines newstitle articletitle newsheadline",
    "summary": "description summary selftext snippet abstract teaser",
    "text": "fulltext text tweet tweets tweettext tweetcontent rawcontent body content contenttext "
    "message post posttext comment commenttext cleantext news article articlebody sentence",
    "time": "createdat createdutc publishedat publishedutc postedat tweetcreatedat tweetcreated "
    "timepublished datepublished publisheddate publishdate publicationdate published pubdate "
    "timestamp timestamputc timestampms datetime datetimeutc postdate tweetdate createddate "
    "createdtime created dateutc date seendate providerpublishtime time timeutc day updated ts",
    "clock": "time timeutc",
    "id": "idstr tweetid postid messageid statusid commentid articleid id guid uuid url link",
    "lang": "lang language tweetlang tweetlanguage",
    "author": "screenname userscreenname authorusername userusername username handle authorhandle "
    "author authorname user writer authorid userid",
    "tickers": "tickers ticker symbols symbol tickersymbol stocksymbol stockticker stock stocks "
    "stockname related",
    "source": "source sourcename publishername publisher",
    "followers": "authorfollowers userfollowerscount userfollowers followerscount followers",
    "posts": "authorposts userstatusescount statusescount",
    "forum": "selftext subreddit numcomments commsnum",
}
NAMES = frozenset(name for names in USUAL.values() for name in names.split())


@dataclass(frozen=True)
class Layout:
    """Field names. Several for the text or the time are joined."""

    text: tuple[str, ...]
    time: tuple[str, ...]
    id: str | None
    lang: str | None
    author: str | None
    tickers: str | None
    source: str | None
    followers: str | None
    posts: str | None
    news: bool

    def fields(self) -> list[str]:
        rest = (
            self.id,
            self.lang,
            self.author,
            self.tickers,
            self.source,
            self.followers,
            self.posts,
        )
        return list(dict.fromkeys([*self.text, *self.time, *filter(None, rest)]))

    def require(self, kind: str, names: tuple[str, ...]) -> None:
        for part, found in (("text", self.text), ("time", self.time)):
            if not found:
                listed = ", ".join(repr(name[:30]) for name in names[:12])
                raise ValueError(f"no {part} {kind} among {listed}: name one with --{part}-field")


def simple(name: str) -> str:
    """A name without case, spacing, punctuation or a note in brackets.

    >>> simple(" Created_At (UTC)")
    'createdat'
    """
    return re.sub(r"\([^()]*\)|[\W_]", "", name.casefold())


def mapped_fields(settings: ReadingSettings) -> list[str]:
    """Every field that the user named."""
    single = settings.id_field, settings.author_field, settings.lang_field, settings.tickers_field
    return [*settings.text_field, *settings.time_field, *filter(None, single)]


@lru_cache(256)
def find_layout(names: tuple[str, ...], settings: ReadingSettings) -> Layout:
    """Use the user's names where they are present, and the usual ones for the rest."""
    spelt = {simple(name): name for name in reversed(names)}

    def given(*wanted: str | None) -> tuple[str, ...]:
        found = (name if name in names else spelt.get(simple(name)) for name in wanted if name)
        return tuple(filter(None, found))

    def usual(part: str) -> tuple[str, ...]:
        return tuple(spelt[name] for name in USUAL[part].split() if name in spelt)[:1]

    def one(part: str, wanted: str | None = None) -> str | None:
        return next(iter(given(wanted) or usual(part)), None)

    title = usual("title")
    text = given(*settings.text_field) or title + ((title and usual("summary")) or usual("text"))
    return Layout(
        text=text,
        time=given(*settings.time_field) or tuple(dict.fromkeys(usual("time") + usual("clock"))),
        id=one("id", settings.id_field),
        lang=one("lang", settings.lang_field),
        author=one("author", settings.author_field),
        tickers=one("tickers", settings.tickers_field),
        source=one("source"),
        followers=one("followers"),
        posts=one("posts"),
        news=bool(title) and title[0] in text and not usual("forum"),
    )
