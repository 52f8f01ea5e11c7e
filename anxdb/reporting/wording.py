"""Sentences about an experiment that both the captions and the methods section use."""

from collections import defaultdict
from collections.abc import Iterable
from typing import Any

from anxdb.reporting.experiment import ReportedExperiment

_FOLDS = {
    "participant": "Each dataset was cross-validated in {folds} stratified folds of whole people.",
    "leave-one-out": "Each person was scored by a model trained on everyone else, and the scores were "
    "pooled.",
    "ordered": "Each dataset was cross-validated in {folds} stratified folds of windows in participant "
    "order, so some people were in both training and test.",
    "window": "Each dataset was cross-validated in {folds} folds of shuffled windows, so overlapping windows "
    "of one person were in both training and test, which inflates every score.",
}
SHARED_PEOPLE = {
    "hold-out": "Where two datasets share people, each person was scored by a model trained without them.",
    "allow": "Where two datasets share people, those people were in both training and test.",
}
UNDEFINED_FEATURES = {
    "impute": "Undefined feature values were replaced by the training mean.",
    "drop": "Windows with an undefined feature were dropped.",
}


def listed(items: Iterable[str]) -> str:
    """Such as "A1, A2 and A3"."""
    *others, last = list(items) or [""]
    return f"{', '.join(others)} and {last}" if others else last


def datasets_by(reported: ReportedExperiment, *columns: str) -> dict[tuple[Any, ...], list[str]]:
    """The datasets' names, grouped by their values in these columns."""
    groups = defaultdict(list)
    for each in reported.datasets:
        groups[tuple(each[column] for column in columns)].append(each["dataset"])
    return groups


def classes_sentence(reported: ReportedExperiment) -> str:
    """Which two classes each dataset has."""
    groups = datasets_by(reported, "positive_class", "negative_class")
    kinds = (
        f"{positive} and {negative}" + (f" in {listed(names)}" if len(groups) > 1 else "")
        for (positive, negative), names in groups.items()
    )
    return f"The first and second classes are {'; '.join(kinds)}."


def class_names(reported: ReportedExperiment) -> tuple[str, str]:
    """The classes' own names if all datasets agree on them."""
    groups = list(datasets_by(reported, "positive_class", "negative_class"))
    first, second = groups[0] if len(groups) == 1 else ("first", "second")
    return f"the {first} class", f"the {second} class"


def folds_sentence(reported: ReportedExperiment) -> str:
    """How each dataset was cross-validated."""
    folds, fewest = reported.recipe["folds"], reported.cells["fewest_folds"]
    return _FOLDS[reported.recipe["split"]].format(
        folds=f"up to {folds}" if fewest and fewest < folds else folds
    )


def choice_sentence(reported: ReportedExperiment) -> str:
    """How the best classifier was chosen, and on what data."""
    bases = reported.chosen_on - {"declared"}
    if not bases:
        return "The model was declared in advance."
    where = "on held-out training people across datasets, but on the test results within one"
    if bases == {"test"}:
        where = "on the test results, which flatters it"
    elif bases == {"training-people"}:
        where = "on held-out training people, anew in each fold (the commonest pick is named)"
    first, second = class_names(reported)
    rule = f"the highest recall of {first} among those that recall at least half of {second}"
    return f"The best classifier has {rule}, judged {where}."
