"""Seeded records. Most are the only copy of their text, so that losing any one of them shows."""

import random
from collections import deque

from msgspec.json import encode

TICKERS = ["ACME", "BOLT", "CRUX", "DUNE", "ECHO", "FERN", "GLOW", "HALO", "IRIS", "JADE"]
WORDS = ["good", "great", "strong", "win", "bad", "weak", "loss", "worry", "today", "chart", "call"]
START, SPAN = 1_704_067_200, 60 * 86_400


def records(count, seed):
    """Posts through 60 days, with repeats, earlier copies, late posts and broken records."""
    rng = random.Random(seed)
    recent = deque(maxlen=5000)
    for number in range(count):
        tags = " ".join(f"${each}" for each in rng.sample(TICKERS, rng.choice([1, 1, 1, 2])))
        post = {
            "id": str(number),
            "created_at": START + SPAN * number // count,
            "text": f"{tags} {' '.join(rng.choices(WORDS, k=3))} {number}",
            "author": f"trader{rng.randrange(1000)}",
        }
        kind = rng.random()
        if kind < 0.002:
            yield rng.choice([encode(post)[:-9], b"\xff" + encode(post)])
            continue
        if kind < 0.03 and recent:
            post = rng.choice(recent)
        elif kind < 0.08 and recent:  # May be earlier than the stored copy, and so replace it.
            copied = rng.choice(recent)
            post["text"] = f"RT @{copied['author']}: {copied['text']}"
            post["created_at"] = copied["created_at"] + rng.randint(-7200, 7200)
        elif kind < 0.13:
            post["created_at"] -= rng.randrange(30 * 86_400)
        recent.append(post)
        yield encode(post)


def extra_records(numbers, author="extra", at=START + SPAN // 2):
    """Posts that copy no other, for a fault that needs more than those in flight."""
    for number in numbers:
        text = f"${TICKERS[number % len(TICKERS)]} {WORDS[number % len(WORDS)]} extra {number}"
        post = {"id": f"x{number}", "created_at": at + number, "text": text, "author": author}
        yield encode(post | {"news": number % 3 == 0})
