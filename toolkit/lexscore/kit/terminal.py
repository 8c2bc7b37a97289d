"""Tables and a run's result, as text for a terminal."""

from __future__ import annotations

import os
import re
import shlex
import sys
import textwrap
import unicodedata
from typing import Callable, Iterable, Sequence

from lexscore_scorer.bootstrap import Estimate
from lexscore_scorer.problems import printable
from lexscore_scorer.reports.html import Cell, Table, cell_text
from lexscore_scorer.reports.page import global_sentence, interval_text, subtask_table
from lexscore_scorer.result import RunResult, fixed

WIDTH = 100
DECIMALS = 3  # As many as a person reads. The other formats keep more.


def tell(lines: Iterable[str]) -> None:
    sys.stderr.writelines(f"{printable(line)}\n" for line in lines)


def command_line(*words: object) -> str:
    """As a user would type it. Double quotes work in every shell, Windows' too."""

    def typed(word: str) -> str:
        if re.fullmatch(r"[\w=+:./-]+", word.replace(os.sep, "/")):
            return word
        if os.name == "nt" or not re.search(r'["$`!\\]', word):
            return '"{}"'.format(word.replace('"', '""'))
        return shlex.quote(word)

    return " ".join(typed(str(word)) for word in words)


def summary(result: RunResult) -> list[Table | str]:
    """The official numbers first, with all their digits. Then each subtask's table."""
    parts = [part for part in result.subtasks.values() if part.entered]
    blocks: list[Table | str] = []
    for part in parts:
        scores = {entry.dataset.code: entry.score for entry in part.entered}
        for name, score in ({part.subtask.title: part.global_score} if part.global_score else scores).items():
            if score:
                blocks.append(f"{name}: {fixed(score.value)}{interval_text(score)}")
    for part in parts:
        blocks += [subtask_table(part), global_sentence(part)]
    return [*blocks, *result.caveats, result.signature]


def cell_in_terminal(cell: Cell) -> str:
    """A small p needs one more decimal."""
    return cell_text(cell, DECIMALS + 1 if isinstance(cell, float) and 0 < abs(cell) < 0.001 else DECIMALS)


def as_terminal(blocks: Sequence[Table | str], text: Callable[[Cell], str] = cell_in_terminal) -> str:
    """Tables stand between empty lines, and sentences follow each other."""
    texts = [f"\n{_aligned(b, text)}\n" if isinstance(b, Table) else _wrapped(b) for b in blocks if b]
    return re.sub(r"\n{3,}", "\n\n", "\n".join(texts)).strip("\n") + "\n"


def _wrapped(text: str) -> str:
    return textwrap.fill(printable(text), WIDTH, break_long_words=False, break_on_hyphens=False)


def _aligned(table: Table, text: Callable[[Cell], str]) -> str:
    """A table that is too wide is cut into parts, each of which repeats the columns that name a row."""
    columns = [
        _padded(list(map(text, cells)), right)
        for cells, right in zip(zip(table.columns, *table.rows), table.numeric)
    ]
    naming = next((n for n, holds in enumerate(table.holds(float, Estimate)) if holds), 1)
    parts = [columns[: naming + 1]]
    is_interval = [*table.holds(Estimate), False]
    for n in range(naming + 1, len(columns)):
        together = columns[n : n + 1 + is_interval[n + 1]]  # A score stays beside its interval.
        if not is_interval[n] and sum(len(column[1]) + 2 for column in (*parts[-1], *together)) > WIDTH + 2:
            parts.append(columns[:naming])
        parts[-1].append(columns[n])
    lines = "\n\n".join("\n".join("  ".join(row).rstrip() for row in zip(*part)) for part in parts)
    return f"{printable(table.title)}\n{lines}" if table.title else lines


def _padded(texts: list[str], right: bool) -> list[str]:
    """A column's name, a rule, and its cells, all of one width."""
    width = max(map(_screen_width, texts))
    texts.insert(1, "-" * width)
    gaps = (" " * (width - _screen_width(text)) for text in texts)
    return [gap + text if right else text + gap for text, gap in zip(texts, gaps)]


def _screen_width(text: str) -> int:
    if text.isascii():
        return len(text)
    visible = [char for char in text if unicodedata.category(char) not in ("Mn", "Cf")]
    return len(visible) + sum(unicodedata.east_asian_width(char) in "WF" for char in visible)
