"""Score texts with a transformer."""

import math
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

import numpy as np
import onnxruntime
import polars as pl
from numpy.typing import NDArray

from tickertone.scorers.base import Scorer
from tickertone.scorers.finbert import files, graph
from tickertone.scorers.finbert.checkpoint import read_weights
from tickertone.scorers.finbert.tokens import Splitter
from tickertone.scorers.probabilities import SIGNS, from_probabilities, normalised, softmax

MAX_TOKENS = 512  # In a piece, and in a batch of pieces: larger batches fall out of the cache.
MAX_REASONS = 32


class Classifier(Scorer):
    """A long text's probabilities are the mean over its pieces."""

    costly = True

    def __init__(self, name: str, folder: Path, threads: int) -> None:
        config = files.read_config(folder)
        self.name = name
        self.signs = _signs(config)
        self.padding = config.get("pad_token_id") or 0
        positions = config.get("max_position_embeddings", MAX_TOKENS) - graph.first_position(config)
        self.splitter = Splitter(folder, min(positions, MAX_TOKENS))
        weights = files.find_weights(folder)
        exported = weights.suffix == ".onnx"
        model = weights if exported else graph.build(config, read_weights(weights))
        self.session = _session(model, threads)
        self.version = "1-" + files.digest([*files.present(folder, files.SMALL), weights])

    def score(self, batch: pl.DataFrame) -> pl.DataFrame:
        texts = batch["text"].to_list()
        rows = {text: row for row, text in enumerate(dict.fromkeys(texts))}
        probabilities = self._probabilities(list(rows))
        return from_probabilities(probabilities[[rows[text] for text in texts]], self.signs)

    def explain(self, batch: pl.DataFrame) -> list[list[tuple[str, float]]]:
        """How far the score moves when each word, or run of words in a long text, is left out."""
        return [self._leave_out(text.split()) for text in batch["text"]]

    def _leave_out(self, words: list[str]) -> list[tuple[str, float]]:
        step = max(1, math.ceil(len(words) / MAX_REASONS))
        starts = range(0, len(words), step)
        variants = [words, *(words[:start] + words[start + step :] for start in starts)]
        whole, *without = self._probabilities(list(map(" ".join, variants))) @ self.signs
        moves = [
            (" ".join(words[start : start + step]), round(float(whole - score), 3))
            for start, score in zip(starts, without, strict=True)
        ]
        return [move for move in moves if abs(move[1]) >= 0.01]

    def _probabilities(self, texts: list[str]) -> NDArray[np.float64]:
        totals = np.zeros((len(texts), len(self.signs)))
        for group in _by_length(self.splitter.pieces(texts)):
            rows, pieces = zip(*group, strict=True)
            np.add.at(totals, list(rows), softmax(self._logits(pieces)))
        return normalised(totals)

    def _logits(self, pieces: tuple[list[int], ...]) -> NDArray[np.float64]:
        lengths = np.array([len(piece) for piece in pieces])
        mask = np.arange(lengths.max()) < lengths[:, None]
        ids = np.full(mask.shape, self.padding, np.int64)
        ids[mask] = np.concatenate(pieces)
        offered = {"input_ids": ids, "attention_mask": mask, "token_type_ids": 0 * ids}
        feed = {
            each.name: offered[each.name].astype(np.int64) for each in self.session.get_inputs()
        }
        return np.asarray(self.session.run(None, feed)[0], np.float64)


def _by_length(pieces: list[tuple[int, list[int]]]) -> Iterator[list[tuple[int, list[int]]]]:
    """Batches of pieces of much the same length, so that little work goes on padding."""
    pieces = sorted(pieces, key=lambda piece: -len(piece[1]))
    start = 0
    while start < len(pieces):
        end = start + MAX_TOKENS // len(pieces[start][1])
        yield pieces[start:end]
        start = end


def _signs(config: Mapping[str, Any]) -> list[int]:
    labels = config.get("id2label", {})
    names = [labels[str(index)] for index in range(len(labels))]
    if len(names) < 2 or any(name.lower() not in SIGNS for name in names):
        raise ValueError(
            f"its classes ({', '.join(names) or 'unnamed'}) are not sentiments: in a copy of its"
            " folder, set id2label in config.json to positive, neutral and negative"
        )
    return [SIGNS[name.lower()] for name in names]


def _session(model: Path | bytes, threads: int) -> Any:
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = threads
    options.log_severity_level = 4
    # Without this, 8-bit products overflow on x86 processors that lack VNNI.
    options.add_session_config_entry("session.x64quantprecision", "1")
    options.add_session_config_entry("session.intra_op.allow_spinning", "0")
    return onnxruntime.InferenceSession(model, options, ["CPUExecutionProvider"])
