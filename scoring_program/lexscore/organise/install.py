"""`lexscore data`: official data, verified by checksum and installed whole or not at all."""

from __future__ import annotations

import hashlib
import http.client
import urllib.request
from pathlib import Path

from lexscore.output import new_folder, require_unused, write_files
from lexscore.problems import LexscoreError, Problem
from lexscore.reading.archive import MAX_TOTAL_BYTES, File, unpack
from lexscore.reading.names import has_name
from lexscore.reading.settings import dump_yaml
from lexscore.reading.task import built_in_task
from lexscore.tasks import Release, Task

TIMEOUT_SECONDS = 30


def install(name: str, source: str | None, target: Path) -> str:
    """Returns what was done, in a sentence."""
    task = built_in_task(name)
    release = task.release
    assert release is not None
    if target.is_dir() and any(target.iterdir()):
        _, problems = _verified(_collect(target, release), task, release)
        if not problems:
            return f"{target} holds {release.title} already."
    require_unused(target)

    source = source or release.url
    if not source:
        raise LexscoreError(f"{name} has no download address. Get {release.title} and name it with --from.")
    files, problems = _verified(_fetch(source, release), task, release)
    if problems:
        raise LexscoreError(*problems, "Nothing was installed.")
    with new_folder(target) as draft:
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


def _verified(files: list[File], task: Task, release: Release) -> tuple[dict[str, bytes], list[Problem]]:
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
        return found, [Problem("", f"The source holds no data file of {task.name}, such as {absent[0]}")]
    return found, problems + [Problem(name, "not found in the source") for name in absent]
