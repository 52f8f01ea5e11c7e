import numpy as np
import pytest

from anxdb.features.recipe import FeatureRecipe
from anxdb.learning.windows import CannotRunError
from anxdb.stages.experiment.datasets import Datasets
from anxdb.stages.experiment.recipe import ExperimentRecipe
from anxdb.stages.experiment.windows import ExperimentWindows


def windows(study, source=None, **settings):
    recipe = ExperimentRecipe.load("default").changed(**settings)
    return ExperimentWindows(
        study, recipe, Datasets.read(study), ["A1", "Ws", "APD"], FeatureRecipe.load("default"), source
    )


@pytest.mark.parametrize(
    ("against", "reference"),
    [("baseline", "b.activity = 'baseline'"), ("other-activities", "b.activity <> 'speech'")],
)
def test_windows_are_relative_to_the_persons_own(extracted, against, reference):
    expected = extracted.sql(f"""
        select f.MeanNN - avg(b.MeanNN) as change
        from features f join features b using (cohort, participant)
        where cohort = 'lab' and f.activity = 'speech' and {reference}
        group by participant, f.start_s, f.MeanNN order by participant, f.start_s
    """)
    samples = windows(extracted, calibration={"against": against}).samples(("A1",), ["MeanNN"])
    assert samples.X[:, 0] == pytest.approx(expected.change.to_numpy(), abs=1e-3)


def test_the_minutes_that_calibrate_are_never_trained_on_or_scored(extracted):
    expected = extracted.sql("""
        select f.MeanNN - avg(b.MeanNN) as change
        from features f join features b using (cohort, participant)
        where cohort = 'wesad' and b.activity = 'baseline' and b.start_s <= 60
            and (f.activity = 'stress' or f.start_s >= 120)
        group by participant, f.activity, f.start_s, f.MeanNN order by participant, f.activity, f.start_s
    """)
    samples = windows(extracted, calibration={"against": "baseline"}).samples(("Ws",), ["MeanNN"])
    assert samples.X[:, 0] == pytest.approx(expected.change.to_numpy(), abs=1e-3)


def test_a_class_that_is_all_used_to_calibrate_is_named(extracted):
    found = windows(extracted, calibration={"against": "baseline", "labelled_baseline_s": 1000})
    with pytest.raises(CannotRunError, match="Ws has only one class, since its baselines"):
        found.samples(("Ws",), ["MeanNN"])


def test_a_missing_baseline_is_named(extracted):
    found = windows(extracted, calibration={"against": "baseline", "baseline_activity": "rest"})
    with pytest.raises(CannotRunError, match="no one in A1 has a usable activity named 'rest'"):
        found.samples(("A1",), ["MeanNN"])


def test_undefined_values_are_kept_by_default_and_dropped_on_request(extracted):
    [count] = extracted.rows(
        "select count(*) as kept, count(DiagRec) as defined from features "
        "where cohort = 'wesad' and ecg_usable"
    )
    assert count["defined"] < count["kept"]
    assert len(windows(extracted).samples(("Ws",), ["DiagRec"])) == count["kept"]
    assert len(windows(extracted, undefined="drop").samples(("Ws",), ["DiagRec"])) == count["defined"]


def test_a_shrinking_set_keeps_the_signals_that_both_datasets_have(extracted):
    no_ecg_in_apd = "(select * replace (ecg_usable and cohort <> 'apd' as ecg_usable) from features)"
    sets = {"mine": {"features": ["MeanNN", "scl_mean"], "shared_signals": True}}
    found = windows(extracted, no_ecg_in_apd, sets=sets, feature_sets=["mine"])
    assert found.features("mine", ("A1",), ("Ws",)) == ("MeanNN", "scl_mean")
    assert found.features("mine", ("A1",), ("APD",)) == ("scl_mean",)
    with pytest.raises(CannotRunError, match="APD has no usable ECG"):
        found.samples(("APD",), ["MeanNN"])


SLOW_APD = "(select * replace (if(cohort = 'apd', null, wavelet_4hz_sd) as wavelet_4hz_sd) from features)"


@pytest.mark.parametrize("undefined", ["impute", "drop"])
@pytest.mark.parametrize("calibration", ["nothing", "baseline"])
def test_a_feature_that_either_dataset_never_has_is_left_out(extracted, undefined, calibration):
    found = windows(extracted, SLOW_APD, undefined=undefined, calibration={"against": calibration})
    whole = found.features("F5", ("A1",), ("Ws",))
    assert len(whole) == 16
    fewer = tuple(name for name in whole if name != "wavelet_4hz_sd")
    for pools in [[("APD",)], [("A1",), ("APD",)], [("APD",), ("A1",)], [("A1", "APD"), ("Ws",)]]:
        assert found.features("F5", *pools) == fewer
    assert len(found.samples(("APD",), fewer))


def test_a_set_with_no_defined_feature_cannot_run(extracted):
    found = windows(
        extracted, SLOW_APD, sets={"mine": {"features": ["wavelet_4hz_sd"]}}, feature_sets=["mine"]
    )
    with pytest.raises(CannotRunError, match="APD has no window in which any of mine is defined"):
        found.features("mine", ("A1",), ("APD",))


def test_a_dataset_without_the_signal_takes_no_feature_from_the_others(extracted):
    no_eda = f"(select * replace (eda_usable and cohort <> 'apd' as eda_usable) from {SLOW_APD})"
    assert len(windows(extracted, no_eda).features("F5", ("A1",), ("APD",))) == 16


def test_elapsed_time_runs_from_the_first_activity(extracted):
    # The simulated speech starts 160 s after the baseline, and lasts for nine windows.
    samples = windows(extracted, feature_sets=["time"]).samples(("APD",), ["elapsed_s"])
    assert samples.X[:9, 0].tolist() == (160 + 15 * np.arange(9)).tolist()


def test_a_signal_that_was_never_recorded_is_not_called_unusable(extracted):
    found = windows(extracted, "(select * replace (false as ecg_usable) from features)")
    found.datasets.modalities["APD"].remove("ecg")
    with pytest.raises(CannotRunError, match="APD has no recording of ECG or RR intervals"):
        found.samples(("APD",), ["MeanNN"])


def test_a_class_that_poor_signal_takes_is_told_from_one_that_never_was(extracted):
    found = windows(extracted, "(select * replace (label = 1 as ecg_usable) from features)")
    with pytest.raises(CannotRunError, match="A1 has only one class among the windows that can be used"):
        found.samples(("A1",), ["MeanNN"])


def test_a_missing_baseline_is_not_blamed_on_a_signal_that_the_set_can_do_without(extracted):
    found = windows(
        extracted,
        "(select * replace (false as ecg_usable) from features)",
        sets={"mine": {"features": ["MeanNN", "scl_mean"], "shared_signals": True}},
        feature_sets=["mine"],
        calibration={"against": "baseline", "baseline_activity": "rest"},
    )
    with pytest.raises(CannotRunError, match="no one in APD has a usable activity named 'rest'"):
        found.samples(("APD",), found.features("mine", ("APD",)))
