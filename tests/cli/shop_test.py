"""Event types, splits at a date, rolling windows, baselines, and the report on data with times."""

import random
from datetime import UTC, datetime, timedelta
from pathlib import Path

from program import Argument, ProgramTestCase, Result, parse_table, run_program, run_tests
from report_test import Page

WEIGHTS = ("--event-weights", "view=1,cart=3,purchase=10,return=-10")
HEADER = "event_time,event_type,product_id,price,user_id\n"


def format_event(day: float, event_type: str, item: str, user: str) -> str:
    time = datetime(2024, 1, 1, tzinfo=UTC) + timedelta(days=day)
    return f"{time:%Y-%m-%d %H:%M:%S} UTC,{event_type},{item},9.99,{user}\n"


class ShopTestCase(ProgramTestCase):
    def write_log(self, prefix: str = "") -> Path:
        """40 days of 30 visits. The popular items change every 5 days, and new users keep arriving."""
        generator = random.Random(1)
        rows = []
        for visit in range(1200):
            day = visit / 30
            user = f"{prefix}u{generator.randrange(80 + visit // 10)}"
            item = f"{prefix}p{int(day / 5) * 3 + min(generator.randrange(12), generator.randrange(12))}"
            rows.append(format_event(day, "view", item, user))
            if visit % 5 == 0:
                rows.append(format_event(day + 0.01, "purchase", item, user))
        return self.write_file("log.csv", HEADER + "".join(rows))


class EventTypes(ShopTestCase):
    def test_types_need_weights(self) -> None:
        log = self.write_log()
        self.assertIn("--event-weights", run_program("info", log, status=1).stderr)
        error = run_program("info", log, "--event-weights", "view=1", status=1).stderr
        self.assertRegex(error, r'"purchase" has no weight.*--event-weights')
        for weights in "view", "view=x", "view=1,view=2", "view=-1":
            run_program("info", log, "--event-weights", weights, status=2)
        run_program("info", "-", *WEIGHTS, stdin="user,item\na,x\n", status=1)

    def test_saved_model_applies_its_weights_to_updates_and_hides_purchases(self) -> None:
        events = [("view", "a"), ("purchase", "b"), ("return", "c"), *[("cart", "d")] * 4]
        rows = [format_event(day, kind, item, "ana") for day, (kind, item) in enumerate(events)]
        rows += [format_event(9, "view", item, "bob") for item in "abcde"]
        run_program("fit", "-", *WEIGHTS, "-o", self.model, stdin=HEADER + "".join(rows))

        def list_items() -> set[str]:
            flags = ("--model", self.model, "--user", "ana", "--hide-from-weight", 10)
            return set(run_program("recommend", *flags).get_column("item"))

        self.assertEqual(list_items(), {"a", "d", "e"})
        purchase = HEADER + format_event(10, "purchase", "a", "ana")
        run_program("update", "--model", self.model, "-o", self.model, "--add", "-", stdin=purchase)
        self.assertEqual(list_items(), {"d", "e"})


