"""Times a call in a peer's process."""

import json
import statistics
import time
from collections.abc import Callable


def report(call: Callable[[], object], seconds: float) -> None:
    times: list[float] = []
    while sum(times) < seconds:
        start = time.perf_counter()
        call()
        times.append(time.perf_counter() - start)
    print(json.dumps({"median_ms": statistics.median(times) * 1e3, "min_ms": min(times) * 1e3}), flush=True)
