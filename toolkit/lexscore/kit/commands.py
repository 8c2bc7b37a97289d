"""The commands of a starting kit, `check` and `score`. They need only the scorer, numpy and PyYAML."""

from __future__ import annotations

import argparse
import io
import os
import sys
from dataclasses import replace
from pathlib import Path
from typing import Any, Callable, Sequence

from lexscore.kit.locating import locate, open_folder
from lexscore.kit.output import Outputs
from lexscore.kit.packing import run_zip
from lexscore.kit.terminal import as_terminal, summary, tell
from lexscore_scorer import VERSION
from lexscore_scorer.problems import LexscoreError, Rejected
from lexscore_scorer.reading.folder import Folder
from lexscore_scorer.reading.gold import read_reference
from lexscore_scorer.reading.names import dataset_named
from lexscore_scorer.reading.public import Public, read_public
from lexscore_scorer.reading.run import Run, read_run
from lexscore_scorer.reports.page import failure_page, hint_lines, result_page
from lexscore_scorer.scoring import check_run, score_run

Arguments = argparse.Namespace
Parser = argparse.ArgumentParser


def check(arguments: Arguments) -> None:
    """Validate a run without gold."""
    with Outputs(arguments.run, reference_path(arguments)) as outputs:
        outputs.named(arguments.pack, ".zip")
        public = read_public(folder_of(arguments, optional=True))
        run = _read(arguments, public)
        result = check_run(public, run)
        unmatched = ", ".join(code for code, answer in run.answers.items() if answer.unmatched)
        need = (
            f"{unmatched}: rows keyed by words need the task's {public.task.unit}s. Name its data with --ref."
        )
        if unmatched and arguments.pack:
            raise LexscoreError(need)
        if arguments.pack:
            outputs.write(
                arguments.pack, run_zip({code: a.values for code, a in run.answers.items()}, public)
            )
    tell([*result.notes, *hint_lines(result), *([need] if unmatched else [])])
    print(
        as_terminal(["Names and counts are valid." if unmatched else "The run is valid.", *summary(result)]),
        end="",
    )
    tell([f"Wrote {arguments.pack}."] if arguments.pack else [])


def score(arguments: Arguments) -> None:
    """Score a run, with confidence intervals."""
    with Outputs(arguments.run, reference_path(arguments)) as outputs:
        outputs.named(arguments.html, ".html", ".htm")
        folder = folder_of(arguments)
        if folder.find("phase.yaml") and not any(
            folder.gold_files(d, s) for d in folder.task.datasets.values() for s in d.lines
        ):
            raise LexscoreError("This phase's data has no gold, so it cannot score a run. Use check instead.")
        reference, notes = arguments.read_gold(folder, arguments)
        try:
            result = score_run(reference, _read(arguments, reference.public), "full")
        except Rejected as error:
            if arguments.html:  # An earlier run's page must not pass for this one's.
                outputs.write(arguments.html, failure_page(error))
                outputs.commit()
            raise
        result = replace(result, caveats=(*notes, *result.caveats))
        print(arguments.render(result, arguments), end="", flush=True)
        tell([*result.notes, *hint_lines(result)])
        if arguments.html:
            outputs.write(arguments.html, result_page(result))


def _read(arguments: Arguments, public: Public) -> Run:
    try:
        return read_run(arguments.run, public, arguments.dataset)
    except Rejected as error:
        raise Rejected(*error.details, *dataset_advice([arguments.run], public, arguments.dataset)) from None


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


def build_parser() -> tuple[Parser, Any]:
    """The parser, and its commands."""
    about = "Score, check and rank submissions to lexical semantics shared tasks."
    ending = (
        "Each command has --help. Exit status: 0 done, 1 submission rejected, 2 bad usage or reference data."
    )
    parser = Parser("lexscore", description=about, epilog=ending)
    parser.add_argument("--version", action="version", version=f"lexscore {VERSION}")
    # The toolkit replaces these with ones that know competitions and their live parts.
    parser.set_defaults(locate=locate, open_folder=open_folder)
    parser.set_defaults(read_gold=lambda folder, _: (read_reference(folder), []))
    commands = parser.add_subparsers(title="commands", metavar="COMMAND", required=True)
    checks = add_command(commands, check, "check run.zip", "check answers/ --pack upload.zip")
    checks.add_argument("--pack", metavar="OUT.zip", type=Path, help="write a clean zip to upload")
    scores = add_command(commands, score, "score run.zip --html run.html", "score model.txt --dataset en")
    scores.add_argument("--html", metavar="FILE", type=Path, help="write the detail page, which shows gold")
    scores.set_defaults(render=lambda result, _: as_terminal(summary(result)))
    for command in (checks, scores):
        command.add_argument("run", metavar="RUN", type=Path, help="a zip, a folder or one answer file")
        command.add_argument("--dataset", metavar="CODE", help="the dataset that a file of any name answers")
        add_reference(command)
    return parser, commands


def add_command(commands: Any, run: Callable[[Arguments], None], *examples: str) -> Parser:
    """The function gives the command its name, and its docstring the help."""
    lines = [line.strip() for line in (run.__doc__ or "").split("\n")]
    parser: Parser = commands.add_parser(run.__name__, help=lines[0], description="\n".join(lines))
    parser.epilog = "examples:\n" + "\n".join(f"  lexscore {example}" for example in examples)
    parser.formatter_class = argparse.RawDescriptionHelpFormatter
    parser.set_defaults(command=run)
    return parser


def add_reference(parser: Parser) -> None:
    group = parser.add_argument_group("reference data")
    group.add_argument(
        "--ref",
        metavar="DIR",
        help="its folder, or a competition's (default: the kit's, or the installed task)",
    )
    group.add_argument("--task", help="a built-in task (default: the folder's own, or semeval2017)")
    group.add_argument("--split", help="test, dev or trial (default: test, if it is there)")
    group.add_argument("--subtask", metavar="N", help="only this subtask")


def folder_of(arguments: Arguments, optional: bool = False) -> Folder:
    if arguments.ref and not Path(arguments.ref).exists():
        raise LexscoreError(f"{arguments.ref}: no such reference folder. In a starting kit, leave out --ref.")
    return arguments.open_folder(arguments.ref, arguments.task, arguments.split, arguments.subtask, optional)


def reference_path(arguments: Arguments) -> Path | None:
    return arguments.locate(arguments.ref, arguments.task)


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
