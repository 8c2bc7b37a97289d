"""Writing a result's files to a folder, for the commands' --out and for `.save` in Python."""

from __future__ import annotations

from pathlib import Path
from typing import Mapping, Sequence

from lexscore.kit.output import Outputs


def claim_folder(outputs: Outputs, folder: Path, names: Sequence[str]) -> None:
    """Before the work. Any of these files that an earlier result wrote, and this one does not, is removed."""
    outputs.unnamed(*(folder / name for name in names), *outputs.recorded(folder, "*.pdf"))


def write_folder(outputs: Outputs, folder: Path, files: Mapping[str, str | bytes]) -> None:
    outputs.unnamed(*(folder / name for name in files if folder / name not in outputs.claimed))
    for name, content in files.items():
        outputs.write(folder / name, content)


def save(folder: Path, names: Sequence[str], files: Mapping[str, str | bytes]) -> Path:
    with Outputs() as outputs:
        claim_folder(outputs, folder, names)
        write_folder(outputs, folder, files)
    return folder
