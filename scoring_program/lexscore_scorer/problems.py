"""What can be wrong with an input, and how that is said."""

from __future__ import annotations

from collections import Counter
from typing import Iterable, NamedTuple, NoReturn, Sequence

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
        text = f"found {self.found}, {self.message}" if self.found else self.message
        parts = (place and f"{place}:", text and f"{text}.", self.remedy)
        return printable(" ".join(filter(None, parts)))


class LexscoreError(Exception):
    """Bad usage or a bad input file. Takes every problem that was found, or whole sentences."""

    exit_status = 2
    headline = ""

    def __init__(self, *details: Problem | str) -> None:
        super().__init__(*details)
        self.details = [Problem("", "", remedy=d) if isinstance(d, str) else d for d in details]

    @property
    def problems(self) -> tuple[str, ...]:
        """The details as they are shown."""
        return tuple(map(str, self.details))

    def __str__(self) -> str:
        return "\n  ".join([self.headline, *self.problems]) if self.headline else "\n".join(self.problems)


class Rejected(LexscoreError):
    exit_status = 1
    headline = "The submission was rejected, and nothing was scored."


class BadReference(LexscoreError):
    headline = "The reference data is faulty. This is the organiser's to fix, not the participant's."


def refuse(file: str, message: str, remedy: str = "", line: int | None = None, found: str = "") -> NoReturn:
    """Ends the reading of a file. The caller knows whose fault it is."""
    raise LexscoreError(Problem(file, message, line, found, remedy)) from None


def abridged(problems: Iterable[Problem]) -> list[Problem]:
    """The first few of each kind of problem in a file, and a count of the rest."""
    counts: Counter[Problem] = Counter()
    shown: dict[Problem, list[Problem]] = {}
    for problem in problems:
        kind = Problem(problem.file, problem.message, remedy=problem.remedy)
        counts[kind] += 1
        if counts[kind] <= REPEATS_SHOWN:
            shown.setdefault(kind, []).append(problem)
    for kind, count in counts.items():
        if count > REPEATS_SHOWN:
            shown[kind].append(
                Problem(kind.file, f"and {plural(count - REPEATS_SHOWN, 'more line')} like it")
            )
    return [problem for alike in shown.values() for problem in alike]


def printable(text: str) -> str:
    """Escape control characters, so that users' text cannot steer a terminal or forge a line."""
    if text.isprintable():
        return text
    return "".join(c if c.isprintable() or c in "\u200c\u200d" else ascii(c)[1:-1] for c in text)


def clip(text: str, limit: int = 60) -> str:
    return text if len(text) <= limit else f"{text[:limit]}..."


def quote(*cells: str) -> str:
    return f'"{clip(" | ".join(cells))}"' if cells else "an empty line"


def plural(count: int, noun: str) -> str:
    return f"{count:,} {noun}" if count == 1 else f"{count:,} {noun}s"


def some(names: Sequence[str], limit: int = 5) -> str:
    return ", ".join(names[:limit]) + (f" and {len(names) - limit:,} more" if len(names) > limit else "")
