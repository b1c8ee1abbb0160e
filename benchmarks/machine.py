"""The rates of the machine's memory operations, to compare with those of the kernels."""

from .datasets import Datasets
from .table import Lines, Table, format_number

ARRAY_KILOBYTES = 16, 256, 1000, 4000, 40_000
SCATTER_ADD_COUNT = 20_000_000
BYTE_COUNT = 256_000_000


def measure_rates(datasets: Datasets) -> Lines:
    for kilobytes in ARRAY_KILOBYTES:
        run = datasets.runner.run_timer(
            1, {"job": "scatter-add", "kilobytes": kilobytes, "count": SCATTER_ADD_COUNT}
        )
        yield [
            f"ns per scatter-add into {kilobytes:,} kB",
            format_number(1e9 * run.seconds / SCATTER_ADD_COUNT),
        ]
    run = datasets.runner.run_timer(1, {"job": "memory", "count": BYTE_COUNT})
    for key, name in {"read": "sequential reads", "allocate": "newly allocated memory"}.items():
        yield [f"GB/s of {name}", format_number(BYTE_COUNT / 1e9 / run.values[key])]


TABLE = Table("The machine, on one thread", ("Quantity", "Value"), {"machine": measure_rates})
