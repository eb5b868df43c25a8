"""`tickertone tickers`: the companies whose names are matched."""

import click

from tickertone.cli import options, output
from tickertone.errors import TickertoneError
from tickertone.settings import Settings


@click.group()
def tickers() -> None:
    """List or import the companies whose names are matched.

    \b
    Example:
      tickertone tickers list AAPL FB
    """


@tickers.command("import")
@click.argument("files", nargs=-1, required=True, metavar="FILE...")
@options.db
@options.as_json
@options.pass_settings
def import_(settings: Settings, files: tuple[str, ...], as_json: bool) -> None:
    """Add the companies in the SEC's or Nasdaq's symbol directory.

    Reads company_tickers.json, nasdaqlisted.txt and otherlisted.txt. Companies that are already
    known stay as they are. Restart running workers, and replay archives again to fill in history.

    \b
    Example:
      tickertone tickers import company_tickers.json
    """
    from tickertone.reading import expand
    from tickertone.store import open_database
    from tickertone.store.companies import load_watchlist, record_companies
    from tickertone.tickers.directory import read_directory
    from tickertone.tickers.legal_names import new_companies

    listings = [listing for file in expand(files) for listing in read_directory(file)]
    with open_database(settings.db, write=True) as db:
        added = new_companies(listings, load_watchlist(settings, db))
        record_companies(db, added)
    if as_json:
        output.print_json({"listings": len(listings), "added": len(added)})
    else:
        click.echo(f"Added {len(added):,} companies from {len(listings):,} listings.")


@tickers.command("list")
@click.argument("symbols", nargs=-1, metavar="[SYMBOL]...")
@options.db
@options.as_json
@options.pass_settings
def list_(settings: Settings, symbols: tuple[str, ...], as_json: bool) -> None:
    """Show companies with their names, own accounts and former symbols.

    Every cashtag counts, whether or not its company is listed here.

    \b
    Example:
      tickertone tickers list AAPL FB --json
    """
    import msgspec

    from tickertone.cli.databases import open_if_any
    from tickertone.store.companies import load_watchlist

    with open_if_any(settings) as db:
        watchlist = load_watchlist(settings, db)
    wanted = [watchlist.latest(each) for each in symbols] or sorted(watchlist.companies)
    if unknown := [each for each in wanted if each not in watchlist.companies]:
        raise TickertoneError(
            f"no names are known for {output.plain(', '.join(unknown))}: "
            "add them under [companies] in tickertone.toml"
        )
    companies = {ticker: watchlist.companies[ticker] for ticker in wanted}
    if as_json:
        output.print_json(msgspec.to_builtins(companies))
        return
    rows = (
        (
            ticker,
            "; ".join(each.names),
            "; ".join(each.ambiguous_names + each.common_names),
            " ".join(each.accounts),
            "; ".join(f"{old.symbol} until {old.until}" for old in each.former),
        )
        for ticker, each in companies.items()
    )
    output.print_table(("ticker", "names", "in context", "own accounts", "formerly"), rows)
