"""Score texts, store posts and prices, and read the relations back.

Each function imports its own machinery, so that reading signals does not wait for the readers.
"""

import os
import warnings
from collections.abc import Callable, Iterable
from dataclasses import asdict
from datetime import date
from typing import Any

import msgspec
import polars as pl

from tickertone.api.arguments import (
    READING,
    Day,
    Names,
    Source,
    as_day,
    as_names,
    as_settings,
    as_tickers,
)
from tickertone.errors import TickertoneError
from tickertone.scorers.base import LABELS
from tickertone.store import open_database
from tickertone.store.companies import load_watchlist
from tickertone.store.history import moment
from tickertone.store.relations import check_selection, read_relation

type Data = Any
"""A Polars or pandas frame, a list, a path or a list of paths."""

PIPELINE = ("tickers", "scorers", "cashtags_only", "max_cashtags", "resolutions", "baseline_days")


def score(
    data: Data, scorer: Names = (), *, settings: Source = None, **options: Any
) -> pl.DataFrame:
    """Return the rows of `data` with a `score` and a `label`, and a `detail` if the scorer has one.

    A row has a `text`, and may have a `target`. A string is a path, and a list of strings is texts.
    A frame or list keeps all its rows in order, with nulls where one could not be scored. With
    several scorers, each also has columns such as `score_tone`.
    """
    from tickertone.scorers.output import score_rows

    options |= {"scorers": scorer} if scorer else {}
    chosen = as_settings(settings, ("scorers", "text_field", "encoding"), **options)
    data = list(data) if _is_list(data) else data
    paths = _paths(data, lambda entry: isinstance(entry, os.PathLike))
    frame = None if paths else _frame(data)
    faults, fields, parts = list[str](), list[object](), list[pl.DataFrame]()
    inputs = paths if frame is None else [frame.iter_rows(named=True)]
    for rows, results in score_rows(inputs, chosen, load_watchlist(chosen), faults.append):
        positions = pl.Series([row.line - 1 for row in rows], dtype=pl.Int64)
        parts.append(_score_columns(results).with_columns(_position=positions))
        if paths:
            fields += msgspec.json.decode(msgspec.json.encode([row.fields for row in rows]))
    if faults and not parts:
        raise TickertoneError(faults[0])
    if faults:
        warnings.warn(f"{len(faults):,} not scored. The first: {faults[0]}", stacklevel=2)
    empty = pl.DataFrame(schema={"score": pl.Float64, "label": pl.String, "_position": pl.Int64})
    scores = pl.concat(parts or [empty], how="diagonal_relaxed")
    if frame is None:
        return _frame(fields).with_columns(scores.drop("_position"))
    every_row = pl.int_range(frame.height, eager=True).to_frame("_position")
    scores = every_row.join(scores.unique("_position"), "_position", "left", maintain_order="left")
    return frame.with_columns(scores.drop("_position"))


def replay(
    data: Data, db: Source = None, *, jobs: int | None = None, **options: Any
) -> dict[str, object]:
    """Store posts, and return how many were `read`, `kept` and `dropped`, and their `mentions`.

    The options are the flags of `tickertone replay`. If any input is refused, the rest is stored
    and the refusals are then raised.
    """
    from tickertone.alerts import alert_jobs
    from tickertone.feeds.files import erase_spooled
    from tickertone.ingest import Ingest
    from tickertone.ingest.rescore import catch_up, unscored
    from tickertone.ingest.upkeep import run_to_the_end
    from tickertone.replay import replay as replay_inputs

    settings = as_settings(db, (*PIPELINE, *READING), **options)
    inputs = _inputs(data)
    with Ingest(settings) as ingest:
        run = replay_inputs(inputs, ingest, jobs)
        catch_up(ingest)
        erase_spooled(ingest)
        run_to_the_end(alert_jobs(ingest))
        for name, count in unscored(ingest).items():
            warnings.warn(f"{name} left {count:,} mentions unscored", stacklevel=2)
    if run.problems:
        raise TickertoneError("\n".join(f"{each.origin}: {each.message}" for each in run.problems))
    if run.set_aside:
        warnings.warn(
            f"Set aside {run.set_aside:,}. The first: {run.first_set_aside}", stacklevel=2
        )
    return run.summary.as_dict()


