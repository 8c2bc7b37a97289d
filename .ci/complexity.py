"""Fails if a function of the named folders has more branches, by radon's count, than a reader can follow."""

from __future__ import annotations

import sys
from pathlib import Path
from typing import Any, Iterator

from radon.complexity import cc_visit
from radon.visitors import Function

MOST_BRANCHES = 20


def functions(blocks: list[Any]) -> Iterator[Function]:
    for block in blocks:
        if isinstance(block, Function):
            yield block
            yield from functions(block.closures)


faults = [
    f"{path}:{function.lineno}: {function.name} has {function.complexity} branches, over {MOST_BRANCHES}."
    for folder in sys.argv[1:]
    for path in sorted(Path(folder).rglob("*.py"))
    for function in functions(cc_visit(path.read_text(encoding="utf-8")))
    if function.complexity > MOST_BRANCHES
]
sys.exit("\n".join(faults) or None)
