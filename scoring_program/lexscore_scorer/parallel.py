"""Work that numpy does without Python's lock, spread over the cores. Results keep their order."""

from __future__ import annotations

import os
from collections import deque
from functools import partial
from typing import Callable, Iterable, Iterator, TypeVar

Job = TypeVar("Job")
Done = TypeVar("Done")
# Each holds a batch in memory, and a shared worker may report far more cores than it lends.
MOST_THREADS = 16


def in_parallel(function: Callable[[Job], Done], jobs: Iterable[Job]) -> Iterator[Done]:
    """Only a few jobs are taken ahead, which bounds the memory and lets Ctrl-C stop the work."""
    from concurrent.futures import ThreadPoolExecutor

    threads = min(usable_cores(), MOST_THREADS)
    results: deque[Callable[[], Done]] = deque()
    with ThreadPoolExecutor(threads) as pool:
        for job in jobs:
            try:
                results.append(pool.submit(function, job).result)
            except RuntimeError:  # Some containers allow no new thread, so this one does the work.
                results.append(partial(function, job))
            if len(results) > 2 * threads:
                yield results.popleft()()
        yield from (result() for result in results)


def reuse_memory() -> None:
    """Once a large block is freed, glibc keeps smaller ones for reuse, and does not map each anew."""
    bytes(30 << 20)


def usable_cores() -> int:
    """Those that this process may use, where the system tells."""
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
