"""Times a peer as `vkpool bench` times vkpool: launches in a row that rotate over sets of tensors."""

import itertools
import math
import statistics
import time
from collections.abc import Callable

import torch
from parameters import WARM_UP_SECONDS, count_sets
from problems import Launch

SUBMISSIONS = 15
SUBMISSION_MICROSECONDS = 4000
MAX_ROUNDS = 16


def durations(submit: Callable[[], object], count: int, device: str) -> list[float]:
    """In microseconds. On a GPU the submissions are queued together, so that none waits for the host."""
    if device == "cpu":
        marks = [time.perf_counter()]
        for _ in range(count):
            submit()
            marks.append(time.perf_counter())
        return [1e6 * (end - start) for start, end in itertools.pairwise(marks)]
    events = [torch.cuda.Event(enable_timing=True) for _ in range(count + 1)]
    for event in events:
        submit()
        event.record()
    torch.cuda.synchronize()
    return [1e3 * start.elapsed_time(end) for start, end in itertools.pairwise(events)]


def microseconds(launch: Launch, row_bytes: float, device: str) -> float:
    count = count_sets(row_bytes)
    sets = [launch.arguments() for _ in range(count)]

    def rotate(rounds: int) -> None:
        # While a result is held, the allocator cannot give its memory to the next launch.
        results: list[object] = [None] * count
        for i in range(rounds * count):
            results[i % count] = launch.run(*sets[i % count])

    rotate(1)
    rounds = min(math.ceil(SUBMISSION_MICROSECONDS / durations(lambda: rotate(1), 1, device)[0]), MAX_ROUNDS)
    submit: Callable[[], object] = lambda: rotate(rounds)  # noqa: E731
    if device == "cuda" and launch.capturable:
        graph = torch.cuda.CUDAGraph()
        with torch.cuda.graph(graph):
            submit()
        submit = graph.replay

    start = time.perf_counter()
    while time.perf_counter() - start < WARM_UP_SECONDS:
        durations(submit, 1, device)
    return statistics.median(durations(submit, SUBMISSIONS, device)) / (rounds * count)
