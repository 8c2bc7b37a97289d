"""The built-in models of change, and what a user may state about a model."""

from __future__ import annotations

from typing import Any, NamedTuple

from lexscore_scorer.bootstrap import SEED

MANY_CONTROLS = 199  # Where a control is a sum of counts or vectors.
FEW_CONTROLS = 3  # Where it is another fit.
MAX_CONTROLS = 10_000
DISTANCES = ("apd", "prototype")


class BuiltIn(NamedTuple):
    description: str
    controls: int  # By default.
    keeps_counts: bool = True  # Whether its controls can give each word its real count in each bin.


MODELS = {
    "ppmi": BuiltIn("PPMI", MANY_CONTROLS),
    "ppmi-tr": BuiltIn("PPMI, temporally referenced", MANY_CONTROLS),
    "svd": BuiltIn("SVD, aligned", FEW_CONTROLS),
    "svd-tr": BuiltIn("SVD, temporally referenced", FEW_CONTROLS),
    "sgns": BuiltIn("skip-gram, aligned", FEW_CONTROLS, keeps_counts=False),
    "sgns-tr": BuiltIn("skip-gram, temporally referenced", FEW_CONTROLS),
}


class ModelOptions(NamedTuple):
    model: Any = "ppmi"  # A built-in's name, hf:NAME, or a function from uses to vectors.
    controls: int | None = None
    distance: str | None = None
    uses: int | None = None  # For each word and bin.
    seed: int = SEED

    @property
    def is_contextual(self) -> bool:
        return callable(self.model) or str(self.model).startswith("hf:")
