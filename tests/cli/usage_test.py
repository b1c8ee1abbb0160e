"""Exit status 2 for invalid usage and 1 for invalid data, each with a message that names the cause."""

from program import ProgramTestCase, run_program, run_tests

# The files R and M do not exist: a usage error must be found before anything is read.
USAGE_ERRORS = {
    "": "command is required",
    "predicts": '"predicts"',
    "predict --train R": "PAIRS",
    "recommend": "--train or --model",
    "recommend --train R --model M": "--train or --model",
    "recommend --train R --top 5": "--top",
    "recommend --train R -n 0": "-n",
    "recommend --train R -n 1 -n 2": "-n",
    "recommend --train R --threads -1": "--threads",
    "recommend --train R --memory-limit 5": "500M",
    "recommend --train R --preset best": "default, accurate, paper, textbook",
    "recommend --train R --similarity cosin": "cosine",
    "recommend --train R --popularity-penalty 3": "from 0 to 2",
    "recommend --train R -k 20": "-k",
    "recommend --train R --preset default --side item": "--side has no effect",
    "recommend --train R --preset accurate --links none": "--links has no effect",
    "recommend --train R --preset paper --social R": "--social has no effect",
    "recommend --train R --keep 5": "--keep has no effect",
    "recommend --train R --resolution 2": "--resolution has no effect",
    "recommend --train R --preset paper --keep 0.2": "20%",
    "recommend --train R --preset paper --keep 120%": "at most 1",
    "recommend --train R --links jacard": "jaccard",
    "recommend --train R --max-community-size 9": "--max-community-size has no effect",
    "recommend --train R --links co-membership --max-community-size 1": "--max-community-size",
    "recommend --train R --links local-ridge --max-community-size 5000": "--max-community-size",
    "recommend --train R --links local-ridge --weight random-walk": "--weight has no effect",
    "recommend --model M --preset paper": "--preset has no effect",
    "recommend --model M --side item": "--side has no effect",
    "recommend --model M --columns 1,2": "--columns has no effect",
    "recommend --model -": "standard input",
    "predict --train - -": "standard input",
    "predict --train R R --damping -1": "damping",
    "predict --train R R -k 2 --min-k 3": "min_k",
    "explain --train R a x --popularity-penalty 1": "without --score",
    "explain --train R a x --score --rule mean": "--rule has no effect",
    "neighbours --train R --preset default --side item": "--side has no effect",
    "communities --edges R --similarity cosine": "--similarity has no effect",
    "communities --edges R --preset default": "paper or textbook",
    "communities --train R -n 3": "without --profiles",
    "evaluate R --test R --folds 3": "--folds has no effect",
    "evaluate R --folds 3 --against paper": "one split",
    "evaluate R --only rating -n 5": "-n has no effect",
    "evaluate --model M": "--test",
    "split R -o out --split time --latest": "--latest has no effect",
    "split R -o out --test-share 20": "between 0% and 100%",
    "experiment R --test R --repeats 3": "--repeats has no effect",
    "experiment --test R": "without RATINGS",
    "fit R": "--output",
    "update --model M -o M": "--add",
    "generate --users 2 --items 2 --ratings 5": "from 1 to 4",
    "info R --scale 5": "LOW..HIGH",
}

# A file, flags under which it is rejected, the flag that the message names, and flags that make it valid.
DATA_ERRORS = (
    ("a,x,b,y,4,z\n", "", "--columns", "--columns 1,2,5"),
    ("a~x~4\n", "", "--separator", "--separator ~"),
    ("a;x;1.234\n", "", "--decimal", "--decimal point"),
    ("a,x,4\na,y,nan\n", "", "--unrated", "--unrated nan"),
    ("a,x,4\na,y,0\n", "--scale 1..5", "--unrated", "--scale 1..5 --unrated 0"),
    ("a,x,4\na,x,2\n", "--repeated error", "--repeated", "--repeated mean"),
    ("user,item,shop\na,x,north\n", "", "--columns", "--columns ,,none"),
    ("user,item,shop\na,x,north\n", "", "--columns", "--implicit"),
)


class Usage(ProgramTestCase):
    def test_usage_error_names_its_cause_on_one_line(self) -> None:
        for line, cause in USAGE_ERRORS.items():
            with self.subTest(line):
                result = run_program(*line.split(), status=2)
                self.assertIn(cause, result.stderr)
                self.assertEqual((result.stdout, result.stderr.count("\n")), ("", 1))

    def test_data_error_names_a_flag_that_resolves_it(self) -> None:
        for text, flags, named_flag, valid_flags in DATA_ERRORS:
            with self.subTest(text):
                self.assertIn(
                    named_flag, run_program("info", "-", *flags.split(), stdin=text, status=1).stderr
                )
                self.assertEqual(
                    run_program("info", "-", *valid_flags.split(), stdin=text).values_by_name["users"], "1"
                )

    def test_reader_inferences_are_reported(self) -> None:
        for text, notice in {
            "a,x\nb,x\n": "each row is read as one interaction",
            "a,x,1\na,y,\nb,x,2\n": "rows skipped for a missing value: 1",
            "a,x,1\na,x,2\n": "repeated pairs: 1",
        }.items():
            self.assertIn(notice, run_program("recommend", "--train", "-", stdin=text).stderr)

    def test_swapped_pair_columns_are_rejected(self) -> None:
        result = run_program(
            "predict", "--train", "-", self.write_file("pairs", "x,a\n"), stdin="a,x,1\nb,x,2\n", status=1
        )
        self.assertIn("--pair-columns", result.stderr)

    def test_first_pair_with_a_text_id_is_not_a_header(self) -> None:
        pairs = self.write_file("pairs", "ana,Up\n7,Jaws\n8,Heat\n")
        result = run_program("predict", "--train", "-", pairs, stdin="ana,Up,1\n7,Up,2\n")
        self.assertEqual(result.get_column("user"), ["ana", "7", "8"])

    def test_missing_file_is_a_data_error(self) -> None:
        self.assertIn("absent.tsv", run_program("info", self.directory / "absent.tsv", status=1).stderr)

    def test_stage_over_the_memory_limit_is_rejected(self) -> None:
        flags = ("--preset", "paper", "--memory-limit", "1K")
        self.assertIn(
            "memory limit", run_program("links", "--train", self.generate_ratings(), *flags, status=1).stderr
        )

    def test_every_command_has_help_and_the_common_flags(self) -> None:
        listing = run_program("--help").stdout.split("Commands:\n")[1].split("\n\n")[0]
        commands = [line.split()[0] for line in listing.splitlines() if line[2] != " "]
        self.assertIn("experiment", commands)
        for name in commands:
            text = run_program(name, "--help").stdout
            for flag in "--implicit", "--seed", "--threads", "--timings":
                self.assertIn(flag, text)


if __name__ == "__main__":
    run_tests()
