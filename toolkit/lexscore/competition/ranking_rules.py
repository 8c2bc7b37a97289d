"""What a competition has stated for its ranking: the gold that decides, the run limit and the deadline."""

from __future__ import annotations

from pathlib import Path

from lexscore.competition.locating import open_folder, open_gold
from lexscore.competition.opening import parse_date
from lexscore.competition.parts import read_parts
from lexscore.ranking.rank import EntryRules, RankingGold
from lexscore.tables.statistics import read_statistics
from lexscore_scorer.problems import LexscoreError, quote
from lexscore_scorer.reading.folder import Folder


def ranking_basis(
    folder: Folder, before: str | Path | None, deadline: str | None
) -> tuple[RankingGold, EntryRules]:
    """`deadline` overrides the competition's."""
    parts, phase = open_gold(folder, with_ratings=True)
    public, earlier = parts.whole.public, None
    if before:
        whole = read_parts(open_folder(before, public.task.name, public.split))
        if parts.live and not whole.live:
            raise LexscoreError(f"{before} has lost its list of live items, so its final part is not known.")
        earlier = whole.final.only(public.datasets.values())
    rules = EntryRules(runs_counted=public.task.run_limit)
    if phase:
        rules = EntryRules(runs_counted=phase.runs_counted, deadline=phase.end)
    try:
        if deadline:
            rules = rules._replace(
                deadline=None if deadline == "none" else parse_date(deadline), is_own_deadline=True
            )
    except ValueError:
        raise LexscoreError(
            f"--deadline {quote(deadline or '')}: expected 'YYYY-MM-DD HH:MM:SS' in UTC, or none."
        ) from None
    statistics = read_statistics(folder) if public.split == "test" else {}
    return RankingGold(parts.final, parts.live, earlier, statistics), rules
