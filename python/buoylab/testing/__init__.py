"""Assertions for your own tests.

A failure names each metric with what was expected, obtained and allowed, and the first frame that
differs. It saves a plot in `buoylab-failures`, or where `--buoylab-plots` says.
"""

from ._assertions import assert_baseline, assert_matches, assert_meets, assert_stable

__all__ = ["assert_baseline", "assert_matches", "assert_meets", "assert_stable"]
