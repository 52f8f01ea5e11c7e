import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

from anxdb import AnxdbError, find_beats
from anxdb.signals.beats import analyse_ecg
from benchmarks.beats import count_errors, f1_percent, read_record

RATE = 500


def beat_times(bpm=70, seconds=120):
    cycles = 60 / bpm * (1 + 0.04 * np.random.default_rng(0).normal(size=5 * seconds))
    times = 0.5 + np.cumsum(cycles)
    return times[times < seconds - 0.5]


def draw_ecg(beats_s, rate=RATE, seconds=120, t_height=0.3, t_delay=0.25, t_width=0.04, noise=0.01):
    """Bell-shaped P, R and T waves. The R wave is symmetrical, so its apex is exactly at the beat."""
    time = np.arange(round(seconds * rate)) / rate
    ecg = np.random.default_rng(1).normal(0, noise, len(time)) + 0.2 * np.sin(1.3 * time)
    for beat in beats_s:
        near = slice(max(int((beat - 0.4) * rate), 0), int((beat + 0.8) * rate))
        for delay, width, height in [(-0.16, 0.02, 0.12), (0, 0.01, 1), (t_delay, t_width, t_height)]:
            ecg[near] += height * np.exp(-0.5 * ((time[near] - beat - delay) / width) ** 2)
    return ecg


@pytest.fixture(scope="module")
def ecg():
    return draw_ecg(beat_times())


@pytest.fixture(scope="module")
def real_ecg(shared):
    return pd.read_csv(shared / "data/cohorts/resting/signals/M10.csv")["Resting_ECG"].to_numpy()


@pytest.mark.parametrize("rate", [100, 128, 250, 504.12, 1024, 2000])
def test_the_apex_is_found_between_samples_at_any_rate(rate):
    beats = find_beats(draw_ecg(beat_times(), rate, noise=0.003), rate)
    assert beats.dtype == np.int64
    np.testing.assert_allclose(beats, 1000 * beat_times(), atol=1)


@pytest.mark.parametrize("bpm", [32, 45, 120, 180, 210])
def test_slow_and_fast_hearts(bpm):
    ecg = draw_ecg(beat_times(bpm), t_delay=0.27 * np.sqrt(60 / bpm))
    np.testing.assert_allclose(find_beats(ecg, RATE), 1000 * beat_times(bpm), atol=2)


@pytest.mark.parametrize(("gain", "offset"), [(-1, 0), (1e-3, 0), (2000, 32_768), (1, -300)])
def test_polarity_gain_and_offset_leave_the_same_beats(real_ecg, gain, offset):
    np.testing.assert_array_equal(find_beats(gain * real_ecg + offset, 256), find_beats(real_ecg, 256))


def test_clipped_peaks_leave_the_same_beats(ecg):
    level = ecg - 0.2 * np.sin(1.3 * np.arange(len(ecg)) / RATE)
    np.testing.assert_allclose(find_beats(level.clip(max=0.5), RATE), 1000 * beat_times(), atol=2)


@pytest.mark.parametrize(
    ("bpm", "height", "width"), [(70, 1.5, 0.04), (70, 2, 0.035), (45, 2, 0.05), (120, 1.5, 0.035)]
)
def test_t_waves_taller_than_r_give_one_beat_a_cycle(bpm, height, width):
    ecg = draw_ecg(beat_times(bpm), t_height=height, t_width=width, t_delay=0.3 * np.sqrt(60 / bpm))
    np.testing.assert_allclose(find_beats(ecg, RATE), 1000 * beat_times(bpm), atol=2)


