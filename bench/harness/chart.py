"""Draws the saved comparisons as an SVG bar chart."""

import math
import statistics
from html import escape

from .results import Row
from .tools import Failure
from .workloads import WORKLOADS

WIDTH, HEIGHT = 900, 400
LEFT, RIGHT, TOP, BOTTOM = 50, 880, 90, 360
COLORS = ["#0072b2", "#e69f00", "#009e73", "#cc79a7", "#56b4e9", "#d55e00"]  # safe for colour-blind readers


def text(x: float, y: float, content: str, anchor: str = "middle", size: int = 13) -> str:
    return f'<text x="{x:.1f}" y="{y:.1f}" text-anchor="{anchor}" font-size="{size}">{escape(content)}</text>'


def rectangle(x: float, y: float, width: float, height: float, color: str) -> str:
    return f'<rect x="{x:.1f}" y="{y:.1f}" width="{width:.1f}" height="{height:.1f}" fill="{color}"/>'


def ratios(rows: dict[str, Row]) -> dict[str, float]:
    """Returns a driver's bars. A geomean of only some workloads would mislead, so it needs them all."""
    bars = {name: row.vs_tuned for name, row in rows.items()}
    if all(workload.name in bars for workload in WORKLOADS):
        bars["geomean"] = statistics.geometric_mean(bars.values())
    return bars


def draw(results: dict[str, dict[str, Row]]) -> str:
    if not results:
        raise Failure("there are no saved results to draw; run the part compare first")
    series = {label: ratios(rows) for label, rows in results.items()}
    groups = [workload.name for workload in WORKLOADS] + ["geomean"]
    tallest = max(1.0, *(ratio for bars in series.values() for ratio in bars.values()))
    step = 0.25 if tallest <= 2 else math.ceil(tallest / 4) / 2
    steps = math.floor(tallest / step) + 1

    def y(ratio: float) -> float:
        return BOTTOM - (BOTTOM - TOP) * ratio / (steps * step)

    parts = [
        rectangle(0, 0, WIDTH, HEIGHT, "white"),
        text(LEFT, 28, "Speed of spvgen over hand-tuned GLSL (above 1, spvgen is faster)", "start", 17),
    ]
    for tick in (i * step for i in range(steps + 1)):
        parts += [rectangle(LEFT, y(tick), RIGHT - LEFT, 1, "#e4e4e4"), text(LEFT - 8, y(tick) + 4, f"{tick:g}", "end")]
    parts.append(rectangle(LEFT, y(1) - 0.5, RIGHT - LEFT, 1.5, "#777"))

    pitch = (RIGHT - LEFT) / len(groups)
    width = 0.84 * pitch / len(series)
    parts += [text(LEFT + (i + 0.5) * pitch, BOTTOM + 20, name) for i, name in enumerate(groups)]
    for n, (label, bars) in enumerate(series.items()):
        color = COLORS[n % len(COLORS)]
        parts += [rectangle(LEFT + 170 * n, 47, 12, 12, color), text(LEFT + 170 * n + 18, 58, label, "start")]
        for name, ratio in bars.items():
            x = LEFT + (groups.index(name) + 0.08) * pitch + n * width
            parts.append(rectangle(x, y(ratio), width - 1, BOTTOM - y(ratio), color))
            # A figure just under the line at 1 would be struck through, so it goes above the line.
            top = y(1) if 0 < y(ratio) - y(1) < 14 else y(ratio)
            parts.append(text(x + width / 2, top - 4, f"{ratio:.2f}", size=10))
    opening = f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {WIDTH} {HEIGHT}" font-family="sans-serif">'
    return "\n".join([opening, *parts, "</svg>\n"])
