"""An option is declared once, as a function's parameter. The command line is made from that.

Its help is the entry under `Args:`, up to any "In Python,". Its form follows from the annotation, and
holds in Python too, where None means the default.
"""

from __future__ import annotations

import argparse
import functools
import inspect
import os
import re
from functools import partial
from inspect import Parameter
from pathlib import Path
from typing import Any, Callable, Collection, Iterable, Iterator, Mapping, TypeVar, Union

from lexscore_scorer.problems import LexscoreError

Command = TypeVar("Command", bound=Callable[..., Any])

Group = TypeVar("Group")

PathLike = Union[str, Path]
Count = int  # Above 0.
Integer = int  # Of either sign. A plain `int` is 0 or more.
Share = float  # As in 0.3 or 30%.
Several = Any  # One value or a list: `--name A B`, or `--name A --name B`.
Repeated = Any  # The same, but only as `--name A --name B`.
# These keep each use of the option apart, since each may be for another table.
Word = Any  # `--name A`
Words = Any  # `--name A B...`
Ends = Any  # `--name LOW HIGH`

CHOICES: dict[str, Collection[str]] = {}  # For annotations that stand for the keys of a table.

_ARGS = re.compile(r"^Args:\n((?: .*\n?)+)", re.M)


def takes(*sources: Callable[..., Any], without: Collection[str] = ()) -> Callable[[Command], Command]:
    """In place of its `**keywords`, a function gets the parameters and help of others, or of NamedTuples."""

    def decorate(function: Any) -> Any:
        declared = {
            p.name: p for p in inspect.signature(function).parameters.values() if p.kind != p.VAR_KEYWORD
        }
        offered = (p for source in sources for p in inspect.signature(source).parameters.values())
        added = [p for p in offered if p.name not in (*declared, *without)]
        parameters = [
            *declared.values(),
            *(p if p.default is p.empty else p.replace(kind=p.KEYWORD_ONLY) for p in added),
        ]
        signature = inspect.Signature(sorted(parameters, key=lambda parameter: parameter.kind))

        @functools.wraps(function)
        def checked(*arguments: Any, **keywords: Any) -> Any:
            given = signature.bind(*arguments, **keywords).arguments
            return function(**dict(_as_parsed(signature, given)))

        meanings = {name: text for source in (*sources, function) for name, text in _meanings(source).items()}
        args = "Args:\n" + "".join(f"    {name}: {meanings[name]}\n" for name in signature.parameters)
        text = _docstring(function)
        if text.startswith(("Args:", "Examples:")):  # It has no summary of its own.
            text = _ARGS.split(_docstring(sources[0]))[0] + text
        checked.__doc__ = (
            _ARGS.sub(lambda _: args, text)
            if _ARGS.search(text)
            else text.replace("Examples:", f"{args}\nExamples:")
        )
        vars(checked)["__signature__"] = signature
        return checked

    return decorate


def _as_parsed(signature: inspect.Signature, given: Mapping[str, Any]) -> Iterator[tuple[str, Any]]:
    for name, value in given.items():
        parameter = signature.parameters[name]
        if value is None and parameter.default is not parameter.empty:
            continue
        form = _form(parameter)
        if "choices" in form and str(value) not in form["choices"]:
            raise LexscoreError(f"{name} is one of {', '.join(form['choices'])}, not {value!r}.")
        try:
            yield name, value if form.get("type") in (None, Path) else form["type"](str(value))
        except (argparse.ArgumentTypeError, ValueError) as error:
            raise LexscoreError(f"{name}: {error}.") from None


def split_off(group: type[Group], options: dict[str, Any]) -> Group:
    """Takes a NamedTuple's options out of the given ones."""
    return group(**{name: options.pop(name) for name in vars(group)["_fields"] if name in options})


def named(given: Any) -> list[tuple[str, Any]]:
    """One thing, a list or a mapping. Each has its name, as in NAME=VALUE, or an empty one."""
    if isinstance(given, Mapping):
        return [(str(name), value) for name, value in given.items()]
    entries = []
    for entry in listed(given):
        if isinstance(entry, tuple) and len(entry) == 2:
            entries += named(dict([entry]))
            continue
        name, equals, value = entry.partition("=") if isinstance(entry, str) else ("", "", "")
        entries.append((name, value) if equals and not os.path.exists(entry) else ("", entry))  # noqa: PTH110
    return entries


