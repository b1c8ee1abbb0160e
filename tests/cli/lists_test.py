"""The flags that compose a list, and the evaluation of ready lists."""

from program import Argument, ProgramTestCase, run_program, run_tests


class Lists(ProgramTestCase):
    def test_filters_caps_and_boosts_apply_before_the_cut(self) -> None:
        rows = "".join(f"{item},b{item % 7},{'out' if item % 3 == 0 else 'in'}\n" for item in range(1, 151))
        catalogue = self.write_file("items.csv", "item,brand,stock\n" + rows)
        run_program("fit", self.generate_ratings(), "--item-attributes", catalogue, "-o", self.model)
        command: tuple[Argument, ...] = "recommend", "--model", self.model, "--user", 1

        def list_items(*flags: Argument) -> list[int]:
            return [int(item) for item in run_program(*command, *flags).get_column("item")]

        ranking = list_items("-n", "all")
        in_stock = [item for item in ranking if item % 3 != 0]
        self.assertEqual(list_items("--without", "stock:out"), in_stock[:10])
        self.assertEqual(
            list_items("--with", "stock:in", "--with-any", "brand:b1", "--with-any", "brand:b2"),
            [item for item in in_stock if item % 7 in (1, 2)][:10],
        )
        first_per_brand = sorted({item % 7: item for item in reversed(ranking)}.values(), key=ranking.index)
        self.assertEqual(list_items("--max-per-group", 1, "--group-by", "brand"), first_per_brand)
        groups = self.write_file("groups.csv", "item,group\n" + "".join(f"{i},{i % 7}\n" for i in ranking))
        self.assertEqual(list_items("--max-per-group", 1, "--groups", groups), first_per_brand)
        top = ranking[0]
        dissimilar = next(i for i in ranking if i % 7 != top % 7 and (i % 3 == 0) != (top % 3 == 0))
        self.assertEqual(list_items("--diversity", 1)[:2], [top, dissimilar])
        boosts = self.write_file("boosts.csv", f"item,boost\n{ranking[20]},1e6\n")
        self.assertEqual(list_items("--boosts", boosts), [ranking[20], *ranking[:9]])

        neighbours: tuple[Argument, ...] = "neighbours", "--model", self.model
        similar = run_program(*neighbours, "--side", "item", "--id", top, "-n", "all").get_column("neighbour")
        denied = self.write_file("denied.txt", similar[0] + "\n")
        filtered = run_program(*neighbours, "--item", top, "--without", "stock:out", "--deny", denied)
        self.assertEqual(filtered.get_column("neighbour"), [i for i in similar[1:] if int(i) % 3 != 0][:10])
        self.assertIn("--item", run_program(*neighbours, "--diversity", 1, status=2).stderr)

        unknown_kind = run_program(*command, "--max-per-group", 1, "--group-by", "Brand", status=2)
        self.assertIn('"brand", "stock"', unknown_kind.stderr)
        self.assertIn('"stock:out"', run_program(*command, "--without", "stock:ot", status=2).stderr)
        self.assertIn("--group-by", run_program(*command, "--max-per-group", 2, status=2).stderr)
        boosts = self.write_file("boosts.csv", "item,boost\n1,2\n2,high\n")
        self.assertIn('"high"', run_program(*command, "--boosts", boosts, status=1).stderr)

    def test_ready_lists_have_the_metrics_of_the_model_that_made_them(self) -> None:
        train, test = self.generate_split()
        model: tuple[Argument, ...] = "--preset", "textbook"
        lists = self.write_file("lists.tsv", run_program("recommend", "--train", train, *model).stdout)
        command: tuple[Argument, ...] = "evaluate", train, "--test", test
        expected = run_program(*command, *model, "--only", "ranking").values_by_name
        actual = run_program(*command, "--recommendations", lists).values_by_name
        for name in "ndcg@10", "recall@10", "intra_list_diversity@10", "novelty@10", "gini@10":
            self.assertEqual(actual[name], expected[name])

        for flags in (
            (*model, "--against-recommendations", lists),
            ("--recommendations", lists, "--against", "textbook"),
            ("--recommendations", lists, "--against-recommendations", lists),
        ):
            row = next(row for row in run_program(*command, *flags).rows if row["metric"] == "ndcg@10")
            self.assertEqual((row["against"], row["low"], row["high"]), (expected["ndcg@10"], "0", "0"))
        self.assertIn("--test", run_program("evaluate", train, "--recommendations", lists, status=2).stderr)


if __name__ == "__main__":
    run_tests()
