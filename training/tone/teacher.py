"""An encoder fine-tuned on the tone of whole posts. The student learns from what it says."""

from collections.abc import Iterator

import polars as pl
import torch
from torch import Tensor
from torch.nn import functional as F
from transformers import AutoModel, AutoTokenizer

BASE = "FacebookAI/roberta-base"
FROZEN_LAYERS = 4
LAYERS = 10
"""The layers above these serve the task that the encoder was pretrained for."""
BATCH = 32
RATE = 7e-5
MOST_PIECES = 48


class Teacher(torch.nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.tokenizer = AutoTokenizer.from_pretrained(BASE)
        self.encoder = AutoModel.from_pretrained(
            BASE,
            num_hidden_layers=LAYERS,
            add_pooling_layer=False,
            hidden_dropout_prob=0.0,  # Drawing the masks would take a third of the time.
            attention_probs_dropout_prob=0.0,
        )
        self.encoder.embeddings.requires_grad_(False)
        self.encoder.encoder.layer[:FROZEN_LAYERS].requires_grad_(False)
        self.head = torch.nn.Linear(self.encoder.config.hidden_size, 3)

    def forward(self, pieces: Tensor) -> Tensor:
        with torch.autocast("cpu", torch.bfloat16):
            states = self.encoder(pieces).last_hidden_state
        logits: Tensor = self.head(states.float().mean(1))
        return logits

    def fit(self, epochs: list[pl.DataFrame]) -> None:
        """Learn the `label` of each `text`."""
        steps = [
            (pieces, torch.tensor(rows["label"].to_numpy())[at] + 1)
            for rows in epochs
            for at, pieces in self._batches(rows["text"], BATCH)
        ]
        learnt = [values for values in self.parameters() if values.requires_grad]
        optimiser = torch.optim.AdamW(learnt, fused=True)
        for step, (pieces, labels) in enumerate(steps, 1):
            share = step / len(steps)
            optimiser.param_groups[0]["lr"] = RATE * min(share * 15, 1.02 - share)
            loss = F.cross_entropy(self(pieces), labels, reduction="sum", label_smoothing=0.03)
            optimiser.zero_grad()
            (loss / BATCH).backward()
            optimiser.step()
            if step % 25 == 0:
                print(f"teacher: step {step} of {len(steps)}, loss {loss / len(labels):.2f}")

    @torch.inference_mode()
    def judge(self, texts: pl.Series) -> Tensor:
        """The probabilities of negative, neutral and positive."""
        self.encoder.to(torch.bfloat16)
        probabilities = torch.empty(len(texts), 3)
        for at, pieces in self._batches(texts, 2 * BATCH):
            probabilities[at] = self(pieces).softmax(1)
        return probabilities

    def _batches(self, texts: pl.Series, size: int) -> Iterator[tuple[Tensor, Tensor]]:
        """Texts of one length at a time, so without padding, in random order."""
        plain = texts.str.replace_all(r"https?://\S*|(RT )?@\w+:?|#", "")
        plain = plain.str.replace_all(r"\$[A-Za-z][A-Za-z.]*\b", "XYZ").str.replace_all(r"\s+", " ")
        pieces = self.tokenizer(
            (" " + plain.str.strip_chars()).to_list(), truncation=True, max_length=MOST_PIECES
        )["input_ids"]
        lengths = torch.tensor([len(each) for each in pieces])
        order = torch.randperm(len(pieces))
        blocks = [
            block
            for each in lengths.unique()
            for block in order[lengths[order] == each].split(size)
        ]
        for index in torch.randperm(len(blocks)):
            yield blocks[index], torch.tensor([pieces[row] for row in blocks[index]])
