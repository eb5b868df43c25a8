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
GOOD_NEWS = [
    "{} beats estimates as revenue rises a strong {}%",
    "{} lifts its dividend by {}% after a successful year",
    "{} shares gain {}% on an upbeat forecast",
]
BAD_NEWS = [
    "{} warns of a loss as sales fall {}%",
    "{} to cut {}% of its staff amid weak demand",
    "{} shares sink {}% after a lawsuit",
]
PLAIN_NEWS = [
    "{} schedules a shareholder meeting for June {}",
    "{} to present at an industry event on May {}",
]


def phrase(random: Random, subject: str, mood: float) -> str:
    """Write a social post, which is likelier to be cheerful the higher the `mood`."""
    said = _template(random, mood, GOOD, BAD, PLAIN).format(subject)
    aside = random.choice(ASIDES).format(random.randrange(40, 400) / 2)
    return f"{said}{'.' if said[-1].isalnum() else ''} {aside}"


def headline(random: Random, name: str, mood: float) -> str:
    template = _template(random, mood, GOOD_NEWS, BAD_NEWS, PLAIN_NEWS)
    return template.format(name, random.randrange(2, 29))


def _template(random: Random, mood: float, *pools: list[str]) -> str:
    return random.choice(random.choices(pools, [math.exp(mood), math.exp(-mood), 1.5])[0])
