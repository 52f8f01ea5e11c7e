"""The report's opening: whether the models generalise, and how sure that is."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from math import comb
from statistics import median
from typing import Any

AnswerRow = Mapping[str, Any]

CHANCE = 0.5
# Resampling fewer people than this gives intervals far too narrow: three can give 1.00 to 1.00.
LEAST_PEOPLE = 10
FEW_PEOPLE = 30
# How often the lower end of a 95% interval lies above the truth.
FALSE_ALARMS = 0.025
USEFUL_AUROC = 0.7


@dataclass(frozen=True)
class Verdict:
    """A one-line verdict, the evidence for it, and its limits."""

    verdict: str
    findings: list[str]
    limits: list[str]


def beats_chance(result: AnswerRow) -> bool:
    """Whether the whole interval is above chance, and rests on enough people to be believed."""
    return bool(result["test_people"] >= LEAST_PEOPLE and (result["auroc_low"] or 0) > CHANCE)


def answer(results: Sequence[AnswerRow]) -> Verdict:
    """Sum up the rows of `reported_answers`."""
    scored = [each for each in results if each["auroc"] is not None]
    within = [each for each in scored if each["train"] == each["test"]]
    across = [each for each in scored if each["train"] != each["test"]]
    kinds = {
        "Within a dataset, on new people": [each for each in within if not each["shares_people"]],
        "Within a dataset, with people on both sides": [each for each in within if each["shares_people"]],
        "Across datasets, on new people": [each for each in across if not each["shares_people"]],
        "Across datasets, on the people trained on": [each for each in across if each["shares_people"]],
    }
    findings = [f"{kind}: {_summary(own)}" for kind, own in kinds.items() if own]
    return Verdict(_verdict(within, across), findings, _limits(scored, len(results) - len(scored)))


def _verdict(within: Sequence[AnswerRow], across: Sequence[AnswerRow]) -> str:
    if not (within or across):
        return "Unknown: no model could be tested."
    # Transfers to the people trained on say less, and so count only when there are no others.
    across = [each for each in across if not each["shares_people"]] or across
    tested = across or [each for each in within if not each["shares_people"]]
    if not tested:
        return "Unknown: the same people were in training and test, which says nothing of new people."
    judged = [each for each in tested if each["test_people"] >= LEAST_PEOPLE]
    if not judged:
        return f"Too early to say: every test has fewer than {LEAST_PEOPLE} people."
    wins = [each for each in judged if beats_chance(each)]
    what = "transfer{} between datasets" if across else "test{} on new people"
    if len(judged) == 1:
        tally = f"the one {what.format('')} {'beats' if wins else 'does not clearly beat'} chance"
    else:
        tally = f"{len(wins)} of {len(judged)} {what.format('s')} beat{'s' * (len(wins) == 1)} chance"
    if len(judged) < len(tested):
        tally += f" ({len(tested) - len(judged)} more had too few people to judge)"
    if not wins:
        return f"No evidence that it does: {tally}."
    if _chance_of_wins(len(wins), len(judged)) > 0.05:
        return f"Little evidence that it does: {tally}, which luck alone could give."
    if all(each["shares_people"] for each in wins):
        return f"Shown only on the people it was trained on: {tally}."
    if all(map(_control_matches, wins)):
        return f"Perhaps: {tally}, but a control such as elapsed time does as well."
    if len(wins) < len(judged):
        return f"{'Mostly' if len(wins) >= 0.75 * len(judged) else 'In part'}: {tally}."
    weakly = ", but weakly" if median(each["auroc"] for each in wins) < USEFUL_AUROC else ""
    return (
        f"Yes{weakly}: {tally}."
        if across
        else f"Within a dataset, yes{weakly}: {tally}. No transfer was tested."
    )


def _control_matches(win: AnswerRow) -> bool:
    return bool((win["control_auroc"] or 0) >= win["auroc_low"])


def _chance_of_wins(wins: int, tests: int) -> float:
    """The chance of this many wins or more, were the tests independent and every model guessing."""
    fewer = (
        comb(tests, k) * FALSE_ALARMS**k * (1 - FALSE_ALARMS) ** (tests - k) for k in range(min(wins, 50))
    )
    return 1 - sum(fewer)


def _summary(results: Sequence[AnswerRow]) -> str:
    if len(results) == 1:
        return f"{_one(results[0])}."
    aurocs = [each["auroc"] for each in results]
    return (
        f"median AUROC {median(aurocs):.2f} over {len(results)} tests, from {min(aurocs):.2f} to "
        f"{max(aurocs):.2f}; {sum(map(beats_chance, results))} clearly above chance."
    )


def _one(result: AnswerRow) -> str:
    where = result["train"] if result["train"] == result["test"] else f"{result['train']} to {result['test']}"
    low, high = result["auroc_low"], result["auroc_high"]
    interval = "" if low is None else f" (95% interval {low:.2f} to {high:.2f})"
    return (
        f"{where}, AUROC {result['auroc']:.2f}{interval} for {result['positive_class']} against "
        f"{result['negative_class']} in {result['test_people']} people"
    )


def _limits(scored: Sequence[AnswerRow], unscored: int) -> list[str]:
    if not scored:
        return []
    limits = [
        "Chance is 0.5. A test beats it when its whole 95% interval is higher. The intervals resample the "
        "people tested and hold the models fixed, so another training sample could move a result further."
    ]
    if (fewest := min(each["test_people"] for each in scored)) < FEW_PEOPLE:
        limits.append(
            f"The smallest test has {fewest} people. Intervals from so few tend to be too narrow, and a test "
            f"with under {LEAST_PEOPLE} is never counted as beating chance."
        )
    wins = [each for each in scored if beats_chance(each)]
    if lopsided := sum(min(each["recall_anxious"], each["recall_non_anxious"]) < 0.5 for each in wins):
        limits.append(
            f"In {lopsided} of the tests that beat chance, the model ranks windows well enough "
            "but, at its own threshold, misses most of one class."
        )
    if matched := list(filter(_control_matches, wins)):
        limits.append(
            f"In {len(matched)} of the tests that beat chance, a control such as elapsed time alone does "
            f"as well or better (AUROC up to {max(each['control_auroc'] for each in matched):.2f}), so the "
            "model may be detecting that instead."
        )
    if differing := sum(bool(each["classes_differ"]) for each in scored):
        limits.append(f"In {differing} of the transfers, the two datasets' labels mean different things.")
    if unscored:
        limits.append(f"There is no result for {unscored} of the pairs of datasets; the appendix says why.")
    return limits
