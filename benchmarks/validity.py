"""How often intervals hold the truth, and how often the verdict is yes, over many simulated studies."""

import time
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from itertools import product
from pathlib import Path

import numpy as np

from anxdb.parallel import Workers
from benchmarks.harness import Row
from benchmarks.known_truth import (
    DESIGNS,
    MODERATE_EFFECT,
    SCENARIOS,
    Outcome,
    Tested,
    confounded_study,
    plain_study,
)

STUDIES = 400
SIZES = (12, 30, 111)


def measure(scratch: Path, full: bool) -> Iterator[Row]:
    seeds = range(STUDIES * (5 if full else 1))

    def repeated(study: Callable[[int], list[Tested]]) -> tuple[list[Sequence[Outcome]], float]:
        start = time.perf_counter()
        return list(
            zip(*Workers().map(partial(_outcomes, study), seeds), strict=True)
        ), time.perf_counter() - start

    for people, both_labels in product(SIZES, (False, True)):
        (null, null_s), (real, real_s) = (
            repeated(partial(plain_study, people, both_labels, effect)) for effect in (0, MODERATE_EFFECT)
        )
        for design, without, with_effect in zip(DESIGNS, null, real, strict=True):
            note = (
                f"covers {_share(each.covers for each in without)} with no effect, "
                f"{_share(each.covers for each in with_effect)} with one; "
                f"false alarms {_share(each.beats_chance for each in without)}; "
                f"power {_share(each.beats_chance for each in with_effect)}; "
                f"narrowest {min(each.width for each in (*without, *with_effect)):.2f}"
            )
            labels = "both labels" if both_labels else "one label"
            yield Row(f"{people} simulated people, {labels}, {design}", null_s + real_s, note=note)
    for scenario, people in product(SCENARIOS, SIZES[1:]):
        outcomes, seconds = repeated(partial(confounded_study, scenario, people))
        within, across = (_share(each.is_yes for each in design) for design in outcomes)
        note = f"unqualified yes: {within} within, {across} across"
        yield Row(f"{people} simulated people, {scenario}", seconds, note=note)


def _share(flags: Iterator[bool]) -> str:
    return f"{np.mean(list(flags)):.1%}"


def _outcomes(study: Callable[[int], list[Tested]], seed: int) -> list[Outcome]:
    return [each.outcome() for each in study(seed)]
