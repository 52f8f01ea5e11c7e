import pytest

from anxdb.reporting.answer import answer


def result(auroc=0.8, low=0.7, test="B", **changes):
    return {
        "train": "A",
        "test": test,
        "auroc": auroc,
        "auroc_low": low,
        "auroc_high": 0.9,
        "recall_anxious": 0.7,
        "recall_non_anxious": 0.7,
        "test_people": 40,
        "shares_people": False,
        "positive_class": "stress",
        "negative_class": "rest",
        "classes_differ": False,
        "control_auroc": None,
        "confounds": None,
        "older_method": False,
        "has_result": True,
        "timed": True,
        "beats_chance": None,
        **changes,
    }


MISS = result(0.7, 0.45)


@pytest.mark.parametrize(
    ("results", "opening"),
    [
        ([result(), result()], "Yes: 2 of 2 transfers"),
        ([result(0.6, 0.55)], "Yes, but weakly"),
        ([result(), result(), MISS], "In part: 2 of 3"),
        ([MISS, result(test="A")], "No evidence"),
        ([result(), *[MISS] * 19], "Little evidence"),
        ([result(1, 1, test_people=4)], "Too early to say"),
        ([result(shares_people=True)], "Shown only on the people it was trained on"),
        ([result(shares_people=True), MISS], "No evidence"),
        ([*[result()] * 3, MISS], "Mostly: 3 of 4"),
        ([result(test="A")], "Within a dataset, yes"),
        ([result(control_auroc=0.75)], "Perhaps"),
        ([result(beats_chance=False)], "No evidence"),
        ([result(confounds="age")], "Not shown"),
        ([result(), result(), result(confounds="age")], "In part: 3 of 3"),
        ([result(older_method=True)], "Unknown: an older method"),
        ([result(0.99, 0.98, test="A", shares_people=True)], "Unknown: the same people"),
        ([result(None, None, test_people=None)], "Unknown: no model"),
    ],
)
def test_the_verdict_claims_no_more_than_the_intervals_allow(results, opening):
    assert answer(results).verdict.startswith(opening)


def test_a_confound_is_named_in_plain_words():
    given = answer([result(confounds="time order"), result(confounds="time order, gender")])
    assert given.verdict.endswith("cannot be told from time order and gender.")
    assert given.findings[0].endswith("2 of those cannot be told from time order and gender.")


def test_a_single_result_is_given_with_its_interval_and_its_own_class_names():
    [finding] = answer([result()]).findings
    assert "AUROC 0.80 (95% interval 0.70 to 0.90) for stress against rest in 40 people" in finding


@pytest.mark.parametrize(
    ("changes", "words"),
    [
        ({"recall_anxious": 0.1}, "misses most of one class"),
        ({"test_people": 12}, "smallest test has 12 people"),
        ({"control_auroc": 1.0}, "elapsed time alone"),
        ({"timed": False}, "No activity of B has a time"),
        ({"classes_differ": True}, "labels mean different things"),
    ],
)
def test_a_limit_is_stated_only_where_it_applies(changes, words):
    assert words in " ".join(answer([result(**changes)]).limits)
    assert words not in " ".join(answer([result()]).limits)
