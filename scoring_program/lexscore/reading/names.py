"""Which file of a submission answers which dataset."""

from __future__ import annotations

import difflib
import re
from itertools import islice
from typing import Collection, Iterable, NamedTuple

from lexscore.problems import Problem, some
from lexscore.reading.archive import ZIP_AGAIN, File, other_archive
from lexscore.tasks import Dataset, Task

SAMPLE = "sample_submission.zip"
MAX_MISNAMED = 30
_FORGIVEN_PARTS = {"test", "trial", "sample"}
_TABLE_ENDINGS = {"txt", "text", "csv", "tsv", "xls", "xlsx", "out", "dat", "gz", "rtf", "docx"}
_FILLER_WORDS = _FORGIVEN_PARTS | _TABLE_ENDINGS | {"output", "outputs", "answer", "answers"}
_NOT_AN_ANSWER = re.compile(r"(readme|licen[cs]e).*|.*\.(data|gold)\.txt|.*\.(pdf|md|py|yaml|log)")


class Assignment(NamedTuple):
    files: dict[str, File]  # By dataset code.
    notes: list[str]
    problems: list[Problem]


def has_name(path: str, official: str) -> bool:
    """Whether a path ends in an official name, of which only the innermost folder counts."""
    return _tail(path, official) == _tail(official, official)


def dataset_named(path: str, task: Task) -> Dataset | None:
    """The dataset whose answer file this is, forgiving case, split names and a doubled .txt."""
    folder, _, base = path.lower().rpartition("/")
    first, *rest = re.sub(r"(\.txt)+", ".txt", base).split(".")
    plain = ".".join([first, *(part for part in rest if part not in _FORGIVEN_PARTS)])
    for dataset in task.datasets.values():
        if any(has_name(f"{folder}/{name}", dataset.answer_file.lower()) for name in (base, plain)):
            return dataset
    return None


def may_be_answer(path: str) -> bool:
    return not _NOT_AN_ANSWER.fullmatch(path.rpartition("/")[2].lower())


def assign(files: list[File], task: Task) -> Assignment:
    files, notes = _without_sample(files, task)
    candidates: dict[str, list[File]] = {}
    strays: list[File] = []
    for file in files:
        dataset = dataset_named(file.path, task)
        (candidates.setdefault(dataset.code, []) if dataset else strays).append(file)

    datasets = task.datasets
    possible = [file for file in strays if may_be_answer(file.path)]
    lone = len({file.data for file in possible}) == 1 and not other_archive(possible[0].data)
    if len(datasets) == 1 and not candidates and lone:
        candidates[next(iter(datasets))] = possible
        strays, possible = [file for file in strays if not may_be_answer(file.path)], []

    result = Assignment({}, notes, [])
    for code, dataset in datasets.items():
        if code in candidates:
            _choose(dataset, candidates[code], result)
    misnamed = filter(None, (_misnamed(file, task, answered=candidates) for file in possible))
    result.problems.extend(islice(misnamed, MAX_MISNAMED))
    if strays:
        result.notes.append(f"Not answer files, so not read: {some([file.name for file in strays])}.")
    return result


def nothing_found(files: list[File], task: Task, expected: Iterable[Dataset]) -> Problem:
    names = some([dataset.answer_file for dataset in expected], limit=15)
    for file in files:
        if other_archive(file.data):
            message = f"this is a {other_archive(file.data)} archive, expected a zip of {names}"
            return Problem(file.name, message, remedy=ZIP_AGAIN)
    found = some([file.name for file in files]) or "no files"
    return Problem("", f"expected at least one of {names}", found=found, remedy=f"The task is {task.name}.")


def _without_sample(files: list[File], task: Task) -> tuple[list[File], list[str]]:
    """The starting kit's sample must not outrank, or add to, the participant's own answers."""
    sample = {file.data for file in files if f"{SAMPLE}/" in file.path}
    own = [file for file in files if file.data not in sample]  # CodaLab also unpacks a copy.
    answers = (
        dataset_named(f.path, task) or (len(task.datasets) == 1 and may_be_answer(f.path)) for f in own
    )
    return (
        (own, [f"{SAMPLE} was not read, since there are other answers."])
        if sample and any(answers)
        else (files, [])
    )


def _choose(dataset: Dataset, files: list[File], result: Assignment) -> None:
    exact = [file for file in files if has_name(file.path, dataset.answer_file)]
    chosen, *others = exact or files
    rival = next((file for file in others if file.data != chosen.data), None)
    if rival:
        message = f"differs from {rival.name}, and both answer {dataset.code}"
        result.problems.append(Problem(chosen.name, message, remedy="Keep one of them."))
        return
    result.files[dataset.code] = chosen
    if not exact:
        result.notes.append(f"{chosen.name} was read as {dataset.answer_file}.")
    passed_over = [file.name for file in files if file.data != chosen.data]
    if passed_over:
        result.notes.append(f"{chosen.name} has the official name, so {some(passed_over)} was not read.")


def _misnamed(file: File, task: Task, answered: Collection[str]) -> Problem | None:
    nearest = _meant_for(file, task, answered)
    if not nearest:
        return None
    remedy = f"The nearest valid name is {nearest.answer_file}."
    if len(nearest.languages) == 2 and _words(_base(file))[:2] == list(nearest.languages[::-1]):
        remedy += " Its lines follow that dataset's own pair list."
    return Problem(file.name, "this is not an answer file's name", remedy=remedy)


def _meant_for(file: File, task: Task, answered: Collection[str]) -> Dataset | None:
    """The dataset that a misnamed file was probably written for."""
    base = _base(file)
    words = set(_words(base))
    datasets = list(task.datasets.values())
    own = {d.code: set(_words(d.answer_file.rpartition("/")[2])) - _FILLER_WORDS for d in datasets}

    def likeness(dataset: Dataset) -> tuple[bool, float]:
        tail = _tail(file.path.lower(), dataset.answer_file)
        official = _tail(dataset.answer_file.lower(), dataset.answer_file)
        same_words = own[dataset.code] == words - _FILLER_WORDS
        return same_words, difflib.SequenceMatcher(None, tail[-100:], official).ratio()

    if any(_has_shape(file.path.lower(), dataset) for dataset in datasets):
        return max(datasets, key=likeness)
    is_output = "output" in words and base.rpartition(".")[2] in _TABLE_ENDINGS
    named = [
        dataset
        for dataset in datasets
        if own[dataset.code] == words - _FILLER_WORDS or (is_output and own[dataset.code] <= words)
    ]
    best = max(named, key=lambda dataset: (len(own[dataset.code]), likeness(dataset)), default=None)
    return best if best and best.code not in answered else None


def _has_shape(path: str, dataset: Dataset) -> bool:
    """Whether the path is the official one but for the code: fr.output.txt, task1/french.txt."""
    folder, _, base = _tail(dataset.answer_file.lower(), dataset.answer_file).rpartition("/")
    ending = base.partition(".")[2]
    if folder:
        return path.endswith(ending) and path.split("/")[-2:-1] == [folder]
    return "." in ending and f".{ending}" in path.rpartition("/")[2]


def _tail(path: str, official: str) -> str:
    return "/".join(path.split("/")[-2 if "/" in official else -1 :])


def _base(file: File) -> str:
    return file.path.rpartition("/")[2].lower()


def _words(name: str) -> list[str]:
    return re.findall(r"[^\W_]+", name.lower())
