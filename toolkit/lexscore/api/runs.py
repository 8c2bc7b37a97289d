"""`score` and `rank`."""

from __future__ import annotations

import os
from datetime import datetime
from pathlib import Path
from typing import TYPE_CHECKING, Any, Mapping

from lexscore.competition.locating import open_folder, open_gold, part_to_score
from lexscore.competition.opening import parse_date
from lexscore.competition.stored import Parts, read_parts
from lexscore.kit.commands import read_run_with_advice, require_gold
from lexscore.kit.locating import Where, as_path
from lexscore.kit.options import PathLike, Repeated, Several, listed, takes
from lexscore.kit.terminal import summary
from lexscore.plumbing import progress
from lexscore.reports.shown import Shown
from lexscore.tables.answers import load_run
from lexscore_scorer.bootstrap import RESAMPLES
from lexscore_scorer.problems import LexscoreError, quote
from lexscore_scorer.reading.folder import Folder
from lexscore_scorer.reports.html import Table
from lexscore_scorer.result import RunResult
from lexscore_scorer.scoring import score_run

if TYPE_CHECKING:
    from typing import Literal

    from lexscore.ranking import RankingGold
    from lexscore.ranking.rankings import Rankings


class Result(Shown, RunResult):
    """The scorer's result, with what a notebook and pandas need."""

    def rows(self) -> list[dict[str, Any]]:
        """One for each dataset and each global score."""
        rows = []
        for number, part in self.subtasks.items():
            entries = [(entry.dataset.code, entry.score, entry.statistics) for entry in part.entered]
            for code, score, statistics in [*entries, ("global", part.global_score, {})]:
                if score:
                    interval = dict(zip(("score", "low", "high"), score))
                    rows.append({"subtask": number, "dataset": code, **interval, **statistics})
        return rows

    def blocks(self) -> list[Table | str]:
        return summary(self)

    def gist(self) -> list[str]:
        overall = [(part.subtask.global_key, part.global_score) for part in self.subtasks.values()]
        scores = [*overall, *((code, entry.score) for code, entry in self.datasets.items())]
        return [f"{key} {score.value:.6f}" for key, score in scores if score]

    def content(self) -> dict[str, object]:
        subtasks = {
            part.subtask.name: {
                "global": part.global_score and part.global_score._asdict(),
                "counted": part.counted,
                "not_entered": [dataset.code for dataset in part.not_entered],
            }
            for part in self.subtasks.values()
        }
        datasets = {
            code: {
                "score": e.score and e.score._asdict(),
                **e.statistics,
                "beside": e.beside,
                "hints": e.hints,
            }
            for code, e in self.datasets.items()
        }
        return {
            "signature": self.signature,
            "scores": self.scores,
            "subtasks": subtasks,
            "datasets": datasets,
            "notes": [*self.notes, *self.caveats],
        }


@takes(Where)
def score(
    run: Any,
    ref: PathLike | None = None,
    *,
    dataset: str | None = None,
    part: Literal["final", "live", "all"] | None = None,
    **where: Any,
) -> Result:
    """Score one run, with 95% intervals.

    Args:
        run: A zip, a folder or one answer file. In Python, also a mapping of dataset codes to answers: a list
            or array in the order of the public list, or a mapping, Series or DataFrame by item.
        dataset: The dataset that a file of any name answers.
        part: Of a live competition's items. By default final.

    Returns:
        A result with `scores` as in scores.txt, `datasets` and `subtasks` with their intervals, a
        `signature`, `rows()` for pandas, `to_latex()` and `to_markdown()`.

    Raises:
        Rejected: For a fault in the run. Its `problems` lists them.
        BadReference: For a fault in the reference data.

    Example:
        >>> result = lexscore.score("tests/samples/full/run", "reference_data/demo")
        >>> round(result.scores["subtask1_global"], 3)
        0.833
    """
    reference, notes = part_to_score(require_gold(open_folder(Where(ref, **where))), part)
    if isinstance(run, (str, os.PathLike)):
        answers = read_run_with_advice(Path(run), reference.public, dataset)
    else:
        answers = load_run(run, reference.public, dataset)
    with progress("Resampling", "score", total=RESAMPLES * len(answers.answers)) as bar:
        result = score_run(reference, answers, "full", bar.update)
    return Result(**{**vars(result), "caveats": (*notes, *result.caveats)})


