"""The query commands, on inputs small enough for closed-form expected values."""

from program import ProgramTestCase, run_program, run_tests

# Cosines: a-b 11/sqrt(10*29) = 0.646, a-c 3/sqrt(10*17) = 0.230, b-c 3/sqrt(29*17) = 0.135.
SMALL = "user,item,rating\na,x,3\na,y,1\nb,x,3\nb,y,2\nb,s,4\nc,x,1\nc,t,4\nd,z,5\n"
A_B, A_C = 11 / 290**0.5, 3 / 170**0.5
COSINE = ("--similarity", "cosine", "--train", "-")
TRIANGLES = "a b\nb c\na c\nc d\nd e\ne f\nd f\n"


class Source(ProgramTestCase):
    def test_train_flag_is_optional_without_other_positional_arguments(self) -> None:
        for command in "recommend", "neighbours", "communities", "links":
            expected = run_program(command, "--train", "-", stdin=SMALL).rows
            self.assertEqual(run_program(command, "-", stdin=SMALL).rows, expected)

    def test_columns_assigned_by_position_are_reported(self) -> None:
        notices = run_program("info", "-", stdin="order,sku,qty\n7,MUG,2\n").stderr
        self.assertIn('"order" is read as the user and "sku" as the item', notices)


class Predict(ProgramTestCase):
    def test_rows_keep_input_order_and_give_support_and_basis(self) -> None:
        pairs = self.write_file("pairs", "c,y\nnobody,x\nc,y\n")
        rows = run_program("predict", pairs, "--rule", "mean", *COSINE, stdin=SMALL).rows
        self.assertEqual(list(rows[0]), ["user", "item", "rating", "support", "basis"])
        b_c = 3 / (29 * 17) ** 0.5
        self.assertAlmostEqual(float(rows[0]["rating"]), (A_C + 2 * b_c) / (A_C + b_c), delta=1e-6)
        self.assertEqual((rows[0]["support"], rows[0]["basis"]), ("2", "neighbours"))
        self.assertEqual(list(rows[1].values()), ["nobody", "x", "2.875", "0", "global-mean"])
        self.assertEqual(rows[2], rows[0])

    def test_neighbours_flag_restricts_predictions_to_the_stored_graph(self) -> None:
        pairs = self.write_file("pairs", "a,t\n")
        self.assertEqual(run_program("predict", pairs, *COSINE, stdin=SMALL).get_column("support"), ["1"])
        self.assertEqual(
            run_program("predict", pairs, "--neighbours", 1, *COSINE, stdin=SMALL).get_column("support"),
            ["0"],
        )

    def test_columns_flag_applies_to_pairs_unless_pair_columns_is_given(self) -> None:
        ratings = self.write_file("ratings", "x,a,4\ny,b,2\n")
        arguments = ("predict", "--side", "user", "--train", str(ratings), "--columns", "2,1,3", "-")
        self.assertEqual(run_program(*arguments, stdin="y,a,1\n").get_column("user"), ["a"])
        self.assertEqual(
            run_program(*arguments, "--pair-columns", "1,2", stdin="a,y\n").get_column("user"), ["a"]
        )

    def test_timings_list_the_executed_stages(self) -> None:
        ratings = self.generate_ratings()
        result = run_program("predict", "--train", ratings, ratings, "--preset", "paper", "--timings")
        timings = dict(line.split("\t") for line in result.stderr.splitlines())
        self.assertEqual(list(timings), ["read", "similarity", "communities", "links", "predict"])
        self.assertGreater(min(map(float, timings.values())), 0)


