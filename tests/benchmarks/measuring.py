"""Timing calls and whole processes."""

import sys
import tempfile
import threading
import time
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

import psutil

TCLF = [str(Path(sys.executable).with_name("tclf"))]
PEERS = [sys.executable, Path(__file__).with_name("peers.py")]


class Measured(NamedTuple):
    seconds: float
    peak_mb: float
    """Of the process and all its children together."""
    output: str


def best_seconds(call, *arguments, runs=3, budget=10):
    """The fastest of some runs, or of as many as start within the budget."""
    times = []
    while len(times) < runs and sum(times) < budget:
        began = time.perf_counter()
        call(*arguments)
        times.append(time.perf_counter() - began)
    return min(times)


def watch_memory(running, peaks, ended):
    while not ended.wait(0.05):
        with suppress(psutil.Error):
            family = [running, *running.children(recursive=True)]
            peaks.append(sum(member.memory_info().rss for member in family))


def process(*command, env=None):
    with tempfile.TemporaryFile("w+") as out, tempfile.TemporaryFile("w+") as err:
        began, peaks, ended = time.perf_counter(), [0], threading.Event()
        running = psutil.Popen(list(map(str, command)), stdout=out, stderr=err, env=env)
        threading.Thread(target=watch_memory, args=(running, peaks, ended), daemon=True).start()
        running.wait()
        seconds = time.perf_counter() - began
        ended.set()
        out.seek(0), err.seek(0)
        if running.returncode:
            raise RuntimeError(f"{command} failed: {err.read()[-2000:]}")
        return Measured(seconds, max(peaks) / 2**20, out.read())


def best_process(*command, budget=20):
    runs = []
    best_seconds(lambda: runs.append(process(*command)), budget=budget)
    return min(runs)
