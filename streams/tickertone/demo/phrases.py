"""What the generated posts say."""

import math
from random import Random

GOOD = [
    "{} posts strong results and raises its outlook",
    "Impressive quarter from {}, margins are improving",
    "{} wins a big contract 🚀",
    "Love the new product from {}",
    "Analysts upgrade {} on robust demand",
    "{} is a solid buy here, bullish",
    "Great momentum in {}",
    "{} gains after an excellent investor day",
]
BAD = [
    "{} misses estimates and issues a warning",
    "Weak guidance from {}, losses are growing",
    "{} hit by an outage, customers are angry",
    "Terrible quarter for {} 📉",
    "Regulators fine {} over faulty products",
    "{} looks overpriced, bearish",
    "More delays and debt worries at {}",
    "{} falls on a disappointing update",
]
PLAIN = [
    "Watching {} into the close",
    "{} reports next month",
    "Anyone holding {}?",
    "{} presents at a conference this week",
    "New filing from {}",
    "Chart of {} this morning",
]
ASIDES = ["Level to watch: {}.", "My target is {}.", "Entry was {}.", "{} calls are active."]


def phrase(random: Random, subject: str, mood: float) -> str:
    pool = random.choices([GOOD, BAD, PLAIN], [math.exp(mood), math.exp(-mood), 1.5])[0]
    aside = random.choice(ASIDES).format(random.randrange(40, 400) / 2)
    said = random.choice(pool).format(subject)
    return f"{said}{'.' if said[-1].isalnum() else ''} {aside}"
