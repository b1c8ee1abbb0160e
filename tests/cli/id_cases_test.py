"""Ids that differ in spelling between inputs, null ids, and per-user id lists."""

from program import Argument, ProgramTestCase, run_program, run_tests

ENTRIES = ((1, 10, 4), (1, 20, 3), (2, 10, 5), (2, 30, 2), (3, 20, 4), (3, 40, 5), (4, 10, 3))
TEST_ENTRIES = ((1, 30, 2), (2, 20, 5), (3, 10, 4))
PIPELINE = ("--similarity", "cosine")


def format_entries(entries: tuple[tuple[int, int, int], ...], id_format: str = "{}") -> str:
    rows = (f"{id_format.format(user)},{id_format.format(item)},{rating}\n" for user, item, rating in entries)
    return "user,item,rating\n" + "".join(rows)


class IdTestCase(ProgramTestCase):
    def setUp(self) -> None:
        super().setUp()
        run_program("fit", "-", *PIPELINE, "-o", self.model, stdin=format_entries(ENTRIES))

    def list_items(self, *flags: Argument, stdin: str = "") -> dict[str, set[str]]:
        lists: dict[str, set[str]] = {}
        for row in run_program("recommend", "--model", self.model, *flags, stdin=stdin).rows:
            lists.setdefault(row["user"], set()).add(row["item"])
        return lists


class Spelling(IdTestCase):
    def make_cases(self, id_format: str) -> dict[str, tuple[tuple[Argument, ...], str]]:
        """Returns the arguments and the standard input of each command that reads ids from a second file."""
        user, item = id_format.format(1), id_format.format(30)
        source = ("--model", self.model)
        update = ("update", *source, "-o", self.directory / "updated")
        return {
            "--test": (("evaluate", *source, "--test", "-"), format_entries(TEST_ENTRIES, id_format)),
            "--add": ((*update, "--add", "-"), format_entries(TEST_ENTRIES, id_format)),
            "--remove": ((*update, "--remove", "-"), f"user,item\n{user},{id_format.format(10)}\n"),
            "PAIRS": (("predict", *source, "-"), f"user,item\n{user},{item}\n"),
            "--titles": (("recommend", *source, "--titles", "-"), f"id,title\n{item},Heat\n"),
            "--deny": (("recommend", *source, "--deny", "-"), f"id\n{item}\n"),
            "--allow": (("recommend", *source, "--allow", "-"), f"id\n{item}\n"),
            "--visitor": (("recommend", *source, "--visitor", "-"), f"user,item,rating\nnew,{item},5\n"),
        }

    def test_float_ids_in_a_file_give_the_result_of_integer_ids(self) -> None:
        integer_cases = self.make_cases("{}")
        for flag, (arguments, text) in self.make_cases("{}.0").items():
            with self.subTest(flag):
                expected = run_program(*arguments, stdin=integer_cases[flag][1])
                self.assertEqual(run_program(*arguments, stdin=text), expected)

    def test_float_ids_in_training_give_the_model_of_integer_ids(self) -> None:
        other = self.directory / "other"
        run_program("fit", "-", *PIPELINE, "-o", other, stdin=format_entries(ENTRIES, "{}.0"))
        self.assertEqual(other.read_bytes(), self.model.read_bytes())

    def test_zero_padded_ids_in_a_file_are_rejected_with_both_spellings(self) -> None:
        for flag, (arguments, text) in self.make_cases("{:04}").items():
            with self.subTest(flag):
                self.assertRegex(
                    run_program(*arguments, stdin=text, status=1).stderr,
                    r'"0+(\d+)" against "\1"|first "0030"',
                )

    def test_differently_spelt_id_on_the_command_line_is_rejected(self) -> None:
        source = ("--model", self.model)
        before = self.model.read_bytes()
        for id_format in "{}.0", "{:04}":
            user, item = id_format.format(1), id_format.format(30)
            for arguments, spelling in (
                (("update", *source, "-o", self.model, "--erase-user", user), user),
                (("update", *source, "-o", self.model, "--erase-user", 2, "--erase-user", user), user),
                (("update", *source, "-o", self.model, "--erase-item", item), item),
                (("recommend", *source, "--user", user), user),
                (("neighbours", *source, "--id", user), user),
                (("explain", *source, user, 30), user),
                (("explain", *source, 1, item), item),
            ):
                with self.subTest(arguments):
                    self.assertIn(spelling, run_program(*arguments, status=1).stderr)
        self.assertEqual(self.model.read_bytes(), before)

    def test_titles_that_match_no_item_are_rejected(self) -> None:
        result = run_program(
            "recommend", "--model", self.model, "--titles", "-", stdin="a,Up\nb,Heat\n", status=1
        )
        self.assertIn("--titles", result.stderr)

    def test_test_set_without_a_known_user_or_item_is_rejected(self) -> None:
        for text in "7,10,4\n8,20,3\n", "1,70,4\n2,80,3\n":
            with self.subTest(text):
                result = run_program("evaluate", "--model", self.model, "--test", "-", stdin=text, status=1)
                self.assertEqual(result.stdout, "")


class NullIds(ProgramTestCase):
    def test_rows_with_a_null_id_are_skipped_and_counted(self) -> None:
        for null in "", "\\N", "NULL", "NA", "nan":
            with self.subTest(null):
                text = f"user_id\titem_id\trating\n1\t10\t4\n{null}\t10\t5\n2\t{null}\t1\n2\t10\t3\n"
                result = run_program("info", "-", stdin=text)
                info = result.values_by_name
                self.assertEqual((info["users"], info["items"], info["skipped"]), ("2", "1", "2"))
                self.assertIn("missing id: 2", result.stderr)

    def test_null_word_among_text_ids_is_an_id(self) -> None:
        info = run_program("info", "-", stdin="user,item,rating\nann,x,4\nnan,x,5\nNA,y,2\n").values_by_name
        self.assertEqual((info["users"], info["skipped"]), ("3", "0"))


class PerUserLists(IdTestCase):
    def test_deny_list_with_a_user_column_applies_to_that_user(self) -> None:
        expected = self.list_items()
        expected["1"].remove("30")
        for text in "user_id,item_id\n1,30\n", "item,user\n30,1\n":
            with self.subTest(text):
                self.assertEqual(self.list_items("--deny", "-", stdin=text), expected)

    def test_allow_list_with_a_user_column_gives_each_user_their_candidates(self) -> None:
        lists = self.list_items("--allow", "-", stdin="user_id,item_id\n1,30\n4,20\n4,40\n")
        self.assertEqual(lists, {"1": {"30"}, "4": {"20", "40"}})

    def test_per_user_list_combines_with_a_global_list_and_with_visitors(self) -> None:
        allow = self.write_file("allow", "30\n40\n")
        visitors = self.write_file("visitors", "ann,10,5\nbo,10,5\n")
        lists = self.list_items(
            "--visitor", visitors, "--allow", allow, "--deny", "-", stdin="user,item\nann,30\n"
        )
        self.assertEqual(lists, {"ann": {"40"}, "bo": {"30", "40"}})


class AuxiliaryFiles(IdTestCase):
    def test_error_names_no_flag_of_the_main_input(self) -> None:
        for flag, text in ("--titles", "10\n20\n"), ("--deny", 'id\n"10\n'):
            with self.subTest(flag):
                result = run_program("recommend", "--model", self.model, flag, "-", stdin=text, status=1)
                self.assertNotRegex(result.stderr, "--(columns|separator|header|format)|option")


if __name__ == "__main__":
    run_tests()
