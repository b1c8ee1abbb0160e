"""Times cfcomm and its peers on one job."""

from collections.abc import Callable
from importlib.util import find_spec
from itertools import product
from pathlib import Path

from .csr import CsrMatrix
from .peers import PEERS
from .runner import Job, Measurement, Runner

CFCOMM = "cfcomm"
PLAIN_PRODUCT = "plain-product"
"""The timer's job for a sparse product without selection. It runs if the job names a `right` factor."""
THREAD_COUNTS = 1, 2

PeerSelector = str | Callable[[CsrMatrix], list[str]]
"""A key of PEERS, or a function that selects such keys for the input matrix."""


def get_effective_threads(implementation: str, threads: int) -> int:
    if implementation == PLAIN_PRODUCT:
        return 1
    return threads if implementation == CFCOMM or PEERS[implementation].is_multithreaded else 1


class BestTimings:
    """The fastest run of each implementation at each thread count.

    The implementations are interleaved, so that a change in machine load affects all of them.
    """

    def __init__(self, job: Job, selector: PeerSelector, runner: Runner) -> None:
        self.job = runner.add_defaults(job)
        self._runner = runner
        self._best: dict[tuple[str, int], Measurement] = {}
        self._measure(CFCOMM, 1)  # also writes the peers' input
        keys = [selector] if isinstance(selector, str) else selector(CsrMatrix.read(str(self.job["matrix"])))
        self.missing_modules = [
            module for key in keys for module in PEERS[key].modules if not find_spec(module)
        ]
        self.peers = [] if self.missing_modules else keys
        implementations = [*self.peers, CFCOMM, *[PLAIN_PRODUCT] * ("right" in job)]
        for _, threads, implementation in product(range(runner.round_count), THREAD_COUNTS, implementations):
            if threads == get_effective_threads(implementation, threads):
                self._measure(implementation, threads)

    def get_best(self, implementation: str, threads: int) -> Measurement:
        return self._best[implementation, get_effective_threads(implementation, threads)]

    def get_result_path(self, implementation: str, threads: int) -> Path:
        return self._runner.get_csr_path(f"{implementation}-{get_effective_threads(implementation, threads)}")

    def _measure(self, implementation: str, threads: int) -> None:
        best = self._best.get((implementation, threads))
        if best and best.seconds > self._runner.budget_seconds:
            return
        job = self.job | {"result": self.get_result_path(implementation, threads)}
        if implementation == CFCOMM:
            measurement = self._runner.run_timer(threads, job)
        elif implementation == PLAIN_PRODUCT:
            measurement = self._runner.run_timer(threads, job | {"job": PLAIN_PRODUCT})
        else:
            measurement = self._runner.run_peer(threads, job | {"peer": implementation})
        if not best or measurement.seconds < best.seconds:
            self._best[implementation, threads] = measurement
