"""What a reader must know before trusting an experiment's results."""

from anxdb.learning.method import Method

_SPLITS = {
    "window": "shuffled folds put near-copies of each test window in the training set",
    "ordered": "folds of windows can put one person on both sides",
}


def optimistic_choices(method: Method) -> list[str]:
    """The settings that let test data help a model, each as a clause."""
    applies = {
        _SPLITS.get(method.split, ""): not method.splits_people,
        "across activities, models are scored on the people who trained them": method.shared_people
        == "allow",
        "the best classifier and feature set are chosen on test results": method.choose_on == "test",
        "dropping windows with an undefined feature selects on heart rate": method.undefined == "drop",
        "calibration reads each test person's other activities": method.calibration.against
        == "other-activities",
    }
    return [clause for clause, holds in applies.items() if holds]
