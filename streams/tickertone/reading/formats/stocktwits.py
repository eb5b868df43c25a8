"""A StockTwits message."""

from msgspec import Struct

from tickertone.reading.formats.base import Count, Format, Found, Row


class User(Struct, gc=False):
    id: str | int | None = None
    username: str | None = None
    followers: Count | None = None
    ideas: Count | None = None


class Symbol(Struct, gc=False):
    symbol: str


class Twit(Format):
    id: str | int
    created_at: str
    body: str
    user: User | str | None = None
    symbols: list[Symbol | str] | None = None

    def read(self) -> Found:
        user = self.user if isinstance(self.user, User) else User(username=self.user)
        symbols = [each if isinstance(each, str) else each.symbol for each in self.symbols or ()]
        row = Row(
            "stocktwits",
            str(self.id),
            self.created_at,
            self.body,
            author=user.username if user.id is None else str(user.id),
            handle=user.username,
            author_followers=user.followers,
            author_posts=user.ideas,
            tickers=",".join(symbols) or None,
        )
        return (row,)
