"""The CPU time of compiling a user's source file at -O2, with the command of docs/getting-started.md."""

import os
from functools import cache, partial
from pathlib import Path

from .datasets import Datasets
from .runner import ROOT, Measurement, Runner
from .table import Lines, Table, format_number

QUICKSTART = "examples/quickstart.cpp"
QUERY = "tests/consumer/query.cpp"
MAX_RUN_COUNT = 3
BUDGET_SECONDS = 15


@cache
def time_compiler(runner: Runner, source_directory: Path, file: str, is_compiled: bool) -> Measurement:
    """The fastest of a few runs. The quickstart is also linked; the query file has no main()."""
    command: list[object] = [os.getenv("CXX", "g++"), "-std=c++23", "-O2", "-pthread"]
    command += ["-I", source_directory / "include", "-I", "/usr/include/eigen3"]
    command += ["-DCFCOMM_COMPILED"] * is_compiled
    command += [source_directory / file, "-o", runner.work_directory / "compiler-output"]
    libraries: list[object] = [runner.binary_directory / "libcfcomm.a"] * is_compiled
    command += [*libraries, "-lfmt"] if file == QUICKSTART else ["-c"]
    runs: list[Measurement] = []
    run_count = min(MAX_RUN_COUNT, runner.max_run_count)
    while len(runs) < run_count and sum(run.values["cpu"] for run in runs) < BUDGET_SECONDS:
        runs.append(runner.run_command(command)[1])
    return min(runs, key=lambda run: run.values["cpu"])


def measure_compile_time(file: str, is_compiled: bool, datasets: Datasets) -> Lines:
    runner = datasets.runner
    run = time_compiler(runner, ROOT, file, is_compiled)
    cells = [format_number(run.values["cpu"]), format_number(run.megabytes)]
    if runner.baseline_source:
        baseline_seconds = time_compiler(runner, runner.baseline_source, file, False).values["cpu"]
        cells += [format_number(baseline_seconds), f"{baseline_seconds / run.values['cpu']:.2f}×"]
    yield cells


TABLE = Table(
    "Compile time",
    ("CPU seconds", "MB", "Header-only baseline seconds", "Speedup"),
    {
        f"compile/{name}/{mode}": partial(measure_compile_time, file, mode == "compiled")
        for name, file in (("quickstart", QUICKSTART), ("query", QUERY))
        for mode in ("compiled", "header-only")
    },
)
