"""Whole-process timings. Run `python -m benchmarks` from the project's root."""
