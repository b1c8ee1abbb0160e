"""Compares the timer with another build of it, to detect regressions. Needs no peer library."""

import filecmp
from collections.abc import Callable
from functools import partial

from . import comparisons, limits
from .datasets import Datasets
from .measurements import THREAD_COUNTS
from .runner import Job, Runner
from .table import Lines, Table, format_number, format_with_limit

MAX_TIME_RATIO = 1.05
MAX_ROUND_COUNT = 6
BUDGET_SECONDS = 1

Timings = dict[str, float]


def measure_timings(runner: Runner, threads: int, job: Job) -> tuple[Timings, Timings, str]:
    """Returns the minimum times of the baseline and of this build, and whether their result files are equal.

    Noise only adds time, so both builds run again while any ratio exceeds MAX_TIME_RATIO.
    """
    timers = runner.baseline_timer, None
    paths = [runner.get_csr_path(name) for name in ("baseline", "current")]
    baseline: Timings = {}
    current: Timings = {}
    for path in paths:
        path.unlink(missing_ok=True)
    for _ in range(MAX_ROUND_COUNT):
        for timer, path, best in zip(timers, paths, (baseline, current), strict=True):
            run = runner.run_timer(threads, job | {"result": path, "budget": BUDGET_SECONDS}, timer)
            for label, seconds in run.values.items():
                if label != "edges" and not label.endswith("p99"):  # a count, and too noisy to compare
                    best[label] = min(seconds, best.get(label, seconds))
        if all(current[label] <= MAX_TIME_RATIO * baseline[label] for label in current):
            break
    if not paths[0].exists():
        return baseline, current, ""
    return baseline, current, "same" if filecmp.cmp(paths[0], paths[1], shallow=False) else "differs"


def compare_with_baseline(
    make_job: Callable[[Datasets], Job], thread_counts: tuple[int, ...], datasets: Datasets
) -> Lines:
    job = make_job(datasets)
    for threads in thread_counts:
        baseline, current, result = measure_timings(datasets.runner, threads, job)
        for label in current:
            yield [
                "" if label == "seconds" else label,
                str(threads),
                format_number(1e3 * baseline[label]),
                format_number(1e3 * current[label]),
                format_with_limit(current[label] / baseline[label], MAX_TIME_RATIO),
                result,
            ]


def make_case_job(make_case: comparisons.CaseFactory, datasets: Datasets) -> Job:
    return make_case(datasets).job


def make_fit_job(name: str, datasets: Datasets) -> Job:
    return {"job": "fit", "ratings": datasets.get_train(name)}


JOBS: dict[str, tuple[Callable[[Datasets], Job], tuple[int, ...]]] = {
    **{name: (partial(make_case_job, case), THREAD_COUNTS) for name, (case, _) in comparisons.CASES.items()},
    **{
        f"fit/{name}": (partial(make_fit_job, name), (1,))
        for name in ("gowalla", "amazon-book", "cosmetics-time")
    },
    **{f"queries/{name}": (partial(limits.make_queries_job, name), (1,)) for name in limits.QUERY_LIMITS_MS},
    "load-save-update/ml-1m": (limits.make_load_save_update_job, THREAD_COUNTS),
    "experiment/ml-7851": (partial(limits.make_experiment_job, "ml-7851"), THREAD_COUNTS),
    **{
        f"scale/{job_name}/{size}": (partial(limits.make_scale_job, job_name, size), (2,))
        for size in limits.SCALE_SIZES
        for job_name in limits.SCALE_JOBS
    },
}
"""Each row's job and thread counts."""

TABLE = Table(
    "Against the baseline",
    ("Step", "Threads", "Baseline ms", "Current ms", "Current / baseline", "Result"),
    {name: partial(compare_with_baseline, *job) for name, job in JOBS.items()},
)
