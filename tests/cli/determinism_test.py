"""The output is byte-identical for any thread count and row order."""

import random

from program import ProgramTestCase, run_program, run_tests


class Determinism(ProgramTestCase):
    def test_output_is_independent_of_thread_count_and_row_order(self) -> None:
        ordered = self.directory / "ordered.tsv"
        run_program(
            "generate", "--users", 400, "--items", 300, "--ratings", 4000, "--no-header", "-o", ordered
        )
        lines = ordered.read_text().splitlines(keepends=True)
        random.Random(1).shuffle(lines)
        shuffled = self.write_file("shuffled.tsv", "".join(lines))
        pairs = self.write_file("pairs.tsv", "".join(f"{user}\t{user * 7 % 300}\n" for user in range(400)))
        for arguments in (
            ["experiment"],
            ["evaluate", "--preset", "paper", "--folds", "2"],
            ["predict", str(pairs), "--preset", "paper", "--train"],
            ["predict", str(pairs), "--preset", "accurate", "--train"],
            ["recommend", "--train"],
            ["neighbours", "--similarity", "cosine", "--side", "item", "--train"],
            ["communities", "--preset", "paper", "--train"],
            ["links", "--preset", "paper", "--train"],
        ):
            with self.subTest(arguments):
                first = run_program(*arguments, ordered, "--threads", 1)
                self.assertGreater(len(first.rows), 10)
                self.assertTrue(run_program(*arguments, ordered, "--threads", 2) == first)
                self.assertTrue(run_program(*arguments, shuffled, "--threads", 7) == first)

    def test_generate_depends_only_on_the_seed(self) -> None:
        first = run_program("generate", "--threads", 1)
        self.assertTrue(run_program("generate", "--threads", 7) == first)
        self.assertFalse(run_program("generate", "--seed", 1) == first)


if __name__ == "__main__":
    run_tests()
