"""From a transcript and its paragraphs' tones to the graph and the call's scores."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from statistics import fmean

from tickertone.calls.graph import Framework
from tickertone.calls.transcript import Participant, Transcript

STEPS = 2
"""The paper gives 2 as every call's diameter. Fixed, no exchange can change another's degrees."""


@dataclass(frozen=True)
class Argument:
    """One paragraph of the Q&A. Questions and answers share one numbering: q1, a2, a3, q4."""

    id: str
    speaker: Participant
    text: str
    tone: float
    degree: float


@dataclass(frozen=True)
class Exchange:
    """A question, and the answers before the next question."""

    question: Argument
    answers: tuple[Argument, ...]


@dataclass(frozen=True)
class Analysis:
    transcript: Transcript
    exchanges: tuple[Exchange, ...]
    graph: Framework
    global_tone: float
    baseline_tone: float
    """The mean tone of the whole call, presentation included."""

    @property
    def winning(self) -> list[Exchange]:
        """Exchanges whose question has a degree above 0, strongest first."""
        winners = (each for each in self.exchanges if each.question.degree > 0)
        return sorted(winners, key=lambda each: -each.question.degree)

    @property
    def losing(self) -> list[Exchange]:
        """Exchanges whose question has a degree below 0, weakest first."""
        losers = (each for each in self.exchanges if each.question.degree < 0)
        return sorted(losers, key=lambda each: each.question.degree)

    @property
    def scores(self) -> dict[str, float | None]:
        """The two scores that average over winning questions are None when no question wins."""
        winning = self.winning
        return {
            "global_tone": self.global_tone,
            "majority_tone": _mean(each.question.tone for each in winning),
            "weighted_tone": _mean(each.question.tone / len(each.answers) for each in winning),
            "baseline_tone": self.baseline_tone,
        }


def analyse(transcript: Transcript, tones_of: Callable[[Sequence[str]], list[float]]) -> Analysis:
    said = [(turn.speaker, text) for turn in transcript.qa for text in turn.paragraphs]
    prepared = [text for turn in transcript.presentation for text in turn.paragraphs]
    tones = tones_of([text for _, text in said] + prepared)
    ids = [f"{'q' if who.role == 'analyst' else 'a'}{n}" for n, (who, _) in enumerate(said, 1)]
    tone = dict(zip(ids, tones, strict=False))

    answers: dict[str, list[str]] = {}
    weights = {}
    for each in ids:
        if each.startswith("q"):
            question = each
            answers[question] = []
        else:
            answers[question].append(each)
            weights[question, each], weights[each, question] = tone[question], tone[each]

    graph = Framework(ids, weights, STEPS)
    degree = graph.degrees()
    argument = {
        each: Argument(each, who, text, tone[each], degree[each])
        for each, (who, text) in zip(ids, said, strict=True)
    }
    exchanges = tuple(
        Exchange(argument[question], tuple(argument[each] for each in replies))
        for question, replies in answers.items()
    )
    return Analysis(transcript, exchanges, graph, fmean(tone.values()), fmean(tones))


def _mean(values: Iterable[float]) -> float | None:
    values = list(values)
    return fmean(values) if values else None
