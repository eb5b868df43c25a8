"""`make bench`: time tickertone beside its peers, and end with one JSON line of the ratios."""

import json
import os

import click

from benchmarks import publish, replay, stream
from tests.support.data import CACHE
from tests.support.databases import Postgres
from tickertone.scorers.bing import word_list
from tickertone.tickers import bundled_companies
from tickertone.tickers.symbols import RUN_TOGETHER

PARTS = {
    "dense": replay.dense,
    "firehose": replay.firehose,
    "inputs": replay.other_inputs,
    "scaling": replay.scaling,
    "stream": stream.streaming,
    "publish": lambda server, posts, runs: publish.publishing(2 * posts, runs),
    "start": lambda server, posts, runs: replay.start_up(runs),
}


def share_lists_with_peers():
    positive, negative, companies = (
        word_list("positive"),
        word_list("negative"),
        bundled_companies(),
    )
    lists = {
        "lexicon": {word: (word in positive) - (word in negative) for word in positive | negative},
        "renames": RUN_TOGETHER
        | {old.symbol: ticker for ticker, c in companies.items() for old in c.former},
        "accounts": [
            f"{ticker} {a.lower()}" for ticker, c in companies.items() for a in c.accounts
        ],
    }
    CACHE.mkdir(parents=True, exist_ok=True)
    (CACHE / "peer-lists.json").write_text(json.dumps(lists))
    os.environ["PEER_LISTS"] = str(CACHE / "peer-lists.json")


@click.command()
@click.argument("parts", nargs=-1, type=click.Choice(list(PARTS)))
@click.option("--posts", default=1_000_000, show_default=True)
@click.option("--runs", default=3, show_default=True)
def main(parts, posts, runs):
    """Run PARTS, or all of them."""
    share_lists_with_peers()
    ratios = {}
    with Postgres(shared_buffers="1GB", max_wal_size="8GB") as server:
        for part in parts or PARTS:
            ratios |= PARTS[part](server, posts, runs)
    print(json.dumps({name: round(ratio, 2) for name, ratio in ratios.items()}))


if __name__ == "__main__":
    main()
