"""Runs the program that CFCOMM_PROGRAM names, and parses its output."""

import csv
import io
import os
import subprocess
import tempfile
import time
import unittest
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

Argument = str | int | float | Path
Row = dict[str, str]

PROGRAM = os.environ["CFCOMM_PROGRAM"]
DATA = Path(os.environ.get("CFCOMM_DATA_DIR", ""), "data")
EXPECTED = DATA.with_name("expected")


def make_argv(*arguments: Argument) -> list[str]:
    return [PROGRAM, *map(str, arguments)]


def parse_table(text: str) -> list[Row]:
    return list(csv.DictReader(io.StringIO(text, newline=""), delimiter="\t"))


@dataclass(frozen=True)
class Result:
    stdout: str
    stderr: str

    @property
    def rows(self) -> list[Row]:
        return parse_table(self.stdout)

    @property
    def values_by_name(self) -> dict[str, str]:
        """Maps the first column to the second."""
        return {name: value for name, value, *_ in (row.values() for row in self.rows)}

    def get_column(self, name: str) -> list[str]:
        return [row[name] for row in self.rows]


def run_program(*arguments: Argument, stdin: str = "", status: int = 0) -> Result:
    """Fails the test unless the program exits with `status`."""
    process = subprocess.run(make_argv(*arguments), input=stdin.encode(), capture_output=True, check=False)
    result = Result(process.stdout.decode(), process.stderr.decode())
    if process.returncode != status:
        raise AssertionError(
            f"{process.args} exited with {process.returncode}, not {status}: {result.stderr}"
        )
    return result


def wait_until(condition: Callable[[], object], timeout: float = 60) -> None:
    deadline = time.monotonic() + timeout
    while not condition():
        if time.monotonic() > deadline:
            raise TimeoutError(f"the condition is still false after {timeout} s")
        time.sleep(0.002)


class ProgramTestCase(unittest.TestCase):
    """Gives each test an empty temporary directory."""

    def setUp(self) -> None:
        directory = tempfile.TemporaryDirectory()
        self.addCleanup(directory.cleanup)
        self.directory = Path(directory.name)
        self.model = self.directory / "model"

    def write_file(self, name: str, text: str) -> Path:
        path = self.directory / name
        path.write_bytes(text.encode())
        return path

    def generate_ratings(self, *flags: Argument) -> Path:
        """Writes 1,500 sparse ratings, which every preset fits quickly."""
        path = self.directory / "ratings.tsv"
        run_program("generate", "--users", 120, "--items", 150, "--ratings", 1500, "-o", path, *flags)
        return path

    def generate_split(self) -> tuple[Path, Path]:
        run_program("split", self.generate_ratings(), "-o", self.directory)
        return self.directory / "train.tsv", self.directory / "test.tsv"


def run_tests(needs_data: bool = False) -> None:
    if needs_data and not os.environ.get("CFCOMM_DATA_DIR"):
        print("skipped: CFCOMM_DATA_DIR is not set")
    else:
        unittest.main()
