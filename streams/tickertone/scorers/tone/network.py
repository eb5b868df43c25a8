"""The network, in arithmetic that gives the same bits in any batch and on any machine.

What enters a matrix product is a small whole number, times a power of two, so every sum is exact
in float32, in whichever order the BLAS adds. Everything else is one IEEE operation on one element.
`training/tone/student.py` is the same network, in torch.
"""

from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray
from threadpoolctl import threadpool_limits

from tickertone.scorers.tone.features import Flags, Ints, Passages

Floats = NDArray[np.float32]

UNIT = 32
"""The activation that stands for 1.0."""
LIMIT = 255
"""The greatest activation."""
WEIGHT_STEPS = 256
LAYERS = ("value", "gate", "hidden", "output")
BLOCK = 96
"""Passages at a time: few enough to stay in the cache."""


class Network:
    def __init__(self, arrays: Mapping[str, NDArray[Any]]) -> None:
        # On matrices this small, BLAS threads spend most of their time waiting for each other.
        threadpool_limits(1, "blas")
        step = np.float32(1 / WEIGHT_STEPS)
        # What each word adds to the phrase after it, its own and the one before; padding adds 0.
        words = np.pad(arrays["words"], ((0, 1), (0, 0))).astype(np.float32)
        self._window = [np.rint(words @ each).astype(np.int16) for each in arrays["window"] * step]
        self._marks = arrays["marks"]
        self._layers = {name: arrays[name] * step for name in LAYERS}
        self._layers["gate"] /= UNIT

    def probabilities(self, read: Passages) -> NDArray[np.float64]:
        """Negative, neutral and positive, for each passage."""
        logits = np.empty((len(read.lengths), 3))
        by_length = read.lengths.argsort()
        for first in range(0, len(by_length), BLOCK):
            block = by_length[first : first + BLOCK]
            steps = np.arange(read.lengths[block[-1]])[:, None]
            at, padding = read.starts[block] + steps, steps >= read.lengths[block]
            words, marks = read.words.take(at, mode="clip"), read.marks.take(at, mode="clip")
            words[padding] = -1
            logits[block] = self._judge(self._phrases(words, marks), padding).T
        return _softmax(logits / UNIT)

    def _phrases(self, words: Ints, marks: Ints) -> Floats:
        """Each token with its two neighbours, from (step, passage) to (step, channel, passage)."""
        previous, own, following = self._window
        sums = self._marks.take(marks, axis=0)
        sums += own.take(words, axis=0)
        sums[1:] += previous.take(words[:-1], axis=0)
        sums[:-1] += following.take(words[1:], axis=0)
        phrases: Floats = sums.clip(0, LIMIT, out=sums).swapaxes(1, 2).astype(np.float32, "C")
        return phrases

    def _judge(self, phrases: Floats, padding: Flags) -> Floats:
        values, gates = self._apply("value", phrases), self._apply("gate", phrases)
        values.swapaxes(1, 2)[padding] = 0
        phrases += _carry(values, gates.clip(0, 1, out=gates))
        phrases.swapaxes(1, 2)[padding] = 0
        return self._apply("output", _activate(self._apply("hidden", _activate(phrases.max(0)))))

    def _apply(self, layer: str, inputs: Floats) -> Floats:
        """A layer's last column is its bias."""
        outputs: Floats = self._layers[layer][:, :-1] @ inputs
        outputs += self._layers[layer][:, -1:]
        return outputs


def _activate(values: Floats) -> Floats:
    activations: Floats = np.rint(values.clip(0, LIMIT))
    return activations


def _carry(values: Floats, gates: Floats) -> Floats:
    """Pass values along a passage as far as the gates allow: half forwards, half backwards."""
    half = values.shape[1] // 2
    for way in np.s_[:, :half], np.s_[::-1, half:]:
        carried = np.zeros_like(values[way][0])
        for value, gate in zip(values[way], gates[way], strict=True):
            gate *= carried - value
            value += gate
            carried = value
    return values


def _softmax(logits: NDArray[np.float64]) -> NDArray[np.float64]:
    """With e^x as (1 + x / 1024)^1024, because the last bit of `exp` differs between machines."""
    powers = (1 + (logits - logits.max(1, keepdims=True)) / 1024).clip(0)
    for _ in range(10):
        powers *= powers
    shares: NDArray[np.float64] = powers / (powers[:, :1] + powers[:, 1:2] + powers[:, 2:])
    return shares
