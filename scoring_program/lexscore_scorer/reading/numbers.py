"""What a cell spells: a number, a label, or a value that failed."""

from __future__ import annotations

import math
import re
from typing import Sequence

import numpy as np

from ..items import Array
from ..problems import Problem, quote

NO_VALUE = re.compile(
    r"(?i)[+-]?(nan|inf(inity)?|\d+e\d{3,})|none|null|nil|oov|<?unk(nown)?>?|#?n/?a|#.*[!?]|\W*"
)
# Those, and the likes of tensor(0.5) and 1_0. None of them is a column's name.
FAILED_VALUE = re.compile(
    NO_VALUE.pattern + r"|[\w.]*[(\[]+[+-]?([\d.]+(e[+-]?\d+)?|nan|inf)[,)\]].*|[\d\W_e]*"
)
COMMA_NUMBER = re.compile(r'(?<![^\s;:|])"?[+\u2212-]?\d*,\d+(?:[eE][+-]?\d+)?"?(?![^\s;:|])')
NUMPY_TYPE = r"np\.[a-z]+\d+"  # NumPy 2 prints 5 in a list as np.int64(5).
LIST = re.compile(rf"""[\[(](?:[-+\d.,;\s'"]|nan|None|null|{NUMPY_TYPE}\([^()]*\))*[\])]""", re.I)
LABELS = {"t": "1", "true": "1", "f": "0", "false": "0"}
_THOUSANDS = re.compile(r"[+-]?[1-9]\d?\d?,\d{3}")
_SIGNS = str.maketrans("\u2212\uff0d\u066b\uff0e,_", "--...?")  # float() would take 1_0 for 10.


def numbers(cells: Sequence[str]) -> Array:
    """The number that each whole cell spells, with either decimal mark; otherwise NaN."""
    spelled = "\0".join(cells).translate(_SIGNS).split("\0")
    try:
        return np.fromiter(map(float, spelled), float, len(cells))  # Twice as fast, where all are numbers.
    except ValueError:
        return np.fromiter(map(_float, spelled), float, len(cells))


def is_number(cell: str) -> bool:
    return math.isfinite(_float(cell.translate(_SIGNS)))


def as_digit(label: str) -> str:
    return LABELS.get(label.lower(), label)


def decimal_mark_problems(name: str, lines: Sequence[int], cells: Sequence[str]) -> list[Problem]:
    """Commas are decimal marks only if nothing in the file suggests another reading."""
    if "," not in "".join(cells):
        return []
    commas = [(line, cell) for line, cell in zip(lines, cells) if "," in cell and COMMA_NUMBER.match(cell)]
    if commas and any("." in cell and is_number(cell) for cell in cells):
        message = "but other lines have a decimal point"
    elif 0 < len(commas) < len(cells) and all(_THOUSANDS.fullmatch(cell) for _, cell in commas):
        message = "which is ambiguous: the comma may mark decimals or thousands"
    else:
        return []
    return [Problem(name, message, commas[0][0], quote(commas[0][1]), "Write decimals with a point alone.")]


def _float(cell: str) -> float:
    try:
        return float(cell)
    except ValueError:
        return math.nan