@takes(Where)
def rank(
    runs: Several,
    ref: PathLike | None = None,
    *,
    submissions: PathLike | None = None,
    teams: PathLike | None = None,
    phase: Repeated = (),
    deadline: str | None = None,
    before: PathLike | None = None,
    dataset: str | None = None,
    **where: Any,
) -> Rankings:
    """Rank runs, and tell which differences are real.

    Args:
        runs: Runs, folders of runs, or a platform's bulk download. In Python, also a mapping of names to
            anything that `score` takes.
        submissions: Codabench's CSV of submissions, which tells each upload's hour and status.
        teams: A table with the columns account, team, status and run.
        phase: The PhaseId to rank, where a Codabench download mixes several. Repeatable.
        deadline: 'YYYY-MM-DD HH:MM:SS' in UTC, or none. By default the competition's.
        before: The reference folder from before a correction, to show what changed.
        dataset: The dataset that files of any name answer.

    Returns:
        A result with `rankings`, each of which has `standings` and the tests of all `pairs`; `left_out`;
        `notes`; `reminders` for the organiser; `rows()` for pandas; `to_latex()`, `to_markdown()` and
        `save(folder)`.

    Example:
        >>> runs = {"full": "tests/samples/full/run", "partial": "tests/samples/partial/run"}
        >>> len(lexscore.rank(runs, "reference_data/demo").rankings["en"].pairs)
        1
    """
    from lexscore.ranking import EntryRules, rank_runs

    expected = "runs is a path, a list of paths, or a mapping of names to runs"
    given = runs if isinstance(runs, Mapping) else [as_path(run, expected) for run in listed(runs)]
    if not all(str(number).isdecimal() for number in listed(phase)):
        raise LexscoreError("--phase takes the number of a PhaseId.")
    folder = open_folder(Where(ref, **where))
    parts, evaluation = open_gold(folder, with_ratings=True)
    end = evaluation.end if evaluation else None
    rules = EntryRules(
        teams=None if teams is None else as_path(teams, "teams is the path of a CSV file"),
        submissions=None if submissions is None else as_path(submissions, "submissions is the path of a CSV"),
        phases=set(map(int, listed(phase))),
        dataset=dataset,
        runs_counted=evaluation.runs_counted if evaluation else parts.whole.public.task.run_limit,
        deadline=_deadline(str(deadline)) if deadline else end,
        is_own_deadline=bool(deadline),
    )
    return rank_runs(given, _ranking_gold(folder, parts, before), rules)


def _ranking_gold(folder: Folder, parts: Parts, before: PathLike | None) -> RankingGold:
    from lexscore.ranking import RankingGold
    from lexscore.tables.statistics import read_statistics

    public, earlier = parts.whole.public, None
    if before:
        whole = read_parts(open_folder(Where(before, public.task.name, public.split)))
        if parts.live and not whole.live:
            raise LexscoreError(f"{before} has lost its list of live items, so its final part is not known.")
        earlier = whole.final.only(public.datasets.values())
    statistics = read_statistics(folder) if public.split == "test" else {}
    return RankingGold(parts.final, parts.live, earlier, statistics)


def _deadline(text: str) -> datetime | None:
    try:
        return None if text == "none" else parse_date(text)
    except ValueError:
        raise LexscoreError(
            f"--deadline {quote(text)}: expected 'YYYY-MM-DD HH:MM:SS' in UTC, or none."
        ) from None
