"""Sentences written from the stored recipe: the parts of captions that depend on it, and the methods."""

from collections import defaultdict
from collections.abc import Iterable
from typing import Any

from anxdb.db.tables.descriptions import MAPPED_WINDOWS, MEASURED_WINDOWS
from anxdb.learning.method import CLASSIFIERS
from anxdb.reporting.facts import Facts

_FOLDS = {
    "participant": "Each dataset was cross-validated in {folds} stratified folds of whole people.",
    "leave-one-out": "Each person was scored by a model trained on everyone else, and the scores were "
    "pooled.",
    "ordered": "Each dataset was cross-validated in {folds} stratified folds of windows in participant "
    "order, so some people were in both training and test.",
    "window": "Each dataset was cross-validated in {folds} folds of shuffled windows, so overlapping windows "
    "of one person were in both training and test, which inflates every score.",
}
_OVERLAP = {
    "hold-out": "Where two datasets share people, each person was scored by a model trained without them.",
    "allow": "Where two datasets share people, those people were in both training and test.",
}
_UNDEFINED = {
    "impute": "Undefined feature values were replaced by the training mean.",
    "drop": "Windows with an undefined feature were dropped.",
}
_CALIBRATION = {
    "nothing": "",
    "baseline": "Each person's mean over their {baseline_activity} activity (or its first "
    "{labelled_baseline_s:g} s, where it has a label) was subtracted, and those "
    "windows were neither trained on nor scored.",
    "other-activities": "Each person's mean over their other activities was subtracted, which uses "
    "unlabelled data of the people tested.",
}


def phrases(facts: Facts) -> dict[str, str]:
    """What each `$name` in a script's caption stands for."""
    recipe, (first, _) = facts.recipe, _class_names(facts)
    return {
        "first": first,
        "home": "".join(f"The study's own cohort is {each['cohort']}." for each in facts.datasets[:1]),
        "classes": _classes(facts),
        "classifiers": _classifiers(each for each in recipe["classifiers"] if each != "DNN"),
        "choice": f"{_choice(facts)} A dash marks a cell where none qualified or could run.",
        "bold": "Bold (* in plain text) marks each column's highest AUROC, with ties going to the higher "
        f"recall of {first}; it is picked on the test results, and so is optimistic."
        + " A control, such as time, is never bold."
        * any(each["control_auroc"] for each in facts.answers),
        "best": "ML is the best classifier and feature set, and DL the deep neural network on its best "
        "feature set. A model marked best on test was picked on the test results, and so is optimistic.",
        "folds": _folds(facts),
        "overlap": _OVERLAP[recipe["shared_people"]],
        "undefined": _UNDEFINED[recipe["undefined"]],
        "answer": _answer_models(facts),
        "maps": f"Each map is of a seeded sample of up to {MAPPED_WINDOWS} standardised windows, shared "
        "equally among the datasets. Only nearness has a meaning.",
        "distances": "Optimal transport dataset distance (Alvarez-Melis and Fusi 2020), between seeded "
        f"samples of up to {MEASURED_WINDOWS} standardised windows of each dataset. Lower is more alike. It "
        "grows with the number of features, so compare within a feature set.",
    }


def methods(facts: Facts) -> list[str]:
    """The paragraphs of a methods section."""
    paragraphs = [_data(facts), _models(facts), _evaluation(facts)]
    return [" ".join(filter(None, sentences)) for sentences in paragraphs]


def listed(items: Iterable[str]) -> str:
    """Such as "A1, A2 and A3"."""
    *others, last = list(items) or [""]
    return f"{', '.join(others)} and {last}" if others else last


def _data(facts: Facts) -> list[str]:
    recipe, features = facts.recipe, facts.feature_recipe
    sources = _datasets_by(facts, "label_source")
    source_names = {"condition": "the stated condition", "questionnaire": "a threshold on a questionnaire"}
    labels = (
        f"{source_names.get(source, 'the stated condition or else a questionnaire')} in {listed(names)}"
        for (source,), names in sources.items()
    )
    sizes = (f"{each['people']} in {each['dataset']}" for each in facts.datasets)
    beats = "Suspect beats were left in."
    if features["correct_beats"]:
        beats = (
            "Suspect beats were corrected, and a window was set aside if over "
            f"{features['max_corrected_share']:.0%} of its intervals were."
        )
    return [
        f"The data of {listed(facts.simulated)} are simulated." if facts.simulated else "",
        f"The people with a labelled activity numbered {listed(sizes)}.",
        f"Each activity took its label from {', and from '.join(labels)}.",
        _classes(facts),
        "ECG, where recorded, was searched for beats by the rules of Hamilton (2002). EDA, where recorded, "
        "was low-pass filtered and split into tonic and phasic parts.",
        f"Recordings were cut into windows of {features['window']:g} s, one every {features['shift']:g} s.",
        beats,
        "A window was used only if every signal that its features need was usable.",
        _UNDEFINED[recipe["undefined"]],
        "Features were put on a logarithmic scale." if recipe["calibration"]["log"] else "",
        _CALIBRATION[recipe["calibration"]["against"]].format_map(recipe["calibration"]),
    ]


