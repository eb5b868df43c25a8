"""Find which of a table's columns, or of a record's fields, holds each part of a post."""

import re
from dataclasses import dataclass
from functools import lru_cache

from tickertone.settings.reading import ReadingSettings

# Best first, and spelt as `simple` leaves them. `user.name` and `User Name` are both `username`.
USUAL = {
    "title": "title headline headlines newstitle articletitle newsheadline webtitle headlinemain "
    "titlerendered headlinetext titletext",
    "summary": "description summary selftext snippet abstract teaser",
    "text": "fulltext text tweet tweets tweettext tweetcontent rawcontent body content contenttext "
    "message post posttext comment commenttext cleantext news article articlebody sentence "
    "textoriginal textdisplay contenthtml contentrendered newstext articletext",
    "last resort time": "seendate day updated",
    "clock": "time timeutc timeet timeest",
    "zone": "timezone tz utcoffset gmtoffset tzoffset tzname timezonename pubdatetz",
    "offset": "offset zone",  # These may be something else, such as a Kafka offset.
    "id": "idstr tweetid postid messageid statusid commentid articleid id guid uuid uri url link",
    "lang": "lang language langs tweetlang tweetlanguage",
    "author": "screenname userscreenname authorusername userusername username authorhandle "
    "accountacct accountusername author handle authors authorname authordisplayname user writer "
    "from authorid userid",
    "tickers": "tickers ticker symbols symbol tickersymbol stocksymbol stockticker stock stocks "
    "stockname related relatedtickers tickersentiment entities",
    "source": "source sourcename sourcetitle publishername publisher providerdisplayname",
    "followers": "authorfollowers userfollowerscount userfollowers accountfollowerscount "
    "followerscount followers",
    "posts": "authorposts userstatusescount accountstatusescount statusescount",
    "forum": "forum subreddit",
}
WITHOUT_FLAG = (
    *("zone", "offset", "source", "followers", "posts", "forum", "handle", "originalid"),
    *("dateonly", "fingerprint"),
)
NEWS_TEXTS = "news newstext article articlebody articletext"
# Fields that only one platform's exports have.
PLATFORMS = {
    "twitter": "tweet tweets tweetid tweettext tweetcontent retweetcount retweets screenname",
    "reddit": "subreddit selftext commsnum upvoteratio",
    "mastodon": "accountacct",
    "telegram": "dateunixtime",
    "bluesky": "authordid",
}
NAMES = frozenset(" ".join(USUAL.values()).split()) | {"date", "createdat", "timestamp", "datetime"}
EVENT = "created|creation|published|publish|publication|pub|posted"
MOMENT = f"{EVENT}|date|timestamp|time|ts|unix|epoch"
QUALIFIER = (
    "tweet|post|article|news|provider|web|at|on|local|utc|gmt|[ecmp][sd]?t|iso|ms|millis|seconds"
)
TIME_NAME = re.compile(rf"({QUALIFIER}){{0,2}}({MOMENT})({MOMENT}|{QUALIFIER}){{0,5}}|utc|gmt")
# What is under one of these describes something other than the post.
NOT_THE_POST = re.compile(r"(?i)\[\]|(^|\.)(user|author|account|source|quoted\w*|reply\w*)\.")


@dataclass(frozen=True, eq=False)
class Layout:
    """The names of the fields that hold each part of a post, and what they show of its source."""

    fields: dict[str, tuple[str, ...]]
    most_texts: int
    """How many of the text fields are joined. Any others stand in for those that are empty."""
    scope: str
    """The path of the nested object that holds the text, as in `content.`."""
    platform: str | None
    news: bool
    matched: frozenset[str]
    """The names that the user gave and that were found."""

    def lack(self, kind: str, names: tuple[str, ...]) -> str | None:
        """Say which part that every post needs is missing, if one is."""
        part = next((part for part in ("text", "time") if not self.fields[part]), None)
        return part and f"no {part} {kind} among {listed(names)}: name one with --{part}-field"


def listed(names: tuple[str, ...]) -> str:
    return ", ".join(repr(name[:30]) for name in names[:12]) or "none"


