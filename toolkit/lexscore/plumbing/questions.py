"""Where an input can be read in two ways that give different numbers, the user is asked."""

from __future__ import annotations

import re
from typing import NamedTuple, Sequence

from lexscore.kit.terminal import command_line
from lexscore_scorer.problems import LexscoreError, Problem


class Choice(NamedTuple):
    meaning: str
    options: Sequence[object]  # What to add to the command.


class Form(NamedTuple):
    """Options with capitals in place of their values, for answers that cannot be listed."""

    options: Sequence[str] = ()
    explanation: Sequence[str] = ()


NO_FORM = Form()


class Question(LexscoreError):
    def __init__(
        self,
        found: Sequence[Problem | str],
        choices: Sequence[Choice] = (),
        form: Form = NO_FORM,
        command: Sequence[str] = (),
    ) -> None:
        lines = []
        for meaning, options in choices:
            lines += [f"If {meaning}:", f"  {command_line(*command, *options)}"]
        if form.options:
            blanks = dict.fromkeys(re.findall(r"\b[A-Z]{3,}\b", " ".join(form.options)))
            filled_in = f"  {command_line(*command, *form.options)}"
            lines += [
                f"Try again with this, and fill in {' and '.join(blanks)}:",
                filled_in,
                *form.explanation,
            ]
        super().__init__(*found, *lines)
        self.found, self.choices, self.form = found, choices, form

    def for_command(self, arguments: Sequence[str]) -> Question:
        """With each answer as a whole command."""
        return Question(self.found, self.choices, self.form, ["lexscore", *arguments])


def together(questions: Sequence[Question]) -> Question:
    """Several questions as one, so that a single further attempt answers them all."""
    if len(questions) == 1:
        return questions[0]
    found: list[Problem | str] = []
    for question in questions:
        found += question.found
        found += [f"  If {meaning}, add: {command_line(*options)}" for meaning, options in question.choices]
    options = [word for question in questions for word in question.form.options]
    explanation = dict.fromkeys(line for question in questions for line in question.form.explanation)
    return Question(found, form=Form(options, list(explanation)))
