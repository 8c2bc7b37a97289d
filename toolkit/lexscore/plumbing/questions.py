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
    """It names Python's keywords, unless it is given the `command` to add options to."""

    def __init__(
        self,
        found: Sequence[Problem | str | Choice],
        choices: Sequence[Choice] = (),
        form: Form = NO_FORM,
        command: Sequence[str] = (),
    ) -> None:
        def written(*options: object) -> str:
            return command_line(*options) if command else _as_keywords(list(map(str, options)))

        lines = [
            f"  If {line.meaning}, add: {written(*line.options)}" if isinstance(line, Choice) else line
            for line in found
        ]
        for meaning, options in choices:
            lines += [f"If {meaning}:", f"  {written(*command, *options)}"]
        if form.options:
            blanks = " and ".join(dict.fromkeys(re.findall(r"\b[A-Z]{3,}\b", " ".join(form.options))))
            lines += [
                f"Try again with this, and fill in {blanks}:",
                f"  {written(*command, *form.options)}",
                *form.explanation,
            ]
        super().__init__(*lines)
        self.found, self.choices, self.form = found, choices, form

    def for_command(self, arguments: Sequence[str]) -> Question:
        """With each answer as a whole command."""
        return Question(self.found, self.choices, self.form, ["lexscore", *arguments])


def _as_keywords(options: Sequence[str]) -> str:
    uses: dict[str, list[list[object]]] = {}
    values: list[object] = []
    for word in options:
        if word.startswith("--"):
            values = []
            uses.setdefault(word[2:].replace("-", "_"), []).append(values)
        else:
            values.append(int(word) if re.fullmatch(r"-?[1-9]\d*|0", word) else word)

    def value(given: list[list[object]]) -> object:
        if len(given) > 1:
            return given
        return given[0] if len(given[0]) > 1 else next(iter(given[0]), True)

    return ", ".join(f"{name}={value(given)!r}" for name, given in uses.items())


def together(questions: Sequence[Question]) -> Question:
    """Several questions as one, so that a single further attempt answers them all."""
    if len(questions) == 1:
        return questions[0]
    found: list[Problem | str | Choice] = []
    for question in questions:
        found += [*question.found, *question.choices]
    options = [word for question in questions for word in question.form.options]
    explanation = dict.fromkeys(line for question in questions for line in question.form.explanation)
    return Question(found, form=Form(options, list(explanation)))
