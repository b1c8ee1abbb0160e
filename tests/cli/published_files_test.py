"""Public data sets in their original file formats."""

from program import DATA, Argument, ProgramTestCase, run_program, run_tests

RAW = DATA / "raw"


def read_counts(name: str, *flags: Argument) -> tuple[int, ...]:
    info = run_program("info", RAW / name, *flags).values_by_name
    return tuple(int(info[key]) for key in ("ratings", "users", "items"))


class PublishedFiles(ProgramTestCase):
    def test_common_data_sets_need_no_flags(self) -> None:
        expected = {
            "ml-100k.data": (100_000, 943, 1682),
            "ml-latest-small.csv": (5000, 32, 2427),
            "movietweetings-10k.dat": (10_000, 3794, 3096),
            "filmtrust.txt": (35_494, 1508, 2071),
            "amazon-music.csv": (5000, 2109, 275),
            "lastfm.dat": (92_834, 1892, 17_632),
            "book-crossing-part.csv": (39_268, 4287, 29_248),
        }
        self.assertEqual({name: read_counts(name) for name in expected}, expected)

    def test_info_counts_repeated_pairs(self) -> None:
        self.assertEqual(run_program("info", RAW / "filmtrust.txt").values_by_name["repeats"], "3")

    def test_unrated_flag_excludes_zeros_from_the_scale(self) -> None:
        info = run_program("info", RAW / "book-crossing-part.csv", "--unrated", 0).values_by_name
        self.assertEqual((info["ratings"], info["scale"]), ("39268", "1..10"))

    def test_error_for_six_unnamed_columns_names_the_columns_flag(self) -> None:
        self.assertIn("--columns", run_program("info", RAW / "ciaodvd.txt", status=1).stderr)
        self.assertEqual(read_counts("ciaodvd.txt", "--columns", "1,2,5"), (1959, 1205, 98))

    def test_wide_table_is_rejected(self) -> None:
        self.assertIn("wide table", run_program("info", RAW / "jester-wide.csv", status=1).stderr)


if __name__ == "__main__":
    run_tests(needs_data=True)
