"""Compares cfcomm's result with a peer's. Each check returns a table cell or raises MismatchError."""

from collections.abc import Callable, Iterator
from pathlib import Path

import numpy as np

from .csr import Array, CsrMatrix
from .runner import Job

Check = Callable[[CsrMatrix, CsrMatrix, Job], str]
"""Takes cfcomm's result, the peer's result, and the job that both ran."""

Row = dict[int, float]


class MismatchError(Exception):
    """Two results differ by more than ties and rounding explain."""


def require(condition: object, message: str) -> None:
    if not condition:
        raise MismatchError(message)


def sample_rows(actual: CsrMatrix, expected: CsrMatrix) -> Iterator[tuple[int, Row, Row]]:
    """At least 1,000 evenly spaced rows of both matrices, or all of them."""
    require(len(actual) == len(expected), f"{len(actual)} rows, expected {len(expected)}")
    for index in range(0, len(actual), max(1, len(actual) // 1000)):
        yield index, actual.get_row(index), expected.get_row(index)


def require_same_top_k(row_index: int, actual: Row, expected: Row, k: int) -> None:
    """Requires the same k largest values, and the same columns except among ties with the k-th value."""
    actual_values, expected_values = (
        np.array(sorted([*row.values(), *[0.0] * k])[-k:]) for row in (actual, expected)
    )
    tolerance = 1e-4 * max(1, actual_values[-1])
    require(
        np.abs(actual_values - expected_values).max() <= tolerance, f"the values of row {row_index} differ"
    )
    for column, value in actual.items():
        is_tied = column not in expected and value <= actual_values[0] + 2 * tolerance
        is_equal = abs(expected.get(column, 0) - value) <= tolerance
        require(is_tied or is_equal, f"row {row_index} differs in column {column}")


def check_matrix(actual: CsrMatrix, expected: CsrMatrix, job: Job) -> str:
    for field in "offsets", "indices", "values":
        require(np.array_equal(getattr(actual, field), getattr(expected, field)), f"the {field} differ")
    return "same"


def check_neighbours(actual: CsrMatrix, expected: CsrMatrix, job: Job) -> str:
    for index, actual_row, expected_row in sample_rows(actual, expected):
        expected_row.pop(index, None)  # the peers list a row as its own neighbour
        require_same_top_k(index, actual_row, expected_row, int(str(job["neighbours"])))
    return "same"


def check_recommendations(actual: CsrMatrix, expected: CsrMatrix, job: Job) -> str:
    for index, actual_row, expected_row in sample_rows(actual, expected):
        require_same_top_k(index, actual_row, expected_row, 10)
    return "same"


def check_two_hop_scores(actual: CsrMatrix, expected: CsrMatrix, job: Job) -> str:
    """The peer also scores adjacent pairs, and scores each pair in both directions."""
    graph = CsrMatrix.read(str(job["graph"]))
    for index, actual_row, expected_row in sample_rows(actual, expected):
        columns = {column for column in expected_row if column > index} - graph.get_row(index).keys()
        require(actual_row.keys() == columns, f"the pairs of row {index} differ")
        is_equal = all(abs(actual_row[column] - expected_row[column]) < 1e-6 for column in columns)
        require(is_equal, f"the scores of row {index} differ")
    return "same"


def compute_modularity(graph: CsrMatrix, labels: Array) -> float:
    source_labels = labels[graph.compute_row_indices()]
    weights = graph.values.astype("f8") / graph.values.sum(dtype="f8")
    internal_weight = weights[source_labels == labels[graph.indices]].sum()
    return float(internal_weight - (np.bincount(source_labels, weights) ** 2).sum())


def check_modularity(actual: CsrMatrix, expected: CsrMatrix, job: Job) -> str:
    graph = CsrMatrix.read(str(job["graph"]))
    value, peer_value = (
        compute_modularity(graph, labels.values.astype("i4")) for labels in (actual, expected)
    )
    summary = f"modularity {value:.4f} against {peer_value:.4f}"
    require(value >= 0.99 * peer_value, summary)
    return summary


def compute_rmses(actual: CsrMatrix, expected: CsrMatrix, job: Job) -> list[float]:
    ratings = np.loadtxt(Path(str(job["test"])), usecols=2)
    return [float(np.sqrt(np.mean((result.values - ratings) ** 2))) for result in (actual, expected)]


def check_predictions(actual: CsrMatrix, expected: CsrMatrix, job: Job) -> str:
    """A few predictions may differ, because rounding breaks ties for the k-th neighbour."""
    equal_fraction = np.mean(np.abs(actual.values - expected.values) <= 1e-4)
    rmse, peer_rmse = compute_rmses(actual, expected, job)
    summary = f"{equal_fraction:.1%} same, RMSE {rmse:.4f} against {peer_rmse:.4f}"
    require(equal_fraction >= 0.97 and abs(rmse - peer_rmse) <= 2e-4, summary)
    return summary


def check_rmse(actual: CsrMatrix, expected: CsrMatrix, job: Job) -> str:
    rmse, peer_rmse = compute_rmses(actual, expected, job)
    summary = f"RMSE {rmse:.4f} against {peer_rmse:.4f}"
    require(rmse <= peer_rmse, summary)
    return summary
