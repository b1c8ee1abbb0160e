"""Compares each stage with its fastest peer, on one and on two threads."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

from . import checks
from .csr import CsrMatrix
from .datasets import IMPLICIT_SETS, SHAPES, Datasets
from .measurements import (
    CFCOMM,
    PLAIN_PRODUCT,
    THREAD_COUNTS,
    BestTimings,
    PeerSelector,
    get_effective_threads,
)
from .peers import PEERS
from .runner import Job
from .table import FAILED, Lines, Table, format_number, format_speedup, format_target


@dataclass(frozen=True)
class BenchmarkCase:
    job: Job
    peers: PeerSelector
    check: checks.Check
    command: tuple[object, ...] = ()
    """The program's arguments for the same work; empty if it has no such command."""
    stages: tuple[str, ...] = ()
    """The stages of `cfcomm --timings` that make up the work."""


CaseFactory = Callable[[Datasets], BenchmarkCase]
Target = float | tuple[float, float]
"""A ratio of times, or one for each thread count."""


def format_peer_cells(case: BenchmarkCase, timings: BestTimings, threads: int, target: float) -> list[str]:
    if timings.missing_modules:
        return [f"missing: {', '.join(timings.missing_modules)}"]
    fastest = min(timings.peers, key=lambda peer: timings.get_best(peer, threads).seconds)
    try:
        actual, expected = (
            CsrMatrix.read(timings.get_result_path(key, threads)) for key in (CFCOMM, fastest)
        )
        summary = case.check(actual, expected, timings.job)
    except checks.MismatchError as error:
        summary = f"{FAILED}: {error}"
    peer = timings.get_best(fastest, threads)
    ratio = peer.seconds / timings.get_best(CFCOMM, threads).seconds
    return [
        PEERS[fastest].label + ("" if threads == get_effective_threads(fastest, threads) else ", one thread"),
        format_number(1e3 * peer.seconds),
        format_number(peer.megabytes),
        f"{format_number(ratio)}×",
        format_target(f"{target}×", ratio >= target),
        summary,
    ]


def format_plain_product(timings: BestTimings) -> str:
    plain = timings.get_best(PLAIN_PRODUCT, 1)
    return f"{format_number(1e3 * plain.seconds)} for {format_number(plain.values['products'] / 1e6)} million"


def compare_with_peers(make_case: CaseFactory, target: Target, datasets: Datasets) -> Lines:
    case = make_case(datasets)
    timings = BestTimings(case.job, case.peers, datasets.runner)
    for threads in THREAD_COUNTS:
        library = timings.get_best(CFCOMM, threads)
        program = ""
        if case.command:
            program = format_number(1e3 * datasets.runner.time_stages(threads, case.stages, *case.command))
        speedup = format_speedup(timings.get_best(CFCOMM, 1).seconds, library.seconds) if threads == 2 else ""
        cells = [format_number(1e3 * library.seconds), program, format_number(library.megabytes), speedup]
        cells.append(format_plain_product(timings) if threads == 1 and "right" in case.job else "")
        ratio = target[threads - 1] if isinstance(target, tuple) else target
        yield [str(threads), *cells, *format_peer_cells(case, timings, threads, ratio)]


def make_read_case(text_ids: bool, datasets: Datasets) -> BenchmarkCase:
    path = datasets.join_splits("ml-1m", text_ids)
    job: Job = {"job": "read", "ratings": path}
    return BenchmarkCase(job, "polars", checks.check_matrix, ("info", path), ("read",))


def select_cosine_peers(matrix: CsrMatrix) -> list[str]:
    """Omits a peer that cannot be the fastest: BLAS does 100 to 900 multiplications per sparse co-rating."""
    dense_work_ratio = len(matrix) ** 2 * matrix.column_count / matrix.count_co_ratings()
    return ["similaripy"] * (dense_work_ratio > 10) + ["blas-cosine"] * (dense_work_ratio < 1000)


LONG_TAILED_SETS = "epinions", "movietweetings", "gowalla", "amazon-book"


def make_graph_case(measure: str, name: str, side: str, datasets: Datasets) -> BenchmarkCase:
    path = datasets.get_train(name)
    job: Job = {"job": measure, "ratings": path, "side": side, "neighbours": 100}
    command = ["neighbours", "--train", path, "--similarity", measure, "--side", side, "-n", 100, "--id", 1]
    if name in IMPLICIT_SETS:
        job["clicks"] = "yes"
        command.append("--implicit")
    if name in LONG_TAILED_SETS:
        job["right"] = "transpose"
    peers = (
        "blas-pearson" if measure == "pearson" else select_cosine_peers if name in SHAPES else "similaripy"
    )
    return BenchmarkCase(job, peers, checks.check_neighbours, tuple(command), ("similarity",))


