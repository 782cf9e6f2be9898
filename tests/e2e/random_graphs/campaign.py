"""Runs many trials in worker processes, any of which ONNX Runtime may crash."""

import multiprocessing
import subprocess
import threading
from collections.abc import Iterable, Iterator
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from pathlib import Path

from .trial import Outcome, run_original, run_trial


class Worker(threading.local):
    """One process for each thread, so that a crash belongs to one seed."""

    def __init__(self) -> None:
        self.restart()

    def restart(self) -> None:
        self.process = ProcessPoolExecutor(1, multiprocessing.get_context("spawn"))

    def trial(self, seed: int, regraft: Path) -> Outcome:
        try:
            return self.process.submit(run_trial, seed, regraft).result()
        except BrokenProcessPool:
            self.restart()
        try:
            self.process.submit(run_original, seed).result()
        except BrokenProcessPool:
            self.restart()
            return Outcome(seed)
        return Outcome(seed, fault="ONNX Runtime crashed, but not on the original alone")


def run_trials(seeds: Iterable[int], regraft: Path, jobs: int) -> Iterator[Outcome]:
    worker = Worker()
    with ThreadPoolExecutor(jobs) as threads:
        yield from threads.map(lambda seed: worker.trial(seed, regraft), seeds)


def built_in_rules(regraft: Path) -> set[str]:
    listing = subprocess.check_output([regraft, "rules"], text=True)
    return {line.split()[0] for line in listing.splitlines() if line.strip()}
