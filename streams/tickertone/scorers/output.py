"""Write rows back with their scores."""

from collections.abc import Iterator, Mapping, Sequence

import msgspec
import polars as pl

from tickertone.scorers.base import LABELS
from tickertone.scorers.rows import Row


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