def make_textbook_case(datasets: Datasets) -> BenchmarkCase:
    train, test = datasets.get_train("ml-100k"), datasets.get_test("ml-100k")
    job: Job = {"job": "textbook", "ratings": train, "test": test}
    command = "predict", "--preset", "textbook", "--train", train, test
    return BenchmarkCase(job, "surprise-means", checks.check_predictions, command, ("similarity", "predict"))


def make_top_ten_case(name: str, datasets: Datasets) -> BenchmarkCase:
    path = datasets.get_train(name)
    job: Job = {"job": "top-ten", "ratings": path, "right": "graph"}
    command = "recommend", "--train", path, "--side", "item", "--similarity", "cosine"
    return BenchmarkCase(job, "topn", checks.check_recommendations, command, ("recommend",))


def make_louvain_case(neighbours: str, datasets: Datasets) -> BenchmarkCase:
    path = datasets.get_train("ml-1m")
    job: Job = {"job": "louvain", "ratings": path, "neighbours": neighbours}
    command = "communities", "--train", path, "--preset", "paper", "--neighbours", neighbours
    return BenchmarkCase(job, "plm", checks.check_modularity, command, ("communities",))


def make_jaccard_case(datasets: Datasets) -> BenchmarkCase:
    job: Job = {"job": "jaccard", "ratings": datasets.get_train("ml-1m"), "neighbours": 50}
    return BenchmarkCase(job, "scipy", checks.check_two_hop_scores)


def make_fit_case(datasets: Datasets) -> BenchmarkCase:
    path = datasets.get_train("ml-1m")
    job: Job = {"job": "fit", "ratings": path, "test": datasets.sample_test("ml-1m", 3000)}
    command = "fit", path, "-o", datasets.runner.work_directory / "ml-1m.model"
    return BenchmarkCase(job, "surprise-baseline", checks.check_rmse, command, ("wall",))


COSINE_TARGETS: dict[tuple[str, str], float] = {
    ("ml-100k", "user"): 2,
    ("ml-1m", "user"): 12,
    ("ml-1m", "item"): 10,
    **{(name, side): 5 for name in LONG_TAILED_SETS for side in ("user", "item")},
    ("continuous", "user"): 2,
    ("continuous", "item"): 2,
    ("clicks", "user"): 2,
    ("clicks", "item"): 2,
    ("dense", "user"): 2,
    ("dense", "item"): 1.5,
    ("full-column", "user"): 2,
    ("full-row", "item"): 2,
    ("tiny", "user"): 2,
}
CASES: dict[str, tuple[CaseFactory, Target]] = {
    "read/ml-1m": (partial(make_read_case, False), 2.5),
    "read/ml-1m/text-ids": (partial(make_read_case, True), 2.5),
    **{
        f"cosine/{name}/{side}s": (partial(make_graph_case, "cosine", name, side), target)
        for (name, side), target in COSINE_TARGETS.items()
    },
    "pearson/ml-1m/users": (partial(make_graph_case, "pearson", "ml-1m", "user"), 40),
    "textbook/ml-100k": (make_textbook_case, 60),
    "top-10/ml-1m": (partial(make_top_ten_case, "ml-1m"), 4),
    "top-10/epinions": (partial(make_top_ten_case, "epinions"), 4),
    "louvain/ml-1m/top-50": (partial(make_louvain_case, "50"), (4, 3)),
    "louvain/ml-1m/whole": (partial(make_louvain_case, "all"), (4, 3)),
    "jaccard/ml-1m/top-50": (make_jaccard_case, 6),
    "fit/ml-1m": (make_fit_case, 10),
}
"""Each row's case, and its target for the peer's time divided by cfcomm's."""

LIBRARY_COLUMNS = "Threads", "Library ms", "Program ms", "MB", "Speedup", "Plain product ms"
PEER_COLUMNS = "Peer", "Peer ms", "Peer MB", "Ratio", "Target", "Check"
TABLE = Table(
    "Against the peers",
    LIBRARY_COLUMNS + PEER_COLUMNS,
    {name: partial(compare_with_peers, *case) for name, case in CASES.items()},
)
