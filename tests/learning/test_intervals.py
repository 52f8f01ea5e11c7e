from itertools import product

import numpy as np
import pytest
from hypothesis import assume, given
from hypothesis import strategies as st
from scipy.stats import binomtest, mannwhitneyu, norm
from sklearn.metrics import roc_auc_score

from anxdb.learning.metrics import Scored
from anxdb.learning.verdict import give_verdict
from anxdb.statistics.confounds import ConfoundTest
from anxdb.statistics.intervals import auroc_interval, recall_interval
from anxdb.statistics.pairs import Ranking

windows = st.lists(
    st.tuples(st.integers(1, 6), st.booleans(), st.integers(0, 8), st.integers(1, 4)), min_size=2, max_size=40
)


@given(windows, st.sampled_from([0, 0.5, 1]))
def test_an_interval_has_width_and_holds_scikit_learns_weighted_auroc(rows, dependence):
    person, positive, score, weight = map(np.array, zip(*rows, strict=True))
    assume(len(set(positive)) == 2)
    share = auroc_interval([Ranking(person, positive, score / 8, weight / 4)], dependence)
    assert share.value == pytest.approx(roc_auc_score(positive, score, sample_weight=weight))
    assert 0 <= share.low <= share.value <= share.high <= 1
    assert share.high - share.low > 0.05


def test_twelve_people_ranked_perfectly_leave_room_for_doubt():
    person = np.repeat(np.arange(12), 10)
    share = auroc_interval([Ranking(person, person >= 6, person.astype(float))])
    assert (share.value, share.high) == (1, 1)
    assert 0.55 < share.low < 0.85


def test_three_people_in_a_class_do_not_beat_chance_where_an_exact_test_would_not():
    score, positive = np.arange(12.0), np.isin(np.arange(12), [7, 8, 11])
    assert mannwhitneyu(score[positive], score[~positive], method="exact").pvalue > 0.05
    fold = Scored(np.arange(12), positive, score, positive)
    assert not give_verdict([fold], 0, ConfoundTest(fold.person, positive, {})).beats_chance


def test_with_many_people_and_one_window_each_the_interval_is_delongs():
    rng, positive = np.random.default_rng(0), np.arange(600) < 200
    score = rng.normal(positive * 0.8)
    wins = score[positive, None] > score[~positive]
    error = np.sqrt(wins.mean(axis=1).var(ddof=1) / 200 + wins.mean(axis=0).var(ddof=1) / 400)
    share = auroc_interval([Ranking(np.arange(600), positive, score)])
    assert (share.low, share.high) == pytest.approx(norm.interval(0.95, wins.mean(), error), abs=0.005)


@pytest.mark.parametrize("hits", [30, 70, 95])
def test_with_one_window_each_a_recalls_interval_is_wilsons(hits):
    share = recall_interval(np.arange(100), np.arange(100) < hits, np.ones(100))
    wilson = binomtest(hits, 100).proportion_ci(method="wilson")
    assert (share.low, share.high) == pytest.approx(wilson, abs=0.005)


@pytest.mark.parametrize(("people", "both_labels"), list(product((12, 40), (False, True))))
def test_intervals_of_a_fixed_model_cover_when_windows_repeat_their_person(people, both_labels):
    rng, person = np.random.default_rng(people), np.repeat(np.arange(people), 8)
    positive = np.arange(len(person)) % 8 < 4 if both_labels else person % 2 == 0
    truth, covered = norm.cdf(1 / np.sqrt(2 * (1 + 0.25 + 0.25))), []
    for _ in range(300):
        own = rng.normal(size=people)[person] + rng.normal(0, 0.5, (people, 2))[person, positive.astype(int)]
        share = auroc_interval([Ranking(person, positive, own + rng.normal(positive, 0.5))])
        covered.append(share.low <= truth <= share.high)
    assert 0.91 <= np.mean(covered) <= 0.99
