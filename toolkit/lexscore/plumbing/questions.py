"""Where an input can be read in two ways that give different numbers, the user chooses."""

from __future__ import annotations

import shlex
from typing import NamedTuple, Sequence

from lexscore_scorer.problems import LexscoreError, Problem


class Choice(NamedTuple):
    meaning: str
    options: Sequence[object]  # What to add to the command.


class Question(LexscoreError):
    def __init__(
        self, found: Sequence[Problem | str], choices: Sequence[Choice], command: Sequence[str] = ()
    ) -> None:
        lines = []
        for meaning, options in choices:
            lines += [
                f"If {meaning}:",
                "  " + " ".join(shlex.quote(str(word)) for word in [*command, *options]),
            ]
        super().__init__(*found, *lines)
        self.found, self.choices = found, choices

    def for_command(self, arguments: Sequence[str]) -> Question:
        """With each choice as a whole command, ready to paste."""
        return Question(self.found, self.choices, ["lexscore", *arguments])
