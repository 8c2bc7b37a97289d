"""Tables and a run's result, as text for a terminal."""

from __future__ import annotations

import os
import re
import shlex
import sys
import unicodedata
from typing import Iterable, Sequence

from lexscore_scorer.problems import printable
from lexscore_scorer.reports.page import global_sentence, subtask_table
from lexscore_scorer.reports.tables import Table, cell_text
from lexscore_scorer.result import DECIMALS, Result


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


def summary(result: Result) -> list[Table | str]:
    parts = [part for part in result.subtasks.values() if part.entered]
    blocks: list[Table | str] = [
        block for part in parts for block in (subtask_table(part), global_sentence(part))
    ]
    return [*blocks, *result.caveats, result.signature]


def as_terminal(blocks: Sequence[Table | str]) -> str:
    return "\n\n".join(_aligned(b) if isinstance(b, Table) else printable(b) for b in blocks if b) + "\n"


def _aligned(table: Table) -> str:
    rows = [[cell_text(cell, DECIMALS) for cell in row] for row in [table.columns, *table.rows]]
    numeric = table.numeric
    widths = [max(map(_screen_width, column)) for column in zip(*rows)]
    lines = [printable(table.title)] if table.title else []
    for row in [rows[0], ["-" * width for width in widths], *rows[1:]]:
        gaps = [" " * (width - _screen_width(text)) for text, width in zip(row, widths)]
        cells = (gap + text if right else text + gap for text, gap, right in zip(row, gaps, numeric))
        lines.append("  ".join(cells).rstrip())
    return "\n".join(lines)


def _screen_width(text: str) -> int:
    if text.isascii():
        return len(text)
    visible = [char for char in text if unicodedata.category(char) not in ("Mn", "Cf")]
    return len(visible) + sum(unicodedata.east_asian_width(char) in "WF" for char in visible)
