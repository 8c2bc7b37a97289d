"""The commands of a starting kit, `check` and `score`. They need only the scorer, numpy and PyYAML."""

from __future__ import annotations

import argparse
import io
import os
import sys
from functools import partial
from pathlib import Path
from typing import Any, Callable, Sequence

from lexscore.kit.locating import Where, open_plain_folder
from lexscore.kit.options import PathLike, add_command, takes
from lexscore.kit.output import Outputs, run_zip
from lexscore.kit.terminal import as_terminal, summary, tell
from lexscore_scorer import VERSION
from lexscore_scorer.problems import LexscoreError, Rejected
from lexscore_scorer.reading.folder import Folder
from lexscore_scorer.reading.gold import read_reference
from lexscore_scorer.reading.names import dataset_named
from lexscore_scorer.reading.public import Public, read_public
from lexscore_scorer.reading.run import Run, read_run
from lexscore_scorer.reports.page import failure_page, hint_lines, result_page
from lexscore_scorer.result import RunResult
from lexscore_scorer.scoring import check_run, score_run


@takes(Where)
def check(run: PathLike, *, pack: PathLike | None = None, dataset: str | None = None, **where: Any) -> None:
    """Validate a run without gold.

    Args:
        run: A zip, a folder or one answer file.
        pack: Write a clean zip to upload.
        dataset: The dataset that a file of any name answers.

    Examples:
        lexscore check run.zip
        lexscore check answers/ --pack upload.zip
    """
    check_in(open_plain_folder(Where(**where), optional=True), Path(run), pack, dataset)


def check_in(folder: Folder, source: Path, pack: Any, dataset: str | None) -> None:
    with Outputs(source, folder.source) as outputs:
        outputs.named(pack, ".zip")
        public = read_public(folder)
        run = read_run_with_advice(source, public, dataset)
        result = check_run(public, run)
        unmatched = ", ".join(code for code, answer in run.answers.items() if answer.unmatched)
        notes = [*result.notes, *hint_lines(result)]
        if unmatched:
            notes.append(
                f"{unmatched}: rows keyed by words need the task's {public.task.unit}s. "
                "Name its data with --ref."
            )
        if unmatched and pack:
            raise LexscoreError(notes[-1])
        if pack:
            outputs.write(
                pack, run_zip({code: answer.values for code, answer in run.answers.items()}, public)
            )
    tell(notes)
    print(
        as_terminal(["Names and counts are valid." if unmatched else "The run is valid.", *summary(result)]),
        end="",
    )
    if pack:
        tell([f"Wrote {pack}."])


@takes(check, without=["pack"])
def score(run: PathLike, *, html: PathLike | None = None, dataset: str | None = None, **where: Any) -> None:
    """Score a run, with confidence intervals.

    Args:
        html: Write the detail page, which shows gold.

    Examples:
        lexscore score run.zip --html run.html
        lexscore score model.txt --dataset en
    """
    folder = open_plain_folder(Where(**where))

    def scored() -> RunResult:
        reference = read_reference(require_gold(folder))
        return score_run(reference, read_run_with_advice(Path(run), reference.public, dataset), "full")

    show_score(scored, lambda result: as_terminal(summary(result)), html, [Path(run), folder.source])


def show_score(
    scored: Callable[[], Any], as_text: Callable[[Any], str], html: Any, inputs: Sequence[Path | None]
) -> None:
    with Outputs(*inputs) as outputs:
        outputs.named(html, ".html", ".htm")
        try:
            result = scored()
        except Rejected as error:
            if html:  # An earlier run's page must not pass for this one's.
                outputs.write(html, failure_page(error))
                outputs.commit()
            raise
        print(as_text(result), end="", flush=True)
        tell([*result.notes, *hint_lines(result)])
        if html:
            outputs.write(html, result_page(result))


def require_gold(folder: Folder) -> Folder:
    datasets = folder.task.datasets.values()
    if folder.find("phase.yaml") and not any(
        folder.gold_files(d, split) for d in datasets for split in d.lines
    ):
        raise LexscoreError("This phase's data has no gold, so it cannot score a run. Use check instead.")
    return folder


def read_run_with_advice(source: Path, public: Public, dataset: str | None) -> Run:
    try:
        return read_run(source, public, dataset)
    except Rejected as error:
        raise type(error)(*error.details, *dataset_advice([source], public, dataset)) from None


def dataset_advice(runs: Sequence[Path], public: Public, dataset: str | None) -> list[str]:
    """For single files whose names tell no dataset."""
    lone = [path for path in runs if path.is_file() and path.suffix.lower() != ".zip"]
    if (
        dataset
        or len(public.task.datasets) == 1
        or all(dataset_named(p.resolve().as_posix(), public.task) for p in lone)
    ):
        return []
    return [
        f"Or say which dataset a file of any name answers, as in: --dataset {next(iter(public.datasets))}"
    ]


def build_parser(*functions: Callable[..., None]) -> tuple[argparse.ArgumentParser, Any]:
    """The parser, and its commands."""
    about = "Score, check and rank submissions to lexical semantics shared tasks."
    ending = (
        "Each command has --help. Exit status: 0 done, 1 submission rejected, 2 bad usage or reference data."
    )
    parser = argparse.ArgumentParser("lexscore", description=about, epilog=ending)
    parser.add_argument("--version", action="version", version=f"lexscore {VERSION}")
    commands = parser.add_subparsers(title="commands", metavar="COMMAND", required=True)
    for function in functions:
        add_command(commands, function)
    return parser, commands


def main() -> int:
    options = vars(build_parser(check, score)[0].parse_args())
    return exit_status(partial(options.pop("command"), **options))


def exit_status(command: Callable[[], None]) -> int:
    """Runs the command, and turns every expected failure into a message."""
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8", errors="backslashreplace")  # Not Windows' code page.
    try:
        command()
        sys.stdout.flush()
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())  # Python flushes again on exit.
        return 141
    except (LexscoreError, OSError, KeyboardInterrupt) as error:
        stopped = isinstance(error, KeyboardInterrupt)
        text = (
            f"{error.filename}: {error.strerror}."
            if isinstance(error, OSError) and error.filename
            else str(error)
        )
        tell([*("Interrupted." if stopped else text).split("\n"), *getattr(error, "__notes__", [])])
        return 130 if stopped else getattr(error, "exit_status", 2)
    return 0
