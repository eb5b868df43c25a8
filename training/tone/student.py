"""The network of `tickertone.scorers.tone.network` in torch, and its export as whole numbers."""

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional as F

from tickertone.scorers.tone.features import NO_TARGET, REACH, SCOPES
from tickertone.scorers.tone.network import LIMIT, UNIT, WEIGHT_STEPS
from tickertone.scorers.tone.tokens import SHAPES

SILENCE = -1000
"""A mark so low that no words can lift its phrase above zero."""


class Student(nn.Module):
    """A word's vector is a projection of what is `known` of it, plus a correction of its own.

    Each reader has one channel more when it is exported, which stands in for its biases.
    """

    def __init__(self, known: Tensor, width: int = 128, channels: int = 31) -> None:
        super().__init__()
        both = 2 * channels
        self.known = known
        self.project = nn.Linear(known.shape[1], width)
        self.own = nn.Embedding.from_pretrained(torch.zeros(len(known), width), False, sparse=True)
        self.positions = nn.Parameter(torch.randn(NO_TARGET + 1, 1, 1, 1, both) * 0.02)
        self.scopes = nn.Parameter(torch.randn(3, SCOPES, 1, 1, both) * 0.02)
        self.shapes = nn.Parameter(torch.randn(SHAPES, 1, both) * 0.02)
        self.kinds = nn.Parameter(torch.zeros(2, both))
        self.window = nn.Linear(3 * width, both, bias=False)
        self.value = nn.Parameter(torch.randn(2, 1 + channels, channels) * 0.08)
        self.gate = nn.Parameter(torch.randn(2, 1 + channels, channels) * 0.08)
        self.hidden = nn.Linear(both, 128)
        self.output = nn.Linear(128, 3)

    def forward(self, words: Tensor, marks: Tensor) -> Tensor:
        """Inputs are (step, passage), padded with -1."""
        real = (words >= 0)[..., None]
        distinct, index = words.clamp(min=0).unique(return_inverse=True)
        known = self._drop(self.known[distinct], 0.1, 1, self.known.shape[1])
        vectors = self.project(known) + self._drop(self.own(distinct), 0.5, len(distinct), 1)
        tokens = F.embedding(index, vectors)
        tokens = F.pad(self._drop(tokens, 0.2, *tokens.shape[1:]) * real, (0, 0, 0, 0, 1, 1))
        windows = torch.cat([tokens[:-2], tokens[1:-1], tokens[2:]], 2)
        phrases = _activate(self.window(windows) + F.embedding(marks, self._marks())) * real

        forwards, backwards = phrases.chunk(2, 2)
        phrases, real = (
            torch.stack([forwards, backwards.flip(0)]),
            torch.stack([real, real.flip(0)]),
        )
        inputs = torch.cat([real, phrases], 3).flatten(1, 2)
        values, gates = ((inputs @ each).view_as(phrases) for each in self._recurrent())
        found = (phrases + _carry(values, F.hardtanh(gates, 0, 1))).max(1).values
        pooled = _activate(torch.hstack(found.unbind()))
        logits: Tensor = self.output(
            _activate(self.hidden(self._drop(pooled, 0.05, *pooled.shape)))
        )
        return logits

    def _marks(self) -> Tensor:
        """A scope means one thing before the target and another after it."""
        sides = (torch.arange(NO_TARGET + 1) - REACH).sign() + 1
        return 3 * (self.positions + self.scopes[sides] + self.shapes + self.kinds).flatten(0, 3)

    def _recurrent(self) -> tuple[Tensor, Tensor]:
        """Values move fast. Gates move slowly, and their biases start them mostly open."""
        biases = torch.arange(self.gate.shape[1])[:, None] == 0
        return 2 * self.value, self.gate / 4 + 0.7 * biases

    def _drop(self, values: Tensor, rate: float, *shape: int) -> Tensor:
        return values * F.dropout(torch.ones(shape), rate) if self.training else values

    @torch.no_grad()
    def export(self, temperature: float = 1.0) -> dict[str, np.ndarray]:
        vectors = self.project(self.known) + self.own.weight
        forwards, backwards = (vectors @ self.window.weight.T.unflatten(0, (3, -1))).chunk(2, 2)
        window = [F.pad(each * UNIT, (1, 0, 0, 1)) for each in (forwards, backwards.flip(0))]
        marks = [
            F.pad(F.pad(each * UNIT, (1, 0), value=UNIT), (0, 0, 0, 1), value=SILENCE)
            for each in self._marks().chunk(2, 1)
        ]
        value, gate = (F.pad(each, (1, 0)) for each in self._recurrent())
        hidden = F.pad(self.hidden.weight.unflatten(1, (2, -1)), (1, 0)).flatten(1)
        layers = {
            "value": value,
            "gate": gate,
            "hidden": torch.vstack([hidden.T, self.hidden.bias * UNIT]),
            "output": torch.vstack([self.output.weight.T, self.output.bias * UNIT]) / temperature,
        }
        arrays = {name: each * WEIGHT_STEPS for name, each in layers.items()}
        arrays |= {"window": torch.cat(window, 1), "marks": torch.cat(marks)}
        return {name: _whole(each) for name, each in arrays.items()}


def _activate(values: Tensor) -> Tensor:
    return F.hardtanh(values, 0, LIMIT / UNIT)


def _carry(values: Tensor, gates: Tensor) -> Tensor:
    carried = [torch.zeros_like(values[:, 0])]
    for value, gate in zip(values.unbind(1), gates.unbind(1), strict=True):
        carried.append(torch.lerp(value, carried[-1], gate))
    return torch.stack(carried[1:], 1)


def _whole(values: Tensor) -> np.ndarray:
    """Round to 16 bits. A value that does not fit raises an error, and is never clipped."""
    return values.round().long().numpy().astype(np.int16, "C", casting="same_value")
