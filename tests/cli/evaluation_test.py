"""evaluate, split, tune and experiment."""

import math
from collections import defaultdict
from pathlib import Path
from statistics import fmean

from program import ProgramTestCase, parse_table, run_program, run_tests


def read_entries(path: Path) -> set[tuple[str, ...]]:
    return {tuple(row.values()) for row in parse_table(path.read_text())}


class Evaluate(ProgramTestCase):
    def test_metrics_match_those_computed_from_predict_and_recommend(self) -> None:
        train, test = self.generate_split()
        known = {user for user, _, _ in read_entries(train)}
        relevant: dict[str, set[str]] = defaultdict(set)
        for user, item, rating in read_entries(test):
            if float(rating) >= 4 and user in known:
                relevant[user].add(item)
        actual = [float(row["rating"]) for row in parse_table(test.read_text())]

        for preset in "default", "textbook":
            hits: dict[str, list[int]] = {user: [] for user in relevant}
            for row in run_program("recommend", "--train", train, "--preset", preset).rows:
                if row["item"] in relevant.get(row["user"], ()):
                    hits[row["user"]].append(int(row["rank"]))
            predicted = map(
                float, run_program("predict", "--train", train, test, "--preset", preset).get_column("rating")
            )
            expected = {
                "rmse": math.sqrt(fmean((a - b) ** 2 for a, b in zip(predicted, actual, strict=True))),
                "precision@10": fmean(len(ranks) / 10 for ranks in hits.values()),
                "recall@10": fmean(len(ranks) / len(relevant[user]) for user, ranks in hits.items()),
                "mrr@10": fmean(1 / ranks[0] if ranks else 0 for ranks in hits.values()),
                "ndcg@10": fmean(
                    sum(1 / math.log2(rank + 1) for rank in ranks)
                    / sum(1 / math.log2(index + 2) for index in range(min(len(relevant[user]), 10)))
                    for user, ranks in hits.items()
                ),
            }
            metrics = run_program("evaluate", train, "--test", test, "--preset", preset).values_by_name
            for name, value in expected.items():
                with self.subTest(preset=preset, metric=name):
                    self.assertGreater(value, 0)
                    self.assertAlmostEqual(float(metrics[name]), value, delta=1e-6)

    def test_cross_validation_averages_the_folds_that_split_writes(self) -> None:
        ratings = self.generate_ratings()
        run_program("split", ratings, "--folds", 2, "-o", self.directory)
        folds = [self.directory / "1", self.directory / "2"]
        results = [
            run_program("evaluate", f / "train.tsv", "--test", f / "test.tsv", "--side", "item")
            for f in folds
        ]
        first, second = (float(result.values_by_name["rmse"]) for result in results)
        rmse = run_program("evaluate", ratings, "--folds", 2, "--side", "item", "--spread").rows[0]
        self.assertAlmostEqual(float(rmse["value"]), (first + second) / 2, delta=1e-6)
        self.assertAlmostEqual(float(rmse["deviation"]), abs(first - second) / math.sqrt(2), delta=1e-6)

    def test_comparison_gives_both_values_and_a_confidence_interval(self) -> None:
        train, test = self.generate_split()
        rmse = run_program("evaluate", train, "--test", test, "--against", "paper").rows[0]
        paper = run_program("evaluate", train, "--test", test, "--preset", "paper").values_by_name["rmse"]
        self.assertEqual(rmse["against"], paper)
        value, change, low, high = (float(rmse[name]) for name in ("value", "change", "low", "high"))
        self.assertAlmostEqual(change, value - float(paper), delta=1e-6)
        self.assertTrue(low < change < high < 0)

    def test_overlap_of_test_and_training_is_reported(self) -> None:
        ratings = self.generate_ratings()
        self.assertIn(
            "1500 test entries", run_program("evaluate", ratings, "--test", ratings, "--side", "user").stderr
        )


class Split(ProgramTestCase):
    def test_every_method_partitions_the_ratings(self) -> None:
        ratings = self.generate_ratings("--times")
        for method in "holdout", "per-user", "leave-one-out", "time":
            with self.subTest(method):
                run_program("split", ratings, "--split", method, "--keep-times", "-o", self.directory)
                train, test = (
                    read_entries(self.directory / "train.tsv"),
                    read_entries(self.directory / "test.tsv"),
                )
                self.assertEqual(train | test, read_entries(ratings))
                self.assertTrue(train and test and train.isdisjoint(test))
        self.assertLess(max(int(entry[3]) for entry in train), min(int(entry[3]) for entry in test))

    def test_time_split_without_timestamps_is_rejected(self) -> None:
        self.assertIn(
            "--columns", run_program("evaluate", self.generate_ratings(), "--split", "time", status=1).stderr
        )


class TuneAndExperiment(ProgramTestCase):
    def test_tune_sorts_trials_by_score_and_saves_a_model(self) -> None:
        model = self.directory / "model"
        scores = list(
            map(
                float,
                run_program("tune", self.generate_ratings(), "--trials", 6, "-o", model).get_column("rmse"),
            )
        )
        self.assertEqual((len(scores), scores), (6, sorted(scores)))
        self.assertEqual(run_program("info", "--model", model).values_by_name["ratings"], "1500")

    def test_experiment_states_its_sample_of_users(self) -> None:
        ratings = self.generate_ratings()
        complete = run_program("experiment", ratings)
        sampled = run_program("experiment", ratings, "--users", 60)
        self.assertNotIn("sample", complete.stderr)
        self.assertIn("a sample of 60 of", sampled.stderr)
        self.assertLess(int(sampled.rows[0]["predictions"]), int(complete.rows[0]["predictions"]))

    def test_experiment_rows_match_evaluate_for_the_same_models(self) -> None:
        train, test = self.generate_split()
        rows = {
            (row["method"], row["percent"]): row
            for row in run_program("experiment", train, "--test", test).rows
        }
        damped = "--preset paper --rule baseline --damping 30"
        for key, flags in {
            ("user-knn", "0"): "--preset paper --links none",
            ("jaccard", "20"): "--preset paper",
            ("damped-knn", "0"): f"{damped} --links none",
            ("damped-all-links", "100"): f"{damped} --keep 100%",
            ("default", "0"): "",
        }.items():
            metrics = run_program("evaluate", train, "--test", test, *flags.split()).values_by_name
            for column, metric in ("all_pairs_rmse", "rmse"), ("sparsity_decay", "sparsity_decay"):
                with self.subTest(row=key, column=column):
                    self.assertAlmostEqual(float(rows[key][column]), float(metrics[metric]), delta=1e-5)

    def test_repeats_add_standard_deviations(self) -> None:
        deviations = run_program("experiment", self.generate_ratings(), "--repeats", 2).get_column(
            "all_pairs_rmse_sd"
        )
        self.assertGreater(min(map(float, deviations)), 0)


if __name__ == "__main__":
    run_tests()
