"""Times one peer library in its own process, with the arguments and the output format of timer.cpp.

Each `prepare_` function builds the peer's input. It returns the function to time, and a function that
converts the result to a CsrMatrix.
"""

import sys
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from .csr import Array, CsrMatrix

if TYPE_CHECKING:
    from scipy.sparse import spmatrix

Job = dict[str, str]
Prepared = tuple[Callable[[], Any], Callable[[Any], CsrMatrix]]


def read_scipy_matrix(path: str) -> "spmatrix":
    from scipy.sparse import csr_matrix

    matrix = CsrMatrix.read(path)
    return csr_matrix(
        (matrix.values, matrix.indices, matrix.offsets), shape=(len(matrix), matrix.column_count)
    )


def convert_from_scipy(matrix: "spmatrix") -> CsrMatrix:
    csr = matrix.tocsr()
    return CsrMatrix(csr.shape[1], csr.indptr, csr.indices, csr.data)


def prepare_polars_read(job: Job) -> Prepared:
    import polars as pl
    from scipy.sparse import csr_matrix

    def map_to_indices(ids: pl.Series) -> object:
        if ids.dtype == pl.String:
            return ids.cast(pl.Enum(ids.unique().sort())).to_physical().to_numpy()
        integers = ids.to_numpy()  # for small integers, a lookup table is faster than sorting or hashing
        return (np.cumsum(np.bincount(integers) > 0, dtype="i4") - 1)[integers]

    def run() -> object:
        users, items, ratings = pl.read_csv(job["ratings"], separator="\t", has_header=False).get_columns()
        by_user = csr_matrix(
            (ratings.cast(pl.Float32).to_numpy(), (map_to_indices(users), map_to_indices(items)))
        )
        return by_user, by_user.tocsc()

    return run, lambda matrices: convert_from_scipy(matrices[0])


def prepare_similaripy_cosine(job: Job) -> Prepared:
    from similaripy import cosine

    matrix = read_scipy_matrix(job["matrix"])
    count = int(job["neighbours"]) + 1  # similaripy lists a row as its own neighbour
    return lambda: cosine(matrix, k=count, verbose=False, num_threads=int(job["threads"])), convert_from_scipy


def select_top_k(job: Job, size: int, compute_block: Callable[[slice], Array]) -> CsrMatrix:
    """The top-k of each row of a dense matrix. NumPy selects on one thread, hence the thread pool."""
    count = min(int(job["neighbours"]) + 1, size)
    block_row_count = 256

    def select_in_block(start: int) -> tuple[Array, Array]:
        block = compute_block(slice(start, start + block_row_count))
        indices = np.argpartition(block, -count)[:, -count:].copy()
        return indices.ravel(), np.take_along_axis(block, indices, 1).ravel()

    with ThreadPoolExecutor(int(job["threads"])) as pool:
        indices, values = zip(*pool.map(select_in_block, range(0, size, block_row_count)), strict=True)
    return CsrMatrix(size, np.arange(size + 1) * count, np.concatenate(indices), np.concatenate(values))


def prepare_blas_cosine(job: Job) -> Prepared:
    from threadpoolctl import threadpool_limits

    threadpool_limits(1)  # select_top_k has its own threads
    matrix = read_scipy_matrix(job["matrix"])

    def run() -> CsrMatrix:
        dense = matrix.toarray()  # timed, so that both implementations start from CSR
        normalized = dense / np.linalg.norm(dense, axis=1, keepdims=True)
        return select_top_k(job, len(normalized), lambda rows: normalized[rows] @ normalized.T)

    return run, lambda result: result


def prepare_blas_pearson(job: Job) -> Prepared:
    dense = read_scipy_matrix(job["matrix"]).toarray()

    def run() -> CsrMatrix:
        rated = (dense != 0).astype("f4")
        counts, products = rated @ rated.T, dense @ dense.T
        sums, squares = dense @ rated.T, (dense * dense) @ rated.T

        def compute_correlations(rows: slice) -> Array:
            n, a, b = counts[rows], sums[rows], np.ascontiguousarray(sums[:, rows].T)
            denominator = np.sqrt((n * squares[rows] - a * a) * (n * squares[:, rows].T - b * b))
            return np.asarray((n * products[rows] - a * b) / np.maximum(denominator, 1e-9))

        return select_top_k(job, len(dense), compute_correlations)

    return run, lambda result: result


