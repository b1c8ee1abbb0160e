"""File replacement under concurrency and signals, and resource limits."""

import contextlib
import os
import resource
import signal
import stat
import subprocess
import unittest
from pathlib import Path

from program import Argument, ProgramTestCase, make_argv, run_program, run_tests, wait_until

RATINGS = "a,x,1\na,y,2\nb,x,3\nb,z,4\n"
LARGE_DATA_SET = ("--users", 5000, "--items", 2000, "--ratings", 200_000)


class Replacement(ProgramTestCase):
    def setUp(self) -> None:
        super().setUp()
        self.ratings = self.write_file("small.csv", RATINGS)
        self.fit = ("fit", self.ratings, "--side", "user", "-o", self.model)
        run_program(*self.fit)

    def start_program(self, *arguments: Argument, stderr: int = subprocess.PIPE) -> subprocess.Popen[str]:
        process = subprocess.Popen(make_argv(*arguments), stdout=subprocess.DEVNULL, stderr=stderr, text=True)
        self.addCleanup(process.communicate)
        self.addCleanup(process.kill)
        return process

    def list_temporary_files(self) -> set[Path]:
        return set(self.directory.iterdir()) - {self.ratings, self.model}

    def start_long_write(self) -> subprocess.Popen[str]:
        """Returns a process that has begun to write a replacement of the model file, or has finished."""

        def has_written_bytes() -> bool:
            with contextlib.suppress(FileNotFoundError):
                return any(path.stat().st_size > 0 for path in self.list_temporary_files())
            return False

        process = self.start_program("generate", *LARGE_DATA_SET, "-o", self.model)
        wait_until(lambda: has_written_bytes() or process.poll() is not None)
        return process

    def test_every_writer_waits_for_a_running_update_and_reports_it(self) -> None:
        ratings, pipe = self.generate_ratings(), self.directory / "pipe"
        os.mkfifo(pipe)
        for arguments, user_count in (
            (("update", "--model", self.model, "--erase-user", "a"), "2"),
            (("fit", ratings, "--side", "user"), "120"),
            (("tune", ratings, "--trials", 1), "120"),
        ):
            with self.subTest(arguments[0]):
                update = self.start_program("update", "--model", self.model, "-o", self.model, "--add", pipe)
                with open(pipe, "w") as additions:  # opens once the update has the lock and reads
                    writer = self.start_program(*arguments, "-o", self.model)
                    assert writer.stderr is not None
                    self.assertIn("waiting", writer.stderr.readline())
                    additions.write("new,x,5\n")
                self.assertEqual((update.wait(), writer.wait()), (0, 0))
                self.assertEqual(
                    run_program("info", "--model", self.model).values_by_name["users"], user_count
                )

    def test_replacement_keeps_the_mode(self) -> None:
        for mode in 0o600, 0o664:
            self.model.chmod(mode)
            run_program(*self.fit)
            self.assertEqual(stat.S_IMODE(self.model.stat().st_mode), mode)

    @unittest.skipUnless(os.geteuid() == 0, "chown needs root")
    def test_replacement_keeps_the_owner_and_the_group(self) -> None:
        os.chown(self.model, 1234, 5678)
        run_program(*self.fit)
        self.assertEqual((self.model.stat().st_uid, self.model.stat().st_gid), (1234, 5678))

    def test_next_save_removes_the_temporary_file_of_a_killed_process(self) -> None:
        process = self.start_long_write()
        process.kill()
        process.wait()
        run_program(*self.fit)
        self.assertEqual(self.list_temporary_files(), set())

    def test_status_after_an_interrupt_during_a_write_agrees_with_the_file(self) -> None:
        before = self.model.read_bytes()
        process = self.start_long_write()
        process.terminate()
        status = process.wait()
        self.assertEqual(status, -signal.SIGTERM if self.model.read_bytes() == before else 0)
        self.assertEqual(self.list_temporary_files(), set())

    def test_interrupt_after_the_replacement_gives_status_0(self) -> None:
        # A full pipe as standard error blocks the program in the message that follows the replacement.
        read_end, write_end = os.pipe()
        os.set_blocking(write_end, False)
        with contextlib.suppress(BlockingIOError):
            while True:
                os.write(write_end, bytes(4096))
        os.set_blocking(write_end, True)
        self.model.unlink()
        process = self.start_program(*self.fit, stderr=write_end)
        os.close(write_end)
        wait_until(self.model.exists)
        process.send_signal(signal.SIGINT)
        with open(read_end, "rb") as messages:
            messages.read()
        self.assertEqual(process.wait(), 0)


class ResourceLimits(ProgramTestCase):
    def test_fit_continues_when_no_thread_can_start(self) -> None:
        def limit_address_space() -> None:
            # A thread's stack has the size of RLIMIT_STACK, and so exceeds the address space.
            resource.setrlimit(resource.RLIMIT_STACK, (2**31, 2**31))
            resource.setrlimit(resource.RLIMIT_AS, (2**30, 2**30))

        def run_with_limits(*arguments: Argument) -> subprocess.CompletedProcess[str]:
            argv = make_argv(*arguments)
            return subprocess.run(
                argv, capture_output=True, text=True, check=False, preexec_fn=limit_address_space
            )

        if run_with_limits("--version").returncode != 0:
            self.skipTest("a sanitizer's shadow memory exceeds RLIMIT_AS")
        arguments = ("recommend", self.generate_ratings(), "--preset", "paper", "--threads", 4)
        self.assertEqual(run_with_limits(*arguments).stdout, run_program(*arguments).stdout)


if __name__ == "__main__":
    run_tests()
