"""What the benchmarks share: timing a call or a command, and printing one table."""

import statistics
import subprocess
import sys
import time
from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import dataclass

import psutil

ANXDB = [sys.executable, "-m", "anxdb"]


@dataclass(frozen=True)
class Row:
    """One measurement, beside its peer's from the same run."""

    task: str
    seconds: float
    peer: str = ""
    peer_seconds: float | None = None
    note: str = ""


@dataclass(frozen=True)
class Usage:
    """What a command took. Memory is the peak of the process and all of its workers together."""

    seconds: float
    peak_mb: float


def median_seconds(call: Callable[[], object], repeats: int = 5) -> float:
    """The median wall time of a call."""
    times = []
    for _ in range(repeats):
        start = time.perf_counter()
        call()
        times.append(time.perf_counter() - start)
    return statistics.median(times)


def run_command(*command: object) -> Usage:
    """Run a command to its end, discarding what it prints."""
    start, peak = time.perf_counter(), 0
    with psutil.Popen([str(part) for part in command], stdout=subprocess.DEVNULL) as process:
        while process.poll() is None:
            with suppress(psutil.Error):
                family = [process, *process.children(recursive=True)]
                peak = max(peak, sum(each.memory_info().rss for each in family))
                process.wait(timeout=min(0.2, max(0.01, (time.perf_counter() - start) / 20)))
    if process.returncode:
        raise subprocess.CalledProcessError(process.returncode, process.args)
    return Usage(time.perf_counter() - start, peak / 1e6)


def print_table(rows: Iterable[Row]) -> None:
    """Print measurements as Markdown, each as soon as it is made."""
    print("| task | anxdb | peer | peer's time | peer / anxdb | note |\n|---|--:|---|--:|--:|---|")
    for row in rows:
        ratio = f"{row.peer_seconds / row.seconds:,.1f}x" if row.peer_seconds else ""
        cells = (row.task, _time(row.seconds), row.peer, _time(row.peer_seconds), ratio, row.note)
        print(f"| {' | '.join(cells)} |", flush=True)


def _time(seconds: float | None) -> str:
    if seconds is None:
        return ""
    return f"{seconds * 1000:.3g} ms" if seconds < 1 else f"{seconds:,.1f} s"
