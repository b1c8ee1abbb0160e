"""RMSE, recall and nDCG of the program's output, computed independently of cfcomm's own metrics."""

import math
import statistics
from collections import defaultdict
from dataclasses import dataclass
from functools import partial

from .checks import require
from .datasets import IMPLICIT_SETS, QUICK_RELEVANCE_THRESHOLD, Datasets, Records, read_records, write_records
from .table import Lines, Table, format_number, format_target, format_with_limit


@dataclass(frozen=True)
class Targets:
    """The peers' results on one split (see docs/benchmarks.md), and the RMSE target of `accurate`."""

    relevance_threshold: float
    knn_ndcg: float
    ease_ndcg: float | None
    surprise_rmse: float | None = None
    accurate_rmse: float | None = None


TARGETS = {
    "ml-7851": Targets(4, 0.0420, 0.0202, 1.0157, 1.014),
    "ml-100k": Targets(4, 0.4423, 0.4820, 0.9330, 0.910),
    "ml-1m": Targets(4, 0.3413, 0.3940, 0.8585, 0.845),
    "filmtrust": Targets(3.5, 0.5010, 0.5183, 0.7974, 0.785),
    "amazon-music": Targets(4, 0.1638, 0.1650, 0.8964, 0.888),
    "movietweetings": Targets(8, 0.1349, 0.1455, 1.5432, 1.538),
    "epinions": Targets(4, 0.0411, None, 1.0259, 1.024),
    "lastfm": Targets(0, 0.2367, None),
}

LARGE_CATALOGUE_TARGETS = {
    "gowalla": ((0.1910, 0.1570), (0.1941, 0.1617)),
    "yelp2018": ((0.0705, 0.0587), (0.0743, 0.0611)),
    "amazon-book": ((0.0755, 0.0613), (0.0768, 0.0637)),
}
"""Recall@20 and nDCG@20: the default's targets, and the best published results for `accurate`."""

COLD_START_TARGETS = {
    "hetrec-new-items": ("item", 0.315),
    "amazon-beauty-new-items": ("item", 0.130),
    "ml-1m-new-users": ("user", 0.424),
}
"""The side whose test ids are new, and the default's target for nDCG@10."""
COLD_START_RELEVANCE_THRESHOLD = 4


def compute_rmse(predictions: Records, test: Records) -> float:
    same_pairs = [record[:2] for record in predictions] == [record[:2] for record in test]
    require(same_pairs, "the predicted pairs differ from the test pairs")
    errors = [
        float(actual[2]) - float(expected[2]) for actual, expected in zip(predictions, test, strict=True)
    ]
    return math.sqrt(sum(error**2 for error in errors) / len(errors))


def group_items(records: Records, relevance_threshold: float = -math.inf) -> dict[str, set[str]]:
    """Each user's items that have no rating, or one of at least `relevance_threshold`."""
    items = defaultdict(set)
    for user, item, *rating in records:
        if not rating or float(rating[0]) >= relevance_threshold:
            items[user].add(item)
    return dict(items)


def compute_recall_and_ndcg(
    recommendations: Records, seen: dict[str, set[str]], relevant: dict[str, set[str]], k: int
) -> tuple[float, float]:
    lists: dict[str, list[str]] = defaultdict(list)
    for user, _, item, *_ in recommendations:
        is_new = item not in seen[user] and item not in lists[user]
        require(is_new, f"the list of user {user} has the seen or duplicate item {item}")
        lists[user].append(item)
    discounts = [1 / math.log2(rank + 2) for rank in range(k)]
    recalls, ndcgs = [], []
    for user, items in relevant.items():
        if user in seen:
            hits = [discounts[rank] for rank, item in enumerate(lists[user]) if item in items]
            recalls.append(len(hits) / len(items))
            ndcgs.append(sum(hits) / sum(discounts[: len(items)]))
    return statistics.fmean(recalls), statistics.fmean(ndcgs)


def measure_large_catalogue(name: str, datasets: Datasets) -> Lines:
    runner = datasets.runner
    model = runner.work_directory / "accuracy.model"
    train_path = datasets.get_train(name)
    seen = group_items(read_records(train_path))
    relevant = group_items(read_records(datasets.get_test(name)))
    for preset, targets in zip(("default", "accurate"), LARGE_CATALOGUE_TARGETS[name], strict=True):
        fit = runner.run_program(2, "fit", train_path, "--preset", preset, "-o", model)
        runner.run_program(2, "recommend", "--model", model, "-n", 20)
        metrics = compute_recall_and_ndcg(read_records(runner.output_path)[1:], seen, relevant, 20)
        cells = [
            f"{value:.4f} ({format_target(f'{target:.4f}', value >= target)})"
            for value, target in zip(metrics, targets, strict=True)
        ]
        yield [preset, *cells, format_number(fit.values["wall"]), format_number(fit.megabytes)]


