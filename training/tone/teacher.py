"""An encoder fine-tuned on the tone of whole posts. The student learns from what it says."""

import re
from collections.abc import Iterator
from random import Random

import polars as pl
import torch
from torch import Tensor
from torch.nn import functional as F
from transformers import AutoModel, AutoTokenizer

from training.tone import written

BASE = "FacebookAI/roberta-base"
FROZEN_LAYERS = 4
LAYERS = 10
"""The layers above these serve the task that the encoder was pretrained for."""
BATCH = 32
RATE = 7e-5
MOST_PIECES = 48
MOST_PER_TICKER = 2500
REWRITES = (
    (r"https?://\S*|(RT )?@\w+:?|#|\ufe0f", ""),
    (r"\$[A-Za-z][A-Za-z.]*\b(\s+\$[A-Za-z][A-Za-z.]*\b)*", "XYZ"),
    (r"[’‘]", "'"),
    (r"([^\w.])\1+", r"\1"),
    (r"(\D)\1{3,}", r"\1\1\1"),
)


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
            attn_implementation="eager",
        )
        for frozen in self.encoder.embeddings, self.encoder.encoder.layer[:FROZEN_LAYERS]:
            frozen.requires_grad_(False).to(torch.bfloat16)
        self.head = torch.nn.Linear(self.encoder.config.hidden_size, 3)

    def forward(self, pieces: Tensor) -> Tensor:
        """Return each text's mean hidden state, which `head` turns into three logits."""
        with torch.autocast("cpu", torch.bfloat16):
            states: Tensor = self.encoder(pieces).last_hidden_state
        return states.float().mean(1)

    def fit(self, epochs: list[pl.DataFrame]) -> None:
        """Learn the `label` of each `text`. A `sign_only` row says nothing about neutrality."""
        steps = [
            (pieces, rows[at.numpy()])
            for rows in epochs
            for at, pieces in self._batches(rows["text"], BATCH)
        ]
        learnt = [values for values in self.parameters() if values.requires_grad]
        optimiser = torch.optim.AdamW(learnt, fused=True)
        for step, (pieces, rows) in enumerate(steps, 1):
            share = step / len(steps)
            optimiser.param_groups[0]["lr"] = RATE * min(share * 15, 1.02 - share)
            logits = self.head(self(pieces))
            logits[torch.tensor(rows["sign_only"].to_list()), 1] = -torch.inf
            labels = torch.tensor(rows["label"].to_list()) + 1
            loss = F.cross_entropy(logits, labels, reduction="sum")
            optimiser.zero_grad()
            (loss / BATCH).backward()
            optimiser.step()
            if step % 25 == 0:
                print(f"teacher: step {step} of {len(steps)}, loss {loss / len(labels):.2f}")

    @torch.inference_mode()
    def states(self, texts: pl.Series) -> Tensor:
        self.encoder.to(torch.bfloat16)
        states = torch.empty(len(texts), self.head.in_features)
        for at, pieces in self._batches(texts, 2 * BATCH):
            states[at] = self(pieces)
        return states

    @torch.inference_mode()
    def judge(self, texts: pl.Series) -> Tensor:
        """Return the probabilities of negative, neutral and positive."""
        probabilities: Tensor = self.head(self.states(texts)).softmax(1)
        return probabilities

    def _batches(self, texts: pl.Series, size: int) -> Iterator[tuple[Tensor, Tensor]]:
        """Yield texts of one length at a time, so without padding, in random order."""
        plain = [_plain(text) for text in texts]
        pieces = self.tokenizer(plain, truncation=True, max_length=MOST_PIECES)["input_ids"]
        lengths = torch.tensor([len(each) for each in pieces])
        order = torch.randperm(len(pieces))
        groups = (order[lengths[order] == each] for each in lengths.unique())
        blocks = [block for group in groups for block in group.chunk(-(-len(group) // size))]
        for index in torch.randperm(len(blocks)):
            yield blocks[index], torch.tensor([pieces[row] for row in blocks[index]])


def teach(labelled: pl.DataFrame) -> Teacher:
    """Fine-tune on the texts whose label is for the whole of them, and never on a held-out one."""
    posts = labelled.filter(~pl.col("set").is_in(["sentfin", "finentity"]), ~pl.col("held_out"))
    rank = pl.col("key").rank("ordinal").over("target")
    posts = posts.filter(~pl.col("sign_only") | (rank <= MOST_PER_TICKER))
    random = Random(0)
    ours = [
        (written.fill(each.text, random), each.labels[0], False)
        for each in written.templates("sentences.txt") + written.templates("voices.txt")
        if len(each.labels) == 1
    ]
    columns = ["text", "label", "sign_only"]
    rows = pl.concat([posts.select(columns), pl.DataFrame(ours, columns, orient="row")])
    torch.manual_seed(0)
    teacher = Teacher()
    teacher.fit([posts.filter(pl.col("set").is_in(["tfns", "stocknet"])), rows])
    return teacher


def _plain(text: str) -> str:
    """Drop what costs the encoder time and tells it little, such as links and shouting."""
    for pattern, replacement in REWRITES:
        text = re.sub(pattern, replacement, text)
    if sum(map(str.isupper, text)) > len(text) / 2:
        text = text.lower().replace("xyz", "XYZ")
    return " " + " ".join(text.split())
