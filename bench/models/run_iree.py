"""Times a module of IREE's over the span that `spvgen bench` times, and prints JSON.

usage: run_iree.py MODULE DEVICE_NAME SECONDS RESULTS_FOLDER INTEGER_TYPE [INPUT.npy]...
"""

import json
import os
import statistics
import sys
import time
from typing import Any

import iree.runtime as rt
import numpy as np


def download(device: Any, array: Any) -> Any:
    """IREE's own to_host gives Vulkan host memory that lacks the alignment it asks for."""
    source = array._buffer_view.get_buffer()
    staging = device.allocator.allocate_buffer(
        int(rt.MemoryType.HOST_LOCAL | rt.MemoryType.DEVICE_VISIBLE),
        int(rt.BufferUsage.TRANSFER_TARGET | rt.BufferUsage.MAPPING_SCOPED),
        source.byte_length(),
    )
    semaphore = device.create_semaphore(0)
    device.queue_copy(source, staging, rt.HalFence.create_at(semaphore, 0), rt.HalFence.create_at(semaphore, 1))
    rt.HalFence.create_at(semaphore, 1).wait()
    mapped = staging.map()
    return mapped.asarray(array.shape, array.dtype).copy()


def main(module: str, device_name: str, seconds: str, folder: str, integer: str, *inputs: str) -> None:
    start = time.perf_counter()
    driver = rt.get_driver("vulkan")
    device = driver.create_device(next(d for d in driver.query_available_devices() if device_name in d["name"]))
    config = rt.Config(device=device)
    arrays = map(np.load, inputs)
    arguments = [rt.asdevicearray(device, each.astype(integer) if each.dtype == np.int64 else each) for each in arrays]
    function = rt.load_vm_module(rt.VmModule.mmap(config.vm_instance, module), config).main

    def call() -> tuple[Any, float, float]:
        """The call returns when the device is done, and leaves the results there."""
        wall, cpu = time.perf_counter(), time.process_time()
        results = function(*arguments)
        return results, (time.perf_counter() - wall) * 1e3, (time.process_time() - cpu) * 1e3

    results = call()[0]
    for i, result in enumerate(results if isinstance(results, tuple | list) else [results]):
        np.save(f"{folder}/result{i}.npy", download(device, result))
    first_result = time.perf_counter()
    del results

    times: list[tuple[float, float]] = []
    while not times or time.perf_counter() - first_result < float(seconds):
        times.append(call()[1:])
    walls, cpus = zip(*times, strict=True)
    memory = device.allocator.statistics
    timing = {
        "median_ms": statistics.median(walls),
        "min_ms": min(walls),
        "cpu_ms": statistics.median(cpus),
        "runs": len(times),
        "first_result_ms": (first_result - start) * 1e3,
        "device_bytes": memory["device_bytes_peak"],
    }
    print(json.dumps(timing), flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
    os._exit(0)  # the order in which Python frees IREE's objects is not always a safe one
