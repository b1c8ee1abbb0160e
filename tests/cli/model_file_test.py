"""fit, update and --model."""

import subprocess

from program import ProgramTestCase, make_argv, run_program, run_tests


class ModelFile(ProgramTestCase):
    def test_saved_model_gives_the_output_of_a_fresh_fit(self) -> None:
        train, test = self.generate_split()
        queries = (
            ["predict", str(test)],
            ["recommend"],
            ["explain", "1", "2"],
            ["neighbours"],
            ["communities"],
            ["links"],
        )
        for preset in "default", "accurate", "paper", "textbook":
            run_program("fit", train, "--preset", preset, "-o", self.model)
            for query in queries if preset in ("default", "paper") else queries[:3]:
                with self.subTest(preset=preset, command=query[0]):
                    self.assertTrue(
                        run_program(*query, "--model", self.model)
                        == run_program(*query, "--train", train, "--preset", preset)
                    )
        fresh = run_program("evaluate", train, "--test", test, "--preset", "textbook")
        self.assertEqual(run_program("evaluate", "--model", self.model, "--test", test), fresh)

    def test_update_adds_removes_erases_and_counts_unknown_ids(self) -> None:
        run_program(
            "fit",
            "-",
            "--side",
            "user",
            "-o",
            self.model,
            stdin="ann,x,1\nann,y,2\nsecret,x,3\nbo,y,5\nbo,z,4\n",
        )
        changes = ("--add", "-", "--remove", str(self.write_file("removals", "ann,y\nann,z\n")))
        erasures = ("--erase-user", "secret", "--erase-user", "nobody", "--erase-item", "z")
        result = run_program(
            "update", "--model", self.model, "-o", self.model, *changes, *erasures, stdin="cy,w,3\n"
        )
        self.assertIn("--remove: 1 of 2 pairs unknown", result.stderr)
        self.assertIn("--erase-user: 1 of 2 ids unknown", result.stderr)
        info = run_program("info", "--model", self.model).values_by_name
        self.assertEqual((info["users"], info["items"], info["ratings"]), ("3", "3", "3"))
        self.assertNotIn(b"secret", self.model.read_bytes())

    def test_update_reports_a_changed_scale(self) -> None:
        run_program("fit", self.generate_ratings(), "-o", self.model)
        update = ("update", "--model", str(self.model), "-o", str(self.model), "--add", "-")
        self.assertNotIn("scale", run_program(*update, stdin="1,1,4\n").stderr)
        self.assertIn("from 1..5:1 to 1..6:1", run_program(*update, stdin="1,1,6\n").stderr)

    def test_failed_update_keeps_the_old_model(self) -> None:
        run_program("fit", "-", "--scale", "1..5", "-o", self.model, stdin="a,x,1\nb,x,5\n")
        before = self.model.read_bytes()
        run_program(
            "update", "--model", self.model, "-o", self.model, "--add", "-", stdin="a,y,9\n", status=1
        )
        run_program("update", "--model", self.model, "-o", self.model, "--erase-item", "x", status=1)
        self.assertEqual(self.model.read_bytes(), before)
        self.assertEqual(list(self.directory.iterdir()), [self.model])

    def test_concurrent_updates_all_apply(self) -> None:
        run_program("fit", self.generate_ratings(), "-o", self.model)
        update = make_argv("update", "--model", self.model, "-o", self.model, "--erase-user")
        processes = [subprocess.Popen([*update, user], stderr=subprocess.DEVNULL) for user in "123"]
        self.assertEqual([process.wait() for process in processes], [0, 0, 0])
        self.assertEqual(run_program("info", "--model", self.model).values_by_name["users"], "117")

    def test_neighbours_computes_item_similarity_without_an_item_graph(self) -> None:
        run_program(
            "fit", "-", "--side", "user", "-o", self.model, stdin="a,x,5\na,y,4\nb,x,3\nb,y,2\nb,z,1\n"
        )
        similar = run_program("neighbours", "--model", self.model, "--side", "item", "--id", "x")
        self.assertEqual(similar.get_column("neighbour"), ["y"])

    def test_model_file_is_rejected_as_ratings(self) -> None:
        run_program("fit", self.generate_ratings(), "-o", self.model)
        self.assertIn("give it with --model", run_program("info", self.model, status=1).stderr)

    def test_ratings_file_is_rejected_as_a_model(self) -> None:
        self.assertIn(
            "not a cfcomm model",
            run_program("recommend", "--model", self.generate_ratings(), status=1).stderr,
        )


if __name__ == "__main__":
    run_tests()
