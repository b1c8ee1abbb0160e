"""File formats as other programs export them, standard input, and formulas in result tables."""

import errno
import os
import select
import subprocess
import time

from program import Argument, ProgramTestCase, make_argv, parse_table, run_program, run_tests, wait_until

TRIANGLE_EDGES = ((2, 1), (3, 1), (3, 2), (4, 3), (5, 4), (6, 4), (6, 5))
ROWS = ["1,10,4\n", "1,20,3\n", "2,10,5\n", "2,30,2\n", "3,20,4\n"]


def read_counts(text: str, *flags: Argument) -> tuple[int, ...]:
    """Returns the numbers of users, items and ratings."""
    info = run_program("info", "-", *flags, stdin=text).values_by_name
    return tuple(int(info[key]) for key in ("users", "items", "ratings"))


class Formats(ProgramTestCase):
    def assert_two_triangles(self, text: str) -> None:
        result = run_program("communities", "--edges", "-", stdin=text)
        self.assertEqual(result.get_column("community"), list("000111"))
        self.assertIn("modularity 0.357143", result.stderr)

    def test_matrix_market_size_line_is_not_a_rating(self) -> None:
        for field in "real", "integer":
            with self.subTest(field):
                banner = f"%%MatrixMarket matrix coordinate {field} general\n% comment\n3 4 6\n"
                self.assertEqual(
                    read_counts(banner + "1 1 5\n1 2 3\n2 1 4\n2 3 1\n3 2 2\n3 3 4\n"), (3, 3, 6)
                )

    def test_matrix_market_graphs_have_no_self_loop(self) -> None:
        for matrix_type, weight in (
            ("real general", " 1"),
            ("pattern symmetric", ""),
            ("integer symmetric", " 2"),
        ):
            with self.subTest(matrix_type):
                entries = "".join(f"{row} {column}{weight}\n" for row, column in TRIANGLE_EDGES)
                self.assert_two_triangles(f"%%MatrixMarket matrix coordinate {matrix_type}\n6 6 7\n{entries}")

    def test_adjacency_list_has_one_event_per_listed_item(self) -> None:
        lists = {user: range(user, 2 * user + 3) for user in range(1, 21)}
        expected = (20, 42, sum(map(len, lists.values())))
        for separator in "\t", " ":
            with self.subTest(separator):
                text = "".join(
                    f"{user}{separator}{' '.join(map(str, items))}\n" for user, items in lists.items()
                )
                self.assertEqual(read_counts(text), expected)
                self.assertEqual(read_counts(text, "--format", "adjacency-list"), expected)

    def test_header_of_an_edge_list_is_not_an_edge(self) -> None:
        edges = "".join(f"{' abcdef'[source]},{' abcdef'[target]}\n" for source, target in TRIANGLE_EDGES)
        for header in "character1,character2", "node_a,node_b", "Source,Target":
            with self.subTest(header):
                self.assert_two_triangles(f"{header}\n{edges}")

    def test_generated_column_names_are_a_header(self) -> None:
        for header in "0,1,2", "V1,V2,V3", "_c0,_c1,_c2", "Column1,Column2,Column3":
            with self.subTest(header):
                self.assertEqual(read_counts(f"{header}\n{''.join(ROWS)}"), (3, 3, 5))

    def test_concatenated_files_lose_their_headers_and_byte_order_marks(self) -> None:
        for prefix in "\ufeffuser,item,rating\n", "user,item,rating\n", "\ufeff":
            with self.subTest(prefix):
                self.assertEqual(
                    read_counts(prefix + "".join(ROWS[:3]) + prefix + "".join(ROWS[3:])), (3, 3, 5)
                )

    def test_tables_written_by_r_are_read_without_row_names_and_missing_values(self) -> None:
        write_csv = '"","user","item","rating"\n"1","p","x",4\n"2","p","y",NA\n"3","q","x",5\n"4","q","y",2\n'
        write_table = '"user" "item" "rating"\n"1" "p" "x" 4\n"2" "p" "y" 3\n"3" "q" "x" 5\n'
        self.assertEqual((read_counts(write_csv), read_counts(write_table)), ((2, 2, 3), (2, 2, 3)))

    def test_shop_export_skips_guests_and_subtracts_returns(self) -> None:
        text = (
            "InvoiceNo,StockCode,Description,Quantity,InvoiceDate,UnitPrice,CustomerID,Country\n"
            '70,P1,"CUP, RED",4,3/1/2021 9:05,1.25,11,Norway\n'
            "70,P2,VASE,3,3/1/2021 9:05,8.5,11,Norway\n"
            '71,P1,"CUP, RED",2,3/2/2021 10:15,1.25,,Norway\n'
            "C72,P2,VASE,-1,3/4/2021 11:00,8.5,11,Norway\n"
            "73,P2,VASE,9,3/5/2021 16:40,8.5,12,Norway\n"
        )
        info = run_program("info", "-", stdin=text).values_by_name
        self.assertEqual((info["users"], info["ratings"], info["skipped"]), ("2", "3", "1"))
        self.assertEqual((info["feedback"], float(info["mean"])), ("clicks", (4 + 2 + 9) / 3))

    def test_date_order_comes_from_the_column_or_from_the_flag(self) -> None:
        def find_latest_item(dates: tuple[str, ...], *flags: Argument) -> str:
            text = "user,item,date\n" + "".join(
                f"a,{item},{date}\n" for item, date in zip("xyz", dates, strict=True)
            )
            run_program(
                "split", "-", "--split", "leave-one-out", "--latest", "-o", self.directory, *flags, stdin=text
            )
            return parse_table((self.directory / "test.tsv").read_text())[0]["item"]

        self.assertEqual(find_latest_item(("02/03/2021", "03/02/2021", "25/01/2021")), "x")
        self.assertEqual(find_latest_item(("02/03/2021", "03/02/2021", "01/25/2021")), "y")
        ambiguous = ("02/03/2021", "03/02/2021", "01/01/2021")
        self.assertEqual(find_latest_item(ambiguous, "--date-order", "day-first"), "x")
        self.assertEqual(find_latest_item(ambiguous, "--date-order", "month-first"), "y")
        with self.assertRaisesRegex(AssertionError, "exited with 1.*--date-order"):
            find_latest_item(ambiguous)