class Recommend(ProgramTestCase):
    def test_popular_items_fill_the_list_after_neighbour_items(self) -> None:
        result = run_program("recommend", "--user", "a", *COSINE, stdin=SMALL)
        self.assertEqual(list(result.rows[0]), ["user", "rank", "item", "score", "basis"])
        self.assertEqual(result.get_column("item"), ["s", "t", "z"])
        self.assertEqual(result.get_column("basis"), ["neighbours", "neighbours", "popularity"])
        self.assertEqual(
            run_program("recommend", "--user", "a", "--no-fill", *COSINE, stdin=SMALL).get_column("item"),
            ["s", "t"],
        )

    def test_allow_and_deny_apply_before_top_n_selection(self) -> None:
        allow, deny = self.write_file("allow", "s\r\nz\r\nabsent\r\n"), self.write_file("deny", "s\n")
        result = run_program(
            "recommend", "--user", "a", "-n", 1, "--allow", allow, "--deny", deny, *COSINE, stdin=SMALL
        )
        self.assertEqual(result.get_column("item"), ["z"])
        self.assertIn('--allow: 1 of 3 ids unknown, first "absent"', result.stderr)

    def test_popularity_penalty_increases_catalogue_coverage(self) -> None:
        arguments = ("recommend", "--similarity", "cosine", "--train", str(self.generate_ratings()))
        plain, penalised = run_program(*arguments), run_program(*arguments, "--popularity-penalty", 1)
        self.assertGreater(len(set(penalised.get_column("item"))), len(set(plain.get_column("item"))))

    def test_visitor_is_folded_in_from_its_ratings(self) -> None:
        visitor = self.write_file("visitor", "new,s,4\n")
        result = run_program("recommend", "--visitor", visitor, "--no-fill", *COSINE, stdin=SMALL)
        self.assertEqual([(row["user"], row["item"]) for row in result.rows], [("new", "x"), ("new", "y")])
        flags = ("--visitor", str(visitor), "--rule", "mean", *COSINE)
        self.assertEqual(
            run_program("predict", self.write_file("pairs", "new,y\n"), *flags, stdin=SMALL).get_column(
                "rating"
            ),
            ["2"],
        )
        self.assertIn("b", run_program("explain", "new", "y", *flags, stdin=SMALL).get_column("user"))

    def test_visitor_file_without_a_user_column_is_rejected(self) -> None:
        result = run_program(
            "recommend", "--visitor", self.write_file("visitor", "s,4\n"), *COSINE, stdin=SMALL, status=1
        )
        self.assertIn("a user, an item and a rating", result.stderr)

    def test_social_links_add_a_term_to_the_default_model(self) -> None:
        ratings, model = self.generate_ratings("--affinity", "0.95"), self.directory / "model"
        same_group = "".join(f"{a} {b}\n" for a in range(1, 121) for b in range(a % 8, 121, 8))
        run_program("fit", ratings, "--social", self.write_file("social", same_group), "-o", model)
        self.assertIn("linked users", run_program("info", "--model", model).stdout)


class Explain(ProgramTestCase):
    def test_terms_sum_to_the_rating_and_to_the_score(self) -> None:
        model = self.directory / "model"
        run_program("fit", self.generate_ratings(), "-o", model)
        top_row = run_program("recommend", "--model", model, "--user", 5).rows[0]
        rating = run_program("predict", "--model", model, "-", stdin=f"5,{top_row['item']}\n").rows[0][
            "rating"
        ]
        for flags, expected in (
            ([], rating),
            (["--score"], top_row["score"]),
            (["--score", "--own-items"], top_row["score"]),
        ):
            with self.subTest(flags):
                *terms, total = run_program("explain", "--model", model, 5, top_row["item"], *flags).rows
                self.assertAlmostEqual(
                    sum(float(term["amount"]) for term in terms), float(expected), delta=1e-5
                )
                self.assertAlmostEqual(float(total["amount"]), float(expected), delta=1e-5)
                if "--score" in flags:
                    self.assertEqual(any(term["user"] for term in terms), "--own-items" not in flags)


