"""A methods section, written from the stored recipe."""

from typing import Any

from anxdb.learning.method import CLASSIFIERS
from anxdb.reporting.experiment import ReportedExperiment
from anxdb.reporting.wording import (
    SHARED_PEOPLE,
    UNDEFINED_FEATURES,
    choice_sentence,
    classes_sentence,
    datasets_by,
    folds_sentence,
    listed,
)

_CALIBRATION = {
    "nothing": "",
    "baseline": "Each person's mean over their {baseline_activity} activity (or its first "
    "{labelled_baseline_s:g} s, where it has a label) was subtracted, and those "
    "windows were neither trained on nor scored.",
    "other-activities": "Each person's mean over their other activities was subtracted, which uses "
    "unlabelled data of the people tested.",
}


def methods(reported: ReportedExperiment) -> list[str]:
    """The paragraphs of a methods section."""
    paragraphs = [_data(reported), _models(reported), _evaluation(reported)]
    return [" ".join(filter(None, sentences)) for sentences in paragraphs]


def _data(reported: ReportedExperiment) -> list[str]:
    recipe, features = reported.recipe, reported.feature_recipe
    sources = datasets_by(reported, "label_source")
    source_names = {"condition": "the stated condition", "questionnaire": "a threshold on a questionnaire"}
    labels = (
        f"{source_names.get(source, 'the stated condition or else a questionnaire')} in {listed(names)}"
        for (source,), names in sources.items()
    )
    sizes = (f"{each['people']} in {each['dataset']}" for each in reported.datasets)
    beats = "Suspect beats were left in."
    if features["correct_beats"]:
        beats = (
            "Suspect beats were corrected, and a window was set aside if over "
            f"{features['max_corrected_share']:.0%} of its intervals were."
        )
    return [
        f"The data of {listed(reported.simulated)} are simulated." if reported.simulated else "",
        f"The people with a labelled activity numbered {listed(sizes)}.",
        f"Each activity took its label from {', and from '.join(labels)}.",
        classes_sentence(reported),
        "ECG, where recorded, was searched for beats by the rules of Hamilton (2002). EDA, where recorded, "
        "was low-pass filtered and split into tonic and phasic parts.",
        f"Recordings were cut into windows of {features['window']:g} s, one every {features['shift']:g} s.",
        beats,
        "A window was used only if every signal that its features need was usable.",
        UNDEFINED_FEATURES[recipe["undefined"]],
        "Features were put on a logarithmic scale." if recipe["calibration"]["log"] else "",
        _CALIBRATION[recipe["calibration"]["against"]].format_map(recipe["calibration"]),
    ]


def _models(reported: ReportedExperiment) -> list[str]:
    recipe, selection = reported.recipe, reported.recipe["selection"]
    combinations, classifiers = recipe["feature_sets"], recipe["classifiers"]
    sets = listed(sorted({name for each in combinations for name in each.split("+")}))
    features = f"the features {listed(combinations)}"
    if len(combinations) > 4:
        features = f"{len(combinations)} combinations of the feature sets {sets}"
    return [
        f"We trained {listed(_classifier(name, recipe) for name in classifiers)} on {features}.",
        f"The network was trained for {recipe['dnn_epochs']} epochs." if "DNN" in classifiers else "",
        f"The support vector machine saw a sample of at most {recipe['svm_max_windows']:,} windows."
        if reported.cells["capped"]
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


def _evaluation(reported: ReportedExperiment) -> list[str]:
    recipe = reported.recipe
    within = {each["train"] == each["test"] for each in reported.answers}
    chose = bool(reported.chosen_on - {"declared"})
    return [
        folds_sentence(reported) if True in within else "",
        f"Models were {'also ' * (True in within)}trained on one dataset and tested on another. "
        + SHARED_PEOPLE[recipe["shared_people"]]
        if False in within
        else "",
        choice_sentence(reported),
        "The best feature set was the one whose classifier had the highest AUROC, judged likewise."
        if chose
        else "",
        "Metrics are over windows, and are means over folds"
        + (", except where folds were too small and were pooled." if reported.cells["pooled"] else "."),
        f"The 95% intervals come from {recipe['resamples']:,} resamples of the people tested, with the "
        "models held fixed.",
        f"The analysis used anxdb {reported.versions['anxdb']} and scikit-learn "
        f"{reported.versions['scikit-learn']}, with seed {recipe['seed']}, and builds on the method of Sahu, "
        "Gupta and Lone (2025, arXiv:2504.03695).",
    ]


def _classifier(name: str, recipe: dict[str, Any]) -> str:
    if name in CLASSIFIERS:
        return f"{CLASSIFIERS[name]} ({name})"
    steps = (step["class"].rpartition(".")[2] for step in recipe["estimators"][name]["steps"])
    return f"{' then '.join(steps)} ({name})"
