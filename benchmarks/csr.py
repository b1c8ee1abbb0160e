"""The compressed sparse row (CSR) files through which the timer, the peers and the checks exchange data."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]


@dataclass(frozen=True)
class CsrMatrix:
    column_count: int
    offsets: Array
    indices: Array
    values: Array

    @classmethod
    def read(cls, path: str | Path) -> Self:
        with open(path, "rb") as file:
            row_count, column_count, entry_count = map(int, np.fromfile(file, "i8", 3))
            offsets = np.fromfile(file, "i8", row_count + 1)
            indices = np.fromfile(file, "i4", entry_count)
            return cls(column_count, offsets, indices, np.fromfile(file, "f4", entry_count))

    @classmethod
    def from_values(cls, values: list[float]) -> Self:
        """A matrix with one dense row."""
        return cls(len(values), np.array([0, len(values)]), np.arange(len(values)), np.array(values))

    def write(self, path: str | Path) -> None:
        with open(path, "wb") as file:
            np.array([len(self), self.column_count, len(self.values)], "i8").tofile(file)
            for array, dtype in (self.offsets, "i8"), (self.indices, "i4"), (self.values, "f4"):
                np.asarray(array, dtype).tofile(file)

    def __len__(self) -> int:
        return len(self.offsets) - 1

    def get_row(self, index: int) -> dict[int, float]:
        entries = slice(self.offsets[index], self.offsets[index + 1])
        return dict(zip(self.indices[entries].tolist(), self.values[entries].tolist(), strict=True))

    def compute_row_indices(self) -> Array:
        """The row index of each entry."""
        return np.repeat(np.arange(len(self)), np.diff(self.offsets))

    def count_co_ratings(self) -> int:
        """The multiplications in all pairwise row similarities: the sum of squared column lengths."""
        return int((np.bincount(self.indices) ** 2).sum())
