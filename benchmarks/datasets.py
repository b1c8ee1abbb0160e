"""The benchmarks' input: real splits from a directory, and sets that are generated on first use."""

import random
import zlib
from dataclasses import dataclass
from pathlib import Path
from typing import Self

from .runner import Runner

Records = list[list[str]]


class MissingDataError(Exception):
    """A row needs a real data set that is absent."""


@dataclass(frozen=True)
class Shape:
    """The arguments of `cfcomm generate`."""

    user_count: int
    item_count: int
    rating_count: int
    flags: tuple[str, ...] = ()

    def scale_down(self) -> Self:
        counts = (self.user_count, 200), (self.item_count, 100), (self.rating_count, 4000)
        divisor = max(200, self.rating_count // 12_500)
        users, items, ratings = (max(count // divisor, min(count, minimum)) for count, minimum in counts)
        return type(self)(users, items, ratings, self.flags)


SHAPES = {
    "continuous": Shape(9_000, 5_500, 620_000, ("--values", "continuous")),
    "clicks": Shape(27_000, 33_000, 540_000, ("--values", "clicks")),
    "dense": Shape(25_000, 100, 1_750_000, ("--user-skew", "0.2")),
    "full-column": Shape(17_000, 11_000, 190_000),
    "full-row": Shape(13_000, 16_000, 230_000),
    "tiny": Shape(130, 170, 1_000),
    "scale-1x": Shape(100_000, 10_000, 1_000_000),
    "scale-10x": Shape(1_000_000, 100_000, 10_000_000),
    "stars-1x": Shape(15_000, 6_000, 250_000, ("--groups", "12", "--item-skew", "0.8")),
    "stars-10x": Shape(150_000, 60_000, 2_500_000, ("--groups", "12", "--item-skew", "0.8")),
    "stars-100x": Shape(1_500_000, 600_000, 25_000_000, ("--groups", "12", "--item-skew", "0.8")),
    "events-1x": Shape(25_000, 4_000, 250_000, ("--values", "clicks", "--times")),
    "events-10x": Shape(250_000, 40_000, 2_500_000, ("--values", "clicks", "--times")),
    "events-100m": Shape(5_000_000, 500_000, 100_000_000, ("--values", "clicks", "--times")),
}
QUICK_SHAPE = Shape(200, 300, 6_000)
"""Replaces every real set under --quick."""
QUICK_RELEVANCE_THRESHOLD = 4
IMPLICIT_SETS = "clicks", "lastfm"


def read_records(path: Path) -> Records:
    return [line.split("\t") for line in path.read_text().splitlines()]


def write_records(path: Path, records: Records) -> Path:
    path.write_text("".join("\t".join(record) + "\n" for record in records))
    return path


@dataclass(frozen=True)
class Datasets:
    """Provides tab-separated files of user, item and rating, without a header."""

    runner: Runner
    data_directory: Path | None
    quick: bool
    seed: int

    def get_train(self, name: str) -> Path:
        return self._generate(name) if name in SHAPES else self._get_split(name, "train")

    def get_test(self, name: str) -> Path:
        return self._get_split(name, "test")

    def get_shape(self, name: str) -> Shape:
        shape = SHAPES.get(name, QUICK_SHAPE)
        return shape.scale_down() if self.quick else shape

    def get_generated_split(self, name: str) -> tuple[Path, Path]:
        """The training and test files of an 80/20 split, by time if the shape has times."""
        directory = self.runner.work_directory / name
        if not directory.exists():
            flags = ["--split", "time", "--implicit"] * ("--times" in SHAPES[name].flags)
            self.runner.run_program(2, "split", self._generate(name), *flags, "--no-header", "-o", directory)
        return directory / "train.tsv", directory / "test.tsv"

    def get_catalogue(self, name: str, side: str) -> Path:
        """Attributes of the users or items of a generated set, and of 10% more that have no ratings."""
        path = self.runner.work_directory / f"{name}-{side}s.tsv"
        if path.exists():
            return path
        shape, generator = self.get_shape(name), random.Random(self.seed)
        count = (shape.user_count if side == "user" else shape.item_count) * 11 // 10

        def draw_long_tailed(limit: int) -> int:
            return int(limit ** generator.random())

        def make_fields(node: int) -> list[str]:
            group = (node - 1) % 12
            if side == "user":
                return [f"r{group if generator.random() < 0.5 else 0}", str(generator.randint(18, 80))]
            title = " ".join(f"w{draw_long_tailed(count)}" for _ in range(5))
            price = f"{generator.lognormvariate(3, 1):.2f}"
            return [title, f"g{group}|h{draw_long_tailed(20)}", f"b{draw_long_tailed(count // 10)}", price]

        header = (
            ["user", "region", "age"] if side == "user" else ["item", "title", "genres", "brand", "price"]
        )
        return write_records(
            path, [header, *([str(node), *make_fields(node)] for node in range(1, count + 1))]
        )

    def get_cold_start_set(self, name: str, side: str) -> tuple[Path, Path, Path]:
        """The training file, the test file of new users or items, and the attributes of that side."""
        if not self.quick:
            return self.get_train(name), self.get_test(name), self._get_split(name, f"{side}-attributes")
        directory = self.runner.work_directory / name
        flags = "--split", f"new-{side}s", "--no-header", "-o", directory
        self.runner.run_program(2, "split", self._generate(name), *flags)
        return directory / "train.tsv", directory / "test.tsv", self.get_catalogue(name, side)

    def sample_lines(self, path: Path, count: int) -> Path:
        records = read_records(path)
        sample = random.Random(self.seed).sample(records, min(count, len(records)))
        return write_records(self.runner.work_directory / "batch.tsv", sample)

    def join_splits(self, name: str, text_ids: bool) -> Path:
        records = read_records(self.get_train(name)) + read_records(self.get_test(name))
        if text_ids:
            records = [[f"user-{user:0>8}", f"item-{item:0>8}", rating] for user, item, rating in records]
        return write_records(self.runner.work_directory / "joined.tsv", records)

    def sample_test(self, name: str, count: int) -> Path:
        """Test ratings whose user and item occur in training; the others would time only the fallback."""
        users, items, _ = map(set, zip(*read_records(self.get_train(name)), strict=True))
        known = [row for row in read_records(self.get_test(name)) if row[0] in users and row[1] in items]
        sample = random.Random(self.seed).sample(known, min(count, len(known)))
        return write_records(self.runner.work_directory / "sample.tsv", sample)

    def get_model(self, name: str) -> Path:
        path = self.runner.work_directory / f"{name}.model"
        if not path.exists():
            self.runner.run_program(2, "fit", self.get_train(name), "-o", path)
        return path

    def _get_split(self, name: str, split: str) -> Path:
        if self.quick:
            records = read_records(self._generate(name))
            records = [record for i, record in enumerate(records) if (i % 5 == 0) == (split == "test")]
            return write_records(self.runner.work_directory / f"{name}-{split}.tsv", records)
        file = Path("data", name, f"{split}.tsv")
        if self.data_directory is None or not (self.data_directory / file).exists():
            raise MissingDataError(f"needs {file}")
        return self.data_directory.resolve() / file

    def _generate(self, name: str) -> Path:
        path = self.runner.work_directory / f"{name}.tsv"
        if path.exists():
            return path
        shape = self.get_shape(name)
        seed = zlib.crc32(name.encode()) + self.seed
        sizes = "--users", shape.user_count, "--items", shape.item_count, "--ratings", shape.rating_count
        self.runner.run_program(
            2, "generate", *sizes, *shape.flags, "--seed", seed, "--no-header", "-o", path
        )
        generator = random.Random(seed)
        with path.open("a") as file:  # generated ids start at 1, so id 0 is unused
            if name == "full-column":
                file.writelines(f"{i + 1}\t0\t{generator.randint(1, 5)}\n" for i in range(shape.user_count))
            if name == "full-row":
                file.writelines(f"0\t{i + 1}\t{generator.randint(1, 5)}\n" for i in range(shape.item_count))
        return path