class Splits(ShopTestCase):
    DAYS = "user,item,date\n" + "".join(f"a,d{day},2024-01-{day:02}\n" for day in range(1, 11))

    def read_items(self, path: str) -> list[str]:
        return [row["item"] for row in parse_table((self.directory / path).read_text())]

    def test_cutoff_date_is_in_the_test_part(self) -> None:
        run_program("split", "-", "-o", self.directory, "--cutoff-time", "2024-01-09", stdin=self.DAYS)
        self.assertEqual(self.read_items("test.tsv"), ["d9", "d10"])
        self.assertEqual(len(self.read_items("train.tsv")), 8)

    def test_cutoff_outside_the_data_names_the_range(self) -> None:
        flags = ("-o", self.directory, "--cutoff-time", "2025-01-01")
        error = run_program("split", "-", *flags, stdin=self.DAYS, status=1).stderr
        self.assertRegex(error, "2024-01-01 to 2024-01-10.*--cutoff-time")

    def test_windows_are_consecutive(self) -> None:
        flags = ("--windows", 2, "--window-duration", "2d")
        run_program("split", "-", "-o", self.directory, *flags, stdin=self.DAYS)
        self.assertEqual(self.read_items("1/test.tsv"), ["d7", "d8"])
        self.assertEqual(self.read_items("2/test.tsv"), ["d9", "d10"])
        self.assertEqual(len(self.read_items("1/train.tsv")), 6)

    def test_a_duration_with_a_unit_requires_times_in_seconds(self) -> None:
        rows = "".join(f"u,d{day},1,{1_704_067_200_000 + day * 86_400_000}\n" for day in range(1, 11))
        log = self.write_file("milliseconds.csv", "user,item,count,timestamp\n" + rows)
        split = ("split", log, "-o", self.directory, "--windows", 2, "--window-duration")
        self.assertIn("not seconds", run_program(*split, "2d", status=2).stderr)
        fit = run_program("fit", log, "--half-lives", "2d", "-o", self.model, status=2)
        self.assertIn("not seconds", fit.stderr)
        run_program(*split, 2 * 86_400_000)
        self.assertEqual(self.read_items("2/test.tsv"), ["d9", "d10"])

    def test_conflicting_flags_are_usage_errors(self) -> None:
        for flags in (
            "--cutoff-time soon",
            "--cutoff-time 2024-01-05 --split holdout",
            "--cutoff-time 2024-01-05 --test-share 10%",
            "--cutoff-time 2024-01-05 --windows 2",
            "--window-duration 0d",
            "--against history",
            "--against trending --split holdout",
            "--include-seen --folds 3",
        ):
            with self.subTest(flags):
                run_program("evaluate", "-", *flags.split(), stdin=self.DAYS, status=2)


class Evaluation(ShopTestCase):
    def compare_ndcg(self, *flags: Argument) -> dict[str, str]:
        rows = run_program("evaluate", self.write_log(), *WEIGHTS, "--side", "user", *flags).rows
        return next(row for row in rows if row["metric"] == "ndcg@10")

    def test_trending_outperforms_popular_when_the_items_change(self) -> None:
        for split in ("--split", "time"), ("--windows", 2):
            popular = self.compare_ndcg(*split, "--against", "popular")
            trending = self.compare_ndcg(*split, "--against", "trending")
            self.assertEqual(popular["value"], trending["value"])
            self.assertGreater(float(trending["against"]), 2 * float(popular["against"]))

    def test_include_seen_makes_repeats_relevant_and_new_users_have_separate_metrics(self) -> None:
        train = self.write_file("train.csv", "a,x\nb,y\nc,y\n")
        flags = ("--test", "-", "--include-seen", "--against", "history", "-n", 1)
        rows = run_program("evaluate", train, *flags, stdin="a,x\nnew,y\nother,x\n").rows
        against = {row["metric"]: row["against"] for row in rows}
        self.assertEqual((against["ndcg@1"], against["new_user_ndcg@1"]), ("1", "0.5"))

    def test_random_split_ignores_time_and_suggests_the_time_split(self) -> None:
        log = self.write_log()
        flags = (*WEIGHTS, "--split", "holdout", "--only", "ranking")
        with_times = run_program("evaluate", log, *flags)
        self.assertIn("--split time", with_times.stderr)
        without_times = run_program("evaluate", log, *flags, "--columns", ",,,none")
        self.assertNotIn("--split time", without_times.stderr)
        self.assertEqual(with_times.stdout, without_times.stdout)


