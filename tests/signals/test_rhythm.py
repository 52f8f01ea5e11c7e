import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from anxdb.signals.rhythm import judge_rhythm
from anxdb.signals.stretches import Problem, Stretch, seconds_within

STEADY = np.arange(0, 80_001, 800)


@pytest.mark.parametrize(
    "spoilt",
    [
        np.delete(STEADY, 40),
        np.insert(STEADY, 40, STEADY[40] - 400),
        np.insert(STEADY, 40, STEADY[40] - 100),
        np.insert(STEADY, 40, STEADY[40] - 700),
        STEADY - 300 * (np.arange(len(STEADY)) == 40),
    ],
    ids=["missed", "false", "false and late", "false and early", "ectopic"],
)
def test_a_suspect_beat_is_mended_and_counted(spoilt):
    rhythm = judge_rhythm(spoilt, 80, correct=True)
    np.testing.assert_array_equal(rhythm.times_ms, STEADY)
    assert 1 <= rhythm.corrected.sum() <= 2
    np.testing.assert_array_equal(judge_rhythm(spoilt, 80, correct=False).times_ms, spoilt)


def test_deep_breathing_is_left_alone():
    beats = np.cumsum(900 + 250 * np.sin(np.arange(200) * 2 * np.pi / 9)).astype(int)
    assert not judge_rhythm(beats, 180, correct=True).corrected.any()


@pytest.mark.parametrize("correct", [True, False])
def test_a_gap_is_never_filled(correct):
    beats = np.delete(STEADY, [40, 41])
    rhythm = judge_rhythm(beats, 80, correct)
    np.testing.assert_array_equal(rhythm.times_ms, beats)
    ((from_s, to_s, _),) = rhythm.gaps
    assert STEADY[39] / 1000 < from_s < to_s < STEADY[42] / 1000


@given(st.lists(st.integers(1, 4000), max_size=80))
def test_correction_keeps_the_ends_and_the_order(intervals):
    beats = np.cumsum([0, *intervals])
    rhythm = judge_rhythm(beats, beats[-1] / 1000, correct=True)
    assert (rhythm.times_ms[0], rhythm.times_ms[-1]) == (beats[0], beats[-1])
    assert np.all(np.diff(rhythm.times_ms) > 0)
    assert len(rhythm.corrected) == len(rhythm.times_ms) - 1


@given(st.lists(st.tuples(st.integers(-20, 60), st.integers(1, 30))))
def test_overlapping_stretches_are_counted_once(spans):
    stretches = [Stretch(start, start + length, Problem.NOISE) for start, length in spans]
    covered = {second for start, length in spans for second in range(start, start + length)}
    expected = [len(covered & set(range(start, start + 20))) for start in (0, 15, 30)]
    starts = np.array([0.0, 15, 30])
    np.testing.assert_allclose(seconds_within(stretches, starts, starts + 20), expected)
