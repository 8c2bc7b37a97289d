"""The platforms' entry point: python evaluate.py INPUT OUTPUT.

Reads INPUT/ref and INPUT/res, and nothing else: CodaLab keeps a copy of the gold beside them.
Exit status: 0 scored, 1 submission rejected, 2 bad usage or bad reference data.
"""

from __future__ import annotations

import html
import sys
from pathlib import Path

from lexscore.measuring import signature_of
from lexscore.output import write_file
from lexscore.problems import LexscoreError
from lexscore.reading.reference import read_reference
from lexscore.reading.run import read_run
from lexscore.reports.page import failure_page, result_page
from lexscore.reports.scores import scores_txt
from lexscore.scoring import score_run
from lexscore.stats.resampling import RESAMPLES


def evaluate(source: Path, output: Path) -> int:
    scores_file = output / "scores.txt"
    if scores_file.exists():
        scores_file.unlink()  # A platform would credit an earlier run's scores to this one.

    signature = ""
    try:
        reference = read_reference(source / "ref", need_gold=None)
        signature = signature_of(reference, RESAMPLES, "blind")
        run = read_run(source / "res", reference)
        result = score_run(reference, run, reference.feedback)
    except LexscoreError as error:
        write_page(output, failure_page(error, signature))
        # CodaLab puts stderr into its own page as HTML.
        print(html.escape(str(error), quote=False), file=sys.stderr)
        return error.exit_status

    scores = scores_txt(result)
    write_page(output, result_page(result))
    write_file(scores_file, scores)
    print(scores, end="")
    return 0


def write_page(output: Path, page: str) -> None:
    # Codabench takes the first; CodaLab takes the last that it finds, after its own empty file.
    write_file(output / "scores.html", page)
    write_file(output / "html" / "scores.html", page)


if __name__ == "__main__":
    if len(sys.argv) != 3 or not Path(sys.argv[1]).is_dir() or Path(sys.argv[2]).is_file():
        print("usage: evaluate.py INPUT OUTPUT, two folders; INPUT holds ref/ and res/", file=sys.stderr)
        sys.exit(2)
    sys.exit(evaluate(Path(sys.argv[1]), Path(sys.argv[2])))
