"""Very small cohort folders of simulated RR intervals and EDA, which take a moment to import and analyse."""

import zlib
from datetime import datetime, timedelta

import numpy as np

FIRST_DAY = datetime(2025, 3, 3, 9)
# Each activity's start and end, in seconds from the start of the recording.
TASKS = {"baseline": (10, 85), "speech": (100, 190), "discussion": (205, 280)}
SECONDS = 290
EDA_RATE = 4
# With Q2 reversed, these score 19 and 11 on the PAQ, whose threshold is 15.
ANSWERS = {True: "4,2,4,4,3", False: "2,4,2,2,3"}


def signals(name, aroused=()):
    """RR intervals in ms and EDA in uS, the same for the same `name`, and raised in the `aroused` tasks."""
    rng = np.random.default_rng(zlib.crc32(name.encode()))
    time_s = np.arange(SECONDS * EDA_RATE) / EDA_RATE
    arousal = np.zeros(len(time_s))
    for task, (start, end) in TASKS.items():
        arousal[(time_s > start - 5) & (time_s < end + 5)] = rng.normal(task in aroused, 0.6)
    rr, resting, clock_s = [], rng.normal(820, 30), 0.0
    while clock_s < time_s[-1]:
        breathing = 25 * np.sin(2 * np.pi * 0.25 * clock_s)
        rr.append(round(resting - 50 * arousal[int(clock_s * EDA_RATE)] + breathing + rng.normal(0, 12)))
        clock_s += rr[-1] / 1000
    eda = rng.uniform(3, 6) + rng.normal(0, 0.002, len(time_s))
    for onset_s in time_s[rng.random(len(time_s)) < 0.02 * np.exp(0.4 * arousal)]:
        since_s = np.maximum(time_s - onset_s, 0)
        eda += rng.uniform(0.1, 0.5) * (np.exp(-since_s / 4) - np.exp(-since_s / 0.8))
    return {"rr": np.array(rr), "eda": eda.round(4)}


def write_sheet(path, *lines):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text("".join(f"{line}\n" for line in lines), encoding="utf-8")
    return path


def write_cohort(folder, codes, *, links=None, kinds=("rr", "eda"), tasks=tuple(TASKS), seed=""):
    """Three people to a session. Every other one is anxious in the speech, and the rest in the discussion."""
    sheets = {
        "participants": ["participant,person,age"],
        "activities": ["participant,session,activity,start,end"],
        "responses": ["participant,activity,Q1,Q2,Q3,Q4,Q5"],
        "recordings": ["participant,file,signal,rate,unit,start"],
    }
    for place, code in enumerate(codes):
        day, anxious_in = FIRST_DAY + timedelta(days=place // 3), ("speech", "discussion")[place % 2]
        sheets["participants"].append(f"{code},{(links or {}).get(code, '')},{20 + place}")
        for task in tasks:
            start, end = (day + timedelta(seconds=each) for each in TASKS[task])
            sheets["activities"].append(f"{code},S{place // 3 + 1},{task},{start},{end}")
            if task != "baseline":
                sheets["responses"].append(f"{code},{task},{ANSWERS[task == anxious_in]}")
        recorded = signals(f"{seed}{code}", [anxious_in])
        for kind in kinds:
            write_sheet(folder / f"{kind}{place}.csv", kind, *recorded[kind])
            rate, unit = (EDA_RATE, "uS") if kind == "eda" else ("", "ms")
            sheets["recordings"].append(f"{code},{kind}{place}.csv,{kind},{rate},{unit},{day}")
    for name, lines in sheets.items():
        write_sheet(folder / f"{name}.csv", *lines)
    return folder
