"""Measure and calibrate a student on the texts that were held out from it and from its teacher."""

from collections.abc import Iterator

import numpy as np
import polars as pl

from tickertone.scorers.evaluation import calibration_error, compare
from tickertone.scorers.probabilities import normalised
from tickertone.scorers.tone import Tone
from training.tone.corpus import LEFT_OUT

TEMPERATURES = np.arange(50, 201) / 100


def temperature(scorer: Tone, labelled: pl.DataFrame) -> float:
    """Find the divisor of the logits that makes the held-out labels likeliest."""
    rows = labelled.filter("held_out")
    probabilities = _among_labels(scorer, rows)
    right = np.arange(rows.height), rows["label"].to_numpy() + 1
    fits = [np.log(normalised(probabilities ** (1 / each))[right]).sum() for each in TEMPERATURES]
    return float(TEMPERATURES[np.argmax(fits)])


def report(scorer: Tone, labelled: pl.DataFrame) -> Iterator[str]:
    """Describe each source. For one with two classes, accuracy is that of the sign."""
    held_out = labelled.filter("held_out")
    parts = {name: rows for (name,), rows in held_out.group_by("set", maintain_order=True)}
    seen = labelled.filter(~pl.col("held_out"))["target"].drop_nulls().implode()
    parts[f"{LEFT_OUT}, unseen tickers"] = parts[LEFT_OUT].filter(~pl.col("target").is_in(seen))
    for name, rows in parts.items():
        probabilities = _among_labels(scorer, rows)
        result = compare(name, rows["label"], pl.Series(probabilities.argmax(1) - 1))
        yield (
            f"{name}: accuracy {100 * result.accuracy:.1f}, macro-F1 {100 * result.f1:.1f}, "
            f"calibration error {100 * calibration_error(rows['label'], probabilities):.1f} "
            f"on {rows.height:,} rows"
        )


def _among_labels(scorer: Tone, rows: pl.DataFrame) -> np.ndarray:
    """Return the probabilities, given that a row of a two-class source is not neutral."""
    probabilities = scorer.probabilities(rows) + 1e-9
    probabilities[rows["sign_only"].to_numpy(), 1] = 0
    return normalised(probabilities)
