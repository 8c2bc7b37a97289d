"""The files of the scoring program, and of the checker in a starting kit."""

from __future__ import annotations

from pathlib import Path

import lexscore_scorer
from lexscore_scorer.problems import LexscoreError, Problem
from lexscore_scorer.reading.archive import walk
from lexscore_scorer.reading.settings import read_settings

SCORER = Path(lexscore_scorer.__file__).parent
TOOLKIT = Path(__file__).parents[2]
ENTRY_FILES = ("metadata", "evaluate.py")
COMMAND = "python3 $program/evaluate.py $input $output"
_KIT_MAIN = b"""import sys

from lexscore.kit.commands import build_parser, exit_status

arguments = build_parser()[0].parse_args()
sys.exit(exit_status(lambda: arguments.command(arguments)))
"""


def checker_files() -> dict[str, bytes]:
    """What `python -m lexscore check` needs in an unpacked kit."""
    commands = _source_files(TOOLKIT / "kit", TOOLKIT.parent)
    return {"lexscore/__init__.py": b"", "lexscore/__main__.py": _KIT_MAIN, **commands, **_scorer_files()}


def built_in() -> dict[str, bytes]:
    # A wheel has the entry files inside the toolkit; a checkout has them beside the scorer.
    home = TOOLKIT / "entry" if (TOOLKIT / "entry").is_dir() else SCORER.parent
    return dict(sorted({**_entry_files(home), **_scorer_files()}.items()))


def from_folder(folder: Path) -> dict[str, bytes]:
    return dict(sorted({**_entry_files(folder), **_source_files(folder, folder)}.items()))


def faults(files: dict[str, bytes]) -> list[Problem]:
    missing = [name for name in ENTRY_FILES if name not in files]
    if missing:
        return [Problem("", f"expected a folder that holds {' and '.join(missing)}")]
    try:
        metadata = read_settings("metadata", files["metadata"])
    except LexscoreError as error:
        return error.details
    metadata.allow("command", "description")  # CodaLab takes any other key for a URL to download.
    metadata.choice("command", [COMMAND])
    return metadata.problems


def _scorer_files() -> dict[str, bytes]:
    return _source_files(SCORER, SCORER.parent)


def _entry_files(folder: Path) -> dict[str, bytes]:
    return {name: (folder / name).read_bytes() for name in ENTRY_FILES if (folder / name).is_file()}


def _source_files(folder: Path, root: Path) -> dict[str, bytes]:
    return {path.relative_to(root).as_posix(): path.read_bytes() for path in walk(folder)}
