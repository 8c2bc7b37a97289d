"""The files of the scoring program."""

from __future__ import annotations

from pathlib import Path

from lexscore.problems import LexscoreError
from lexscore.reading.archive import walk
from lexscore.reading.settings import read_settings

PACKAGE = Path(__file__).parent.parent
ENTRY_FILES = ("metadata", "evaluate.py")
COMMAND = "python3 $program/evaluate.py $input $output"


def package_files() -> dict[str, bytes]:
    files = {f"lexscore/{name}": data for name, data in _source_files(PACKAGE).items()}
    return {name: data for name, data in files.items() if not name.startswith("lexscore/entry/")}


def built_in() -> dict[str, bytes]:
    # A wheel has the entry files inside the package; a checkout has them beside it.
    home = PACKAGE / "entry" if (PACKAGE / "entry").is_dir() else PACKAGE.parent
    return dict(sorted({**_entry_files(home), **package_files()}.items()))


def from_folder(folder: Path) -> dict[str, bytes]:
    return dict(sorted({**_entry_files(folder), **_source_files(folder)}.items()))


def faults(files: dict[str, bytes]) -> list[str]:
    missing = [name for name in (*ENTRY_FILES, "lexscore/__init__.py") if name not in files]
    if missing:
        return [f"expected a folder that holds {', '.join(missing)}"]
    try:
        metadata = read_settings("metadata", files["metadata"])
    except LexscoreError as error:
        return [str(error).rstrip(".")]
    metadata.allow("command", "description")  # CodaLab takes any other key for a URL to download.
    metadata.choice("command", [COMMAND])
    return [str(problem).rstrip(".") for problem in metadata.problems]


def _entry_files(folder: Path) -> dict[str, bytes]:
    return {name: (folder / name).read_bytes() for name in ENTRY_FILES if (folder / name).is_file()}


def _source_files(folder: Path) -> dict[str, bytes]:
    paths = {path.relative_to(folder).as_posix(): path for path in walk(folder)}
    return {
        name: path.read_bytes()
        for name, path in paths.items()
        if not any(part.startswith((".", "__pycache__")) for part in name.split("/"))
    }
