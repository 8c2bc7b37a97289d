"""An organiser's own metric: a Python function that is read as text, and run only where that is allowed."""

from __future__ import annotations

import ast
import hashlib
import re
import sys
from dataclasses import dataclass
from functools import lru_cache
from types import ModuleType
from typing import Any, NamedTuple

from .items import Array, Kind
from .metrics import Metric
from .problems import BadReference, Problem, clip, printable, refuse

OWN_METRIC = r"([\w-]+\.py):([A-Za-z]\w*)"  # As task.yaml names one.
PROGRAM_FOLDER = "own_metrics"  # Where a bundle's scoring program has the files.

_REVERSED = re.compile(
    r"(y_?)?(pred|sys|hyp|out)|\w+ (y_?)?(gold|true|ref)", re.I
)  # The first two parameters.


class NotRun(BadReference):
    headline = ""


class Code(NamedTuple):
    """A metric's file."""

    source: bytes
    path: str  # As the user is told of it.
    refusal: str = ""  # Why it may not run, if it may not.


@dataclass(frozen=True)
class OwnFunction:
    code: Code
    file: str
    name: str

    def __call__(self, *arrays: Array) -> float:
        if self.code.refusal:
            raise NotRun(f"This task is scored by the code in {self.file}. {self.code.refusal}")
        try:
            # Copies, since a function that sorts its arguments must not change the gold.
            value = getattr(_module(self.code), self.name)(*(array.copy() for array in arrays))
            return float("nan" if value is None else value)
        except (Exception, SystemExit) as error:
            # The message may hold gold, so it stands in `found`, which a platform withholds.
            fault = f"the metric {self.name} failed with {type(error).__name__}"
            raise BadReference(Problem(self.file, fault, found=f'"{clip(str(error), 300)}"')) from None


def own_metric(file: str, name: str, code: Code) -> Metric:
    """Runs nothing."""
    try:
        statements = ast.parse(code.source).body
    except (SyntaxError, ValueError) as error:
        refuse(file, "this is not valid Python", line=getattr(error, "lineno", None))
    defined = {node.name: node for node in statements if isinstance(node, ast.FunctionDef)}
    if name not in defined:
        refuse(file, f"there is no function {name}", f"Write it as: def {name}(gold, system):")
    given = defined[name].args
    parameters = [parameter.arg for parameter in (*getattr(given, "posonlyargs", ()), *given.args)]
    uses_ratings = parameters[2:3] == ["ratings"]
    fits = len(parameters) - len(given.defaults) <= 2 + uses_ratings <= len(parameters)
    misplaces_ratings = "ratings" in (*parameters[3:], *(parameter.arg for parameter in given.kwonlyargs))
    if not fits or misplaces_ratings or _REVERSED.match(" ".join(parameters[:2])):
        refuse(file, f"expected {name}(gold, system) or {name}(gold, system, ratings)")
    about = " ".join((ast.get_docstring(defined[name]) or "").partition("\n\n")[0].split()).rstrip(".")
    return Metric(
        name,
        title=name,
        description=f"the organisers' {name}: {about}" if about else f"the organisers' {name}",
        function=OwnFunction(code, file, name),
        kind=Kind("a number"),
        uses_ratings=uses_ratings,
        digest=hashlib.sha256(code.source).hexdigest()[:8],
    )


@lru_cache(maxsize=None)
def _module(code: Code) -> Any:
    print(printable(f"Running the metric's code in {code.path}."), file=sys.stderr)
    module = ModuleType("lexscore_own_metric")
    sys.modules[module.__name__] = module  # A dataclass looks for its module there.
    exec(compile(code.source, code.path, "exec", dont_inherit=True), vars(module))
    return module
