"""The network of `tickertone.scorers.tone.network` in torch, and its export as whole numbers."""

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional as F

from tickertone.scorers.tone.features import NO_TARGET, REACH, SCOPES
from tickertone.scorers.tone.network import LIMIT, UNIT, WEIGHT_STEPS
from tickertone.scorers.tone.vocabulary import SHAPES


class Student(nn.Module):
    """A word's vector is a projection of what is `known` of it, plus a correction of its own."""

    def __init__(self, known: Tensor, width: int = 128, channels: int = 64) -> None:
        super().__init__()
        self.known = known
        self.project = nn.Linear(known.shape[1], width)
        self.own = nn.Embedding.from_pretrained(torch.zeros(len(known), width), False, sparse=True)
        self.places = nn.Parameter(torch.randn(NO_TARGET + 1, 1, 1, 1, channels) * 0.02)
        self.scopes = nn.Parameter(torch.randn(3, SCOPES, 1, 1, channels) * 0.02)
        self.shapes = nn.Parameter(torch.randn(SHAPES, 1, channels) * 0.02)
        self.kinds = nn.Parameter(torch.zeros(2, channels))
        self.window = nn.Linear(3 * width, channels, bias=False)
        self.value = nn.Linear(channels, channels)
        self.gate = nn.Linear(channels, channels)
        self.hidden = nn.Linear(channels, 2 * channels)
        self.output = nn.Linear(2 * channels, 3)

    def forward(self, words: Tensor, marks: Tensor) -> Tensor:
        """Inputs are (step, passage), padded with -1."""
        real = (words >= 0)[..., None]
        distinct, index = words.clamp(min=0).unique(return_inverse=True)
        known = self._drop(self.known[distinct], 0.1, 1, self.known.shape[1])
        vectors = self.project(known) + self._drop(self.own(distinct), 0.5, len(distinct), 1)
        tokens = F.embedding(index, vectors)
        tokens = F.pad(self._drop(tokens, 0.25, *tokens.shape[1:]) * real, (0, 0, 0, 0, 1, 1))
        windows = torch.cat([tokens[:-2], tokens[1:-1], tokens[2:]], 2)
        phrases = _activate(self.window(windows) + F.embedding(marks, self._marks()))

        layers = self._layers()
        gates = F.hardtanh(F.linear(phrases, *layers["gate"]), 0, 1)
        values = F.linear(phrases, *layers["value"]) * real
        pooled = _activate(((phrases + _carry(values, gates)) * real).max(0).values)
        hidden = _activate(self.hidden(self._drop(pooled, 0.1, *pooled.shape)))
        logits: Tensor = self.output(hidden)
        return logits

    def _marks(self) -> Tensor:
        """A scope means one thing before the target and another after it."""
        sides = (torch.arange(NO_TARGET + 1) - REACH).sign() + 1
        return 3 * (self.places + self.scopes[sides] + self.shapes + self.kinds).flatten(0, 3)

    def _layers(self) -> dict[str, tuple[Tensor, Tensor]]:
        """Weights and biases. Gates start mostly open and move slowly; values move fast."""
        return {
            "value": (2 * self.value.weight, 2 * self.value.bias),
            "gate": (self.gate.weight / 5, self.gate.bias / 5 + 0.7),
            "hidden": (self.hidden.weight, self.hidden.bias),
            "output": (self.output.weight, self.output.bias),
        }

    def _drop(self, values: Tensor, rate: float, *shape: int) -> Tensor:
        return values * F.dropout(torch.ones(shape), rate) if self.training else values

    @torch.no_grad()
    def export(self) -> dict[str, np.ndarray]:
        arrays = {
            name: _whole(torch.column_stack([weights, bias * UNIT]) * WEIGHT_STEPS, np.int16)
            for name, (weights, bias) in self._layers().items()
        }
        return arrays | {
            "words": _whole((self.project(self.known) + self.own.weight) * UNIT, np.int8),
            "window": _whole(self.window.weight.T.unflatten(0, (3, -1)) * WEIGHT_STEPS, np.int16),
            "marks": _whole(self._marks() * UNIT, np.int16),
        }


def _activate(values: Tensor) -> Tensor:
    return F.hardtanh(values, 0, LIMIT / UNIT)


def _carry(values: Tensor, gates: Tensor) -> Tensor:
    def turn(steps: Tensor) -> Tensor:
        forwards, backwards = steps.chunk(2, 2)
        return torch.cat([forwards, backwards.flip(0)], 2)

    carried = [torch.zeros_like(values[0])]
    for value, gate in zip(turn(values).unbind(), turn(gates).unbind(), strict=True):
        carried.append(torch.lerp(value, carried[-1], gate))
    return turn(torch.stack(carried[1:]))


def _whole(values: Tensor, kind: type[np.integer]) -> np.ndarray:
    return values.round().clamp(np.iinfo(kind).min, np.iinfo(kind).max).numpy().astype(kind, "C")