def prepare_top_ten(job: Job) -> Prepared:
    from sparse_dot_topn import sp_matmul_topn

    gains, graph, threads = (
        read_scipy_matrix(job["matrix"]),
        read_scipy_matrix(job["graph"]),
        int(job["threads"]),
    )
    # With a threshold, sp_matmul_topn skips its counting pass.
    return lambda: sp_matmul_topn(gains, graph, 10, threshold=0, n_threads=threads), convert_from_scipy


def prepare_networkit_louvain(job: Job) -> Prepared:
    import networkit
    from scipy.sparse import triu

    networkit.setNumberOfThreads(int(job["threads"]))
    edges = triu(read_scipy_matrix(job["graph"]))
    graph = networkit.Graph(edges.shape[0], weighted=True)
    graph.addEdges((edges.data.astype("f8"), (edges.row.astype("u8"), edges.col.astype("u8"))))
    return (
        lambda: networkit.community.PLM(graph).run().getPartition(),
        lambda partition: CsrMatrix.from_values(partition.getVector()),
    )


def prepare_scipy_jaccard(job: Job) -> Prepared:
    adjacency = read_scipy_matrix(job["graph"]).sign()

    def run() -> object:
        degrees = np.diff(adjacency.indptr).astype("f4")
        scores = adjacency @ adjacency
        scores.data /= np.repeat(degrees, np.diff(scores.indptr)) + degrees[scores.indices] - scores.data
        return scores

    return run, convert_from_scipy


def prepare_surprise_knn(job: Job, algorithm: str, measure: str) -> Prepared:
    import surprise

    reader = surprise.Reader(line_format="user item rating", sep="\t")
    train = surprise.Dataset.load_from_file(job["ratings"], reader).build_full_trainset()
    pairs = [line.split("\t")[:2] for line in Path(job["test"]).read_text().splitlines()]
    return (
        lambda: getattr(surprise, algorithm)(sim_options={"name": measure}, verbose=False).fit(train),
        lambda model: CsrMatrix.from_values([model.predict(user, item).est for user, item in pairs]),
    )


def prepare_surprise_textbook(job: Job) -> Prepared:
    fit, predict = prepare_surprise_knn(job, "KNNWithMeans", "pearson")
    return lambda: predict(fit()), lambda result: result


def prepare_surprise_fit(job: Job) -> Prepared:
    return prepare_surprise_knn(job, "KNNBaseline", "pearson_baseline")


@dataclass(frozen=True)
class Peer:
    label: str
    prepare: Callable[[Job], Prepared]
    modules: tuple[str, ...]
    is_multithreaded: bool = True


PEERS = {
    "polars": Peer("polars and SciPy", prepare_polars_read, ("polars", "scipy")),
    "similaripy": Peer("similaripy", prepare_similaripy_cosine, ("similaripy",)),
    "blas-cosine": Peer("dense BLAS", prepare_blas_cosine, ("scipy", "threadpoolctl")),
    "blas-pearson": Peer("four BLAS products", prepare_blas_pearson, ("scipy",)),
    "topn": Peer("sparse_dot_topn", prepare_top_ten, ("sparse_dot_topn",)),
    "plm": Peer("NetworKit PLM", prepare_networkit_louvain, ("networkit",)),
    "scipy": Peer("SciPy product", prepare_scipy_jaccard, ("scipy",), is_multithreaded=False),
    "surprise-means": Peer(
        "Surprise KNNWithMeans", prepare_surprise_textbook, ("surprise",), is_multithreaded=False
    ),
    "surprise-baseline": Peer(
        "Surprise KNNBaseline", prepare_surprise_fit, ("surprise",), is_multithreaded=False
    ),
}


def main(job: Job) -> None:
    run, convert_result = PEERS[job["peer"]].prepare(job)
    times: list[float] = []
    while not times or (len(times) < int(job["runs"]) and sum(times) < int(job["budget"])):
        result = None  # frees the previous result outside the timed region
        start = time.perf_counter()
        result = run()
        times.append(time.perf_counter() - start)
    print(f"seconds\t{min(times)}")
    convert_result(result).write(job["result"])


if __name__ == "__main__":
    main(dict(argument.split("=", 1) for argument in sys.argv[1:]))
