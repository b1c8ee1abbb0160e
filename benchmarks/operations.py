"""Every public operation, through the API and the program, at a usual size and at ten times that."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cache, partial
from pathlib import Path

from .datasets import Datasets
from .runner import Job, Measurement
from .table import Lines, Table, format_number, format_with_limit

SIZES = "1x", "10x"
THREADS = 2
MAX_GROWTH = 15
"""The limit on the ratio of the times at the two sizes."""
TRIAL_COUNT = 10


@dataclass(frozen=True)
class Variant:
    """A model, and the input to which it is fitted."""

    preset: str = "default"
    shape: str = "stars"
    has_attributes: bool = False


DEFAULT = Variant()
VARIANTS = {
    "": DEFAULT,
    "/accurate": Variant(preset="accurate"),
    "/textbook": Variant(preset="textbook"),
    "/events": Variant(shape="events"),
    "/attributes": Variant(has_attributes=True),
}


def make_input_job(variant: Variant, size: str, datasets: Datasets) -> Job:
    name = f"{variant.shape}-{size}"
    train, test = datasets.get_generated_split(name)
    job: Job = {"ratings": train, "test": test, "preset": variant.preset, "trials": TRIAL_COUNT}
    if variant.shape == "events":
        job["clicks"] = 1
    if variant.has_attributes:
        job |= {f"{side}_attributes": datasets.get_catalogue(name, side) for side in ("item", "user")}
    return job


@cache
def fit_model(variant: Variant, size: str, datasets: Datasets) -> tuple[Path, Measurement]:
    """Fits once per run of the benchmarks, and returns the model file and the cost of the fit."""
    path = (
        datasets.runner.work_directory
        / f"{variant.preset}-{variant.shape}-{variant.has_attributes}-{size}.model"
    )
    job = make_input_job(variant, size, datasets) | {"job": "fit", "model": path, "runs": 1}
    return path, datasets.runner.run_operation(THREADS, job)


def run_api(operation: str, variant: Variant, size: str, datasets: Datasets) -> Measurement:
    if operation == "fit":
        return fit_model(variant, size, datasets)[1]
    job = make_input_job(variant, size, datasets) | {"job": operation, "budget": 1}
    if operation in MODEL_OPERATIONS:
        job["model"] = fit_model(variant, size, datasets)[0]
    return datasets.runner.run_operation(THREADS, job)


def run_program(command: str, variant: Variant, size: str, datasets: Datasets) -> Measurement:
    """`command` may refer to the job's files, and to `model`, `batch` and `output`, in braces."""
    values = make_input_job(variant, size, datasets) | {"output": datasets.runner.work_directory / "result"}
    values["directory"] = datasets.runner.work_directory / "split"
    if "{model}" in command:
        values["model"] = fit_model(variant, size, datasets)[0]
    if "{batch}" in command:
        values["batch"] = datasets.sample_lines(Path(str(values["test"])), 100)
    shape = datasets.get_shape(f"{variant.shape}-{size}")
    values |= {"users": shape.user_count, "items": shape.item_count, "count": shape.rating_count}
    arguments = [word.format_map(values) for word in command.split()]
    run = datasets.runner.run_program(THREADS, *arguments, *["--implicit"] * ("clicks" in values))
    return Measurement({"seconds": run.values["wall"]}, run.megabytes)


def measure_growth(run: Callable[[str, Datasets], Measurement], datasets: Datasets) -> Lines:
    small, large = (run(size, datasets) for size in SIZES)
    yield [
        *(format_number(1e3 * run.seconds / run.values.get("calls", 1)) for run in (small, large)),
        format_with_limit(large.seconds / small.seconds, MAX_GROWTH),
        format_number(small.megabytes),
        format_number(large.megabytes),
        format_number(large.megabytes / small.megabytes),
    ]


DATA_OPERATIONS = {
    "read_ratings": ("", "/events"),
    "read_pairs": ("",),
    "read_edges": ("",),
    "read_attributes": ("/attributes",),
    "make_ratings": ("",),
    "make_attributes": ("",),
    "write_ratings": ("",),
    "describe": ("",),
    "filter": ("",),
    "holdout": ("",),
    "per_user_holdout": ("",),
    "leave_one_out": ("",),
    "new_item_split": ("",),
    "time_split": ("/events",),
    "rolling_windows": ("/events",),
    "similarity_graph": ("",),
    "louvain": ("",),
    "predict_links": ("",),
    "fit": tuple(VARIANTS),
    "cross_validate": ("",),
    "tune": ("",),
    "run_experiment": ("",),
}
"""The jobs of operations.cpp that need no model, and the keys of their VARIANTS."""

MODEL_OPERATIONS = {
    "load_model": ("", "/attributes"),
    "save_model": ("",),
    "update": ("", "/events", "/accurate", "/attributes"),
    "update_cycle": (),
    "update_attributes": ("/attributes",),
    "erase": ("",),
    "predict": ("", "/accurate", "/textbook", "/attributes"),
    "predict_batch": ("", "/accurate"),
    "recommend": tuple(VARIANTS),
    "recommend_seen": ("/events",),
    "recommend_filtered": ("/attributes",),
    "recommend_capped": ("/attributes",),
    "recommend_diverse": ("", "/attributes"),
    "recommend_all": ("", "/events", "/attributes"),
    "similar_items": ("", "/attributes"),
    "similar_users": ("",),
    "bought_together": ("",),
    "audience": ("", "/attributes"),
    "explain": ("",),
    "explain_score": ("", "/attributes"),
    "get_history": ("/events",),
    "visitor": ("", "/events"),
    "visitor_with_attributes": ("/attributes",),
    "community_profiles": ("",),
    "evaluate": ("",),
    "compare": ("",),
}

COMMANDS = {
    "generate": "generate --users {users} --items {items} --ratings {count} -o {output}",
    "info": "info {ratings}",
    "split": "split {ratings} -o {directory}",
    "fit": "fit {ratings} -o {output}",
    "fit/events": "fit {ratings} -o {output}",
    "fit/attributes": "fit {ratings} --item-attributes {item_attributes} --user-attributes {user_attributes}"
    " -o {output}",
    "update": "update --model {model} --add {batch} -o {output}",
    "predict": "predict --model {model} {test}",
    "recommend": "recommend --model {model}",
    "visitor": "recommend --model {model} --visitor {batch}",
    "explain": "explain --model {model} 1 1",
    "neighbours": "neighbours --model {model} --side item",
    "communities": "communities {ratings} --side item --similarity cosine",
    "links": "links --model {model}",
    "evaluate": "evaluate --model {model} --test {test}",
    "tune": "tune {ratings} --trials {trials}",
    "experiment": "experiment {ratings} --test {test}",
    "report": "report {ratings} --test {test} -o {output}",
}
"""The part of a name after a slash selects one of the VARIANTS."""

COLUMNS = "ms at 1×", "ms at 10×", "Growth", "MB at 1×", "MB at 10×", "Growth"
TABLES = [
    Table(
        "The API at 200,000 and 2 million ratings, on two threads; for a query, the mean of one call",
        COLUMNS,
        {
            f"api/{operation}{key}": partial(measure_growth, partial(run_api, operation, VARIANTS[key]))
            for operation, keys in (DATA_OPERATIONS | MODEL_OPERATIONS).items()
            for key in keys
        },
    ),
    Table(
        "The program at 200,000 and 2 million ratings, on two threads",
        COLUMNS,
        {
            f"program/{name}": partial(
                measure_growth, partial(run_program, command, VARIANTS["".join(name.partition("/")[1:])])
            )
            for name, command in COMMANDS.items()
        },
    ),
]
