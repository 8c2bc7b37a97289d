"""Work that numpy does without Python's lock, spread over the cores. Results keep their order."""

from __future__ import annotations

import os
from collections import deque
from typing import Callable, Iterable, Iterator, TypeVar

Task = TypeVar("Task")
Done = TypeVar("Done")
MOST_THREADS = 8


def in_parallel(function: Callable[[Task], Done], tasks: Iterable[Task]) -> Iterator[Done]:
    """Only a few tasks are taken ahead, which bounds the memory and lets Ctrl-C stop the work."""
    from concurrent.futures import Future, ThreadPoolExecutor

    threads = min(os.cpu_count() or 1, MOST_THREADS)
    running: deque[Future[Done]] = deque()
    with ThreadPoolExecutor(threads) as pool:
        for task in tasks:
            running.append(pool.submit(function, task))
            if len(running) > 2 * threads:
                yield running.popleft().result()
        yield from (future.result() for future in running)


def reuse_memory() -> None:
    """Once a large block is freed, glibc keeps smaller ones for reuse, and does not map each anew."""
    bytes(30 << 20)
