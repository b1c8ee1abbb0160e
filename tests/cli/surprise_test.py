"""The textbook preset against Surprise 1.1.4's own output on MovieLens 100k."""

import math

from program import DATA, EXPECTED, ProgramTestCase, parse_table, run_program, run_tests


class Surprise(ProgramTestCase):
    def test_predictions_match_for_every_side_measure_and_rule(self) -> None:
        train, test = DATA / "ml-100k/train.tsv", DATA / "ml-100k/test.tsv"
        actual = [line.split("\t") for line in test.read_text().splitlines()]
        expected_rows = parse_table((EXPECTED / "ml-100k-surprise-predictions.tsv").read_text())
        configurations = parse_table((EXPECTED / "ml-100k-surprise-rmse.tsv").read_text())
        self.assertEqual(len(configurations), 32)
        for configuration in configurations:
            side, similarity, rule, rmse = configuration.values()
            name = f"{side}/{similarity}/{rule}"
            with self.subTest(name):
                flags = ("--preset", "textbook", "--side", side, "--similarity", similarity, "--rule", rule)
                rows = run_program("predict", "--train", train, test, *flags).rows
                predicted = {(row["user"], row["item"]): float(row["rating"]) for row in rows}
                squared_error = sum(
                    (predicted[user, item] - float(rating)) ** 2 for user, item, rating in actual
                )
                self.assertAlmostEqual(math.sqrt(squared_error / len(actual)), float(rmse), delta=2e-4)
                # The others have ties at rank k = 40, which rounding errors break differently.
                match_count = sum(
                    abs(predicted[row["user"], row["item"]] - float(row[name])) <= 1e-4
                    for row in expected_rows
                )
                self.assertGreaterEqual(match_count, 0.97 * len(expected_rows))


if __name__ == "__main__":
    run_tests(needs_data=True)
