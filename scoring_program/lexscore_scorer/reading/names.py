"""Which file of a submission answers which dataset."""

from __future__ import annotations

import difflib
import re
from itertools import islice
from typing import Collection, Iterator, NamedTuple

from ..problems import Problem, some
from ..tasks import Dataset, Task
from .archive import File, other_archive

SAMPLE = "sample_submission.zip"
MAX_MISNAMED = 30
_NOT_AN_ANSWER = r"(readme|licen[cs]e)(?!.*zip$).*|.*\.(data|gold)\.txt|.*\.(pdf|md|py|ipynb|yaml|log|html)"
_FILLER_WORDS = r"test|trial|sample|(output|answer)s?|te?xt|[ct]sv|xlsx?|out|dat|gz|rtf|docx|copy|\d"


class Assignment(NamedTuple):
    files: dict[str, File]  # By dataset code.
    notes: list[str]
    problems: list[Problem]


def tail(path: str, official: str) -> str:
    """As much of a path as an official name has: of its folders, only the innermost counts."""
    return "/".join(path.split("/")[-2 if "/" in official else -1 :])


def has_name(path: str, official: str) -> bool:
    return tail(path, official) == tail(official, official)


def dataset_named(path: str, task: Task) -> Dataset | None:
    """The dataset whose answer file this is, forgiving case, split names and a doubled .txt."""
    names = (path.lower(), re.sub(r"\.(test|trial|sample)(?=\.)|\.txt(?=\.txt)", "", path.lower()))
    named = (d for name in names for d in task.datasets.values() if has_name(name, d.answer_file.lower()))
    return next(named, None)


def may_be_answer(path: str) -> bool:
    return not re.fullmatch(_NOT_AN_ANSWER, tail(path, "").lower())


def assign(files: list[File], task: Task, codes: Collection[str], lone: str) -> Assignment:
    """The answers to `codes`. A single file of any name answers the dataset `lone`, if one is given."""
    result = Assignment({}, [], [])
    answers = _without_sample(files, task, lone)
    if len(answers) < len(files):
        result.notes.append(f"{SAMPLE} was not read, since there are other answers.")
    by_code = _by_dataset(answers, task, lone)
    strays = by_code.pop("", [])
    for code in (code for code in codes if code in by_code):
        _choose(task.datasets[code], by_code[code], result)
    result.problems.extend(islice(_near_misses(strays, task, codes, answered=by_code), MAX_MISNAMED))

    elsewhere = [alike[0].name for code, alike in by_code.items() if code not in codes]
    if strays:
        result.notes.append(f"Not answer files, so not read: {some([file.name for file in strays])}.")
    if elsewhere:
        result.notes.append(f"Not among the datasets evaluated here, so not scored: {some(elsewhere, 15)}.")
    return result


def _without_sample(files: list[File], task: Task, lone: str) -> list[File]:
    """Participants zip the whole starting kit. Its sample counts only if there is no other answer."""
    sample = {file.data for file in files if f"{SAMPLE}/" in file.path}
    others = [file for file in files if file.data not in sample]  # CodaLab also unpacks a copy.
    answers = (dataset_named(file.path, task) or (lone and may_be_answer(file.path)) for file in others)
    return others if sample and any(answers) else files


def _by_dataset(files: list[File], task: Task, lone: str) -> dict[str, list[File]]:
    """Files that answer no dataset stand under the empty code."""
    is_lone = lone and len({file.data for file in filter(_may_hold_answers, files)}) == 1
    by_code: dict[str, list[File]] = {}
    for file in files:
        dataset = (
            task.datasets[lone] if is_lone and _may_hold_answers(file) else dataset_named(file.path, task)
        )
        by_code.setdefault(dataset.code if dataset else "", []).append(file)
    return by_code


def _may_hold_answers(file: File) -> bool:
    return may_be_answer(file.path) and not other_archive(file.data)


def _near_misses(
    strays: list[File], task: Task, codes: Collection[str], answered: Collection[str]
) -> Iterator[Problem]:
    for file in filter(_may_hold_answers, strays):
        meant = _meant_for(file.path.lower(), task, answered)
        if meant and meant.code in codes:
            remedy = f"The nearest valid name is {meant.answer_file}. Rename it if it answers that list."
            yield Problem(file.name, "this is not an answer file's name", remedy=remedy)


def _choose(dataset: Dataset, files: list[File], result: Assignment) -> None:
    exact = [file for file in files if has_name(file.path, dataset.answer_file)]
    chosen = (exact or files)[0]
    differing = [file for file in files if file.data != chosen.data]
    rivals = some([file.name for file in differing if file in exact or not exact])
    if rivals:
        message = f"differs from {rivals}, and both answer {dataset.code}"
        result.problems.append(Problem(chosen.name, message, remedy="Keep one of them."))
        return
    result.files[dataset.code] = chosen
    if not exact:
        result.notes.append(f"{chosen.name} was read as {dataset.answer_file}.")
    if differing:
        others = some([file.name for file in differing])
        result.notes.append(f"{chosen.name} has the official name, so {others} was not read.")


def _meant_for(path: str, task: Task, answered: Collection[str]) -> Dataset | None:
    """The nearest dataset, for a name that is official but for its code, or that names an unanswered one."""

    def likeness(dataset: Dataset) -> tuple[bool, float]:
        official = dataset.answer_file.lower()
        ratio = difflib.SequenceMatcher(None, tail(path, official)[-100:], tail(official, official)).ratio()
        return _words(official) == _words(path), ratio

    datasets, words = task.datasets.values(), _words(path)
    if any(_has_shape(path, dataset.answer_file.lower()) for dataset in datasets):
        return max(datasets, key=likeness)
    named = [dataset for dataset in datasets if _words(dataset.answer_file) <= words]
    if "output" not in tail(path, ""):  # en.txt is meant as an answer, and en.notes.txt is not.
        named = [dataset for dataset in named if _words(dataset.answer_file) == words]
    best = max(named, key=lambda d: (len(_words(d.answer_file)), likeness(d)), default=None)
    return best if best and best.code not in answered else None


def _has_shape(path: str, official: str) -> bool:
    """As fr.output.txt and task1/french.txt have. An ending like .txt alone says nothing."""
    folder, _, base = tail(official, official).rpartition("/")
    ending = "." + base.partition(".")[2]
    return path.endswith(ending) and (path.split("/")[-2:-1] == [folder] if folder else ending.count(".") > 1)


def _words(path: str) -> set[str]:
    words = re.findall(r"[^\W_]+", tail(path, "").lower())
    return {word for word in words if not re.fullmatch(_FILLER_WORDS, word)}
