"""The report command."""

from __future__ import annotations

import random
import re
import xml.etree.ElementTree as ET
from html.parser import HTMLParser
from pathlib import Path

from program import Argument, ProgramTestCase, run_program, run_tests


class Page(HTMLParser):
    """A parsed report. The file must be valid UTF-8."""

    def __init__(self, path: Path) -> None:
        super().__init__()
        self.source = path.read_bytes().decode()
        self.tags: list[str] = []
        self.attributes: set[str] = set()
        self.texts: list[str] = []
        self.feed(self.source)

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        self.tags.append(tag)
        self.attributes.update(name for name, _ in attrs)

    def handle_data(self, data: str) -> None:
        self.texts.append(data)

    @property
    def text(self) -> str:
        return "".join(self.texts)


class Report(ProgramTestCase):
    def make_report(self, ratings: Path, *flags: Argument) -> Page:
        path = self.directory / "report.html"
        run_program("report", ratings, "-o", path, *flags)
        page = Page(path)
        self.assertNotRegex(page.source, r"(?i)\b(nan|inf)\b")
        return page

    def write_opposed_groups(self, name: str, first: int, count: int, swapped: bool = False) -> Path:
        """Even users rate even items 5 and odd items 1; odd users do the reverse."""
        rows = [
            f"{user}\t{item}\t{5 if (user + item + swapped) % 2 == 0 else 1}\n"
            for user in range(80)
            for item in random.Random(user).sample(range(40), 40)[first : first + count]
        ]
        return self.write_file(name, "".join(rows))

    def test_page_has_all_plots_and_no_external_resources(self) -> None:
        page = self.make_report(self.generate_ratings())
        self.assertGreaterEqual(page.tags.count("svg"), 7)
        self.assertFalse({"script", "link", "img", "iframe"} & set(page.tags))
        self.assertFalse({"src", "href"} & page.attributes)
        self.assertNotRegex(page.source, r"url\(|@import")
        for name in "Jaccard", "Adamic-Adar", "Common neighbours", "Preferential attachment":
            self.assertIn(name, page.texts)

    def test_metrics_equal_those_of_evaluate(self) -> None:
        train, test = self.generate_split()
        metrics = run_program("evaluate", train, "--test", test).values_by_name
        text = self.make_report(train, "--test", test).text
        for metric in "rmse", "ndcg@10":
            self.assertIn(f"→ {float(metrics[metric]):.4f}", text)

    def test_headline_follows_the_sign_of_the_effect(self) -> None:
        train = self.write_opposed_groups("train.tsv", 0, 15)
        consistent = self.make_report(train, "--test", self.write_opposed_groups("same.tsv", 15, 10))
        self.assertIn("Neighbours improve accuracy.", consistent.text)
        inverted = self.make_report(
            train, "--test", self.write_opposed_groups("new.tsv", 15, 10, swapped=True)
        )
        self.assertIn("Neighbours reduce accuracy.", inverted.text)

    def test_ten_ratings_give_a_page_without_a_comparison(self) -> None:
        ten = self.write_file("ten.tsv", "".join(f"u{n % 4}\ti{n % 5}\t{1 + n * 3 % 5}\n" for n in range(10)))
        self.assertIn("too little data for a comparison", self.make_report(ten).text)

    def test_implicit_feedback_has_ndcg_but_no_rmse(self) -> None:
        text = self.make_report(self.generate_ratings("--values", "clicks"), "--implicit").text
        self.assertIn("Top-10 lists (nDCG)", text)
        self.assertNotIn("Predicted ratings", text)

    def test_overlap_of_test_and_training_is_reported(self) -> None:
        ratings = self.generate_ratings()
        self.assertIn(
            "1,500 of the test ratings were also in training",
            self.make_report(ratings, "--test", ratings).text,
        )

    def test_sampled_experiment_states_its_sample_size(self) -> None:
        self.assertIn(
            "On a sample of 60 of", self.make_report(self.generate_ratings(), "--experiment-users", 60).text
        )

    def test_ids_titles_and_file_names_are_escaped(self) -> None:
        rows = [line.split("\t") for line in self.generate_ratings().read_text().splitlines()[1:]]
        ratings = self.write_file(
            "<u>&amp;'.tsv", "".join(f"{user}\t<q>{item}\t{value}\n" for user, item, value, *_ in rows)
        )
        title = "</style></svg><script>x</script> &lt; {0} Amélie 東京 🎬 \"a\" 'b'"
        titles = self.write_file("titles.tsv", "".join(f"<q>{item}\t{title}\n" for item in range(0, 150, 2)))
        page = self.make_report(ratings, "--titles", titles)
        self.assertFalse({"u", "q", "script"} & set(page.tags))
        self.assertIn(title, page.texts)
        self.assertIn(ratings.name, page.texts)
        self.assertTrue(any(re.fullmatch(r"<q>\d+", text) for text in page.texts))

    def test_invalid_utf8_is_replaced(self) -> None:
        # Latin-1, an overlong "<", a surrogate, a control character and a truncated character.
        title = b"Mis\xe9rables \xc0\xbc \xed\xa0\x80 \x1b \xe6\x9d"
        titles = self.directory / "titles.tsv"
        titles.write_bytes(b"".join(b"%d\t%s\n" % (item, title) for item in range(151)))
        page = self.make_report(self.generate_ratings(), "--titles", titles)
        self.assertIn("Mis?rables ?? ??? ? ??".replace("?", "\ufffd"), page.texts)

    def test_page_is_independent_of_thread_count(self) -> None:
        ratings = self.generate_ratings()
        self.assertEqual(
            self.make_report(ratings, "--threads", 1).source, self.make_report(ratings, "--threads", 7).source
        )

    def test_svg_flag_writes_a_standalone_plot(self) -> None:
        plot = self.directory / "plot.svg"
        self.make_report(self.generate_ratings(), "--svg", plot)
        root = ET.parse(plot).getroot()
        self.assertEqual(root.tag, "{http://www.w3.org/2000/svg}svg")
        self.assertIn("Jaccard", root.itertext())

    def test_usage_error_writes_no_file(self) -> None:
        ratings, page = self.generate_ratings(), self.directory / "report.html"
        run_program("report", ratings, status=2)
        run_program("report", ratings, "-o", ratings, status=2)
        run_program("report", ratings, "-o", page, "--folds", 3, status=2)
        run_program("report", ratings, "-o", page, "--svg", page, status=2)
        self.assertEqual(list(self.directory.iterdir()), [ratings])


if __name__ == "__main__":
    run_tests()