class TimeAwareModel(ShopTestCase):
    def recommend(self, log: Path, *flags: Argument, stdin: str = "") -> Result:
        return run_program("recommend", log, *WEIGHTS, *flags, stdin=stdin)

    def test_time_column_is_used_unless_it_is_ignored_or_unreadable(self) -> None:
        log = self.write_log()
        time_blind = self.recommend(log, "--ignore-time")
        self.assertNotEqual(self.recommend(log).stdout, time_blind.stdout)
        broken = self.write_file("broken.csv", log.read_text().replace("2024-02-09", "2024-02-31"))
        result = self.recommend(broken)
        self.assertEqual(result.stdout, time_blind.stdout)
        self.assertIn("time is ignored", result.stderr)
        run_program("recommend", broken, *WEIGHTS, "--columns", ",,,event_time", status=1)
        run_program("recommend", log, *WEIGHTS, "--ignore-time", "--preset", "paper", status=2)

    def test_half_lives_can_be_fixed_and_read_back(self) -> None:
        log = self.write_log()
        run_program("fit", log, *WEIGHTS, "--half-lives", "2d", "-o", self.model)
        self.assertEqual(run_program("info", "--model", self.model).values_by_name["half_lives"], "172800")
        run_program("fit", log, *WEIGHTS, "--half-lives", "0", "-o", self.model, status=2)

    def test_only_seen_lists_the_history_and_a_session_extends_it(self) -> None:
        log = self.write_log()
        run_program("fit", log, *WEIGHTS, "-o", self.model)
        history = {line.split(",")[2] for line in log.read_text().splitlines() if line.endswith(",u7")}
        added, disliked = sorted({f"p{item}" for item in range(25)} - history)[:2]
        session = HEADER + format_event(41, "view", added, "u7") + format_event(41, "return", disliked, "u7")

        def list_items(*flags: Argument) -> set[str]:
            arguments = ("--model", self.model, "--user", "u7", "--only-seen", "-n", "all", *flags)
            return set(run_program("recommend", *arguments, stdin=session).get_column("item"))

        self.assertEqual(list_items(), history)
        visitor = ("--visitor", "-", "--hide-from-weight", 100)
        self.assertEqual(list_items(*visitor), {added})
        self.assertEqual(list_items(*visitor, "--keep-history"), history | {added})

    def test_explain_matches_the_score_of_a_list_with_seen_items(self) -> None:
        run_program("fit", self.write_log(), *WEIGHTS, "-o", self.model)
        top = run_program("recommend", "--model", self.model, "--user", "u7", "--include-seen").rows[0]
        rows = run_program(
            "explain", "--model", self.model, "u7", top["item"], "--score", "--include-seen"
        ).rows
        self.assertAlmostEqual(float(rows[-1]["amount"]) / float(top["score"]), 1, places=4)


class Report(ShopTestCase):
    def make_report(self, log: Path, *flags: Argument) -> Page:
        run_program("report", log, *WEIGHTS, "-o", self.directory / "report.html", *flags)
        page = Page(self.directory / "report.html")
        self.assertNotRegex(page.source, r"(?i)\b(nan|inf)\b")
        return page

    def test_data_with_times_is_split_by_time_and_matches_evaluate(self) -> None:
        log = self.write_log()
        page = self.make_report(log)
        for text in "Activity and trends", "Repeat share", "Sample lists", "What to try next":
            self.assertIn(text, page.texts)
        self.assertNotIn("Coverage and error of predicted links", page.texts)
        for flags in ("--against", "trending"), ("--against", "history", "--include-seen"):
            rows = run_program("evaluate", log, *WEIGHTS, *flags).rows
            ndcg = next(row for row in rows if row["metric"] == "ndcg@10")
            self.assertIn(f"The default model {float(ndcg['value']):.4f}", page.text)
            self.assertIn(f"{flags[1].title()} {float(ndcg['against']):.4f}", page.text)

    def test_random_split_has_no_baselines_or_sample_lists(self) -> None:
        page = self.make_report(self.write_log(), "--split", "holdout")
        self.assertNotIn("Sample lists", page.texts)
        self.assertNotIn("Trending", page.text)
        self.assertIn("--split time", page.texts)

    def test_simultaneous_events_get_a_random_split(self) -> None:
        rows = (format_event(0, "view", f"p{n % 7}", f"u{n % 9}") for n in range(40))
        page = self.make_report(self.write_file("log.csv", HEADER + "".join(rows)))
        self.assertNotIn("Activity and trends", page.texts)

    def test_user_and_item_ids_are_escaped(self) -> None:
        page = self.make_report(self.write_log("<script>"))
        self.assertNotIn("script", page.tags)
        self.assertRegex(page.text, r"User <script>u\d+")


if __name__ == "__main__":
    run_tests()