def import_prices(
    data: Data, db: Source = None, *, ticker: str | None = None, **options: Any
) -> pl.DataFrame:
    """Store daily prices, and return each ticker's `days`, `first_day`, `last_day` and `notes`.

    `ticker` names data that has no column for it. If any input is refused, the rest is stored
    and the refusals are then raised.
    """
    from tickertone.prices.files import import_files
    from tickertone.prices.ledger import Ledger

    settings = as_settings(db, ("date_order", "encoding"), **options)
    inputs = _inputs(data)
    with open_database(settings.db, write=True) as database:
        outcomes = list(import_files(Ledger(database, settings), inputs, ticker, settings.reading))
    if errors := [f"{each.origin}: {each.error}" for each in outcomes if each.error]:
        raise TickertoneError("\n".join(errors))
    return pl.DataFrame(map(asdict, outcomes), infer_schema_length=None).drop("error")


def read(
    relation: str,
    db: Source = None,
    *,
    tickers: Names = (),
    scorers: Names = (),
    scorer: Names = (),
    resolution: str | None = None,
    channel: str | None = None,
    since: Day = None,
    until: Day = None,
    as_of: date | str | None = None,
) -> pl.DataFrame:
    """Return the rows that `tickertone export` would write, in key order."""
    settings = as_settings(db)
    with open_database(settings.db) as database:
        filters = {
            "tickers": as_tickers(tickers, settings, database),
            "scorers": as_names(scorers, scorer),
            "resolution": resolution,
            "channel": channel,
            "since": as_day(since),
            "until": as_day(until),
            "as_of": moment(as_of),
        }
        check_selection(database, relation, **filters)
        return read_relation(database, relation, **filters)


def _score_columns(results: dict[str, pl.DataFrame]) -> pl.DataFrame:
    label = pl.col("label").replace_strict(LABELS, return_dtype=pl.String)
    named = {name: result.with_columns(label) for name, result in results.items()}
    columns = next(iter(named.values()))
    for name, result in named.items() if len(named) > 1 else ():
        columns = columns.hstack(result.select(pl.all().name.suffix(f"_{name}")))
    return columns


def _is_list(data: Data) -> bool:
    """Whether `data` is a list, or a column of a frame, an array or any other run of entries."""
    is_single = isinstance(data, str | bytes | dict | pl.LazyFrame) or hasattr(data, "columns")
    return isinstance(data, Iterable) and not is_single


def _paths(data: Data, is_path: Callable[[object], bool]) -> list[Any]:
    """Return `data` as a list of paths if it is one path or a list of them, and else nothing."""
    if isinstance(data, str | os.PathLike):
        return [data]
    return list(data) if isinstance(data, list | tuple) and all(map(is_path, data)) else []


def _inputs(data: Data) -> list[Any]:
    """Posts and prices need more than a text, so a string in a list is a path unless it is JSON."""
    from tickertone.reading import expand

    def is_path(entry: object) -> bool:
        return isinstance(entry, str | os.PathLike) and not str(entry).lstrip().startswith("{")

    return expand(_paths(data, is_path) or [data])


def _frame(data: Data) -> pl.DataFrame:
    if isinstance(data, pl.DataFrame | pl.LazyFrame):
        return data.lazy().collect()
    if isinstance(data, list):
        rows = [each if isinstance(each, dict) else {"text": _text(each)} for each in data]
        return pl.DataFrame(rows, strict=False, infer_schema_length=None)
    if not hasattr(data, "columns"):
        raise TickertoneError(f"give a path, a data frame or a list, not {type(data).__name__}")
    # Polars needs pyarrow to convert pandas' strings by itself.
    columns = data.astype(object).where(data.notna(), None).to_dict("list")
    return pl.DataFrame({str(name): values for name, values in columns.items()}, strict=False)


def _text(entry: object) -> str | None:
    """pandas marks a missing text with NaN."""
    return entry if isinstance(entry, str) else None
