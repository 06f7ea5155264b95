"""Tests of the comparison with IREE that need neither it nor PyTorch."""

import contextlib
import io
import tempfile
import unittest
from pathlib import Path
from unittest import mock

import numpy as np

from ..harness.tools import Device, Failure
from . import cases, report
from .measure import Bench, Row


class Models(unittest.TestCase):
    def setUp(self) -> None:
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))
        device = Device("lavapipe", "llvmpipe", (1, 3), 8, {})
        self.bench = Bench(Path("spvgen"), device, self.folder, 1, 5, ["slow", "wrong", "fast"], recompile=False)

    def test_a_wrong_result_fails(self) -> None:
        case = cases.prepare("matmul_odd", self.folder)
        want = np.load(case.folder / "expected0.npy")
        np.save(self.folder / "result0.npy", want * 1.0001)
        self.assertAlmostEqual(case.error(self.folder), 1e-4)
        for wrong in (want * 1.01, want * np.nan, want[1:]):
            np.save(self.folder / "result0.npy", wrong)
            with self.assertRaisesRegex(Failure, "wrong result"):
                case.error(self.folder)

    def test_only_the_best_target_is_timed_again(self) -> None:
        rows: dict[str, Row] = {
            "slow": {"target": "slow", "cpu_ms": 9, "run_ms": 5},
            "wrong": {"failure": "wrong result"},
            "fast": {"target": "fast", "cpu_ms": 4, "run_ms": 2},
        }
        case = cases.Case("any", self.folder)
        self.enterContext(mock.patch.object(Bench, "binary", lambda _, __, target: self.folder / f"{target}.vmfb"))
        trial = self.enterContext(mock.patch.object(Bench, "trial", side_effect=lambda _, target: rows[target]))
        for calls in (3, 4):
            best = self.bench.theirs(case)
            self.assertEqual((best["target"], best["targets"]["wrong"]), ("fast", "wrong result"))
            self.assertEqual(trial.call_count, calls)

    def test_a_failure_gives_its_cause_and_no_ratio(self) -> None:
        with self.assertRaisesRegex(Failure, "^does not compile: no such op$"):
            self.bench.compile_once(["sh", "-c", "echo '/a/b.mlir:1:1: error: no such op' >&2; exit 1"])
        theirs = {"failure": "too large", "targets": {"a": "too large", "b": "too large"}}
        with contextlib.redirect_stdout(io.StringIO()) as printed:
            ours = {"run_ms": 2, "compile_s": 1, "start_to_result_s": 3}
            report.print_tables({"drivers": {"d": {"sum": {"spvgen": ours, "iree": theirs}}}})
        self.assertIn("| sum | 2 | - | - |", printed.getvalue())
        self.assertIn("- sum, IREE for a, b: too large", printed.getvalue())
