"""The commands `predict` and `compare`."""

from __future__ import annotations

from pathlib import Path
from typing import Any, Sequence

from lexscore.api import models as api
from lexscore.cli.common import Report, reference_path
from lexscore.kit.options import PathLike, Several, named, split_off, takes
from lexscore.kit.output import Outputs, run_zip
from lexscore.kit.terminal import tell
from lexscore.models.systems import path_of
from lexscore.plumbing.streams import holder
from lexscore_scorer.problems import LexscoreError


@takes(api.compare, Report)
def compare(*, on: Several, **options: Any) -> None:
    """
    Examples:
        lexscore compare glove.txt hf:sentence-transformers/all-MiniLM-L6-v2 --on SimLex-999.txt semeval2017
        lexscore compare a=a.npy judge=scores:judge.tsv --on SimLex-999.txt --by POS --out results
        lexscore compare hf:google-bert/bert-base-uncased --layer 6 --layer 12 --on dwug_en
    """
    from lexscore.models.compare import ModelComparison

    report = split_off(Report, options)
    with Outputs(*_files([*options["models"], *on])) as outputs:
        report.claim(outputs, ModelComparison.FILES)
        result = api.compare(on=on, **options)
        report.show(outputs, result, result.notes)
    report.tell_where()
    if result.failures:
        raise LexscoreError(*"\n".join(result.failures.values()).split("\n"))


@takes(api.predict)
def predict(vectors: Several, *, out: PathLike, **options: Any) -> None:
    """
    Args:
        out: The run to write, as a zip.

    Examples:
        lexscore predict numberbatch.txt.gz --out run.zip
        lexscore predict en=wiki.en.vec de=wiki.de.vec --out run.zip
        lexscore predict hf:all-MiniLM-L6-v2 --texts sentence1 sentence2 --spans span1 span2 --out run.zip
    """
    by_language = dict(named(vectors))
    if len(by_language) < len(vectors) or ("" in by_language and len(by_language) > 1):
        raise LexscoreError("Give one model, or one file for each language, as in en=wiki.en.vec.")
    with Outputs(*_files(vectors), reference_path(options)) as outputs:
        outputs.named(Path(out), ".zip")
        prediction = api.predict(by_language.get("", by_language), **options)
        outputs.write(Path(out), run_zip(prediction.run, prediction.public))
    print(prediction.as_text("table"), end="", flush=True)
    tell([*prediction.notes, f"Wrote {out}."])


def _files(given: Sequence[str]) -> list[Path]:
    return [holder(path_of(text)) for _, text in named(given)]
