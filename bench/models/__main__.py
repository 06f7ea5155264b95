"""Measures whole models and the baseline workloads beside IREE, on one Vulkan device. See bench/README.md."""

import argparse
import functools
import importlib.metadata
import sys
from pathlib import Path

from ..harness import tools
from ..harness.tools import ROOT, Failure
from . import cases, measure, report


def parse_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="python3 -m bench.models", description=__doc__)
    add = parser.add_argument
    add(
        "cases", nargs="*", metavar="CASE", help=f"models, workloads, or any of {', '.join(cases.NAMES)} (default: all)"
    )
    add("--device", choices=tools.DEVICES, default="lavapipe", help="VK_DRIVER_FILES chooses among its drivers")
    add(
        "--targets", default=",".join(measure.IREE_TARGETS), metavar="A,B", help="IREE's targets (default: %(default)s)"
    )
    add("--seconds", type=float, default=1, help="how long each side is timed, after its first run (default: 1)")
    add("--timeout", type=float, default=600, metavar="SECONDS", help="the limit for each process (default: 600)")
    add("--recompile", action="store_true", help="time iree-compile again for the best target, though it is cached")
    add("--resume", action="store_true", help="leave out what the results already have")
    add("--no-torch", action="store_true", help="do not time PyTorch")
    add("--prepare", action="store_true", help="only fill the cache: export, and try each of IREE's targets")
    add("--tables", action="store_true", help="measure nothing, and print the saved results")
    add("--spvgen", type=Path, default=ROOT / "spvgen", metavar="PATH", help="the binary to measure")
    add(
        "--cache",
        type=Path,
        default=ROOT / ".tools" / "bench-models",
        metavar="DIR",
        help="for exports and .vmfb files",
    )
    add("--results", type=Path, default=ROOT / "bench" / "results" / "models.json", metavar="FILE")
    return parser.parse_args()


def measure_all(options: argparse.Namespace, results: measure.Row) -> None:
    """Saves the results after each case."""
    chosen = [cases.prepare(name, options.cache) for name in cases.select(options.cases)]
    device = tools.find_device(options.device)
    bench = measure.Bench(
        options.spvgen.resolve(),
        device,
        options.cache,
        options.seconds,
        options.timeout,
        options.targets.split(","),
        options.recompile,
    )
    if options.prepare:
        for case in chosen:
            for target, row in bench.survey(case)[0].items():
                print(f"{case.name}, {target}: {measure.outcome(row)}", flush=True)
        return
    results["versions"] = {
        name: importlib.metadata.version(name) for name in ("iree-base-compiler", "torch", "torch-mlir")
    }
    rows = results.setdefault("drivers", {}).setdefault(device.label, {})
    for case in chosen:
        if not (options.resume and case.name in rows):
            print(f"{case.name} on {device.label}", file=sys.stderr, flush=True)
            rows[case.name] = {
                "spvgen": measure.attempt(functools.partial(bench.ours, case)),
                "iree": bench.theirs(case),
            }
            measure.write_row(options.results, results)
    times = results.setdefault("pytorch_ms", {})
    for case in chosen:
        if not (options.no_torch or options.resume and case.name in times):
            from . import run_torch  # last, so that its threads do not disturb the rest

            times[case.name] = run_torch.milliseconds(case, options.seconds)
            measure.write_row(options.results, results)


def main() -> None:
    options = parse_options()
    results = measure.read_row(options.results) if options.results.exists() else {}
    if not options.tables:
        measure_all(options, results)
    if options.prepare:
        return
    report.print_tables(results)
    if any("failure" in row["spvgen"] for rows in results.get("drivers", {}).values() for row in rows.values()):
        raise Failure("spvgen failed on a case")


if __name__ == "__main__":
    try:
        main()
    except (Failure, OSError) as problem:
        sys.exit(f"bench: {problem}")
