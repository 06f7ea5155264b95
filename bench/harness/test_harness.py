"""Tests the parts that need no device."""

import tempfile
import unittest
from pathlib import Path
from xml.etree import ElementTree

import numpy as np

from . import chart, results, tools, workloads


def row(name: str, ratio: float) -> results.Row:
    return results.Row(name, 9, ratio, 1, ratio, 9, 1, "GB/s")


class HarnessTest(unittest.TestCase):
    def test_runs_add_up_to_one_chart(self) -> None:
        with tempfile.TemporaryDirectory() as name:
            folder = Path(name)
            results.save(folder, "one", [row(workload.name, 1) for workload in workloads.WORKLOADS])
            results.save(folder, "one", [row("sum", 2)])
            results.save(folder, "<two>", [row("gelu", 0.37)])
            texts = list(ElementTree.fromstring(chart.draw(results.load(folder))).itertext())
        counts = {text: texts.count(text) for text in ("<two>", "1.00", "2.00", "0.37", "1.09")}
        self.assertEqual(counts, {"<two>": 1, "1.00": 7, "2.00": 1, "0.37": 1, "1.09": 1})

    def test_wrong_results_fail(self) -> None:
        (matmul,) = workloads.select("matmul")
        matmul.check(np.ones(2, np.float32), np.ones(2))
        for got in ([1, 1.01], [1, np.nan], [1]):
            with self.assertRaisesRegex(tools.Failure, "wrong result"):
                matmul.check(np.array(got, np.float32), np.ones(2))

    def test_a_timing_must_be_positive(self) -> None:
        for text in ("", "[]", '{"median_ms": 0, "min_ms": 0}'):
            with self.assertRaises(tools.Failure):
                tools.parse_timing(text)
