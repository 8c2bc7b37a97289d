"""`change synth`: a competition on a corpus in which change was planted."""

from __future__ import annotations

from pathlib import Path
from typing import Sequence

from lexscore.change.planting.choice import Plant
from lexscore.change.planting.plant import targets
from lexscore.competition.new.folder import Rules, competition_files
from lexscore.kit.output import write_files
from lexscore.kit.packing import tab_separated
from lexscore.tables.ratings import plain_ratings
from lexscore.tables.task import SubtaskPlan, TaskPlan, design

CORPUS_FOLDER = "corpus"
_TITLE = "Synthetic semantic change"
_ABOUT = (
    "Some of the listed words take on a new sense over the seven time bins of the corpus, which is "
    "in the public data. For each word, give its six distances between consecutive bins."
)


def write_competition(draft: Path, name: str, plants: Sequence[Plant], seed: int) -> None:
    """All but the corpus."""
    words, labels = targets(plants)
    datasets = {"change": plain_ratings([(word,) for word in words], labels)}
    plan = TaskPlan(name, _TITLE, [SubtaskPlan(_TITLE, "peak", ["change"])], {"test": datasets})
    reference = design(plan)["test"].reference
    write_files(draft, competition_files([reference], Rules(_ABOUT, public_data=CORPUS_FOLDER)))
    planted = tab_separated([Plant._fields, *plants])
    write_files(draft / "reference_data", {"seed.txt": f"{seed}\n", "planted.tsv": planted})