def measure_cold_start(name: str, datasets: Datasets) -> Lines:
    """New items are ranked among themselves. New users rank the whole catalogue."""
    runner, (side, target) = datasets.runner, COLD_START_TARGETS[name]
    model = runner.work_directory / "accuracy.model"
    train_path, test_path, attributes_path = datasets.get_cold_start_set(name, side)
    test = read_records(test_path)
    relevant = group_items(test, COLD_START_RELEVANCE_THRESHOLD)
    seen = group_items(read_records(train_path))
    flags: tuple[object, ...] = ()
    if side == "item":
        new_items = [["item"], *([item] for item in sorted({record[1] for record in test}))]
        flags = "--allow", write_records(runner.work_directory / "new-items.tsv", new_items)
    else:
        seen = {user: set() for user in relevant if user not in seen}
    for preset in "default", "accurate":
        arguments = "--preset", preset, f"--{side}-attributes", attributes_path, "-o", model
        fit = runner.run_program(2, "fit", train_path, *arguments)
        runner.run_program(2, "recommend", "--model", model, "-n", 10, *flags)
        lists = [record for record in read_records(runner.output_path)[1:] if record[0] in seen]
        recall, ndcg = compute_recall_and_ndcg(lists, seen, relevant, 10)
        cells = [f"{recall:.4f}", f"{ndcg:.4f} ({format_target(f'{target:.4f}', ndcg >= target)})"]
        yield [preset, *cells, format_number(fit.values["wall"]), format_number(fit.megabytes)]


def measure_accuracy(name: str, datasets: Datasets) -> Lines:
    runner, targets = datasets.runner, TARGETS[name]
    model = runner.work_directory / "accuracy.model"
    train_path, test_path = datasets.get_train(name), datasets.get_test(name)
    test = read_records(test_path)
    seen = group_items(read_records(train_path))
    threshold = QUICK_RELEVANCE_THRESHOLD if datasets.quick else targets.relevance_threshold
    implicit = ["--implicit"] * (name in IMPLICIT_SETS)
    fit_seconds: dict[str, float] = {}
    for preset, rmse_target, ndcg_target in (
        ("default", targets.surprise_rmse, targets.knn_ndcg),
        ("accurate", targets.accurate_rmse, max(targets.knn_ndcg, targets.ease_ndcg or 0)),
    ):
        fit = runner.run_program(2, "fit", train_path, "--preset", preset, *implicit, "-o", model)
        fit_seconds[preset] = fit.values["wall"]
        rating_cells = ["", ""]
        if rmse_target:
            runner.run_program(2, "predict", "--model", model, test_path)
            rmse = compute_rmse(read_records(runner.output_path)[1:], test)
            status = format_target(f"{rmse_target:.4f}", rmse <= rmse_target)
            rating_cells = [f"{rmse:.4f} ({status})", f"{targets.surprise_rmse:.4f}"]
        runner.run_program(2, "recommend", "--model", model, "-n", 10)
        lists = read_records(runner.output_path)[1:]
        _, ndcg = compute_recall_and_ndcg(lists, seen, group_items(test, threshold), 10)
        ranking_cells = [f"{ndcg:.4f} ({format_target(f'{ndcg_target:.4f}', ndcg >= ndcg_target)})"]
        ranking_cells += [f"{value:.4f}" if value else "" for value in (targets.knn_ndcg, targets.ease_ndcg)]
        cost_cells = [format_number(fit_seconds[preset]), "", format_number(fit.megabytes)]
        if preset == "accurate":
            time_ratio = fit_seconds["accurate"] / fit_seconds["default"]
            cost_cells[1:] = format_with_limit(time_ratio, 10), format_with_limit(fit.megabytes, 2000)
        yield [preset, *rating_cells, *ranking_cells, *cost_cells]


TABLE = Table(
    "Accuracy",
    ("Preset", "RMSE", "Surprise", "nDCG@10", "kNN peers", "EASE", "Fit seconds", "Fit / default", "MB"),
    {f"accuracy/{name}": partial(measure_accuracy, name) for name in TARGETS},
)

LARGE_CATALOGUE_TABLE = Table(
    "Large sparse catalogues",
    ("Preset", "Recall@20", "nDCG@20", "Fit seconds", "MB"),
    {f"accuracy/{name}": partial(measure_large_catalogue, name) for name in LARGE_CATALOGUE_TARGETS},
)

COLD_START_TABLE = Table(
    "Cold start",
    ("Preset", "Recall@10", "nDCG@10", "Fit seconds", "MB"),
    {f"cold-start/{name}": partial(measure_cold_start, name) for name in COLD_START_TARGETS},
)
