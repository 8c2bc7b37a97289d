"""Work that numpy does without Python's lock, spread over the cores. Results keep their order."""

from __future__ import annotations

import os
from concurrent.futures import ThreadPoolExecutor
from typing import Callable, Iterable, Iterator, TypeVar

Task = TypeVar("Task")
Done = TypeVar("Done")
MOST_THREADS = 8


def in_parallel(function: Callable[[Task], Done], tasks: Iterable[Task]) -> Iterator[Done]:
    with ThreadPoolExecutor(min(os.cpu_count() or 1, MOST_THREADS)) as pool:
        yield from pool.map(function, tasks)
