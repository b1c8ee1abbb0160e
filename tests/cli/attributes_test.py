"""Files of attributes, and the splits by new item and new user."""

from pathlib import Path

from program import Argument, ProgramTestCase, parse_table, run_program, run_tests

GROUP_COUNT = 8


class AttributesTest(ProgramTestCase):
    def write_catalogue(self) -> Path:
        """Items 151 to 160 have no ratings. The genre is the item's planted group."""
        rows = [f'{i},"Film {i}, The",g{(i - 1) % GROUP_COUNT}|all,{i}.99\n' for i in range(1, 161)]
        return self.write_file("movies.csv", "movieId,title,genres,price\n" + "".join(rows))

    def write_users(self) -> Path:
        """Users 121 to 124 have no ratings."""
        rows = [f"{i}::r{(i - 1) % GROUP_COUNT}::{20 + i % 30}\n" for i in range(1, 125)]
        return self.write_file("users.dat", "".join(rows))

    def fit_model(self) -> Path:
        ratings = self.generate_ratings("--affinity", 0.95)
        flags: list[Argument] = ["--item-attributes", self.write_catalogue()]
        flags += [
            "--user-attributes",
            self.write_users(),
            "--user-column-types",
            "2=category:region,3=number:age",
        ]
        result = run_program("fit", ratings, "-o", self.model, *flags)
        self.assertIn(
            "movies.csv: column types: id: movieId; list: genres; number: price; text: title", result.stderr
        )
        return ratings

    def test_fit_makes_the_ids_of_attributes_known(self) -> None:
        self.fit_model()
        users = set(run_program("recommend", "--model", self.model, "-n", 1).get_column("user"))
        self.assertEqual(users, {str(user) for user in range(1, 125)})

    def test_a_new_item_is_listed_and_explained_by_its_attributes(self) -> None:
        self.fit_model()
        allowed = self.write_file("new.tsv", "".join(f"{item}\n" for item in range(153, 161)))
        rows = run_program("recommend", "--model", self.model, "--allow", allowed, "-n", 1).rows
        matching = [row for row in rows if (int(row["item"]) - int(row["user"])) % GROUP_COUNT == 0]
        self.assertGreater(len(matching), 60)  # 15 by chance
        top = matching[0]
        self.assertEqual(top["basis"], "attributes")
        reasons = run_program("explain", "--model", self.model, top["user"], top["item"], "--score")
        names = "|".join(reasons.get_column("attributes")).split("|")
        self.assertIn(f"genres:g{(int(top['item']) - 1) % GROUP_COUNT}", names)
        for side, new_id in ("item", 160), ("user", 124):
            similar = run_program("neighbours", "--model", self.model, "--side", side, "--id", new_id)
            self.assertEqual(set(similar.get_column("basis")), {"attributes"})

    def test_update_reads_one_row_with_the_types_of_the_fit(self) -> None:
        self.fit_model()
        before = run_program("info", "--model", self.model).values_by_name
        row = self.write_file("row.csv", "movieId,title,genres,price\n200,Film,g1,15\n")
        run_program("update", "--model", self.model, "-o", self.model, "--item-attributes", row)
        after = run_program("info", "--model", self.model).values_by_name
        self.assertEqual(int(after["new_items"]), int(before["new_items"]) + 1)
        self.assertEqual(after["item_attribute_kinds"], before["item_attribute_kinds"])
        unnamed = self.write_file("row.dat", "200::r1::25\n")
        arguments = "update", "--model", self.model, "-o", self.model, "--user-attributes", unnamed
        self.assertIn("no column is a kind of the model", run_program(*arguments, status=1).stderr)

    def test_a_visitor_with_attributes_gets_the_list_of_an_equal_new_user(self) -> None:
        self.fit_model()
        visitors = self.write_file("visitors.csv", "user,Region,Age\nann,r2,23\nbob,r3,24\ncy,mars,\n")
        result = run_program("recommend", "--model", self.model, "--visitor-attributes", visitors)
        self.assertIn('1 of 4 attributes unknown, such as "region:mars"', result.stderr)
        lists = {name: [row["item"] for row in result.rows if row["user"] == name] for name in ("ann", "bob")}
        self.assertNotEqual(lists["ann"], lists["bob"])
        self.assertEqual(
            lists["ann"], run_program("recommend", "--model", self.model, "--user", 123).get_column("item")
        )

    def test_info_counts_the_names_of_each_kind(self) -> None:
        values = run_program(
            "info", self.generate_ratings(), "--user-attributes", self.write_users()
        ).values_by_name
        self.assertEqual(values["users_with_attributes"], "124")
        self.assertEqual(values["new_users"], "4")
        self.assertEqual(values["user_attribute_kinds"], "column2=8,column3=30")

    def test_errors_name_the_flag_that_resolves_them(self) -> None:
        fit: list[Argument] = ["fit", self.generate_ratings(), "-o", self.model]
        codes = self.write_file("codes.csv", "item,x\n" + "".join(f"{i},{7 * i}\n" for i in range(1, 50)))
        error = run_program(*fit, "--item-attributes", codes, status=1).stderr
        self.assertIn('the column "x" could be quantities or codes; give --item-column-types', error)
        words = self.write_file("words.csv", "ann,F\nbob,M\n")
        error = run_program(*fit, "--user-attributes", words, status=1).stderr
        self.assertIn("--user-column-types header=yes", error)
        error = run_program(
            *fit, "--user-attributes", words, "--user-column-types", "header=no", status=1
        ).stderr
        self.assertIn("none of the 2 users with attributes", error)
        for flags in (
            ["--item-attributes", str(codes), "--preset", "textbook"],
            ["--item-attributes", str(codes), "--item-column-types", "x=colour"],
            ["--item-column-types", "x=number"],
        ):
            with self.subTest(flags):
                self.assertIn("--item-", run_program(*fit, *flags, status=2).stderr)

    def test_cold_start_splits_list_the_ids_that_only_the_test_part_has(self) -> None:
        ratings = self.generate_ratings()
        for side in "item", "user":
            run_program("split", ratings, "--split", f"new-{side}s", "-o", self.directory)
            train, test, new = (
                {row[side] for row in parse_table((self.directory / f"{name}.tsv").read_text())}
                for name in ("train", "test", f"new-{side}s")
            )
            self.assertEqual(new, test)
            self.assertFalse(train & test)
            self.assertEqual(len(new), round(0.2 * len(train | test)))


if __name__ == "__main__":
    run_tests()