def _models(facts: Facts) -> list[str]:
    recipe, selection = facts.recipe, facts.recipe["selection"]
    combinations, classifiers = recipe["feature_sets"], recipe["classifiers"]
    sets = listed(sorted({name for each in combinations for name in each.split("+")}))
    features = f"the features {listed(combinations)}"
    if len(combinations) > 4:
        features = f"{len(combinations)} combinations of the feature sets {sets}"
    return [
        f"We trained {listed(_classifier(name, recipe) for name in classifiers)} on {features}.",
        f"The network was trained for {recipe['dnn_epochs']} epochs." if "DNN" in classifiers else "",
        f"The support vector machine saw a sample of at most {recipe['svm_max_windows']:,} windows."
        if facts.cells["capped"]
        else "",
        f"Features were dropped if over {selection['max_missing']:.0%} of their values were missing, or if "
        f"they correlated above {selection['max_correlation']:g} with one already kept."
        if selection
        else "",
        "Any imputation, scaling and selection was fitted on the training windows alone.",
        "Classes were weighted to balance, in each classifier that takes weights."
        if recipe["class_weights"] == "balanced"
        else "Classes were not weighted.",
        "Scores were calibrated on held-out training people."
        if recipe["probabilities"] == "calibrated"
        else "",
        "The decision threshold was "
        + ("tuned on held-out training people." if recipe["threshold"] == "tuned" else "0.5."),
    ]


def _evaluation(facts: Facts) -> list[str]:
    recipe = facts.recipe
    within = {each["train"] == each["test"] for each in facts.answers}
    chose = bool(facts.chosen_on - {"declared"})
    return [
        _folds(facts) if True in within else "",
        f"Models were {'also ' * (True in within)}trained on one dataset and tested on another. "
        + _OVERLAP[recipe["shared_people"]]
        if False in within
        else "",
        _choice(facts),
        "The best feature set was the one whose classifier had the highest AUROC, judged likewise."
        if chose
        else "",
        "Metrics are over windows, and are means over folds"
        + (", except where folds were too small and were pooled." if facts.cells["pooled"] else "."),
        f"The 95% intervals come from {recipe['resamples']:,} resamples of the people tested, with the "
        "models held fixed.",
        f"The analysis used anxdb {facts.versions['anxdb']} and scikit-learn "
        f"{facts.versions['scikit-learn']}, with seed {recipe['seed']}, and builds on the method of Sahu, "
        "Gupta and Lone (2025, arXiv:2504.03695).",
    ]


def _datasets_by(facts: Facts, *columns: str) -> dict[tuple[Any, ...], list[str]]:
    groups = defaultdict(list)
    for each in facts.datasets:
        groups[tuple(each[column] for column in columns)].append(each["dataset"])
    return groups


def _classes(facts: Facts) -> str:
    groups = _datasets_by(facts, "positive_class", "negative_class")
    kinds = (
        f"{positive} and {negative}" + (f" in {listed(names)}" if len(groups) > 1 else "")
        for (positive, negative), names in groups.items()
    )
    return f"The first and second classes are {'; '.join(kinds)}."


def _class_names(facts: Facts) -> tuple[str, str]:
    """The classes' own names if all datasets agree on them."""
    groups = list(_datasets_by(facts, "positive_class", "negative_class"))
    first, second = groups[0] if len(groups) == 1 else ("first", "second")
    return f"the {first} class", f"the {second} class"


def _classifier(name: str, recipe: dict[str, Any]) -> str:
    if name in CLASSIFIERS:
        return f"{CLASSIFIERS[name]} ({name})"
    steps = (step["class"].rpartition(".")[2] for step in recipe["estimators"][name]["steps"])
    return f"{' then '.join(steps)} ({name})"


def _classifiers(names: Iterable[str]) -> str:
    known = [f"{name} is {CLASSIFIERS[name]}" for name in names if name in CLASSIFIERS]
    return f"{listed([*known[:1], *(each.replace(' is ', ' ') for each in known[1:])])}." if known else ""


def _folds(facts: Facts) -> str:
    folds, fewest = facts.recipe["folds"], facts.cells["fewest_folds"]
    return _FOLDS[facts.recipe["split"]].format(
        folds=f"up to {folds}" if fewest and fewest < folds else folds
    )


def _choice(facts: Facts) -> str:
    bases = facts.chosen_on - {"declared"}
    if not bases:
        return "The model was declared in advance."
    where = "on held-out training people across datasets, but on the test results within one"
    if bases == {"test"}:
        where = "on the test results, which flatters it"
    elif bases == {"training-people"}:
        where = "on held-out training people, anew in each fold (the commonest pick is named)"
    first, second = _class_names(facts)
    rule = f"the highest recall of {first} among those that recall at least half of {second}"
    return f"The best classifier has {rule}, judged {where}."


def _answer_models(facts: Facts) -> str:
    sentences = {
        "training-people": "The classifier and feature set were chosen on held-out training people.",
        "declared": "The model was declared in advance.",
        "fixed": "Where this experiment picks its best models on test results, one fixed model is shown "
        "instead: its first classifier on the most features.",
    }
    bases = {each["chosen_on"] for each in facts.answers}
    shared = any(each["shares_people"] for each in facts.answers)
    overlap = ["Some models were scored on people who trained them."] * shared
    return " ".join([text for basis, text in sentences.items() if basis in bases] + overlap)
