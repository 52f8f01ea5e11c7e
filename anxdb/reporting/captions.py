"""The parts of captions that depend on the recipe."""

from collections.abc import Iterable

from anxdb.db.tables.descriptions import MAPPED_WINDOWS, MEASURED_WINDOWS
from anxdb.errors import listed
from anxdb.learning.method import CLASSIFIERS
from anxdb.reporting.experiment import ReportedExperiment
from anxdb.reporting.wording import (
    SHARED_PEOPLE,
    UNDEFINED_FEATURES,
    choice_sentence,
    class_names,
    classes_sentence,
    folds_sentence,
    left_out_sentence,
    pools_sentence,
)

MIXED_MARK = "†"
MIXED = (
    f"{MIXED_MARK} marks where the folds chose differently: the commonest pick is named, but the numbers are "
    "those of each fold's own pick, and not that model's row in the relation results."
)


def phrases(reported: ReportedExperiment) -> dict[str, str]:
    """What each `$name` in a script's caption stands for."""
    recipe, (first, _) = reported.recipe, class_names(reported)
    on_test = "test" in reported.chosen_on
    return {
        "first": first,
        "home": "".join(f"The study's own cohort is {each['cohort']}." for each in reported.datasets[:1]),
        "classes": classes_sentence(reported),
        "classifiers": _classifiers(each for each in reported.ran("classifier") if each != "DNN"),
        "choice": f"{choice_sentence(reported)} The cells are rows of the relation choices. "
        f"A dash marks a cell where none {'qualified or ' * on_test}could run.",
        "pools": pools_sentence(reported),
        "left_out": left_out_sentence(reported),
        "subgroups": "A model that was picked on the test results is optimistic here too." * on_test,
        "bold": "Bold (* in plain text) marks each column's highest AUROC, with ties going to the higher "
        f"recall of {first}; it is picked on the test results, and so is optimistic."
        + " A control, such as time, is never bold."
        * any(each["control_auroc"] for each in reported.answers),
        "best": _best_models(reported),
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


def _best_models(reported: ReportedExperiment) -> str:
    on_test, network = "test" in reported.chosen_on, "DNN" in reported.ran("classifier")
    return (
        "ML is the chosen classifier and feature set, from the relation choices."
        + " DL is the deep neural network, on the most features unless it is marked." * (network and on_test)
        + " DL is the deep neural network on the most features." * (network and not on_test)
        + " A model marked best on test was picked on the test results, and so is optimistic." * on_test
    )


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
