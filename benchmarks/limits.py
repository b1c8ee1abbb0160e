"""Rows without a peer, whose targets are absolute limits: scaling, queries, model I/O and the experiment."""

from functools import partial

from .csr import CsrMatrix
from .datasets import Datasets
from .runner import Job
from .table import Lines, Table, format_number, format_speedup, format_with_limit

SCALE_JOBS = "cosine", "fit"
SCALE_SIZES = "1x", "10x"
QUERIES = "predict", "recommend", "recommend among 1%", "similar_items", "explain", "visitor"
QUERY_LIMITS_MS: dict[str, dict[str, float]] = {
    "ml-1m": {"visitor median": 1},
    "epinions": {"recommend p99": 1, "recommend among 1% p99": 1},
}


def make_scale_job(job_name: str, size: str, datasets: Datasets) -> Job:
    path = datasets.get_train(f"scale-{size}")
    return {"job": job_name, "ratings": path, "side": "item", "neighbours": 100, "runs": 1}


def make_queries_job(name: str, datasets: Datasets) -> Job:
    return {"job": "queries", "model": datasets.get_model(name), "test": datasets.sample_test(name, 2000)}


def make_load_save_update_job(datasets: Datasets) -> Job:
    return {
        "job": "upkeep",
        "model": datasets.get_model("ml-1m"),
        "ratings": datasets.sample_test("ml-1m", 100),
        "result": datasets.runner.work_directory / "copy.model",
    }


def make_experiment_job(name: str, datasets: Datasets) -> Job:
    return {"job": "experiment", "ratings": datasets.get_train(name), "test": datasets.get_test(name)}


def measure_scaling(job_name: str, datasets: Datasets) -> Lines:
    for size in SCALE_SIZES:
        run = datasets.runner.run_timer(2, make_scale_job(job_name, size, datasets))
        rating_count = datasets.get_train(f"scale-{size}").read_bytes().count(b"\n")
        work_cells = ["", ""]  # the default fit caps its work, which is then not proportional to co-ratings
        if job_name == "cosine":
            co_rating_count = CsrMatrix.read(datasets.runner.get_csr_path("matrix")).count_co_ratings()
            work_cells = [f"{co_rating_count:,}", format_number(1e9 * run.seconds / co_rating_count)]
        max_seconds, max_megabytes = (120, 4000) if (job_name, size) == ("fit", "10x") else (None, None)
        entry_count = rating_count + int(run.values["edges"])
        yield [
            f"{rating_count:,}",
            format_with_limit(run.seconds, max_seconds),
            *work_cells,
            format_with_limit(run.megabytes, max_megabytes),
            f"{entry_count:,}",
            format_number(1e6 * run.megabytes / entry_count),
        ]


def measure_queries(name: str, datasets: Datasets) -> Lines:
    run = datasets.runner.run_timer(1, make_queries_job(name, datasets))
    for query in QUERIES:
        labels = f"{query} median", f"{query} p99"
        cells = (
            format_with_limit(1e3 * run.values[label], QUERY_LIMITS_MS[name].get(label)) for label in labels
        )
        yield [query, *cells, format_number(run.megabytes)]


def measure_load_save_update(datasets: Datasets) -> Lines:
    runner, job = datasets.runner, make_load_save_update_job(datasets)
    refit_job: Job = {"job": "fit", "ratings": datasets.get_train("ml-1m"), "runs": 1}
    command = "update", "--model", job["model"], "--add", job["ratings"], "-o", job["result"]
    for threads in 1, 2:
        run = runner.run_timer(threads, job)
        load_ms, save_ms, update_ms = (1e3 * run.values[step] for step in ("load", "save", "update"))
        refit_ms = 1e3 * runner.run_timer(threads, refit_job).seconds
        yield [
            str(threads),
            format_with_limit(load_ms, 50),
            *map(format_number, (save_ms, update_ms, refit_ms)),
            format_with_limit(update_ms / refit_ms, 0.2),
            format_number(1e3 * runner.run_program(threads, *command).values["wall"]),
            format_number(run.megabytes),
        ]


def measure_experiment(
    name: str, max_seconds: float, max_megabytes: float | None, datasets: Datasets
) -> Lines:
    """The large sets, which have a memory limit, run only through the program."""
    job = make_experiment_job(name, datasets)
    if max_megabytes is None:
        serial, parallel = (datasets.runner.run_timer(threads, job) for threads in (1, 2))
        yield [
            "library",
            format_with_limit(parallel.seconds, max_seconds),
            format_number(parallel.megabytes),
            format_speedup(serial.seconds, parallel.seconds),
        ]
    run = datasets.runner.run_program(2, "experiment", job["ratings"], "--test", job["test"])
    yield [
        "program",
        format_with_limit(run.values["wall"], max_seconds),
        format_with_limit(run.megabytes, max_megabytes),
    ]


TABLES = [
    Table(
        "Scaling, on two threads",
        ("Ratings", "Seconds", "Co-ratings", "ns per co-rating", "MB", "Ratings + edges", "Bytes per entry"),
        {f"scale/{job_name}": partial(measure_scaling, job_name) for job_name in SCALE_JOBS},
    ),
    Table(
        "Query latency of the default model, on one thread",
        ("Query", "Median ms", "99th percentile ms", "MB"),
        {f"queries/{name}": partial(measure_queries, name) for name in QUERY_LIMITS_MS},
    ),
    Table(
        "Load, save and an update of 100 ratings",
        ("Threads", "Load ms", "Save ms", "Update ms", "Refit ms", "Update / refit", "Program ms", "MB"),
        {"load-save-update/ml-1m": measure_load_save_update},
    ),
    Table(
        "The paper's experiment, on two threads",
        ("Interface", "Seconds", "MB", "Speedup"),
        {
            "experiment/ml-7851": partial(measure_experiment, "ml-7851", 0.2, None),
            "experiment/ml-1m": partial(measure_experiment, "ml-1m", 120, 2000),
            "experiment/epinions": partial(measure_experiment, "epinions", 120, 2000),
        },
    ),
]
