"""Small, seeded versions of `python -m benchmarks validity`."""

import numpy as np
import pytest

from benchmarks.known_truth import SCENARIOS, Population, confounded_study, run_study


def test_meaningless_labels_seldom_beat_chance_and_everybody_is_tested():
    outcomes = []
    for seed in range(150):
        population = Population.draw(0, seed)
        dataset = population.dataset(*population.people(12, both_labels=False))
        [tested] = run_study(population, [("all", "C1")], dataset, [dataset])
        assert sum(len(fold.score) for fold in tested.folds) == len(dataset.windows)
        outcomes.append(tested.outcome())
    covers, width, beats_chance, _ = np.transpose(outcomes)
    # Two standard errors short of 95% and over 2.5%.
    assert covers.mean() >= 0.914
    assert beats_chance.mean() <= 0.05
    assert width.min() > 0.1


@pytest.mark.parametrize("scenario", SCENARIOS)
def test_only_a_true_effect_gets_an_unqualified_yes(scenario):
    outcomes = [each.outcome() for seed in range(10) for each in confounded_study(scenario, 80, seed)]
    _, _, beats_chance, is_yes = np.mean(outcomes, axis=0)
    assert beats_chance >= 0.25
    true_effect = SCENARIOS[scenario][0]
    assert is_yes >= 0.9 if true_effect else is_yes <= 0.05
