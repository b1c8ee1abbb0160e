"""The targets for large inputs: updates, the model file, superlinear operations and the memory limit."""

import subprocess
import time
from functools import partial

from .datasets import Datasets
from .operations import (
    DEFAULT,
    MAX_GROWTH,
    SIZES,
    THREADS,
    VARIANTS,
    Variant,
    fit_model,
    run_api,
    run_program,
)
from .table import Lines, Table, format_number, format_with_limit

MEMORY_LIMIT_SHARES = 1.5, 1.25, 1.0, 0.5, 0.25
"""Limits, as fractions of the peak of a fit without one."""
UPDATE_STATISTICS = {"seconds": "median", "mean": "mean"}


def measure_update(datasets: Datasets) -> Lines:
    """Consecutive updates of 100 ratings up to the first compaction, on 2 and on 20 million."""
    cycles = {}
    for size in "10x", "100x":
        refit = fit_model(DEFAULT, size, datasets)[1]
        cycle = run_api("update_cycle", DEFAULT, size, datasets)
        cycles[size] = cycle.values
        yield [f"Seconds of a refit at {size}", format_number(refit.seconds), format_number(refit.megabytes)]
        yield [f"Updates at {size}", format_number(cycle.values["count"]), format_number(cycle.megabytes)]
        for key, name in (UPDATE_STATISTICS | {"first": "first", "compaction": "compacting"}).items():
            yield [f"Seconds of the {name} update at {size}", format_number(cycle.values[key])]
        for key, name in UPDATE_STATISTICS.items():
            percent = format_with_limit(100 * cycle.values[key] / refit.seconds, 1)
            yield [f"The {name} update at {size}, as % of a refit", percent]
    for key, name in UPDATE_STATISTICS.items():
        yield [
            f"The {name} update, 100x / 10x",
            format_with_limit(cycles["100x"][key] / cycles["10x"][key], 2),
        ]


def measure_model_file(datasets: Datasets) -> Lines:
    path = datasets.get_model("amazon-book")
    load = datasets.runner.run_operation(THREADS, {"job": "load_model", "model": path})
    yield ["MB on disk", format_with_limit(path.stat().st_size / 1e6, 75)]
    yield ["Seconds of a load", format_number(load.seconds), format_number(load.megabytes)]


def measure_time_ratio(operation: str, variant: Variant, datasets: Datasets) -> Lines:
    runs = [run_api(operation, variant, size, datasets) for size in SIZES]
    for size, run in zip(SIZES, runs, strict=True):
        yield [f"Seconds at {size}", format_number(run.seconds), format_number(run.megabytes)]
    yield ["10x / 1x", format_with_limit(runs[1].seconds / runs[0].seconds, MAX_GROWTH)]


def measure_experiment(datasets: Datasets) -> Lines:
    run = run_program("experiment {ratings} --test {test}", DEFAULT, "10x", datasets)
    yield ["Seconds at 10x", format_with_limit(run.seconds, 120), format_number(run.megabytes)]


def measure_memory_limit(datasets: Datasets) -> Lines:
    command = "fit {ratings} -o {output}"
    peak = run_program(command, DEFAULT, "10x", datasets).megabytes
    yield ["No limit, at 10x", "", format_number(peak)]
    for share in MEMORY_LIMIT_SHARES:
        limit = max(round(share * peak), 1)
        start = time.perf_counter()
        try:
            run = run_program(f"{command} --memory-limit {limit}M", DEFAULT, "10x", datasets)
        except subprocess.CalledProcessError as error:
            if error.returncode != 1 or "--memory-limit" not in error.stderr:
                raise
            yield [f"Seconds until {limit} MB is refused", format_with_limit(time.perf_counter() - start, 5)]
        else:
            ratio = format_with_limit(run.megabytes / limit, 1.2)
            yield [f"Peak / limit of {limit} MB, in {run.seconds:.1f} s", ratio, format_number(run.megabytes)]


def measure_largest_fit(datasets: Datasets) -> Lines:
    path, model = datasets.get_train("events-100m"), datasets.runner.work_directory / "result"
    run = datasets.runner.run_program(THREADS, "fit", path, "--implicit", "-o", model)
    yield ["Seconds", format_with_limit(run.values["wall"], 600), format_with_limit(run.megabytes, 10_000)]


COLUMNS = "Quantity", "Value", "MB"
TABLES = [
    Table(
        "Growth, on two threads; 1x is 200,000 ratings",
        COLUMNS,
        {
            "growth/update": measure_update,
            "growth/model-file": measure_model_file,
            "growth/accurate-prediction": partial(measure_time_ratio, "predict_batch", VARIANTS["/accurate"]),
            "growth/tune": partial(measure_time_ratio, "tune", DEFAULT),
            "growth/experiment": measure_experiment,
            "growth/memory-limit": measure_memory_limit,
        },
    ),
    Table(
        "The default fit of 100 million events, on two threads", COLUMNS, {"100-million": measure_largest_fit}
    ),
]
