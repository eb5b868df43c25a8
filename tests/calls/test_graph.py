import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.sparse.csgraph import shortest_path

from tickertone.calls.analysis import analyse
from tickertone.calls.graph import Framework
from tickertone.calls.tones import Tones
from tickertone.calls.transcript import Participant, Transcript, Turn
from tickertone.settings import Settings

NAMES = "abcde"
WEIGHTS = st.floats(-1, 1)
PAIRS = [(source, target) for source in NAMES for target in NAMES if source != target]


def call(*said, presentation=()):
    """Analyse paragraphs given as ("q" or "a", tone)."""
    who = {"q": Participant("Ida", "analyst"), "a": Participant("Mara", "executive")}
    qa = tuple(Turn(who[kind], (str(tone),)) for kind, tone in said)
    prepared = (Turn(who["a"], tuple(map(str, presentation))),)
    transcript = Transcript("", None, None, None, (), prepared, qa)
    return analyse(transcript, lambda texts: [float(each) for each in texts])


def test_the_papers_graph_has_the_papers_matrix_and_degrees():
    weights = {"ab": 0.4, "bc": 0.6, "ae": -0.7, "de": 0.3, "dc": -0.5}
    graph = Framework(NAMES, {tuple(edge): weight for edge, weight in weights.items()})

    assert list(graph.degrees().values()) == [0, 0.4, 0.34, 0, -0.4]
    assert graph.justification()["a"] == {"b": 0.4, "c": 0.24, "e": -0.7}


@given(st.dictionaries(st.sampled_from(PAIRS), WEIGHTS))
def test_any_graph_agrees_with_dense_matrix_powers(weights):
    matrix, edges = np.zeros((5, 5)), np.zeros((5, 5))
    for (source, target), weight in weights.items():
        at = NAMES.index(source), NAMES.index(target)
        matrix[at], edges[at] = weight, 1
    distances = shortest_path(edges)
    cyclic = np.linalg.matrix_power(edges, 5).any()
    steps = int(distances[np.isfinite(distances)].max()) if cyclic else 5
    expected = sum(np.linalg.matrix_power(matrix, power) for power in range(1, steps + 1))

    graph = Framework(NAMES, weights)

    rows = graph.justification()
    assert np.allclose([[rows[i].get(j, 0) for j in NAMES] for i in NAMES], expected)
    assert np.allclose(list(graph.degrees().values()), expected.sum(axis=0))


def test_a_question_is_linked_only_to_the_answers_before_the_next_question():
    analysis = call(("q", 0.1), ("q", 0.2), ("a", 0.3), ("a", 0.0), ("q", -0.5), ("a", 0.6))

    assert analysis.graph.weights == {
        **{("q2", "a3"): 0.2, ("a3", "q2"): 0.3, ("q2", "a4"): 0.2, ("a4", "q2"): 0.0},
        **{("q5", "a6"): -0.5, ("a6", "q5"): 0.6},
    }


def test_the_scores_of_a_call_worked_by_hand():
    analysis = call(
        *[("q", 0.5), ("a", 1), ("a", -0.5)],  # 0.5 * (1 + 0.5)
        *[("q", 1), ("a", -1)],  # -1 * (1 + 1)
        *[("q", 0.2), ("a", 1)],  # 1 * (1 + 0.2)
        ("q", -0.2),
        presentation=(1, 1),
    )

    assert [(e.question.id, e.question.degree) for e in analysis.winning + analysis.losing] == [
        ("q6", 1.2),
        ("q1", 0.75),
        ("q4", -2),
    ]
    assert analysis.scores == pytest.approx(
        {"global_tone": 0.25, "majority_tone": 0.35, "weighted_tone": 0.225, "baseline_tone": 0.4}
    )


def test_answers_that_cancel_leave_no_winner_and_no_majority():
    analysis = call(("q", 1), ("a", 0.1), ("a", 0.2), ("a", -0.3))

    assert analysis.winning == analysis.losing == []
    assert analysis.scores["majority_tone"] is analysis.scores["weighted_tone"] is None


def test_a_call_too_large_for_a_dense_matrix_is_ranked():
    analysis = call(*[("q", 0.5), ("a", 1)] * 10_000, ("q", 0.5), *[("a", -1)] * 20_000)

    assert len(analysis.winning) == 10_000
    assert analysis.losing[0].question.degree == -30_000


def test_tone_is_the_mean_of_both_lexicons_over_every_occurrence():
    # "awesome" is only in the general list, and "litigation" only in the financial one.
    texts = ["Awesome, awesome, awesome loss.", "Litigation.", "It is May."]

    assert Tones.load(["bing"], Settings())(texts) == [0.5, 0, 0]
    assert Tones.load(["bing", "lm"], Settings())(texts) == [-0.25, -0.5, 0]
