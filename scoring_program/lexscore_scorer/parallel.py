"""Work that numpy does without Python's lock, spread over the cores. Results keep their order."""

from __future__ import annotations

import math
import os
import threading
from collections import deque
from contextlib import ExitStack
from functools import partial
from typing import Callable, Iterable, Iterator, Sequence, TypeVar

Job = TypeVar("Job")
Done = TypeVar("Done")
# Each holds a batch in memory, and a shared worker may report far more cores than it lends.
MOST_THREADS = 16


class _OuterPool(threading.local):
    """What a job knows of the pool that runs it."""

    at_work: Sequence[object] = ()
    is_left = threading.Event()  # Whether its caller waits no longer, as after Ctrl-C.


_outer = _OuterPool()


def in_parallel(function: Callable[[Job], Done], jobs: Iterable[Job]) -> Iterator[Done]:
    """Only a few jobs are taken ahead, which bounds the memory and lets Ctrl-C stop the work.

    A job may call this too. It then shares the cores with the other jobs that are at work.
    """
    from concurrent.futures import CancelledError, ThreadPoolExecutor

    at_work: list[None] = []
    is_left = threading.Event()

    def work(job: Job) -> Done:
        _outer.at_work, _outer.is_left = at_work, is_left
        at_work.append(None)
        try:
            return function(job)
        finally:
            at_work.pop()

    threads = min(usable_cores(), MOST_THREADS)
    results: deque[Callable[[], Done]] = deque()
    with ThreadPoolExecutor(threads) as pool, ExitStack() as on_exit:
        on_exit.callback(is_left.set)
        for job in jobs:
            if _outer.is_left.is_set():
                raise CancelledError
            if threads == 1:
                yield function(job)
                continue
            try:
                results.append(pool.submit(work, job).result)
            except RuntimeError:  # Some containers allow no new thread, so this one does the work.
                results.append(partial(function, job))
            if len(results) > 2 * threads:
                yield results.popleft()()
        yield from (result() for result in results)


def reuse_memory() -> None:
    """Once a large block is freed, glibc keeps smaller ones for reuse, and does not map each anew."""
    bytes(30 << 20)


def usable_cores() -> int:
    """Those that this process may use, where the system tells. Within a job, its share of them."""
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    return math.ceil(cores / max(len(_outer.at_work), 1))
