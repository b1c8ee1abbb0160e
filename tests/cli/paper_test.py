"""The experiment against a dense reference implementation of the paper's method, on a sample of MovieLens."""

import re

from program import DATA, EXPECTED, ProgramTestCase, parse_table, run_program, run_tests

SAMPLE = DATA / "ml-7851"
EXPERIMENT = ("experiment", str(SAMPLE / "train.tsv"), "--test", str(SAMPLE / "test.tsv"))


class Paper(ProgramTestCase):
    def test_experiment_matches_the_reference_for_a_given_partition(self) -> None:
        expected = parse_table((EXPECTED / "ml-7851-experiment.tsv").read_text())
        rows = run_program(*EXPERIMENT, "--partition", EXPECTED / "ml-7851-partition.tsv").rows
        columns = list(expected[0])
        self.assertEqual(list(rows[0])[: len(columns)], columns)
        self.assertGreater(len(rows), len(expected))
        for index, (row, expected_row) in enumerate(zip(rows, expected, strict=False)):
            with self.subTest(method=expected_row["method"], percent=expected_row["percent"]):
                for name in "method", "percent", "links":
                    self.assertEqual(row[name], expected_row[name])
                if index < 3:
                    for name in columns[3:]:
                        self.assertAlmostEqual(float(row[name]), float(expected_row[name]), delta=1e-5)
                # Rounding can reorder tied scores, and so change which links are kept.
                for name, tolerance in ("sparsity_decay", 0.01), ("rmse", 0.04):
                    self.assertAlmostEqual(float(row[name]) / float(expected_row[name]), 1, delta=tolerance)

    def test_louvain_reaches_the_modularity_and_damped_links_keep_the_rmse(self) -> None:
        result = run_program(*EXPERIMENT)
        self.assertGreaterEqual(float(re.findall(r"modularity (\S+)", result.stderr)[0]), 0.535)
        rows = {row["method"]: row for row in result.rows}
        without, linked = rows["damped-knn"], rows["damped-all-links"]
        self.assertLessEqual(float(linked["sparsity_decay"]), 0.6 * float(without["sparsity_decay"]))
        self.assertLessEqual(float(linked["all_pairs_rmse"]), 1.001 * float(without["all_pairs_rmse"]))


if __name__ == "__main__":
    run_tests(needs_data=True)