def listed(given: Any) -> list[Any]:
    """One thing, or several."""
    is_one = (
        isinstance(given, (str, os.PathLike)) or hasattr(given, "columns") or not isinstance(given, Iterable)
    )
    return [] if given is None else [given] if is_one else list(given)


def add_command(commands: Any, run: Callable[..., None]) -> None:
    """The function gives the command its name, its options, its help and the lines after `Examples:`."""
    text, _, examples = _docstring(run).partition("Examples:\n")
    about, meanings = _ARGS.split(text)[0].strip(), _meanings(run)
    summary = about.partition("\n")[0].replace("%", "%%")
    parser = commands.add_parser(
        run.__name__, help=summary, description=about, argument_default=argparse.SUPPRESS
    )
    parser.epilog = "examples:\n" + "\n".join(f"  {line.strip()}" for line in examples.splitlines())
    parser.formatter_class = argparse.RawDescriptionHelpFormatter
    parser.set_defaults(command=run)
    for name, parameter in inspect.signature(run).parameters.items():
        form = _form(parameter)
        form["help"] = " ".join(meanings[name].partition("In Python,")[0].split()).replace("%", "%%")
        if parameter.kind == parameter.KEYWORD_ONLY:
            word = name.strip("_")  # `from` is taken in Python.
            if "action" not in form and "choices" not in form:
                form.setdefault("metavar", word.upper())
            is_required = parameter.default is parameter.empty
            parser.add_argument(f"--{word.replace('_', '-')}", dest=name, required=is_required, **form)
        else:
            nargs = form.get("nargs") if parameter.default is parameter.empty else "?"
            parser.add_argument(name, nargs=nargs, metavar=name.upper(), help=form["help"])


def _meanings(source: Callable[..., Any]) -> dict[str, str]:
    args = _ARGS.search(_docstring(source))
    return dict(re.findall(r"^ {4}(\w+): (.*(?:\n {8}.*)*)", args[1], re.M)) if args else {}


def _form(parameter: Parameter) -> dict[str, Any]:
    annotation = getattr(parameter.annotation, "__forward_arg__", parameter.annotation)
    if annotation.startswith("Literal"):
        return {"choices": re.findall(r"""['"](\w+)['"]""", annotation)}
    if annotation in CHOICES:
        return {"choices": list(CHOICES[annotation])}
    forms: dict[str, dict[str, Any]] = {
        "bool": {"action": "store_true"},
        "int": {"type": partial(_whole_number, 0), "metavar": "N"},
        "Integer": {"type": int, "metavar": "N"},
        "Count": {"type": partial(_whole_number, 1), "metavar": "N"},
        "Share": {"type": _share, "metavar": "SHARE"},
        "PathLike": {"type": Path, "metavar": "PATH"},
        "Several": {"nargs": "+", "action": _Extend},
        "Repeated": {"action": "append"},
        "Word": {"nargs": 1, "action": "append"},
        "Words": {"nargs": "+", "action": "append"},
        "Ends": {"nargs": 2, "action": "append", "metavar": ("LOW", "HIGH")},
    }
    return forms.get(annotation.replace(" | None", ""), {})


class _Extend(argparse.Action):
    """Python 3.7 lacks it."""

    def __call__(
        self, parser: Any, namespace: argparse.Namespace, values: Any, option_string: Any = None
    ) -> None:
        setattr(namespace, self.dest, [*getattr(namespace, self.dest, ()), *values])


def _whole_number(least: int, text: str) -> int:
    if not text.isdecimal() or int(text) < least:
        raise argparse.ArgumentTypeError(
            f"expected a whole number{' above 0' if least else ''}, not {text!r}"
        )
    return int(text)


def _share(text: str) -> float:
    value = float(text[:-1]) / 100 if text.endswith("%") else float(text)
    if not 0 < value < 1:
        raise argparse.ArgumentTypeError(f"expected a share between 0 and 1, such as 0.3, not {text!r}")
    return value


def _docstring(source: Callable[..., Any]) -> str:
    return inspect.cleandoc(source.__doc__ or "")