class Graphs(ProgramTestCase):
    def test_neighbours_are_sorted_by_descending_similarity(self) -> None:
        result = run_program("neighbours", "--id", "a", *COSINE, stdin=SMALL)
        self.assertEqual(result.get_column("neighbour"), ["b", "c"])
        for printed, cosine in zip(result.get_column("similarity"), (A_B, A_C), strict=True):
            self.assertAlmostEqual(float(printed), cosine, delta=1e-6)
        self.assertEqual(
            run_program("neighbours", "-n", 1, *COSINE, stdin=SMALL).get_column("id"), ["a", "b", "c"]
        )

    def test_two_joined_triangles_are_two_communities(self) -> None:
        result = run_program("communities", "--edges", "-", stdin=TRIANGLES)
        self.assertEqual(result.values_by_name, dict(zip("abcdef", "000111", strict=True)))
        self.assertIn("modularity 0.357143", result.stderr)
        finer = run_program("communities", "--edges", "-", "--resolution", 5, stdin=TRIANGLES)
        self.assertEqual(finer.get_column("community"), list("012345"))

    def test_link_is_listed_once_with_its_score(self) -> None:
        edges = "0 2\n1 2\n0 3\n1 3\n3 4\n0 5\n"
        rows = run_program(
            "links", "--edges", "-", "--links", "adamic-adar", "--keep", "100%", stdin=edges
        ).rows
        scores = [float(row["score"]) for row in rows if {row["id"], row["other"]} == {"0", "1"}]
        self.assertEqual(len(scores), 1)
        self.assertAlmostEqual(scores[0], 2.352934, delta=1e-6)

    def test_community_links_are_listed_and_explained(self) -> None:
        ratings = self.generate_ratings()
        for name in "co-membership", "local-ridge":
            flags = ("--side", "item", "--similarity", "cosine", "--links", name, "--max-community-size", 6)
            run_program("fit", ratings, *flags, "--keep", 3, "-o", self.model)
            ids = run_program("links", "--model", self.model).get_column("id")
            self.assertEqual(max(map(ids.count, ids)), 3)
            item = run_program("recommend", "--model", self.model, "--user", 1).get_column("item")[0]
            reasons = run_program("explain", "--model", self.model, "--score", "--own-items", 1, item).rows
            linked = [row for row in reasons if row["community"]]
            self.assertTrue(linked)
            for row in linked:
                self.assertTrue(row["item"])
                self.assertRegex(row["community"], r"^\d+ in partition \d+ \(size [1-6]\)$")

    def test_max_community_size_limits_louvain_or_the_link_score(self) -> None:
        flags = ("--edges", "-", "--max-community-size")
        members = run_program("communities", *flags, 2, stdin=TRIANGLES).get_column("community")
        self.assertEqual(max(map(members.count, members)), 2)
        rows = run_program("links", *flags, 3, "--links", "co-membership", stdin=TRIANGLES).rows
        pairs = {"".join(sorted(row["id"] + row["other"])) for row in rows}
        self.assertEqual(pairs, {"ab", "ac", "bc", "de", "df", "ef"})

    def test_default_model_has_no_user_links_and_item_similarities_up_to_one(self) -> None:
        ratings = self.generate_ratings("--implicit")
        run_program("fit", ratings, "-o", self.model)
        self.assertEqual(run_program("links", "--model", self.model, "--side", "user").rows, [])
        similarities = run_program("neighbours", "--model", self.model, "--side", "item").get_column(
            "similarity"
        )
        self.assertTrue(0.1 < max(map(float, similarities)) <= 1)

    def test_experiment_appends_rows_for_further_link_scores(self) -> None:
        ratings = self.generate_ratings()
        names = ("co-membership", "local-ridge")
        rows = run_program("experiment", ratings, "--links", names[0], "--links", names[1]).rows
        self.assertEqual([row["method"] for row in rows[-11:-1]], [name for name in names for _ in range(5)])
        self.assertEqual(
            [row for row in rows if row["method"] not in names], run_program("experiment", ratings).rows
        )

    def test_profiles_match_the_partition(self) -> None:
        arguments = ("communities", "--similarity", "cosine", "--train", str(self.generate_ratings()))
        members = run_program(*arguments).get_column("community")
        titles = self.write_file("titles", "".join(f"{item}\tFilm {item}\n" for item in range(1, 151)))
        profiles = run_program(*arguments, "--profiles", "--titles", titles).rows
        self.assertGreater(len(profiles), 5)
        for row in profiles:
            self.assertEqual(int(row["size"]), members.count(row["community"]))
            self.assertEqual(row["title"], f"Film {row['item']}")


if __name__ == "__main__":
    run_tests()
