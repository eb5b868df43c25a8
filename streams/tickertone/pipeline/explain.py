"""Follow one text through the batch function."""

from datetime import datetime
from typing import Any

import orjson
import polars as pl

from tickertone.pipeline.batch import Rules, process
from tickertone.reading import decode
from tickertone.scorers.base import LABELS

REASONS = {
    "malformed": "it is not a readable post",
    "language": "its language is not English",
    "no_ticker": "it mentions no tracked ticker",
    "own_account": "its author is the company's own account",
    "stuffed": "it has more distinct cashtags than max_cashtags allows",
    "failed": "it made the pipeline fail",
}


def explain(
    text: str, author: str | None, lang: str | None, rules: Rules, now: datetime
) -> dict[str, Any]:
    """The tickers that count, why the post would be dropped if so, and each scorer's words."""
    post = {"id": "1", "created_at": now, "text": text, "author": author, "lang": lang}
    records = [orjson.dumps(post)]
    batch = process(records, str, rules, now)
    tickers = sorted(set(batch.mentions["ticker"]))
    posts = decode(records, rules.settings.reading).posts
    matches = rules.watchlist.match(posts)
    found = matches.mentions["ticker"].to_list()
    targets = pl.DataFrame({"target": tickers or found or [None]}, {"target": pl.String})
    rows = posts.select("text", tagged=matches.tagged).join(targets, how="cross")
    rows = rows.with_columns(tag="target")
    scores = [
        {
            "ticker": ticker,
            "scorer": scorer.name,
            "score": result["score"],
            "label": LABELS.get(result["label"]),
            "words": [{"word": word, "weight": weight} for word, weight in words],
            "detail": orjson.loads(result.get("detail") or "null"),
        }
        for scorer in rules.scorers
        for ticker, result, words in zip(
            rows["target"], scorer.score(rows).to_dicts(), scorer.explain(rows), strict=True
        )
    ]
    return {
        "tickers": tickers,
        "found": found,
        "dropped": next(iter(batch.dropped), None),
        "scores": scores,
    }
