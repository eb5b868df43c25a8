"""Score the rows of files or frames, and write them back with their scores."""

from collections.abc import Iterator, Mapping, Sequence

import msgspec
import polars as pl

from tickertone.reading import Input
from tickertone.scorers.base import LABELS
from tickertone.scorers.registry import load_scorers
from tickertone.scorers.rows import Report, Row, as_batch, read_rows
from tickertone.settings import Settings
from tickertone.tickers import Watchlist

AT_ONCE, AT_ONCE_IF_COSTLY = 10_000, 128


def score_rows(
    inputs: Sequence[Input], settings: Settings, watchlist: Watchlist, report: Report
) -> Iterator[tuple[list[Row], dict[str, pl.DataFrame]]]:
    """Yield batches of rows with each scorer's results, and report what could not be scored."""
    scorers = load_scorers(settings)
    size = AT_ONCE_IF_COSTLY if any(each.costly for each in scorers) else AT_ONCE
    for chunk in read_rows(inputs, settings.reading, report):
        for start in range(0, len(chunk), size):
            rows = chunk[start : start + size]
            batch = as_batch(rows, watchlist)
            results = {each.name: each.score(batch) for each in scorers}
            yield rows, results
            for failure in failures(rows, results):
                report(failure)


def scored_lines(rows: Sequence[Row], results: Mapping[str, pl.DataFrame]) -> bytes:
    """JSON Lines with the first scorer's result in each row, and with several, all in `scores`."""
    lines = []
    for row, *found in zip(rows, *map(_fields, results.values()), strict=True):
        line = row.fields | found[0]
        if len(found) > 1:
            line["scores"] = dict(zip(results, found, strict=True))
        lines.append(line)
    return msgspec.json.Encoder().encode_lines(lines)


def _fields(result: pl.DataFrame) -> Iterator[dict[str, object]]:
    details = result.get_column("detail", default=pl.Series([None] * result.height))
    for score, label, detail in zip(result["score"], result["label"], details, strict=True):
        fields = {"score": score, "label": LABELS.get(label)}
        yield {**fields, "detail": msgspec.Raw(detail)} if detail else fields


def failures(rows: Sequence[Row], results: Mapping[str, pl.DataFrame]) -> Iterator[str]:
    """A message for each null score."""
    for name, result in results.items():
        for at in result["score"].is_null().arg_true():
            yield f"{rows[at].origin}:{rows[at].line}: {name} gave no score"
