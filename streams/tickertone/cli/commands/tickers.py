"""`tickertone tickers`: the companies whose names are matched."""

import click

from tickertone.cli import options, output
from tickertone.errors import TickertoneError
from tickertone.settings import Settings


@click.group()
def tickers() -> None:
    """List, import or upgrade the companies whose names are matched.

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
    """Add the companies in any table of symbols and names.

    Reads an index's constituents, the SEC's company_tickers.json, Nasdaq's nasdaqlisted.txt and the
    like. Companies that are already known stay as they are. Restart running workers, and replay
    archives again to fill in history.

    \b
    Example:
      tickertone tickers import constituents.csv
    """
    from tickertone.reading import expand
    from tickertone.store import open_database
    from tickertone.store.companies import load_watchlist, record_companies
    from tickertone.tickers.directory import new_companies, read_directory

    listings = [listing for file in expand(files) for listing in read_directory(file)]
    with open_database(settings.db, write=True) as db:
        known = load_watchlist(settings, db)
        added = new_companies(listings, known)
        record_companies(db, {**known.companies, **added})
    if as_json:
        output.print_json({"listings": len(listings), "added": len(added)})
    else:
        click.echo(f"Added {len(added):,} companies from {len(listings):,} listings.")


@tickers.command()
@options.db
@options.as_json
@options.pass_settings
def upgrade(settings: Settings, as_json: bool) -> None:
    """Move a database to this release's companies and matching rules.

    Until then it matches as it did when it was created. Stored mentions stay as they are, so the
    volume of some tickers will step up: restart running workers, and replay archives again to fill
    in history.

    \b
    Example:
      tickertone tickers upgrade
    """
    from tickertone.store import open_database
    from tickertone.store.companies import upgrade_companies

    open_database(settings.db).close()  # A database that does not exist is refused, not created.
    with open_database(settings.db, write=True) as db:
        added, changed = upgrade_companies(db, settings)
    if as_json:
        output.print_json({"added": added, "changed": changed})
    else:
        click.echo(f"Added {added:,} companies and changed {changed:,}.")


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
    from msgspec.structs import asdict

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
        output.print_json(msgspec.to_builtins({key: asdict(c) for key, c in companies.items()}))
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
