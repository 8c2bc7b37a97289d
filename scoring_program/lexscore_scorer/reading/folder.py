"""A reference folder: its task, its phase, and where its files are. No list or gold is read here."""

from __future__ import annotations

import re
from pathlib import Path

from ..own_metric import Code
from ..problems import BadReference, LexscoreError, refuse
from ..tasks import BUILT_IN, DEFAULT_TASK, Dataset, Subtask, Task, built_in_task, task_from
from .archive import read_file, walk
from .names import tail
from .settings import Section, read_settings

FEEDBACK = ("blind", "scores", "full")


class Folder:
    """Arguments outrank phase.yaml. With no source, there are only a task's names and counts.

    An own metric's file lies at its top, or in `code_home`. A `refusal` says why it may not run.
    """

    def __init__(
        self,
        source: Path | None,
        task: str | None = None,
        split: str | None = None,
        subtask: object = None,
        code_home: Path | None = None,
        refusal: str = "",
    ) -> None:
        if source and not source.exists():
            raise BadReference(f"{source.name}: no such reference folder.")
        self.source, self.code_home, self.refusal = source, code_home, refusal
        self.paths = [path for path in walk(source) if path.is_file()] if source else []
        self._names = [f"/{path.as_posix()}".lower() for path in self.paths]
        phase, own_task = self._read_settings()
        phase.allow("task", "split", "subtask", "feedback")
        self.task = _chosen_task(own_task, task, phase)
        self.feedback = phase.choice("feedback", FEEDBACK, "scores")
        self.split = phase.choice("split", self.task.splits, "")
        self.subtasks = self._subtasks(phase.content["subtask"] or 0 if "subtask" in phase.content else None)
        if not self.subtasks:
            phase.complain("subtask", f"expected a number from 1 to {len(self.task.subtasks)}")
        if phase.problems:
            raise BadReference(*phase.problems)
        self._override(split, subtask)

    def find(self, official: str) -> list[Path]:
        ending = f"/{tail(official, official).lower()}"
        return [path for path, name in zip(self.paths, self._names) if name.endswith(ending)]

    def gold_files(self, dataset: Dataset, split: str) -> list[Path]:
        named = self.find(dataset.gold_file(split))
        if named or len(self.task.datasets) > 1 or not self.source:
            return named
        # A task of one dataset also takes a lone table of any name.
        others = [path for path in self.paths if not re.search(r"(?i)\.(yaml|md|py)$|^readme", path.name)]
        others = [self.source] if self.source.is_file() else others
        is_lone = len(others) == 1 and not others[0].name.endswith((".data.txt", ".gold.txt"))
        return others if is_lone or self.source.is_file() else []

    def datasets(self, split: str) -> dict[str, Dataset]:
        return {d.code: d for subtask in self.subtasks for d in subtask.datasets if split in d.lines}

    def _read_settings(self) -> tuple[Section, Task | None]:
        """phase.yaml, and the organiser's own task.yaml if there is one."""
        try:
            phase = read_settings("phase.yaml", self._settings("phase", default=b"{}"))
            definition = self._settings("task", default=b"")
            return phase, task_from(read_settings("task.yaml", definition), self._code) if self.find(
                "task.yaml"
            ) else None
        except LexscoreError as error:
            raise BadReference(*error.details) from None

    def _code(self, name: str) -> Code:
        """Never from a folder further in, which might be a run."""
        path = (self.code_home or self.source or Path()) / name
        if not path.is_file() and self.code_home:
            refuse(
                name,
                "this scoring program lacks the task's own metric",
                "Use the one that `lexscore bundle` built.",
            )
        if not path.is_file():
            refuse(
                name, "the task's own metric is not here", "Name the folder that holds it beside task.yaml."
            )
        return Code(read_file(path), str(path), self.refusal)

    def _override(self, split: str | None, subtask: object) -> None:
        name, splits = self.task.name, self.task.splits
        self.split = split or self.split
        self.subtasks = self.subtasks if subtask is None else self._subtasks(subtask)
        if not self.subtasks:
            raise LexscoreError(f"{name} has no subtask {subtask}; it has {len(self.task.subtasks)}.")
        if split and split not in splits:
            raise LexscoreError(f"{name} has no split {split}; it has {', '.join(splits)}.")

    def _subtasks(self, wanted: object) -> list[Subtask]:
        return [s for s in self.task.subtasks if wanted in (None, s.name, s.number, str(s.number))]

    def _settings(self, stem: str, default: bytes) -> bytes:
        for path in self.paths:
            # Passing over a misnamed phase.yaml would unblind the phase.
            name = path.name.lower()
            near = re.match(rf"{stem}.*\.ya?ml(\.txt)?$|{stem}(\.txt)?$", name)
            sets_feedback = re.search(r"phase|\.ya?ml$", name) and b"feedback" in read_file(path)
            if (near or sets_feedback) and name not in ("phase.yaml", "task.yaml", "competition.yaml"):
                refuse(name, "misnamed", f"Name it {stem}.yaml, or remove it.")
        return read_copies(self.find(f"{stem}.yaml")) if self.find(f"{stem}.yaml") else default


def _chosen_task(stored: Task | None, wanted: str | None, phase: Section) -> Task:
    if stored and wanted and wanted != stored.name:
        raise LexscoreError(f"The reference data is for the task {stored.name}, not {wanted}.")
    named = phase.choice("task", [stored.name] if stored else BUILT_IN, "")
    return stored or built_in_task(wanted or named or DEFAULT_TASK)


def read_copies(paths: list[Path]) -> bytes:
    """A file that may stand in several subfolders."""
    contents = set(map(read_file, paths))
    if len(contents) > 1:
        refuse(paths[0].name, "different files have this name", "Keep one.")
    return b"".join(contents)
