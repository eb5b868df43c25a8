"""The words in which the command, the call's page and the dashboard all present a call."""

import re
from collections.abc import Iterable
from typing import Any

SCORES = {
    "global_tone": ("Q&A tone", "The mean tone of all questions and answers."),
    "majority_tone": ("Winning tone", "The mean tone of the winning questions."),
    "weighted_tone": (
        "Winning tone per answer",
        "The same, with each question’s tone divided by its number of answers.",
    ),
    "baseline_tone": ("Whole-call tone", "The mean tone of the presentation and the Q&A."),
}
"""The label and the meaning of each score, by its name in `--json` and in SQL."""

TERMS = (
    "Tone runs from −1 to +1. A question’s degree is the summed tone of its answers, times one "
    "plus its own tone. It is winning if its degree is above 0, which takes answers that were "
    "positive on balance, and losing if below."
)

SHORT_WORDS = 15
GREETING = re.compile(r"\b(hear me|how are you)\b", re.IGNORECASE)


def without_pleasantries(questions: Iterable[dict[str, Any]]) -> list[dict[str, Any]]:
    """Leave out the short remarks that ask nothing, which the graph counts as questions.

    >>> said = ["Thanks very much.", "Can you hear me?", "And margins?"]
    >>> without_pleasantries({"text": text} for text in said)
    [{'text': 'And margins?'}]
    """
    return [each for each in questions if not _is_pleasantry(each["text"])]


def _is_pleasantry(text: str) -> bool:
    return len(text.split()) <= SHORT_WORDS and ("?" not in text or bool(GREETING.search(text)))
