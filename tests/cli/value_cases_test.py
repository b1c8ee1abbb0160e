"""The meaning of the value column: ratings, counts, outliers, unrated markers, and ids or dates."""

import random
from collections.abc import Callable
from functools import partial
from pathlib import Path

from program import Argument, ProgramTestCase, run_program, run_tests

Entry = tuple[int, int, float | str]

PIPELINE = ("--similarity", "cosine")


def make_entries(draw_value: Callable[[random.Random], float | str]) -> list[Entry]:
    """Returns 600 entries: 12 of 60 items for each of 50 users."""
    generator = random.Random(1)
    return [
        (user, item, draw_value(generator)) for user in range(50) for item in generator.sample(range(60), 12)
    ]


def draw_stars(generator: random.Random) -> int:
    return generator.choices(range(1, 6), (6, 11, 27, 34, 22))[0]


def draw_scaled_stars(factor: float, generator: random.Random) -> float:
    return round(factor * draw_stars(generator), 1)


def draw_quantity(generator: random.Random) -> int:
    return generator.choices((1, 2, 3, 4, 6, 12, 24), (70, 16, 6, 3, 3, 1, 1))[0]


class ValueTestCase(ProgramTestCase):
    def write_entries(self, name: str, entries: list[Entry], value_name: str = "") -> Path:
        header = f"user,item,{value_name}\n" if value_name else ""
        return self.write_file(
            name, header + "".join(f"{user},{item},{value}\n" for user, item, value in entries)
        )

    def list_items(self, ratings: Path, *flags: Argument) -> str:
        return run_program("recommend", ratings, *PIPELINE, *flags).stdout

    def predict_ratings(self, ratings: Path, *flags: Argument) -> str:
        pairs = "".join(f"{user},{user + 3}\n" for user in range(50))
        return run_program("predict", "--train", ratings, "-", *PIPELINE, *flags, stdin=pairs).stdout


class Counts(ValueTestCase):
    def test_counts_give_the_lists_of_implicit_feedback(self) -> None:
        cases = {
            "quantities": (draw_quantity, ""),
            "quantities named rating": (draw_quantity, "rating"),
            "hours": (lambda generator: round(generator.lognormvariate(0, 1.5), 2), ""),
            "prices": (lambda generator: round(generator.lognormvariate(3, 1)) + 0.99, ""),
        }
        for name, (draw_value, value_name) in cases.items():
            with self.subTest(name):
                path = self.write_entries("counts.csv", make_entries(draw_value), value_name)
                self.assertEqual(self.list_items(path), self.list_items(path, "--implicit"))

    def test_rating_scales_stay_ratings(self) -> None:
        cases = {
            "1..5": draw_stars,
            "0..100": lambda generator: min(100, max(0, round(generator.gauss(60, 25)))),
            "0..1": lambda generator: generator.randrange(21) / 20,
            "-1..1": lambda generator: generator.choice((-1, 1, 1)),
        }
        for scale, draw_value in cases.items():
            with self.subTest(scale):
                info = run_program(
                    "info", self.write_entries("r.csv", make_entries(draw_value))
                ).values_by_name
                self.assertEqual((info["feedback"], info["scale"]), ("ratings", scale))


class Outliers(ValueTestCase):
    def test_outlier_is_seen_but_unrated_and_is_counted(self) -> None:
        for outlier in 55, -40, 1_700_000_000:
            with self.subTest(outlier):
                path = self.write_entries("r.csv", [*make_entries(draw_stars), (7, 60, outlier)])
                self.assertEqual(self.predict_ratings(path), self.predict_ratings(path, "--unrated", outlier))
                self.assertRegex(run_program("info", path).stderr, r"outliers.*: 1\b")

    def test_outlier_in_an_update_is_unrated_among_many_rows_and_rejected_alone(self) -> None:
        run_program("fit", self.write_entries("r.csv", make_entries(draw_stars)), *PIPELINE, "-o", self.model)
        update = ("update", "--model", self.model, "-o", self.model, "--add", "-")
        self.assertIn("55", run_program(*update, stdin="7,60,55\n", status=1).stderr)
        run_program(
            *update, stdin="7,60,55\n" + "".join(f"{user},61,{1 + user % 5}\n" for user in range(200))
        )
        info = run_program("info", "--model", self.model).values_by_name
        self.assertEqual((info["scale"], info["unrated"]), ("1..5", "1"))

    def test_frequent_marker_above_the_scale_is_unrated(self) -> None:
        entries = make_entries(lambda generator: 99 if generator.random() < 0.04 else draw_stars(generator))
        path = self.write_entries("r.csv", entries, "rating")
        self.assertEqual(self.predict_ratings(path), self.predict_ratings(path, "--unrated", 99))


