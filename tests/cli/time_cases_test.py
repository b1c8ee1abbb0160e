"""Repeated events, timestamps, overlapping test sets and modularity."""

from program import Argument, ProgramTestCase, Row, parse_table, run_program, run_tests

JANUARY_1 = 1_704_067_200


class Events(ProgramTestCase):
    def split_events(self, text: str, *flags: Argument) -> tuple[list[Row], list[Row]]:
        run_program("split", "-", "-o", self.directory, *flags, stdin=text)
        train, test = (parse_table((self.directory / name).read_text()) for name in ("train.tsv", "test.tsv"))
        return train, test

    def test_time_split_keeps_the_early_event_of_a_repeated_pair_in_training(self) -> None:
        pairs = ("a,x", "b,x", "b,y", "a,y", "c,x", "c,y", "c,z", "b,z", "a,x", "a,z")
        rows = (f"{pair},2024-{month:02}-01\n" for month, pair in enumerate(pairs, 1))
        train, test = self.split_events(
            "user,item,timestamp\n" + "".join(rows), "--split", "time", "--test-share", "20%"
        )
        self.assertEqual(len(train), 8)
        self.assertIn(("a", "x", str(JANUARY_1)), [(row["user"], row["item"], row["time"]) for row in train])
        self.assertEqual([(row["user"], row["item"]) for row in test], [("a", "x"), ("a", "z")])

    def test_random_split_writes_merged_entries_unless_keep_times_is_given(self) -> None:
        text = "user,item,timestamp\na,x,2024-01-01\na,x,2024-01-02\nb,x,2024-01-03\n"
        for flags, expected in (
            ((), ["a x 2", "b x 1"]),
            (
                ("--keep-times",),
                [f"a x 1 {JANUARY_1}", f"a x 1 {JANUARY_1 + 86_400}", f"b x 1 {JANUARY_1 + 172_800}"],
            ),
        ):
            train, test = self.split_events(text, "--test-share", "50%", *flags)
            self.assertEqual(sorted(" ".join(row.values()) for row in train + test), expected)

    def test_latest_rating_of_a_repeated_pair_is_used(self) -> None:
        for text, expected in {
            "user,item,rating,timestamp\na,x,5,2024-06-01\na,x,1,2020-01-01\n": "5",
            "user,item,rating,timestamp\na,x,5,2024-06-01\na,x,2,2024-06-01\n": "2",
            "user,item,rating\na,x,5\na,x,1\n": "1",
        }.items():
            with self.subTest(text):
                run_program("fit", "-", "--side", "user", "-o", self.model, stdin=text)
                self.assertEqual(run_program("info", "--model", self.model).values_by_name["mean"], expected)

    def test_latest_flag_orders_events_within_one_second(self) -> None:
        for time_format in "2024-01-01T00:00:00.{}00", f"{JANUARY_1}.{{}}", f"{JANUARY_1}{{}}00":
            for items in "xyz", "yzx", "zxy":
                with self.subTest(time_format=time_format, items=items):
                    rows = (
                        f"a,{item},{time_format.format(digit)}\n"
                        for item, digit in zip(items, "714", strict=True)
                    )
                    text = "user,item,timestamp\n" + "".join(rows)
                    _, test = self.split_events(text, "--split", "leave-one-out", "--latest")
                    self.assertEqual([row["item"] for row in test], [items[0]])


class Metrics(ProgramTestCase):
    def test_training_item_is_not_relevant(self) -> None:
        train = self.write_file("train.csv", "a,x\na,y\nb,x\nb,z\n")
        result = run_program("evaluate", train, "--test", "-", "--side", "user", stdin="a,x\na,z\n")
        self.assertEqual(result.values_by_name["recall@10"], "1")

    def test_modularity_is_that_of_the_given_resolution(self) -> None:
        edges = "0,1\n1,2\n0,2\n2,3\n3,4\n4,5\n3,5\n"
        for resolution, modularity in (0.1, "0.900000"), (5, "-0.867347"):
            result = run_program("communities", "--edges", "-", "--resolution", resolution, stdin=edges)
            self.assertIn(f"modularity {modularity}", result.stderr)


if __name__ == "__main__":
    run_tests()
