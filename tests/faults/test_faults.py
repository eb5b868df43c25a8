from tests.faults.kinds import KINDS, crash_between_shards
from tests.faults.proof import prove


def test_one_fault_of_every_kind_loses_and_doubles_nothing():
    verdict = prove(posts=20_000, faults=len(KINDS), seed=1)

    assert verdict.mentions > 20_000
    assert (verdict.lost, verdict.doubled, verdict.differing) == (0, 0, [])


def test_the_proof_fails_when_positions_are_stored_before_their_rows():
    verdict = prove(2000, 1, seed=1, kinds=[crash_between_shards], module="tests.faults.hasty")

    assert verdict.lost > 0
    assert verdict.differing == ["sentiment", "sentiment_by_channel", "mentions"]
