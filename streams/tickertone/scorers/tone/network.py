"""The network, in arithmetic that gives the same bits in any batch and on any machine.

Activations are whole numbers up to `LIMIT` and weights are multiples of `1 / WEIGHT_STEPS`, so
every sum of products is exact in float32, in whichever order the BLAS adds. Everything else is
one IEEE operation on one element. `training/tone/student.py` is the same network, in torch.
"""

from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray
from threadpoolctl import threadpool_limits

from tickertone.scorers.tone.features import Flags, Ints

Floats = NDArray[np.float32]

UNIT = 32
"""The activation that stands for 1.0."""
LIMIT = 255
WEIGHT_STEPS = 128
LAYERS = ("window", "value", "gate", "hidden", "output")
BLOCK = 64
"""Passages at a time: few enough to stay in the cache."""


class Network:
    def __init__(self, arrays: Mapping[str, NDArray[Any]]) -> None:
        # On matrices this small, BLAS threads spend ten times the work on waiting for each other.
        threadpool_limits(1, "blas")
        self._words, self._marks = arrays["words"], arrays["marks"].astype(np.float32)
        self._weights = {name: arrays[name] / np.float32(WEIGHT_STEPS) for name in LAYERS}

    def probabilities(self, words: Ints, marks: Ints, lengths: Ints) -> NDArray[np.float64]:
        """Negative, neutral and positive, for each of the passages laid end to end."""
        starts = lengths.cumsum() - lengths
        logits = np.empty((len(lengths), 3))
        by_length = lengths.argsort()
        for first in range(0, len(lengths), BLOCK):
            block = by_length[first : first + BLOCK]
            steps = np.arange(lengths[block[-1]])[:, None]
            at = starts[block] + steps
            logits[block] = self._logits(
                words.take(at, mode="clip"), marks.take(at, mode="clip"), steps >= lengths[block]
            )
        return _softmax(logits / UNIT)

    def _logits(self, words: Ints, marks: Ints, padding: Flags) -> Floats:
        """Arrays are (step, passage, channel)."""
        tokens = self._marks.take(marks, axis=0)
        tokens += self._words.take(words, axis=0)
        tokens[padding] = 0
        edge = np.zeros_like(tokens[:1])
        tokens = np.concatenate([edge, tokens, edge])
        windows = np.concatenate([tokens[:-2], tokens[1:-1], tokens[2:]], axis=2)
        phrases = _activate(self._apply("window", windows))

        gates = self._apply("gate", phrases).clip(0, UNIT) / np.float32(UNIT)
        values = self._apply("value", phrases) * (1 - gates)
        values[padding] = 0
        phrases += _carry(values, gates)
        phrases[padding] = 0
        return self._apply("output", _activate(self._apply("hidden", _activate(phrases.max(0)))))

    def _apply(self, layer: str, inputs: Floats) -> Floats:
        """A layer's last row is its bias."""
        outputs: Floats = inputs @ self._weights[layer][:-1]
        outputs += self._weights[layer][-1]
        return outputs


def _activate(values: Floats) -> Floats:
    return np.rint(values.clip(0, LIMIT, out=values), out=values)


def _carry(values: Floats, gates: Floats) -> Floats:
    """Pass values along a passage as far as the gates allow: half forwards, half backwards."""
    half = values.shape[2] // 2
    for way in np.s_[:, :, :half], np.s_[::-1, :, half:]:
        carried, kept = values[way], gates[way]
        for step in range(1, len(values)):
            carried[step] += carried[step - 1] * kept[step]
    return values


def _softmax(logits: NDArray[np.float64]) -> NDArray[np.float64]:
    """With e^x as (1 + x / 1024)^1024, because the last bit of `exp` differs between machines."""
    powers = (1 + (logits - logits.max(1, keepdims=True)) / 1024).clip(0)
    for _ in range(10):
        powers *= powers
    shares: NDArray[np.float64] = powers / (powers[:, :1] + powers[:, 1:2] + powers[:, 2:])
    return shares
