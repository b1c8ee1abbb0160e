"""Benchmarks of cfcomm's speed, memory, accuracy and compile time. See docs/benchmarks.md."""
