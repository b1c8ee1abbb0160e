"""Markdown tables, and the formatting of their cells."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

from .datasets import Datasets

MISSED = "**missed**"
FAILED = "**FAILED**"

Lines = Iterator[list[str]]
"""For each line that a row prints, the cells after the row's name."""


@dataclass(frozen=True)
class Table:
    title: str
    columns: tuple[str, ...]
    rows: dict[str, Callable[[Datasets], Lines]]

    def print_header(self) -> None:
        print(f"\n### {self.title}\n")
        self.print_line("Row", list(self.columns))
        self.print_line("---", ["---"] * len(self.columns))

    def print_line(self, name: str, cells: list[str]) -> None:
        print("|", " | ".join([name, *cells, *[""] * (len(self.columns) - len(cells))]), "|", flush=True)


def format_number(value: float) -> str:
    return f"{value:,.0f}" if value >= 99.95 else f"{value:#.3g}"


def format_target(target: str, is_met: bool) -> str:
    return f"{target} {'met' if is_met else MISSED}"


def format_with_limit(value: float, limit: float | None) -> str:
    status = "" if limit is None else f" ({format_target(f'{limit:,g}', value <= limit)})"
    return format_number(value) + status


def format_speedup(one_thread_seconds: float, two_thread_seconds: float) -> str:
    """The parallel speedup. Work of 0.1 s or less has no target."""
    speedup = one_thread_seconds / two_thread_seconds
    status = f" ({format_target('1.7×', speedup >= 1.7)})" if one_thread_seconds > 0.1 else ""
    return f"{speedup:.2f}×{status}"