@lru_cache(4096)
def simple(name: str) -> str:
    """Spell a name without case, spacing, punctuation or a note in brackets.

    >>> simple(" Created_At (UTC)")
    'createdat'
    """
    return re.sub(r"\([^()]*\)|[\W_]", "", name.casefold())


def mapped_fields(settings: ReadingSettings) -> list[str]:
    """List every field that the user named."""
    single = settings.id_field, settings.author_field, settings.lang_field, settings.tickers_field
    return [*settings.text_field, *settings.time_field, *filter(None, single)]


@lru_cache(256)
def find_layout(names: tuple[str, ...], settings: ReadingSettings) -> Layout:
    """Use the user's names where they are present, and the usual ones for the rest.

    The usual ones are looked for beside the text, and then in the objects around it.
    """
    matched = {want: name for want in mapped_fields(settings) if (name := _named(want, names))}
    for want in (*settings.text_field, *settings.time_field):
        if "[]" in matched.get(want, ""):  # That is a field of the posts that this object wraps.
            del matched[want]
    own = [name for name in names if not NOT_THE_POST.search(name)]
    path = _scope([matched[want] for want in settings.text_field if want in matched][:1], own)
    scopes = [
        {
            simple(name[len(start) :]): name
            for name in reversed(names)
            if name.startswith(start) and "[]" not in name
        }
        for start in ("".join(path[:depth]) for depth in range(len(path), -1, -1))
    ]

    def given(*wanted: str | None) -> tuple[str, ...]:
        return tuple(matched[want] for want in wanted if want in matched)

    def usual(words: str, most: int = 1) -> tuple[str, ...]:
        words = USUAL.get(words, words)  # The name of a part, or some names of fields.
        return tuple(each[word] for each in scopes for word in words.split() if word in each)[:most]

    anywhere = {simple(name.rpartition(".")[2]): name for name in reversed(own)}
    times = (
        tuple(name for word, name in reversed(each.items()) if TIME_NAME.fullmatch(word))
        for each in [*scopes, anywhere]
    )
    # Vendors leave the description empty and fill the summary, or the other way round.
    title = usual("title")
    text = given(*settings.text_field) or title + ((title and usual("summary", 2)) or usual("text"))
    fields = {
        "text": text,
        "time": given(*settings.time_field) or next(filter(None, times), usual("last resort time")),
        "id": given(settings.id_field) or usual("id"),
        "lang": given(settings.lang_field) or usual("lang"),
        "author": given(settings.author_field) or usual("author"),
        "tickers": given(settings.tickers_field) or usual("tickers"),
        "channel": tuple(name for name in usual("channel news") if name not in text),
        **{part: usual(part) for part in WITHOUT_FLAG},
    }
    platform = next((name for name, marks in PLATFORMS.items() if usual(marks)), None)
    headlined = any(name in text for name in title + usual(NEWS_TEXTS))
    news = bool(headlined or usual("publisher")) and not (platform or usual("forum numcomments"))
    return Layout(
        fields, max(len(settings.text_field), 2), "".join(path), platform, news, frozenset(matched)
    )


def _named(wanted: str, names: tuple[str, ...]) -> str | None:
    """Find the field that the user means: by its whole path, or else by how its path ends."""
    depth = wanted.count(".") + 1
    endings = [
        name for name in names if simple("".join(name.split(".")[-depth:])) == simple(wanted)
    ]
    whole = [name for name in names if simple(name) == simple(wanted)]
    return wanted if wanted in names else min(whole or endings, key=len, default=None)


def _scope(given: list[str], names: list[str]) -> list[str]:
    """Find the path to the shallowest object that has a text, if there is just one."""
    texts = {*USUAL["title"].split(), *USUAL["text"].split()}
    if any(simple(name) in texts for name in names) and not given:
        return []
    paths = [name.split(".") for name in given or names]
    found = {tuple(path[:-1]) for path in paths if given or simple(path[-1]) in texts}
    depth = min(map(len, found), default=0)
    first, *others = [path for path in found if len(path) == depth] or [()]
    return [] if others else [f"{step}." for step in first]
