"""What can be wrong with an input, and how that is said."""

from __future__ import annotations

from collections import Counter
from typing import Iterable, NamedTuple, Sequence

REPEATS_SHOWN = 3


class Problem(NamedTuple):
    """`found` holds all that is quoted from the file, so that it can be withheld for gold."""

    file: str
    message: str
    line: int | None = None
    found: str = ""
    remedy: str = ""

    def __str__(self) -> str:
        place = f"{self.file}:{self.line}" if self.line else self.file
        text = f"found {self.found}, {self.message}." if self.found else f"{self.message}."
        return printable(f"{place}: {text} {self.remedy}" if place else f"{text} {self.remedy}").strip()


class LexscoreError(Exception):
    """Bad usage or a bad input file. Carries every problem that was found."""

    exit_status = 2
    headline = ""

    def __init__(self, *problems: Problem | str) -> None:
        super().__init__(*problems)
        self.problems = tuple(
            printable(problem) if isinstance(problem, str) else str(problem) for problem in problems
        )

    def __str__(self) -> str:
        if not self.headline:
            return "\n".join(self.problems)
        return "\n  ".join([self.headline, *self.problems])


class Unreadable(LexscoreError):
    """A problem that ends the reading of one file. The caller knows whose fault that is."""

    def __init__(self, problem: Problem) -> None:
        super().__init__(problem)
        self.problem = problem


class Rejected(LexscoreError):
    """The participant has something to fix."""

    exit_status = 1
    headline = "The submission was rejected, and nothing was scored."


class BadReference(LexscoreError):
    """The organiser has something to fix."""

    headline = "The reference data is faulty. This is the organiser's to fix, not the participant's."


def fold(problems: Iterable[Problem]) -> list[Problem]:
    """Keep the first few of each kind of problem in a file, and count the rest."""
    seen: Counter[tuple[str, str]] = Counter()
    kept = []
    for problem in problems:
        seen[problem.file, problem.message] += 1
        if seen[problem.file, problem.message] <= REPEATS_SHOWN:
            kept.append(problem)
    last = {(problem.file, problem.message): index for index, problem in enumerate(kept)}
    for kind, index in sorted(last.items(), key=lambda entry: -entry[1]):
        if seen[kind] > REPEATS_SHOWN:
            more = plural(seen[kind] - REPEATS_SHOWN, "more line")
            kept.insert(index + 1, Problem(kind[0], f"and {more} like it"))
    return kept


def printable(text: str) -> str:
    """Escape control characters, so that users' text cannot steer a terminal or forge a line."""
    if text.isprintable():
        return text
    return "".join(
        char if char.isprintable() or char in "\u200c\u200d" else ascii(char)[1:-1] for char in text
    )


def clip(text: str, limit: int = 60) -> str:
    return text if len(text) <= limit else f"{text[:limit]}..."


def quote(text: str, limit: int = 60) -> str:
    return f'"{clip(text, limit)}"'


def plural(count: int, noun: str) -> str:
    return f"{count:,} {noun}" if count == 1 else f"{count:,} {noun}s"


def some(names: Sequence[str], limit: int = 5) -> str:
    more = f" and {len(names) - limit:,} more" if len(names) > limit else ""
    return ", ".join(names[:limit]) + more