class AmbiguousValues(ValueTestCase):
    def test_majority_of_zeros_is_rejected_by_fit_and_read_by_info(self) -> None:
        weights = (620, 2, 3, 6, 9, 45, 35, 65, 90, 58, 67)
        entries = make_entries(lambda generator: generator.choices(range(11), weights)[0])
        path = self.write_entries("r.csv", entries)
        for arguments in ("fit", path, "-o", self.model), ("split", path, "-o", self.directory):
            self.assertIn("--unrated", run_program(*arguments, status=1).stderr)
        self.assertIn("--unrated", run_program("neighbours", path, *PIPELINE, status=1).stderr)
        result = run_program("info", path)
        self.assertEqual(result.values_by_name["ratings"], "600")
        self.assertIn("--unrated", result.stderr)
        zero_count = sum(value == 0 for _, _, value in entries)
        self.assertEqual(run_program("info", path, "--unrated", 0).values_by_name["unrated"], str(zero_count))

    def test_ids_and_dates_in_the_third_column_are_rejected(self) -> None:
        entries = make_entries(draw_stars)
        cases = {
            "row index": ("{row},{user},{item}", "2,3,none"),
            "session": ("{user},{session},{item},{time}", "1,3,none,4"),
            "date": ("{user},{item},{date}", "1,2,none"),
        }
        for name, (row_format, columns) in cases.items():
            with self.subTest(name):
                rows = [
                    row_format.format(
                        row=row,
                        user=user,
                        item=item + 1,
                        session=1000 + user,
                        time=1_700_000_000 + 60 * row,
                        date=20240101 + row % 28 + 100 * (row % 12),
                    )
                    for row, (user, item, _) in enumerate(entries)
                ]
                path = self.write_file("events.csv", "\n".join(rows))
                self.assertIn("--columns", run_program("fit", path, "-o", self.model, status=1).stderr)
                info = run_program("info", path, "--columns", columns).values_by_name
                self.assertEqual((info["users"], info["ratings"], info["feedback"]), ("50", "600", "clicks"))


class LaterInput(ValueTestCase):
    def test_counts_are_not_added_as_ratings(self) -> None:
        run_program("fit", self.write_entries("r.csv", make_entries(draw_stars)), *PIPELINE, "-o", self.model)
        update = ("update", "--model", self.model, "-o", self.model, "--add", "-")
        text = "user,item,quantity\n7,60,2\n"
        self.assertIn("--implicit", run_program(*update, stdin=text, status=1).stderr)
        run_program(*update, "--implicit", stdin=text)
        self.assertEqual(run_program("info", "--model", self.model).values_by_name["unrated"], "1")

    def test_low_ratings_are_not_added_as_counts(self) -> None:
        entries = make_entries(draw_stars)
        additions: list[Entry] = [(user, 60, 1 + (user == 0)) for _ in range(2) for user in range(50)]
        run_program("fit", self.write_entries("r.csv", entries), *PIPELINE, "-o", self.model)
        run_program(
            "update",
            "--model",
            self.model,
            "-o",
            self.model,
            "--add",
            self.write_entries("add.csv", additions),
        )
        expected = run_program("info", self.write_entries("all.csv", entries + additions)).values_by_name
        info = run_program("info", "--model", self.model).values_by_name
        self.assertEqual((info["mean"], info["unrated"]), (expected["mean"], "0"))

    def test_test_ratings_on_another_scale_are_rejected(self) -> None:
        train = self.write_entries("train.csv", make_entries(draw_stars))
        for factor in 0.2, 2, 20:
            with self.subTest(factor):
                test = self.write_entries("test.csv", make_entries(partial(draw_scaled_stars, factor)))
                self.assertIn(
                    "scale", run_program("evaluate", train, "--test", test, *PIPELINE, status=1).stderr
                )

    def test_unrated_marker_of_the_model_applies_to_the_test_file(self) -> None:
        train = "a,x,5\na,y,0\nb,x,3\nb,z,4\n"
        run_program("fit", "-", "--unrated", 0, *PIPELINE, "-o", self.model, stdin=train)
        result = run_program("evaluate", "--model", self.model, "--test", "-", stdin="a,z,0\nb,y,4\n")
        self.assertEqual(result.values_by_name["test_ratings"], "1")

    def test_files_that_split_writes_give_the_metrics_of_the_same_split(self) -> None:
        cases = {
            "outlier": [*make_entries(draw_stars), (7, 60, 55)],
            "quantities": make_entries(draw_quantity),
        }
        for name, entries in cases.items():
            with self.subTest(name):
                path = self.write_entries("r.csv", entries)
                run_program("split", path, "-o", self.directory)
                train, test = self.directory / "train.tsv", self.directory / "test.tsv"
                self.assertEqual(
                    run_program("evaluate", train, "--test", test, *PIPELINE).stdout,
                    run_program("evaluate", path, "--split", "holdout", *PIPELINE).stdout,
                )


if __name__ == "__main__":
    run_tests()
