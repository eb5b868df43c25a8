"""The training loop."""

from collections.abc import Iterator

import polars as pl
import torch
from torch import Tensor
from torch.nn import functional as F

from tickertone.scorers.tone.features import Reader
from training.tone.student import Student

BATCH = 256
WARM_UP = 100
SIGN = 0.5


def batches(
    rows: pl.DataFrame, reader: Reader, size: int
) -> Iterator[tuple[Tensor, Tensor, Tensor]]:
    """Passages of like length in random order: their rows, words and marks."""
    read = reader.read(rows)
    lengths, owners = torch.tensor(read.lengths), torch.tensor(read.rows)
    words, marks = torch.tensor(read.words), torch.tensor(read.marks)
    starts = torch.tensor(read.starts)
    blocks = (lengths + 2 * torch.rand(len(lengths))).argsort().split(size)
    for block in (blocks[i] for i in torch.randperm(len(blocks))):
        steps = torch.arange(int(lengths[block].max()))[:, None]
        at = (starts[block] + steps).clamp(max=len(words) - 1)
        yield owners[block], words[at].where(steps < lengths[block], -1), marks[at]


def loss(logits: Tensor, goals: Tensor, signs: Tensor) -> Tensor:
    """Score the three classes, and where a row has a `sign`, positive against negative alone."""
    known = ~signs.isnan()
    leanings = (logits[:, 2] - logits[:, 0])[known]
    for_signs = F.binary_cross_entropy_with_logits(leanings, signs[known], reduction="sum")
    return F.cross_entropy(logits, goals, label_smoothing=0.03) + SIGN * for_signs / len(logits)


def fit(student: Student, epochs: list[pl.DataFrame], reader: Reader, pace: float) -> Student:
    """Learn from each epoch's rows, as `written.SCHEMA` has them."""
    dense = [values for name, values in student.named_parameters() if name != "own.weight"]
    rates = {
        torch.optim.AdamW(dense, weight_decay=0.1, fused=True): 5e-3,
        torch.optim.SparseAdam(student.own.parameters()): 6e-3,
    }
    student.train()
    steps, step = sum(rows.height for rows in epochs) / BATCH, 0
    for rows in epochs:
        goals = torch.tensor(rows["goal"].to_numpy(), dtype=torch.float32)
        signs = torch.tensor(rows["sign"].fill_null(torch.nan).to_numpy())
        for owners, words, marks in batches(rows, reader, BATCH):
            step += 1
            words[(torch.rand(words.shape) < 0.04) & (words >= 0)] = 0  # An unknown word.
            student.zero_grad()
            loss(student(words, marks), goals[owners], signs[owners]).backward()
            for optimiser, rate in rates.items():
                share = min(step / WARM_UP, max(1 - step / steps, 0.01))
                optimiser.param_groups[0]["lr"] = rate * pace * share
                optimiser.step()
    return student.eval()