def test_search_back_finds_a_small_beat():
    beats = beat_times()
    small = draw_ecg(beats[50:51], noise=0) - draw_ecg([], noise=0)
    np.testing.assert_allclose(find_beats(draw_ecg(beats) - 0.72 * small, RATE), 1000 * beats, atol=2)


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("cycle", [(0.5, 1.3), (0.55, 1.25, 0.9)], ids=["bigeminy", "trigeminy"])
def test_large_ectopic_beats_hide_no_normal_ones(cycle):
    beats = np.cumsum(np.tile(cycle, 130 // len(cycle)))
    time = np.arange(120 * RATE) / RATE
    ectopic = sum(-5 * np.exp(-0.5 * ((time - beat) / 0.025) ** 2) for beat in beats[:: len(cycle)])
    ecg = draw_ecg(np.delete(beats, np.s_[:: len(cycle)])) + ectopic
    assert count_errors(find_beats(ecg, RATE), 1000 * beats).tolist() == [len(beats), 0, 0]


def test_a_huge_artefact_does_not_hide_later_beats(ecg):
    ecg = ecg.copy()
    ecg[RATE : RATE + 50] += 100
    assert count_errors(find_beats(ecg, RATE), 1000 * beat_times())[1:].max() <= 2


def no_heart(kind, rate, seed=0):
    rng, time = np.random.default_rng(seed), np.arange(120 * rate) / rate
    white = rng.normal(size=len(time))
    return {
        "zeros": 0 * time,
        "constant": 0 * time + 3.7,
        "ramp": time,
        "white": white,
        "uniform": rng.random(len(time)),
        "brown": white.cumsum(),
        "hum 50": np.sin(2 * np.pi * 50 * time),
        "hum 60": np.sin(2 * np.pi * 60 * time) + 0.02 * white,
        "sway": np.sin(2 * np.pi * 1.2 * time),
        "missing": np.nan * time,
    }[kind]


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("rate", [128, 1024])
@pytest.mark.parametrize(
    ("kind", "reason"),
    [
        *((kind, "flat signal") for kind in ("zeros", "constant")),
        *((kind, "noise") for kind in ("ramp", "white", "uniform", "brown", "hum 50", "hum 60", "sway")),
        ("missing", "missing samples"),
    ],
)
def test_no_beats_without_a_heart_and_the_reason_is_given(kind, reason, rate):
    assert len(find_beats(no_heart(kind, rate), rate)) == 0
    assert (0, 120, reason) in analyse_ecg(no_heart(kind, rate), rate).unusable


@pytest.mark.parametrize("fill", ["missing", "zeros", 0.02, 0.3, 3])
def test_a_bad_stretch_has_no_beats_and_leaves_the_rest(real_ecg, fill):
    spoilt, whole = real_ecg.copy(), find_beats(real_ecg, 256)
    bad = no_heart(fill, 256) if isinstance(fill, str) else fill * no_heart("white", 256)
    spoilt[100 * 256 : 130 * 256] = bad[: 30 * 256]
    beats = find_beats(spoilt, 256)
    assert not np.any((beats > 100_500) & (beats < 129_500))
    np.testing.assert_allclose(*(each[(each < 98_000) | (each > 132_000)] for each in (beats, whole)), atol=1)


def test_a_dropped_sample_is_bridged(ecg):
    ecg = ecg.copy()
    ecg[1000::777] = np.nan
    beats = analyse_ecg(ecg, RATE)
    assert not beats.unusable
    np.testing.assert_allclose(beats.times_ms, 1000 * beat_times(), atol=1)


@pytest.mark.parametrize(
    ("true", "declared"), [(100, 1000), (256, 1024), (1000, 100), (1024, 256), (128, 1024)]
)
def test_a_wrong_rate_is_named_as_the_cause_of_an_impossible_heart_rate(true, declared):
    with pytest.warns(UserWarning, match="impossible heart rate.*sampling rate"):
        assert len(find_beats(draw_ecg(beat_times(), true), declared)) == 0


@pytest.mark.parametrize(
    ("ecg", "rate", "message"),
    [
        (np.zeros(1000), 0, "sampling rate is 0 Hz"),
        (np.zeros(1000), np.nan, "sampling rate is nan Hz"),
        (np.zeros((1000, 2)), 250, "one channel"),
        (["a", "b"], 250, "must be numbers"),
    ],
)
def test_bad_arguments_are_explained(ecg, rate, message):
    with pytest.raises(AnxdbError, match=message):
        find_beats(ecg, rate)


@pytest.mark.filterwarnings("ignore:At .* Hz this ECG")
@given(arrays(np.float32, st.integers(0, 900), elements=st.floats(width=32)), st.sampled_from([20, 100, 256]))
def test_any_samples_give_rising_times_within_the_signal(samples, rate):
    beats = find_beats(samples, rate)
    assert np.all(np.diff([0, *beats, 1000 * len(samples) / rate + 1]) > 0)


def test_f1_against_cardiologists_annotations(shared):
    counts = {}
    for path in (shared / "data/annotated-ecg").glob("*.hea"):
        ecg, rate, true_ms = read_record(path.with_suffix(""))
        counts[path.stem] = count_errors(find_beats(ecg, rate), true_ms)
    assert f1_percent(*counts.pop("118e18")) >= 99.5
    assert f1_percent(*sum(counts.values())) >= 99.7
