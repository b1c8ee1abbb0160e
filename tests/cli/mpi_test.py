"""cfcomm_mpi, which CFCOMM_MPI_PROGRAM names, on three local ranks. CFCOMM_MPIEXEC names the launcher."""

import os
import random
import shutil
import subprocess
from collections.abc import Sequence
from pathlib import Path

from program import Argument, ProgramTestCase, Result, run_program, run_tests

RANK_COUNT = 3


def run_ranks(
    arguments_by_rank: Sequence[Sequence[Argument]], directories: Sequence[Path], status: int
) -> Result:
    argv = [os.environ["CFCOMM_MPIEXEC"]]
    for arguments, directory in zip(arguments_by_rank, directories, strict=True):
        argv += [
            "-n",
            "1",
            "-wdir",
            str(directory),
            os.environ["CFCOMM_MPI_PROGRAM"],
            *map(str, arguments),
            ":",
        ]
    process = subprocess.run(argv[:-1], stdin=subprocess.DEVNULL, capture_output=True, text=True, check=False)
    if process.returncode != status:
        raise AssertionError(f"{argv} exited with {process.returncode}, not {status}: {process.stderr}")
    return Result(process.stdout, process.stderr)


class MpiTest(ProgramTestCase):
    def run_mpi(self, *arguments: Argument, status: int = 0) -> Result:
        return run_ranks([arguments] * RANK_COUNT, [self.directory] * RANK_COUNT, status)

    def assert_same_model(self, *arguments: Argument) -> None:
        expected_model = self.directory / "expected"
        expected = run_program("fit", *arguments, "-o", expected_model)
        result = self.run_mpi("fit", *arguments, "-o", self.model)
        self.assertEqual(self.model.read_bytes(), expected_model.read_bytes())
        self.assertIn(expected.stderr.replace(str(expected_model), str(self.model)), result.stderr)
        self.assertEqual(result.stderr.count("wrote "), 1)

    def assert_one_error(self, result: Result, text: str) -> None:
        self.assertEqual(result.stderr.count("cfcomm: "), 1, result.stderr)
        self.assertIn(text, result.stderr)
        self.assertEqual(result.stdout, "")

    def make_rank_directories(self) -> list[Path]:
        """Gives each rank its own copy of ratings.tsv, as the local disks of several nodes would."""
        ratings = self.generate_ratings()
        directories = [self.directory / f"rank{rank}" for rank in range(RANK_COUNT)]
        for directory in directories:
            directory.mkdir()
            shutil.copy(ratings, directory)
        return directories

    def test_three_ranks_write_the_model_and_the_lists_of_one_process(self) -> None:
        ratings = self.directory / "ratings.tsv"
        run_program("generate", "--users", 900, "--items", 700, "--ratings", 20000, "-o", ratings)
        self.assert_same_model(ratings)
        expected = run_program("recommend", "--model", self.model, "-n", 5).stdout
        self.assertEqual(self.run_mpi("recommend", "--model", self.model, "-n", 5).stdout, expected)
        self.assertEqual(self.run_mpi("recommend", ratings, "-n", 5, "-o", "lists.tsv").stdout, "")
        self.assertEqual((self.directory / "lists.tsv").read_text(), expected)

    def test_three_ranks_write_the_time_aware_model_of_one_process(self) -> None:
        generator = random.Random(1)
        lines = ["user,item,timestamp"]
        for step in range(12000):
            item = (step // 50 + int(generator.expovariate(0.05))) % 300  # popularity drifts over time
            lines.append(f"u{generator.randrange(500)},i{item},{1_600_000_000 + 600 * step}")
        self.assert_same_model(self.write_file("events.csv", "\n".join(lines)), "--threads", 2)
        self.assertIn(b"transitions", self.model.read_bytes())

    def test_three_ranks_write_the_model_of_another_preset(self) -> None:
        self.assert_same_model(self.generate_ratings(), "--preset", "accurate")

    def test_a_different_file_on_one_rank_leaves_the_old_model(self) -> None:
        directories = self.make_rank_directories()
        with (directories[2] / "ratings.tsv").open("a") as ratings:
            ratings.write("new\tnew\t3\n")
        self.model.write_text("old")
        result = run_ranks([["fit", "ratings.tsv", "-o", self.model]] * RANK_COUNT, directories, status=1)
        self.assert_one_error(result, "ranks 0 and 2 differ in the contents of ratings.tsv")
        self.assertEqual(self.model.read_text(), "old")

    def test_a_missing_file_on_one_rank_is_reported_with_that_rank(self) -> None:
        directories = self.make_rank_directories()
        (directories[1] / "ratings.tsv").unlink()
        result = run_ranks([["recommend", "ratings.tsv", "-o", "lists"]] * RANK_COUNT, directories, status=1)
        self.assert_one_error(result, "ratings.tsv: cannot read: No such file or directory (rank 1 on ")
        self.assertEqual([path.name for path in directories[0].iterdir()], ["ratings.tsv"])

    def test_different_command_lines_are_rejected(self) -> None:
        arguments: list[Argument] = ["fit", self.generate_ratings(), "-o", self.model]
        result = run_ranks([arguments, [*arguments, "--seed", 2]], [self.directory] * 2, status=2)
        self.assert_one_error(result, "ranks 0 and 1 differ in the command line")

    def test_an_error_of_all_ranks_is_printed_once(self) -> None:
        self.assert_one_error(self.run_mpi("fit", "-", "-o", self.model, status=2), "standard input")
        result = self.run_mpi(
            "fit", self.generate_ratings(), "-o", self.model, "--memory-limit", "1K", status=1
        )
        self.assert_one_error(result, "--memory-limit")
        self.assertFalse(self.model.exists())


if __name__ == "__main__":
    run_tests()
