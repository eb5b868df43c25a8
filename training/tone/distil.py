"""Labels for unlabelled text, from the teacher."""

from random import Random

import polars as pl
import torch

from training.tone import written
from training.tone.teacher import Teacher

EPOCHS = 3
POSTS, HEADLINES, SPLICES = 9000, 4000, 12000


def teach(labelled: pl.DataFrame) -> Teacher:
    """Fine-tune on the texts whose label is for the whole of them."""
    posts = labelled.filter(pl.col("set").is_in(["tfns", "stocknet"]), ~pl.col("held_out"))
    random = Random(0)
    ours = [
        (written.fill(each.text, random), each.labels[0])
        for each in written.templates("sentences.txt") + written.templates("voices.txt")
        if len(each.labels) == 1
    ]
    rows = pl.DataFrame(ours, ["text", "label"], orient="row")
    torch.manual_seed(0)
    teacher = Teacher()
    teacher.fit([pl.concat([posts.select("text", "label"), rows])] * EPOCHS)
    return teacher


def unlabelled(labelled: pl.DataFrame, tweets: pl.DataFrame) -> pl.Series:
    """Tweets, headlines, and new headlines spliced from two. None draws on a held-out text."""
    wording = pl.col("text").str.to_lowercase().str.replace_all(r"http\S+|[$@]\w+|^rt |[^a-z]", "")
    posts = (
        pl.concat([labelled.select("text", new=False), tweets.select("text", new=True)])
        .unique(wording.str.head(40), keep="first", maintain_order=True)
        .filter("new", pl.col("text").str.count_matches("$", literal=True) <= 3)
    )
    known = labelled.filter(~pl.col("held_out"))
    news = known.filter(set="tfns")["text"].str.replace_all(r"http\S+", "").str.split(" ").to_list()
    headlines = known.filter(set="sentfin")["text"].unique(maintain_order=True).to_list()
    random = Random(0)
    return pl.Series(
        "text",
        [
            *random.sample(posts["text"].to_list(), POSTS),
            *random.sample(headlines, HEADLINES),
            *(_splice(*random.sample(news, 2), random) for _ in range(SPLICES)),
        ],
    )


def _splice(first: list[str], second: list[str], random: Random) -> str:
    start, end = first[: random.randint(2, 8)], second[random.randint(1, 5) :][:8]
    return " ".join(start + end)
