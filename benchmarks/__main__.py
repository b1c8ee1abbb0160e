"""Measures cfcomm against peer libraries or a baseline build, and prints Markdown tables."""

import argparse
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from . import accuracy, baseline, comparisons, compile_time, growth, limits, machine, operations
from .checks import MismatchError
from .datasets import Datasets, MissingDataError
from .runner import ROOT, Runner
from .table import FAILED, MISSED, Lines, Table

TABLES = [
    machine.TABLE,
    comparisons.TABLE,
    *limits.TABLES,
    *operations.TABLES,
    *growth.TABLES,
    accuracy.TABLE,
    accuracy.LARGE_CATALOGUE_TABLE,
    accuracy.COLD_START_TABLE,
    compile_time.TABLE,
]


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        prog="python3 -m benchmarks",
        description=__doc__,
        epilog="rows: " + " ".join(name for table in TABLES for name in table.rows),
    )
    add = parser.add_argument
    add("rows", nargs="*", help="run only the rows whose name contains one of these strings")
    add("--data", type=Path, default=os.getenv("CFCOMM_DATA_DIR"), help="holds data/SET/ [CFCOMM_DATA_DIR]")
    add("--binaries", type=Path, help="a build directory with the programs [builds build-benchmarks]")
    add("--baseline", type=resolve_path, metavar="TIMER", help="compare with this timer instead of the peers")
    add(
        "--baseline-source",
        type=resolve_path,
        metavar="DIRECTORY",
        help="compare compile times with this tree",
    )
    add("--seed", type=int, default=0, help="the seed of generated ratings and samples")
    add(
        "--rounds",
        type=int,
        choices=range(1, 100),
        default=2,
        metavar="N",
        help="processes per implementation and thread count [2]",
    )
    add("--skip", action="append", default=[], metavar="TEXT", help="omit the rows whose name contains it")
    add("--quick", action="store_true", help="run each row once on small generated data, as a smoke test")
    arguments = parser.parse_args()
    arguments.tables = [baseline.TABLE] if arguments.baseline else TABLES
    for pattern in arguments.rows:
        if not any(pattern in name for table in arguments.tables for name in table.rows):
            parser.error(f"no row's name contains {pattern!r}; --help lists the rows")
    return arguments


def resolve_path(text: str) -> Path:
    return Path(text).resolve()


def build_binaries() -> Path:
    directory = ROOT / "build-benchmarks"
    configure = ["-S", ROOT, "-B", directory, "-DCFCOMM_BUILD_BENCHMARKS=ON", "-DCFCOMM_BUILD_TESTS=OFF"]
    build = ["--build", directory, "--parallel", "2", "--target", "cfcomm_cli", "timer", "operations"]
    for arguments in configure, build:
        subprocess.run(["cmake", *map(str, arguments)], stdout=sys.stderr, check=True)
    return directory


def run_row(table: Table, name: str, datasets: Datasets) -> Lines:
    """Reports a skipped or failed row as a line of the table, so that the other rows still run."""
    try:
        yield from table.rows[name](datasets)
    except MissingDataError as error:
        yield [f"skipped: {error}"]
    except MismatchError as error:
        yield [f"{FAILED}: {error}"]
    except subprocess.CalledProcessError as error:
        print(" ".join(error.cmd), error.stderr, sep="\n", file=sys.stderr)
        yield [f"{FAILED}: exit status {error.returncode}"]


def main() -> int:
    arguments = parse_arguments()
    binaries = arguments.binaries.resolve() if arguments.binaries else build_binaries()
    missed_count = failed_count = 0
    with tempfile.TemporaryDirectory() as work_directory:
        runner = Runner(
            binaries,
            Path(work_directory),
            max_run_count=1 if arguments.quick else 5,
            round_count=1 if arguments.quick else arguments.rounds,
            baseline_timer=arguments.baseline,
            baseline_source=arguments.baseline_source,
        )
        datasets = Datasets(runner, arguments.data, arguments.quick, arguments.seed)
        for table in arguments.tables:
            names = [
                name for name in table.rows if any(pattern in name for pattern in arguments.rows or [""])
            ]
            names = [name for name in names if not any(pattern in name for pattern in arguments.skip)]
            if names:
                table.print_header()
            for name in names:
                start = time.perf_counter()
                for cells in run_row(table, name, datasets):
                    table.print_line(name, cells)
                    missed_count += sum(MISSED in cell for cell in cells)
                    failed_count += sum(FAILED in cell for cell in cells)
                if not sys.stdout.isatty():
                    print(f"{name} took {time.perf_counter() - start:.0f} s", file=sys.stderr)
    print(f"\nTargets missed: {missed_count}. Checks or runs failed: {failed_count}.")
    return 1 if failed_count else 0


if __name__ == "__main__":
    sys.exit(main())
