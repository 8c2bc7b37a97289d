"""`change report`: every evaluation that the given material allows, as one result."""

from __future__ import annotations

from typing import Mapping, NamedTuple, Sequence

from lexscore.change import evaluations
from lexscore.change.evaluations import Attested, Control, Graded, KnownShifts
from lexscore.change.lists import Shift
from lexscore.change.source import Source
from lexscore.ratings.values import Ratings
from lexscore_scorer import VERSION
from lexscore_scorer.intervals.bootstrap import RESAMPLES, SEED
from lexscore_scorer.problems import LexscoreError

COMMON_WORDS = 5000
NEIGHBOURS = 8


class Findings(NamedTuple):
    bins: list[str]
    method: str
    control: Control | None
    neighbours: dict[str, list[list[str]]]
    known_shifts: KnownShifts
    attested: Attested | None
    graded: list[Graded]
    signature: str


def investigate(
    source: Source,
    control: Source | None,
    words: Sequence[str],
    shifts: Sequence[Shift],
    classes: Mapping[str, bool],
    ratings: Ratings | None,
) -> Findings:
    if control and (len(control.bins), control.has_vectors) != (len(source.bins), source.has_vectors):
        raise LexscoreError(
            f"The control must be of the same kind as the genuine data, with {len(source.bins)} bins."
        )
    if ratings and len(ratings.items[0]) != 1:
        raise LexscoreError("Graded ratings of change are for single words, but this table holds pairs.")
    rated = [item[0] for item in ratings.items] if ratings else []
    shifting = [word for shift in shifts for word in (shift.word, shift.other)]
    spaces = source.spaces([*words, *shifting, *classes, *rated], COMMON_WORDS)

    noise = control.spaces(spaces.common) if control else source.shuffled_spaces(spaces.common)
    compared = evaluations.against_control(spaces, noise) if noise and spaces.common else None
    shown = words or (compared.most_changed if compared else list(dict.fromkeys(shifting[::2])))
    return Findings(
        [period.label for period in source.bins],
        source.method,
        compared,
        {word: spaces.neighbours(word, NEIGHBOURS) for word in shown},
        evaluations.known_shifts(spaces, shifts),
        evaluations.attested(classes, evaluations.mean_distances(spaces, list(classes))) if classes else None,
        evaluations.graded(spaces, rated, ratings.gold) if ratings else [],
        f"lexscore:{VERSION}|bins:{len(source.bins)}|resamples:{RESAMPLES}|seed:{SEED}",
    )
