"""`lexscore data`: official data, verified by checksum and installed whole or not at all."""

from __future__ import annotations

import hashlib
import http.client
import urllib.request
from pathlib import Path
from typing import Mapping, NamedTuple, Sequence

import yaml

from lexscore.kit.output import Outputs, dump_yaml, write_files
from lexscore_scorer.problems import LexscoreError, Problem
from lexscore_scorer.reading.archive import MAX_TOTAL_BYTES, File, unpack
from lexscore_scorer.reading.names import has_name

TIMEOUT_SECONDS = 30


class Release(NamedTuple):
    """The official data of a built-in task."""

    title: str
    url: str
    checksums: Mapping[str, Sequence[str]]


def release_of(task: str) -> Release:
    return Release(**yaml.safe_load((Path(__file__).parent / "releases" / f"{task}.yaml").read_bytes()))


def install(name: str, source: str | None, target: Path) -> str:
    """Returns what was done, in a sentence."""
    release = release_of(name)
    if target.is_dir() and any(target.iterdir()):
        _, problems = _verified(_collect(target, release), name, release)
        if not problems:
            return f"{target} holds {release.title} already."
    with Outputs() as outputs:
        draft = outputs.folder(target)
        source = source or release.url
        if not source:
            raise LexscoreError(
                f"{name} has no download address. Get {release.title} and name it with --from."
            )
        files, problems = _verified(_fetch(source, release), name, release)
        if problems:
            raise LexscoreError(*problems, "Nothing was installed.")
        write_files(draft, {**files, "phase.yaml": dump_yaml({"task": name})})
    return f"Installed {release.title} in {target}; checksums verified: {len(files)}."


def _fetch(source: str, release: Release) -> list[File]:
    if not source.startswith(("http://", "https://")):
        if not Path(source).exists():
            raise LexscoreError(f"{source}: no such file or folder.")
        return _collect(Path(source), release)
    try:
        with urllib.request.urlopen(source, timeout=TIMEOUT_SECONDS) as response:
            data = response.read(MAX_TOTAL_BYTES + 1)
    except (OSError, ValueError, http.client.HTTPException) as error:
        remedy = "Get the archive another way, and name it with --from."
        raise LexscoreError(Problem(source, f"the download failed ({error})", remedy=remedy)) from None
    name = "download.zip" if data.startswith(b"PK") else "download"
    return _collect(File(name, name, data), release)


def _collect(source: Path | File, release: Release) -> list[File]:
    return unpack(source, lambda path: any(_may_be(path, name, release) for name in release.checksums))


def _may_be(path: str, name: str, release: Release) -> bool:
    return len(release.checksums) == 1 or has_name(path, name)  # A lone table circulates under any name.


def _verified(files: list[File], task: str, release: Release) -> tuple[dict[str, bytes], list[Problem]]:
    found, problems = {}, []
    absent = []
    for name, checksums in release.checksums.items():
        named = [file for file in files if _may_be(file.path, name, release)]
        good = [file for file in named if hashlib.sha256(file.data).hexdigest() in checksums]
        if good:
            found[name] = good[0].data
        elif named:
            problems.append(Problem(named[0].name, f"its SHA-256 differs from that in {release.title}"))
        else:
            absent.append(name)
    if not found and not problems:
        return found, [Problem("", f"The source holds no data file of {task}, such as {absent[0]}")]
    return found, problems + [Problem(name, "not found in the source") for name in absent]
