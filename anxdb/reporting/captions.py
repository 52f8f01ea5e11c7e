"""The parts of captions that depend on the recipe."""

from collections.abc import Iterable

from anxdb.db.tables.descriptions import MAPPED_WINDOWS, MEASURED_WINDOWS
from anxdb.learning.method import CLASSIFIERS
from anxdb.reporting.experiment import ReportedExperiment
from anxdb.reporting.wording import (
    SHARED_PEOPLE,
    UNDEFINED_FEATURES,
    choice_sentence,
    class_names,
    classes_sentence,
    folds_sentence,
    listed,
)


def phrases(reported: ReportedExperiment) -> dict[str, str]:
    """What each `$name` in a script's caption stands for."""
    recipe, (first, _) = reported.recipe, class_names(reported)
    return {
        "first": first,
        "home": "".join(f"The study's own cohort is {each['cohort']}." for each in reported.datasets[:1]),
        "classes": classes_sentence(reported),
        "classifiers": _classifiers(each for each in recipe["classifiers"] if each != "DNN"),
        "choice": f"{choice_sentence(reported)} A dash marks a cell where none qualified or could run.",
        "bold": "Bold (* in plain text) marks each column's highest AUROC, with ties going to the higher "
        f"recall of {first}; it is picked on the test results, and so is optimistic."
        + " A control, such as time, is never bold."
        * any(each["control_auroc"] for each in reported.answers),
        "best": "ML is the best classifier and feature set, and DL the deep neural network on its best "
        "feature set. A model marked best on test was picked on the test results, and so is optimistic.",
        "folds": folds_sentence(reported),
        "overlap": SHARED_PEOPLE[recipe["shared_people"]],
        "undefined": UNDEFINED_FEATURES[recipe["undefined"]],
        "answer": _answer_models(reported),
        "maps": f"Each map is of a seeded sample of up to {MAPPED_WINDOWS} standardised windows, shared "
        "equally among the datasets. Only nearness has a meaning.",
        "distances": "Optimal transport dataset distance (Alvarez-Melis and Fusi 2020), between seeded "
        f"samples of up to {MEASURED_WINDOWS} standardised windows of each dataset. Lower is more alike. It "
        "grows with the number of features, so compare within a feature set.",
    }


def _classifiers(names: Iterable[str]) -> str:
    known = [f"{name} is {CLASSIFIERS[name]}" for name in names if name in CLASSIFIERS]
    return f"{listed([*known[:1], *(each.replace(' is ', ' ') for each in known[1:])])}." if known else ""


def _answer_models(reported: ReportedExperiment) -> str:
    sentences = {
        "training-people": "The classifier and feature set were chosen on held-out training people.",
        "declared": "The model was declared in advance.",
        "fixed": "Where this experiment picks its best models on test results, one fixed model is shown "
        "instead: its first classifier on the most features.",
    }
    bases = {each["chosen_on"] for each in reported.answers}
    shared = any(each["shares_people"] for each in reported.answers)
    overlap = ["Some models were scored on people who trained them."] * shared
    return " ".join([text for basis, text in sentences.items() if basis in bases] + overlap)
