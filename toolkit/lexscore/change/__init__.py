"""Semantic change from dated corpora. Scoring imports nothing from here."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any, NamedTuple

from lexscore.kit.options import Count, Integer, Several, Words
from lexscore_scorer.bootstrap import SEED

if TYPE_CHECKING:
    from typing import Literal

DEFAULT_USES = 100  # For each word and bin, as in DWUG.


class ModelOptions(NamedTuple):
    """What the user states about a model of change and its controls.

    Args:
        model: ppmi, which is the default, svd or sgns, each also with -tr for temporal referencing; or
            hf:NAME. In Python, also a SentenceTransformer, or a function from a list of uses to a matrix with
            a row for each. A use has `text`, `start` and `end`.
        controls: How many shuffled corpora. By default 3 for svd and sgns, and otherwise 199.
        seed: For the controls and the sample of uses.
        distance: Between the uses of a contextual model. By default apd.
        uses: How many of them to sample for each word and bin. By default 100.
        layer: Of a transformer. 0 is the embeddings. By default the last.
        aligned: The corpus is a vector file for each bin, all in one space.
        texts: The corpus behind vector files, for its counts.
        control: Your own control corpus, or its vectors. Repeatable. In Python, a list of such corpora.
    """

    model: Any = "ppmi"
    controls: int | None = None
    seed: int = SEED
    distance: Literal["apd", "prototype"] | None = None
    uses: Count | None = None
    layer: Integer | None = None
    aligned: bool = False
    texts: Several = ()
    control: Words = ()
