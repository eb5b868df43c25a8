"""The network, in arithmetic that gives the same bits in any batch and on any machine.

Two readers go through a passage, one in each direction, and two dense layers judge what they found.
What enters a matrix product is a small whole number, times a power of two, so every sum is exact
in float32, in whichever order the BLAS adds. Everything else is one IEEE operation on one element.
`training/tone/student.py` is the same network, in torch.
"""

from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray
from threadpoolctl import threadpool_limits

from tickertone.scorers.tone.characters import Ints

Floats = NDArray[np.float32]

UNIT = 32
"""The activation that stands for 1.0."""
LIMIT = 255
"""The greatest activation."""
WEIGHT_STEPS = 256
LAYERS = ("value", "gate", "hidden", "output")
BLOCK = 160
"""Passages at a time: few enough to stay in the cache."""


class Network:
    def __init__(self, arrays: Mapping[str, NDArray[Any]]) -> None:
        # On matrices this small, BLAS threads spend most of their time waiting for each other.
        threadpool_limits(1, "blas")
        # The tables hold the rows of the forward reader, then those of the backward one.
        # `window` is what a word adds to the phrase after it, to its own and to the one before.
        self._window, self._marks = arrays["window"], arrays["marks"]
        self._values, self._gates, self._hidden, self._output = (
            arrays[name] * np.float32(1 / WEIGHT_STEPS) for name in LAYERS
        )
        self._gates /= UNIT

    def logits(self, starts: Ints, lengths: Ints, words: Ints, marks: Ints) -> NDArray[np.float64]:
        """Weigh negative, neutral and positive for each passage of `words` and their `marks`."""
        words, marks = _both_ways(words, self._window[0]), _both_ways(marks, self._marks)
        firsts = np.stack([starts, len(words) - 1 - starts - lengths])
        padding = np.array([len(words) // 2 - 1, len(words) - 1])[:, None]
        logits = np.empty((len(lengths), 3))
        by_length = lengths.argsort()
        for first in range(0, len(by_length), BLOCK):
            block = by_length[first : first + BLOCK]
            steps = np.arange(lengths[block[-1]])[:, None, None]
            at = np.where(steps < lengths[block], firsts[:, block] + steps, padding)
            logits[block] = self._judge(self._phrases(words[at], marks[at]))
        return logits / UNIT

    def _phrases(self, words: Ints, marks: Ints) -> Floats:
        """Read each token with its two neighbours, giving (step, reader, passage, channel)."""
        previous, own, following = self._window
        sums = self._marks.take(marks, axis=0)
        sums += own.take(words, axis=0)
        sums[1:] += previous.take(words[:-1], axis=0)
        sums[:-1] += following.take(words[1:], axis=0)
        phrases: Floats = sums.clip(np.int16(0), np.int16(LIMIT), out=sums).astype(np.float32)
        return phrases

    def _judge(self, phrases: Floats) -> Floats:
        """Channel 0 is 1.0 in every phrase, and stands in for the biases of values and gates."""
        values, gates = phrases @ self._values, phrases @ self._gates
        _carry(values, gates.clip(0, 1, out=gates))
        phrases += values
        pooled = np.concatenate(phrases.max(0), axis=1)
        hidden = _activate(_apply(self._hidden, _activate(pooled)))
        return _apply(self._output, hidden)


def _both_ways(ids: Ints, table: NDArray[Any]) -> Ints:
    """List each reader's rows of a table in its own order of reading, and then its padding.

    A reader's last row is padding: as a word it adds nothing, and as a mark it silences a phrase.
    """
    rows = len(table) // 2
    return np.concatenate([ids, [rows - 1], ids[::-1] + rows, [2 * rows - 1]])


def _apply(layer: Floats, inputs: Floats) -> Floats:
    """A layer's last row is its bias."""
    outputs: Floats = inputs @ layer[:-1] + layer[-1]
    return outputs


def _activate(values: Floats) -> Floats:
    activations: Floats = np.rint(values.clip(0, LIMIT))
    return activations


def _carry(values: Floats, gates: Floats) -> None:
    """Pass values on from step to step, as far as the gates allow."""
    carried = np.zeros_like(values[0])
    for value, gate in zip(values, gates, strict=True):
        gate *= carried - value
        value += gate
        carried = value


def softmax(logits: NDArray[np.float64]) -> NDArray[np.float64]:
    """Take e^x as (1 + x / 1024)^1024, because the last bit of `exp` differs between machines."""
    powers = (1 + (logits - logits.max(1, keepdims=True)) / 1024).clip(0)
    for _ in range(10):
        powers *= powers
    shares: NDArray[np.float64] = powers / (powers[:, :1] + powers[:, 1:2] + powers[:, 2:])
    return shares
