"""Prints the saved results as Markdown tables."""

from ..harness import tools
from .cases import NAMES
from .measure import Row


def figure(row: Row, key: str) -> str:
    if key == "first_result_s" and "start_to_result_s" in row:
        row = {key: row["compile_s"] + row["start_to_result_s"]}
    if key not in row:
        return "-"
    value = row[key]
    if key == "error":
        return f"{value:.0e}"
    return f"{value:.0f}" if value >= 100 else f"{value:.3g}"


def ratio(ours: Row, theirs: Row, key: str) -> str:
    """There is none where a side failed."""
    return f"{theirs[key] / ours[key]:.1f}" if ours.get(key) and key in theirs else "-"


def print_tables(results: Row) -> None:
    for driver, cases in sorted(results.get("drivers", {}).items()):
        rows = [(name, cases[name]["spvgen"], cases[name]["iree"]) for name in NAMES if name in cases]
        tools.print_header(
            f"Run time on {driver}", "case", "spvgen ms", "IREE ms", "IREE/spvgen", "IREE's target", "PyTorch CPU ms"
        )
        for name, ours, theirs in rows:
            times = figure(ours, "run_ms"), figure(theirs, "run_ms"), ratio(ours, theirs, "run_ms")
            tools.print_row(
                name,
                *times,
                "-" if "failure" in theirs else theirs["target"],
                figure(results.get("pytorch_ms", {}), name),
            )
        columns = {
            "compile_s": "compile s",
            "compile_cpu_s": "compile CPU s",
            "setup_s": "pipelines and upload s",
            "first_result_s": "first result s",
            "compile_peak_mib": "compile MiB",
            "device_mib": "device MiB",
            "error": "L2 error",
        }
        tools.print_header(f"Other costs on {driver}: spvgen / IREE", "case", "compile, IREE/spvgen", *columns.values())
        for name, ours, theirs in rows:
            pairs = (f"{figure(ours, key)} / {figure(theirs, key)}" for key in columns)
            mark = " *" if theirs.get("compile_cached") and "compile_s" in theirs else ""
            tools.print_row(name, ratio(ours, theirs, "compile_s") + mark, *pairs)
        print()
        if any(theirs.get("compile_cached") and "compile_s" in theirs for _, _, theirs in rows):
            print("\\* IREE's compile time is from an earlier run; `--recompile` measures it again.\n")
        for name, ours, theirs in rows:
            if "failure" in ours:
                print(f"- {name}, spvgen: {ours['failure']}")
            if "failure" in theirs:
                for reason in dict.fromkeys(theirs["targets"].values()):
                    targets = ", ".join(target for target, each in theirs["targets"].items() if each == reason)
                    print(f"- {name}, IREE for {targets}: {reason}")
