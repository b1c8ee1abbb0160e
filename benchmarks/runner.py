"""Runs the timer, the program and the peers, each in a new process whose peak memory is recorded."""

import os
import subprocess
import sys
import time
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
THREAD_VARIABLES = "OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "POLARS_MAX_THREADS"

Job = dict[str, object]
"""The NAME=VALUE arguments of the timer or of a peer."""


@dataclass(frozen=True)
class Measurement:
    values: dict[str, float]
    """The NAME<TAB>NUMBER lines that a process printed; for a whole command, `wall` and `cpu` seconds."""
    megabytes: float

    @property
    def seconds(self) -> float:
        return self.values["seconds"]


def parse_values(text: str) -> dict[str, float]:
    lines = (line.split("\t") for line in text.splitlines())
    return {fields[0]: float(fields[1]) for fields in lines if len(fields) == 2}


@dataclass(frozen=True)
class Runner:
    binary_directory: Path
    work_directory: Path
    max_run_count: int
    """The repetitions within one process."""
    round_count: int
    """The processes per implementation and thread count."""
    baseline_timer: Path | None = None
    baseline_source: Path | None = None
    budget_seconds: int = 2
    """No repetition starts after this time."""

    @property
    def output_path(self) -> Path:
        """The standard output of the last process."""
        return self.work_directory / "output"

    def run_timer(self, threads: int, job: Job, timer: Path | None = None) -> Measurement:
        """Runs `timer`, by default this build's. Files that `job` does not name go to `get_csr_path`."""
        return self._run_job([timer or self.binary_directory / "timer"], threads, job)

    def run_operation(self, threads: int, job: Job) -> Measurement:
        return self._run_job([self.binary_directory / "operations"], threads, job)

    def run_peer(self, threads: int, job: Job) -> Measurement:
        return self._run_job([sys.executable, "-m", "benchmarks.peers"], threads, job)

    def run_program(self, threads: int, *arguments: object) -> Measurement:
        command = [self.binary_directory / "cfcomm", *arguments, "--threads", threads, "--timings"]
        stderr, usage = self.run_command(command, threads)
        return Measurement(parse_values(stderr) | usage.values, usage.megabytes)

    def time_stages(self, threads: int, stages: tuple[str, ...], *arguments: object) -> float:
        """The minimum over several runs of the program of the total time of `stages`."""
        # Only `stages` count towards the budget: a single sample of a short stage is too noisy.
        times: list[float] = []
        while not times or (len(times) < self.max_run_count and sum(times) < self.budget_seconds / 2):
            values = self.run_program(threads, *arguments).values
            times.append(sum(values[stage] for stage in stages))
        return min(times)

    def run_command(self, command: list[object], threads: int = 1) -> tuple[str, Measurement]:
        """Returns the standard error and the resource usage."""
        # A child inherits its parent's peak memory, so the parent is GNU time rather than this process.
        usage_path = self.work_directory / "usage"
        start = time.perf_counter()
        with self.output_path.open("w") as output:
            process = subprocess.run(
                ["time", "--format=%M %U %S", f"--output={usage_path}", *map(str, command)],
                cwd=ROOT,
                env=os.environ | dict.fromkeys(THREAD_VARIABLES, str(threads)),
                stdout=output,
                stderr=subprocess.PIPE,
                text=True,
                check=True,
            )
        wall = time.perf_counter() - start
        kibibytes, user, system = map(float, usage_path.read_text().split())
        return process.stderr, Measurement({"wall": wall, "cpu": user + system}, kibibytes * 1024 / 1e6)

    def get_csr_path(self, name: str) -> Path:
        return self.work_directory / f"{name}.csr"

    def add_defaults(self, job: Job) -> Job:
        paths: Job = {name: self.get_csr_path(name) for name in ("matrix", "graph", "result")}
        return paths | {"runs": self.max_run_count, "budget": self.budget_seconds} | job

    def _run_job(self, command: list[object], threads: int, job: Job) -> Measurement:
        arguments = [f"{name}={value}" for name, value in self.add_defaults(job).items()]
        _, usage = self.run_command([*command, f"threads={threads}", *arguments], threads)
        return Measurement(parse_values(self.output_path.read_text()), usage.megabytes)
