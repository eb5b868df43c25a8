"""Find the phrases that carry a score, by blanking each token out and scoring again.

Effects are measured in log odds. A probability would hide them: where a post gives two reasons,
each is enough alone, and the score hardly moves without one.
"""

from collections import defaultdict
from collections.abc import Iterator, Mapping

import numpy as np
from numpy.typing import NDArray

from tickertone.scorers.tone.characters import Flags
from tickertone.scorers.tone.features import Passages
from tickertone.scorers.tone.network import Network
from tickertone.scorers.tone.tokens import COMPANY, KINDS, SENTENCE_ENDS
from tickertone.scorers.tone.vocabulary import Vocabulary

Floats = NDArray[np.float64]

NOTICEABLE = 0.3
"""The least effect that is shown, as a share of the row's greatest."""
MOST_PHRASES = 5
MOST_ADDED = 3
"""How many tokens a phrase may grow by, to reach a word that means something alone."""
BOUNDARIES = (COMPANY, "<link>", "<user>", "<dash>", *SENTENCE_ENDS, *",;:")
NEGATIONS = "not no never dont doesnt didnt isnt arent wasnt wont cant cannot aint without"
FUNCTION_WORDS = f"""{NEGATIONS}
a an the this that these those some any all each every another other such own same
i me my we us our you your he him his she her it its they them their who what which there here
is are was were be been being am 's 'm 're 've 'll 'd im has have had do does did get gets got
will would can could should may might must gonna going
and or but so if as than then because while when how why just very too also still now again only
of in on at to by for from with into onto about after before over under above below up down off out
more less most much many back rt via s t u k m b q & % <number> <money> <percent> <year>
"""
"""These say nothing alone, so they are only ever shown as part of a phrase."""


class Explainer:
    def __init__(self, vocabulary: Vocabulary, network: Network) -> None:
        self._network = network
        self._is_boundary = vocabulary.flags(BOUNDARIES)
        self._is_function = vocabulary.flags(FUNCTION_WORDS.split())
        self._is_negation = vocabulary.flags(NEGATIONS.split())

    def explain(self, read: Passages, scores: Floats) -> list[list[tuple[str, float]]]:
        """Return each row's phrases, strongest first, with shares that add up to its score."""
        found = [defaultdict[str, float](float) for _ in scores]
        for row, start, length in zip(read.rows, read.starts, read.lengths, strict=True):
            if scores[row]:
                span = slice(start, start + length)
                for phrase, weight in self._phrases(read, span, np.sign(scores[row])):
                    found[row][phrase] += weight
        return [shares(*each) for each in zip(found, scores.tolist(), strict=True)]

    def _phrases(self, read: Passages, span: slice, sign: int) -> Iterator[tuple[str, float]]:
        """Join neighbouring tokens that have an effect, and quote them as they were written."""
        words, tokens = read.words[span], read.tokens
        # A target that is a phrase has its head noun for a word, but is written as a cashtag.
        wording = ~self._is_boundary[words] & (tokens.kinds[span] != KINDS.index(COMPANY))
        effects = self._effects(read, span, sign) * wording
        if effects.max() <= 0:
            return
        chosen = effects >= NOTICEABLE * effects.max()
        meaningful = wording & ~self._is_function[words]
        for distance in 2, 1:
            chosen[:-distance] |= self._is_negation[words[:-distance]] & chosen[distance:]
        for first, end in _stretches(chosen):
            chosen[slice(*_completed(first, end, wording, meaningful))] = True
        starts, ends = tokens.starts[span], tokens.ends[span]
        for first, end in _stretches(chosen):
            weight = effects[first:end].clip(0).sum()
            if meaningful[first:end].any() or end - first > 1 or weight == effects.max():
                yield tokens.text[starts[first] : ends[end - 1]], float(weight)

    def _effects(self, read: Passages, span: slice, sign: int) -> Floats:
        """Measure how far the odds of the row's label fall when each token is made unknown."""
        size = span.stop - span.start
        copies = np.arange(size + 1)
        blanked = np.tile(read.words[span], (size + 1, 1))
        np.fill_diagonal(blanked, 0)  # The last copy stays whole.
        marks = np.tile(read.marks[span], size + 1)
        logits = self._network.logits(
            copies * size, np.full(size + 1, size), blanked.ravel(), marks
        )
        odds = logits[:, int(1 + sign)] - np.logaddexp(logits[:, 1], logits[:, int(1 - sign)])
        effects: Floats = odds[-1] - odds[:-1]
        return effects


def _stretches(chosen: Flags) -> list[list[int]]:
    """Return the first index and the end of each run of chosen tokens."""
    bounds: list[list[int]] = (
        np.flatnonzero(np.diff(chosen, prepend=False, append=False)).reshape(-1, 2).tolist()
    )
    return bounds


def _completed(first: int, end: int, wording: Flags, meaningful: Flags) -> tuple[int, int]:
    """Grow a run of function words to the nearest other word, as "on" grows to "on fire"."""
    if meaningful[first:end].any():
        return first, end
    for added in range(1, MOST_ADDED + 1):
        for start, stop in (first - added, end), (first, end + added):
            inside = start >= 0 and stop <= len(wording) and wording[start:stop].all()
            if inside and meaningful[start:stop].any():
                return start, stop
    return first - int(wording[first - 1 : first].any()), end + int(wording[end : end + 1].any())


def shares(weights: Mapping[str, float], score: float) -> list[tuple[str, float]]:
    """Divide a score among the heaviest phrases, in proportion to their weights.

    >>> shares({"weak": 1, "the cat": 0.1, "plunged": 2}, -0.9)
    [('plunged', -0.6), ('weak', -0.3)]
    """
    heaviest = sorted(weights.items(), key=lambda each: -each[1])[:MOST_PHRASES]
    shown = [each for each in heaviest if each[1] >= NOTICEABLE * heaviest[0][1]]
    total = sum(weight for _, weight in shown)
    return [(phrase, round(score * weight / total, 4)) for phrase, weight in shown]
