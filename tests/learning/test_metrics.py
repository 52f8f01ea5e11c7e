from itertools import product

import numpy as np
import pytest
from hypothesis import assume, given
from hypothesis import strategies as st
from sklearn import metrics as sk

from anxdb.learning.choice import OVERALL, Candidate, best_classifiers, best_overall, choose
from anxdb.learning.metrics import Scored, measure, summarise
from anxdb.learning.significance import compare_aurocs, draw_people, p_value, permute_labels, resample_auroc
from anxdb.statistics import pairs

windows = st.lists(st.tuples(st.integers(1, 6), st.booleans(), st.integers(0, 8)), min_size=4, max_size=40)


def scored(rows):
    person, anxious, eighths = map(np.array, zip(*rows, strict=True))
    return Scored(person, anxious.astype(bool), eighths / 8, eighths > 4)


@given(windows)
def test_metrics_equal_scikit_learns(rows):
    fold = scored(rows)
    assume(len(set(fold.anxious)) == 2)
    tn, fp, fn, tp = sk.confusion_matrix(fold.anxious, fold.predicted).ravel()
    assert measure(fold) == pytest.approx(
        {
            "true_positives": tp,
            "false_negatives": fn,
            "true_negatives": tn,
            "false_positives": fp,
            "auroc": sk.roc_auc_score(fold.anxious, fold.score),
            "recall_anxious": sk.recall_score(fold.anxious, fold.predicted),
            "recall_non_anxious": sk.recall_score(~fold.anxious, ~fold.predicted),
            "accuracy": sk.accuracy_score(fold.anxious, fold.predicted),
            "precision": sk.precision_score(fold.anxious, fold.predicted, zero_division=0),
            "f1": sk.f1_score(fold.anxious, fold.predicted),
        }
    )


@given(windows)
def test_a_resampled_auroc_is_that_of_the_drawn_peoples_windows(rows):
    fold = scored(rows)
    people = np.unique(fold.person)
    draws = draw_people(len(people), 3, seed=0)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(pairs, "PEOPLE_PER_BLOCK", 4)
        resampled = resample_auroc([fold], people, draws)
    for value, draw in zip(resampled, draws, strict=True):
        seats = [fold[fold.person == person] for person in np.repeat(people, draw.astype(int))]
        wins = [
            (tense > calm) + (tense == calm) / 2
            for one, other in product(seats, seats)
            if one is other or one.person[0] != other.person[0]
            for tense, calm in product(one.score[one.anxious], other.score[~other.anxious])
        ]
        assert value == pytest.approx(np.mean(wins) if wins else np.nan, nan_ok=True)


def test_copying_windows_does_not_narrow_an_interval(cohort):
    samples = cohort(effect=1)
    fold = Scored(samples.person, samples.anxious, samples.X[:, 0], samples.X[:, 0] > 0.5)
    once, tenfold = (summarise([Scored.pool([fold] * copies)], 0) for copies in (1, 10))
    for name in ("auroc", "recall_anxious", "recall_non_anxious", "auroc_participants"):
        assert once[f"{name}_low"] < once[name] < once[f"{name}_high"]
        assert tenfold[f"{name}_low"] == pytest.approx(once[f"{name}_low"])


def test_auroc_over_participants_gives_each_person_one_vote():
    # Person 1 is ranked wrongly in six windows, person 2 rightly in one.
    summary = summarise([scored([(1, True, 1)] * 6 + [(2, True, 8), (3, False, 4)])], 0)
    assert (summary["auroc"], summary["auroc_participants"]) == pytest.approx((1 / 7, 1 / 2))


def test_the_papers_example_prefers_the_classifier_that_knows_both_classes():
    c1, c2 = Candidate("F1", "C1", 0.7, 0.80, 0.20), Candidate("F1", "C2", 0.6, 0.65, 0.55)
    assert best_classifiers([c1, c2, Candidate("F1", "C3", 0.9, 0.6, 0.9)]) == {"F1": c2}
    assert best_classifiers([c1]) == {}


def test_where_none_recalls_half_of_the_non_anxious_the_highest_auroc_is_taken():
    lopsided = [Candidate("F1", "C1", 0.7, 0.9, 0.2), Candidate("F1", "C2", 0.8, 0.8, 0.4)]
    even = Candidate("F2", "C1", 0.6, 0.6, 0.6)
    assert choose(lopsided, falls_back=False) == {}
    assert choose(lopsided, falls_back=True) == {"F1": lopsided[1], OVERALL: lopsided[1]}
    assert choose([*lopsided, even], falls_back=True) == {"F1": lopsided[1], "F2": even, OVERALL: even}


def test_a_fold_with_one_class_still_counts():
    mixed, one_class = scored([(1, True, 6), (2, False, 3)]), scored([(3, True, 1), (4, True, 2)])
    summary = summarise([mixed, one_class], 1)
    assert (summary["auroc"], summary["pooled"], summary["test_people"]) == (pytest.approx(1 / 3), True, 4)


def test_an_auroc_tie_between_feature_sets_goes_to_anxious_recall():
    tied = [Candidate("F1", "C1", 0.7, 0.5, 0.9), Candidate("F2", "C1", 0.7, 0.6, 0.5)]
    assert best_overall([*tied, Candidate("F3", "C1", 0.6, 0.9, 0.9)]) == tied[1]


def test_a_paired_comparison_sees_a_gain_that_separate_intervals_hide(cohort):
    samples = cohort(people=40, effect=0.5)
    weak, strong = (
        Scored(samples.person, samples.anxious, samples.X[:, 0] + gain * samples.anxious, samples.anxious)
        for gain in (0, 0.3)
    )
    difference = compare_aurocs([weak], [strong], 0, 500, 0)
    assert difference.first == pytest.approx(sk.roc_auc_score(weak.anxious, weak.score))
    assert 0 < difference.low < difference.difference < difference.high
    wider = compare_aurocs([weak], [strong], 1, 500, 0)
    assert wider.high - wider.low == pytest.approx(2**0.5 * (difference.high - difference.low))
    assert summarise([weak], 0)["auroc_high"] > summarise([strong], 0)["auroc"]


def test_permuting_moves_labels_between_people_not_windows(cohort):
    samples = cohort()
    permuted = permute_labels(samples, np.random.default_rng(0)).anxious.reshape(30, -1)
    assert (permuted == permuted[:, :1]).all()
    assert permuted.sum() == samples.anxious.sum()
    assert (permuted.ravel() != samples.anxious).any()


def test_a_p_value_counts_the_real_labelling():
    assert p_value(0.9, [0.5, 0.9, 0.6]) == 2 / 4
