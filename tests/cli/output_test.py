"""Tables, terminals, pipes, signals and files."""

import contextlib
import os
import pty
import resource
import signal
import subprocess
import unittest
from pathlib import Path

from program import Argument, ProgramTestCase, make_argv, run_program, run_tests

SPECIAL_IDS = (
    'user,item,rating\n007,"tab\there",5\n007,"say ""hi""",4\n7,"two\nlines",3\n7,\x1b[2J\u009bé,5\n'
)
LIST_ALL_ITEMS = ("recommend", "--side", "user", "--implicit", "--include-seen", "--train")


def run_on_terminal(*arguments: Argument) -> str:
    primary, secondary = pty.openpty()
    output = b""
    with (
        subprocess.Popen(make_argv(*arguments), stdout=secondary, stderr=secondary),
        open(primary, "rb", 0) as terminal,
    ):
        os.close(secondary)
        with contextlib.suppress(OSError):  # Linux raises EIO once the secondary is closed
            while block := terminal.read(4096):
                output += block
    return output.decode().replace("\r\n", "\n")


class Tables(ProgramTestCase):
    def test_ids_with_special_characters_round_trip(self) -> None:
        result = run_program(*LIST_ALL_ITEMS, "-", stdin=SPECIAL_IDS)
        self.assertEqual(set(result.get_column("user")), {"007", "7"})
        self.assertEqual(
            set(result.get_column("item")), {"tab\there", 'say "hi"', "two\nlines", "\x1b[2J\u009bé"}
        )

    def test_terminal_output_is_aligned_and_escaped(self) -> None:
        header, *lines = run_on_terminal(*LIST_ALL_ITEMS, self.write_file("ids.csv", SPECIAL_IDS)).split(
            "\n"
        )[:-1]
        self.assertEqual(len(lines), 8)
        self.assertIn('say "hi"', "".join(lines))
        for line in lines:
            self.assertTrue(line.isprintable(), line)
            self.assertEqual(line.index("popularity"), header.index("basis"))

    def test_error_message_has_no_control_characters(self) -> None:
        message = run_program(
            "info", "-", "--repeated", "error", stdin="a,\x1b[2J,1\na,\x1b[2J,2\n", status=1
        ).stderr
        self.assertTrue(message.rstrip("\n").isprintable(), message)


class Termination(ProgramTestCase):
    def test_closed_pipe_terminates_without_a_message(self) -> None:
        read_end, write_end = os.pipe()
        os.close(read_end)
        with open(write_end, "wb") as closed:
            arguments = make_argv("info", self.generate_ratings())
            process = subprocess.run(
                arguments, stdout=closed, stderr=subprocess.PIPE, restore_signals=False, check=False
            )
        self.assertEqual((process.returncode, process.stderr), (-signal.SIGPIPE, b""))

    @unittest.skipUnless(Path("/dev/full").exists(), "needs /dev/full")
    def test_failed_write_is_an_error(self) -> None:
        for arguments in (
            make_argv("info", self.generate_ratings()),
            make_argv("generate"),
            make_argv("--help"),
        ):
            with self.subTest(arguments), open("/dev/full", "wb") as full:
                process = subprocess.run(arguments, stdout=full, stderr=subprocess.PIPE, check=False)
                self.assertEqual(process.returncode, 1)
                self.assertIn(b"writ", process.stderr)

    def test_signal_terminates_a_blocked_read(self) -> None:
        pipe = self.directory / "pipe"
        os.mkfifo(pipe)
        with (
            subprocess.Popen(make_argv("fit", pipe, "-o", self.directory / "model")) as process,
            open(pipe, "wb"),
        ):
            process.terminate()
            self.assertEqual(process.wait(10), -signal.SIGTERM)
        self.assertEqual(list(self.directory.iterdir()), [pipe])


class Files(ProgramTestCase):
    def test_output_that_is_an_input_is_rejected(self) -> None:
        train, _ = self.generate_split()
        before = train.read_bytes()
        alias = self.directory / "alias"
        alias.symlink_to(train)
        self.assertIn("is an input", run_program("fit", train, "-o", alias, status=2).stderr)
        self.assertIn("is an input", run_program("split", train, "-o", self.directory, status=2).stderr)
        self.assertEqual(train.read_bytes(), before)

    def test_two_outputs_with_one_path_are_rejected(self) -> None:
        outputs = ("-o", f"{self.directory}/page", "--svg", f"{self.directory}/./page")
        self.assertIn(
            "different files", run_program("report", self.generate_ratings(), *outputs, status=2).stderr
        )

    def test_stale_folds_of_an_earlier_split_are_rejected(self) -> None:
        split = ("split", str(self.generate_ratings()), "-o", str(self.directory), "--folds")
        run_program(*split, 3)
        run_program(*split, 3)
        self.assertIn("earlier split", run_program(*split, 2, status=2).stderr)

    def test_failed_write_keeps_the_old_file(self) -> None:
        ratings, old = self.generate_ratings(), self.write_file("train.tsv", "old")
        for arguments in (
            make_argv("generate", "-o", old),
            make_argv("fit", ratings, "--side", "user", "-o", old),
            make_argv("split", ratings, "-o", self.directory),
        ):
            with self.subTest(arguments):
                process = subprocess.run(
                    arguments,
                    capture_output=True,
                    check=False,
                    preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (4096, 4096)),
                )
                self.assertEqual(process.returncode, 1)
                self.assertEqual((old.read_text(), set(self.directory.iterdir())), ("old", {ratings, old}))


if __name__ == "__main__":
    run_tests()
