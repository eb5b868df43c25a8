"""Bipolar weighted argumentation frameworks and their Laplacian ranking."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from graphlib import CycleError, TopologicalSorter
from math import fsum

Row = dict[str, float]
DIGITS = 12
"""Degrees are rounded, so that tones which cancel give 0 and not a winner by 1e-17."""


@dataclass(frozen=True)
class Framework:
    """Arguments, and a weight for each (source, target): a support above 0, otherwise an attack.

    The justification matrix is M + M² + ... + Mⁿ for the matrix M of weights. Unless `steps` gives
    n, the series is summed to its end where there is no cycle, and otherwise cut at the diameter.

    >>> weights = {("a", "b"): 0.4, ("b", "c"): 0.6, ("a", "e"): -0.7}
    >>> graph = Framework("abcde", weights | {("d", "e"): 0.3, ("d", "c"): -0.5})
    >>> graph.degrees()
    {'a': 0.0, 'b': 0.4, 'c': 0.34, 'd': 0.0, 'e': -0.4}
    >>> graph.ranking()
    ['b', 'c', 'a', 'd', 'e']
    """

    arguments: Sequence[str]
    weights: Mapping[tuple[str, str], float]
    steps: int | None = None

    def justification(self) -> dict[str, Row]:
        """The matrix by rows. An entry is left out where no walk joins its two arguments."""
        targets = self._targets()
        steps = self._steps(targets)
        return {each: _walk({each: 1.0}, targets, steps) for each in self.arguments}

    def degrees(self) -> Row:
        """The matrix's column sums. It is never built, so each step is one pass over the edges."""
        targets = self._targets()
        sums = _walk(dict.fromkeys(self.arguments, 1.0), targets, self._steps(targets))
        return {each: sums.get(each, 0.0) for each in self.arguments}

    def ranking(self) -> list[str]:
        """The arguments from strongest to weakest. Ties keep their order."""
        degrees = self.degrees()
        return sorted(degrees, key=degrees.__getitem__, reverse=True)

    def _targets(self) -> dict[str, Row]:
        targets: dict[str, Row] = {each: {} for each in self.arguments}
        for (source, target), weight in self.weights.items():
            targets[source][target] = weight
        return targets

    def _steps(self, targets: dict[str, Row]) -> int:
        if self.steps is not None:
            return self.steps
        try:
            TopologicalSorter(targets).prepare()
        except CycleError:
            return max(_eccentricity(each, targets) for each in targets)
        return len(targets)


def _walk(start: Row, targets: dict[str, Row], steps: int) -> Row:
    """The row vector start · (M + M² + ... + M^steps)."""
    total: Row = defaultdict(float)
    front = start
    while front and steps:
        terms = defaultdict(list)
        for source, value in front.items():
            for target, weight in targets[source].items():
                terms[target].append(value * weight)
        front = {target: fsum(values) for target, values in terms.items()}
        for target, value in front.items():
            total[target] += value
        steps -= 1
    return {target: round(value, DIGITS) + 0.0 for target, value in total.items()}


def _eccentricity(source: str, targets: dict[str, Row]) -> int:
    """The longest of the shortest paths from `source`."""
    seen, front, distance = {source}, {source}, 0
    while front := {target for each in front for target in targets[each]} - seen:
        seen |= front
        distance += 1
    return distance
