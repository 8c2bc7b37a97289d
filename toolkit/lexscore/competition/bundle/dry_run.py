"""A rehearsal of a built bundle: its own zips, laid out, run and read as its platform would."""

from __future__ import annotations

import io
import math
import subprocess
import sys
import tempfile
import zipfile
from pathlib import Path
from typing import Any, NamedTuple

import yaml

from lexscore.kit.output import write_files
from lexscore_scorer.reading.names import SAMPLE

TIME_LIMIT_SECONDS = 600  # Codabench's default.


class Outcome(NamedTuple):
    status: int
    stderr: str
    scores: dict[str, float]  # As the platform parses them.
    page: str  # As the platform picks it.


class Rehearsal:
    def __init__(self, bundle: bytes, platform: str) -> None:
        self.platform = platform
        self.files = _members(bundle)
        content = yaml.safe_load(self.files[next(name for name in self.files if ".yaml" in name)])
        self.phases: list[dict[str, Any]]
        if platform == "codabench":
            tasks = {task["index"]: task for task in content["tasks"]}
            self.phases = [{**tasks[phase["tasks"][0]], **phase} for phase in content["phases"]]
            self.columns = [column["key"] for column in content["leaderboards"][0]["columns"]]
        else:
            self.phases = list(content["phases"].values())
            self.columns = list(content["leaderboard"]["columns"])

    def submit(self, phase: int, submission: bytes | None = None, reference: bytes | None = None) -> Outcome:
        """Run a zip, by default the sample from that phase's starting kit."""
        program, bundled, kit = (
            self.files[self.phases[phase][key]]
            for key in ("scoring_program", "reference_data", "starting_kit")
        )
        submission, reference = submission or _members(kit)[SAMPLE], reference or bundled
        with tempfile.TemporaryDirectory() as temporary:
            root = Path(temporary)
            for folder, data in (("program", program), ("input/ref", reference), ("input/res", submission)):
                zipfile.ZipFile(io.BytesIO(data)).extractall(root / folder)
            (root / "output").mkdir()
            self._add_clutter(root, reference)

            command = yaml.safe_load((root / "program" / "metadata").read_bytes())["command"].split()
            for folder in ("program", "input", "output"):
                command = [word.replace(f"${folder}", str(root / folder)) for word in command]
            done = subprocess.run(
                [sys.executable, *command[1:]],
                cwd=root / "program" if self.platform == "codabench" else root,
                capture_output=True,
                timeout=TIME_LIMIT_SECONDS,
            )
            stderr = done.stderr.decode(errors="replace")
            return Outcome(
                done.returncode, stderr, self._scores(root / "output"), self._page(root / "output")
            )

    def _add_clutter(self, root: Path, reference: bytes) -> None:
        write_files(root, {"input/res/metadata": b"exitCode: 0\n"})
        if self.platform == "codalab":
            write_files(root, {"input/tmp_ref.zip": reference, "input/metadata": b"ref: tmp_ref.zip\n"})
            write_files(root, {"output/detailed_results.html": b""})
            for inner in list((root / "input" / "res").glob("*.zip")):
                zipfile.ZipFile(io.BytesIO(inner.read_bytes())).extractall(inner.with_suffix(""))

    def _scores(self, output: Path) -> dict[str, float]:
        """Empty wherever the platform would fail the run or lose a score."""
        if not (output / "scores.txt").exists() or {"metadata", "scores.json"} & {
            p.name for p in output.iterdir()
        }:
            return {}
        text = (output / "scores.txt").read_text()
        lines = [line for line in text.split("\n") if line]
        try:
            if self.platform == "codabench":
                scores = {key: value + 0.0 for key, value in dict(yaml.safe_load(text)).items()}
            else:
                scores = {key.strip(): float(value) for key, value in (line.split(":") for line in lines)}
        except (ValueError, TypeError, yaml.YAMLError):
            return {}
        return scores if len(scores) == len(lines) and all(map(math.isfinite, scores.values())) else {}

    def _page(self, output: Path) -> str:
        # CodaLab uploads every page that it meets, folders last, and the last one stays.
        pages = sorted(output.glob("*.html" if self.platform == "codabench" else "*/*.html"))
        return pages[0].read_text(encoding="utf-8") if pages else ""


def _members(data: bytes) -> dict[str, bytes]:
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        return {name: archive.read(name) for name in archive.namelist()}
