"""A dataset's items, which are public; its gold, which is not; and the kinds of answer."""

from __future__ import annotations

import hashlib
from dataclasses import dataclass, field
from typing import Iterator, Mapping, NamedTuple, Sequence, Tuple

import numpy as np

Array = np.ndarray
Item = Tuple[str, ...]  # What an answer calls an item: its two words, its word, or its ID.
MIN_ITEMS = 3  # Any two correlate perfectly.


@dataclass(frozen=True)
class Items:
    """A public list. A pair, a word and an item in context differ only in their fields."""

    ids: Sequence[Item]
    fields: Mapping[str, Sequence[str]] = field(default_factory=dict)  # The text that a system reads.

    @classmethod
    def of_words(cls, ids: Sequence[Item]) -> Items:
        columns = list(zip(*ids))
        return cls(ids, dict(zip(["word"] if len(columns) == 1 else ["word1", "word2"], columns)))

    def __len__(self) -> int:
        return len(self.ids)

    def __iter__(self) -> Iterator[Item]:
        return iter(self.ids)

    def __getitem__(self, place: int) -> Item:
        return self.ids[place]

    def texts(self) -> list[Item]:
        """Each item's fields. A platform has only the IDs of items in context."""
        return list(zip(*self.fields.values())) if self.fields else list(self.ids)

    def take(self, chosen: Array) -> Items:
        """By a mask, or by places."""
        places = np.arange(len(self.ids))[chosen].tolist()
        fields = {name: [cells[place] for place in places] for name, cells in self.fields.items()}
        return Items([self.ids[place] for place in places], fields)


@dataclass(frozen=True, eq=False)
class Gold:
    """All that is secret of a dataset, with an entry for each item that is scored."""

    values: Array
    places: Array  # Where each item stands in its list. The list's other items are not scored.
    groups: Array | None = None  # Items of one group have gold and errors that go together.
    ratings: Array | None = None  # Items by raters; NaN where a rating is missing.

    def take(self, chosen: Array) -> Gold:
        """By a mask, or by indices. Parts, subsets and revisions are all made so."""
        return Gold(
            self.values[chosen],
            self.places[chosen],
            None if self.groups is None else self.groups[chosen],
            None if self.ratings is None else self.ratings[chosen],
        )

    @property
    def can_be_scored(self) -> bool:
        return len(self.values) >= MIN_ITEMS and bool(np.ptp(self.values))

    @property
    def fingerprint(self) -> str:
        return hashlib.sha256((self.values + 0.0).astype("<f8").tobytes()).hexdigest()[:16]


CURVE_LENGTH = 6
MAX_LABELS = 25  # A confusion matrix has the square of this many cells.
EVERY_ITEM = "Every item needs a value."


def peak_labels(curves: Array) -> Array:
    """1 where the first of a curve's largest distances is at neither end."""
    peak = curves.argmax(axis=1)
    return np.where((peak > 0) & (peak < CURVE_LENGTH - 1), 1.0, 0.0)


class Kind(NamedTuple):
    description: str  # Of one item's answer.
    gap_remedy: str = EVERY_ITEM
    labels: range = range(0)  # What the gold can be, if it is a class.
    shape: tuple[int, ...] = ()  # Of one item's answer, if that is a curve.
    any_scale: bool = False  # Whether the answers' own scale makes no difference.

    @property
    def width(self) -> int:
        return self.shape[0] if self.shape else 1

    @property
    def takes_labels(self) -> bool:
        return bool(self.labels) and not self.shape

    @property
    def cell(self) -> str:
        return self.description if self.takes_labels else "a finite number"

    @property
    def gold(self) -> Kind:
        return label_kind(self.labels) if self.labels else Kind("a score")

    def accepts(self, values: Array) -> Array:
        return np.isin(values, self.labels) if self.takes_labels else np.isfinite(values)

    def prepare(self, answers: Array) -> Array:
        """What is compared with the gold."""
        return peak_labels(answers) if self.shape else answers


def label_kind(labels: range) -> Kind:
    low, high = labels[0], labels[-1]
    return Kind(
        f"{low} or {high}" if len(labels) == 2 else f"a whole number from {low} to {high}", labels=labels
    )


NUMBER = Kind("a score", "Give unknown words the midpoint of your scale.", any_scale=True)
ON_SCALE = Kind("a value on the scale of the gold")
LABEL = label_kind(range(2))
CURVE = Kind(f"{CURVE_LENGTH} distances", labels=LABEL.labels, shape=(CURVE_LENGTH,))
