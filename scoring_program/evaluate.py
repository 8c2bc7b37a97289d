"""The platforms' entry point: python evaluate.py INPUT OUTPUT.

INPUT/res is the submission and INPUT/ref the reference data. Nothing else is read, since CodaLab
leaves more copies of the gold in INPUT. `feedback` in ref/phase.yaml says what is shown:
  blind    whether the run is valid; gold values are not read
  scores   also scores, intervals, hints and a hash of the gold (the default)
  full     also gold values, in plots and lists on the page
Exit status: 0 scored, 1 submission rejected, 2 bad usage or bad reference data.
"""

from __future__ import annotations

import gc
import html
import io
import os
import sys
import time
from contextlib import redirect_stderr, redirect_stdout
from pathlib import Path

os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # Its idle threads would take the cores from ours.

from lexscore_scorer.own_metric import PROGRAM_FOLDER
from lexscore_scorer.problems import BadReference, LexscoreError
from lexscore_scorer.reading.folder import Folder
from lexscore_scorer.reading.gold import read_reference
from lexscore_scorer.reading.public import read_public
from lexscore_scorer.reading.run import read_run, require_matched
from lexscore_scorer.reports.page import failure_page, result_page
from lexscore_scorer.result import RunResult
from lexscore_scorer.scoring import check_run, score_run

INTERVAL_SECONDS = 30  # Into scoring, after which a run does without intervals.


def judge(source: Path) -> RunResult:
    deadline = time.monotonic() + INTERVAL_SECONDS

    def watch_the_time(_: int) -> None:
        if time.monotonic() > deadline:
            raise TimeoutError

    # Code comes with the program alone, since a submission to CodaLab can name its own reference data.
    folder = Folder(source / "ref", code_home=Path(__file__).with_name(PROGRAM_FOLDER))
    if folder.feedback == "blind":
        public = read_public(folder)
        return check_run(public, require_matched(read_run(source / "res", public), public))
    reference = read_reference(folder)
    return score_run(reference, read_run(source / "res", reference.public), folder.feedback, watch_the_time)


def evaluate(source: Path, output: Path) -> int:
    (output / "html").mkdir(parents=True, exist_ok=True)
    if (output / "scores.txt").exists():
        (output / "scores.txt").unlink()  # A platform would credit an earlier run's scores to this one.
    try:
        # What an organiser's metric prints or warns of may hold gold, and participants read the logs.
        with redirect_stdout(io.StringIO()), redirect_stderr(io.StringIO()):
            result = judge(source)
    except LexscoreError as error:
        if isinstance(error, BadReference):
            error.details = [problem._replace(found="") for problem in error.details]
        write_page(output, failure_page(error))
        print(html.escape(str(error), quote=False), file=sys.stderr)  # CodaLab shows stderr as HTML.
        return error.exit_status
    (output / "scores.txt").write_bytes(result.scores_txt.encode())
    write_page(output, result_page(result))
    print(result.scores_txt, end="")
    return 0


def write_page(output: Path, page: str) -> None:
    # Codabench takes the first; CodaLab takes the last that it finds, after its own empty file.
    for name in ("scores.html", "html/scores.html"):
        (output / name).write_bytes(page.encode())


if __name__ == "__main__":
    if len(sys.argv) != 3 or not Path(sys.argv[1]).is_dir() or Path(sys.argv[2]).is_file():
        print("usage: evaluate.py INPUT OUTPUT, two folders; INPUT holds ref/ and res/", file=sys.stderr)
        sys.exit(2)
    gc.disable()  # Rows hold no cycles, and the process is short.
    status = evaluate(Path(sys.argv[1]), Path(sys.argv[2]))
    gc.freeze()  # Spares the search for them on exit.
    sys.exit(status)