class EmptyFiles(ProgramTestCase):
    def test_empty_additions_and_removals_leave_the_other_changes_in_effect(self) -> None:
        run_program("fit", "-", "--side", "user", "-o", self.model, stdin="".join(ROWS))
        updated = self.directory / "updated"
        for flag, text in ("--add", "user,item,rating\n"), ("--add", ""), ("--remove", "user,item\n"):
            with self.subTest(flag=flag, text=text):
                run_program(
                    "update", "--model", self.model, "-o", updated, flag, "-", "--erase-user", 3, stdin=text
                )
                info = run_program("info", "--model", updated).values_by_name
                self.assertEqual((info["users"], info["ratings"]), ("2", "4"))

    def test_header_without_rows_is_not_a_training_set(self) -> None:
        run_program("fit", "-", "-o", self.model, stdin="user,item,rating\n", status=1)
        self.assertFalse(self.model.exists())


class StandardInput(ProgramTestCase):
    def test_pause_in_a_non_blocking_pipe_is_not_the_end_of_the_input(self) -> None:
        read_end, write_end = os.pipe()
        os.set_blocking(read_end, False)
        with subprocess.Popen(
            make_argv("info", "-"), stdin=read_end, stdout=subprocess.PIPE, text=True
        ) as process:
            with open(read_end, "rb") as reader, open(write_end, "w") as writer:
                print(*ROWS[:3], sep="", end="", file=writer, flush=True)
                wait_until(lambda: not select.select([reader], [], [], 0)[0])
                time.sleep(0.05)  # lets the program's next read fail with EAGAIN
                writer.writelines(ROWS[3:])
            self.assertIn("ratings\t5\n", process.communicate()[0])

    def test_read_error_is_reported(self) -> None:
        with open(self.directory / "write-only", "wb") as write_only:
            process = subprocess.run(
                make_argv("info", "-"), stdin=write_only, capture_output=True, check=False
            )
        self.assertEqual(process.returncode, 1)
        self.assertIn(os.strerror(errno.EBADF), process.stderr.decode())


class Formulas(ProgramTestCase):
    FORMULAS = ("=1+1", "@SUM(1)", "+cmd|x!A0", "-2+f(3)")
    PLAIN_TEXTS = ("-1+1", "+44", "@ann", "a=b(c)")

    def test_result_table_prefixes_formulas_with_an_apostrophe(self) -> None:
        texts = (*self.FORMULAS, *self.PLAIN_TEXTS)
        titles = self.write_file("titles.tsv", "id\ttitle\n" + "".join(f"{text}\t{text}\n" for text in texts))
        ratings = "user\titem\n" + "".join(f"a\t{text}\n" for text in texts)
        result = run_program(
            "recommend", "-", "--side", "user", "--include-seen", "--titles", titles, stdin=ratings
        )
        expected = {*(f"'{formula}" for formula in self.FORMULAS), *self.PLAIN_TEXTS}
        self.assertEqual(
            (set(result.get_column("item")), set(result.get_column("title"))), (expected, expected)
        )

    def test_split_writes_formulas_unchanged(self) -> None:
        ratings = "user\titem\n" + "".join(f"a\t{formula}\n" for formula in self.FORMULAS)
        run_program("split", "-", "--test-share", "50%", "-o", self.directory, stdin=ratings)
        parts = (parse_table((self.directory / name).read_text()) for name in ("train.tsv", "test.tsv"))
        self.assertEqual({row["item"] for part in parts for row in part}, set(self.FORMULAS))


if __name__ == "__main__":
    run_tests()
