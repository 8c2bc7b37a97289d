"""Strict reading of YAML settings: every mistake is collected under the name of its key."""

from __future__ import annotations

import difflib
import re
from typing import Any, Collection

import yaml

from ..problems import Problem, clip, quote, refuse
from .sheet import decode

MAX_BYTES = 256 << 10
_MAPPING = "lines of the form key: value"


class _Loader(yaml.SafeLoader):
    def construct_mapping(self, node: yaml.MappingNode, deep: bool = False) -> dict[Any, Any]:
        seen = set()
        for key in (key for key, _ in node.value if isinstance(key, yaml.ScalarNode)):
            if key.value in seen:  # PyYAML would keep the last one silently.
                raise yaml.MarkedYAMLError(None, None, f"the key {key.value} is repeated", key.start_mark)
            seen.add(key.value)
        return super().construct_mapping(node, deep)


# YAML 1.1 would read the language code `no` as false.
_BOOLEANS = {"true": True, "false": False}
_Loader.add_constructor("tag:yaml.org,2002:bool", lambda _, n: _BOOLEANS.get(str(n.value).lower(), n.value))


def read_settings(name: str, data: bytes) -> Section:
    if len(data) > MAX_BYTES:
        refuse(name, f"over the limit of {MAX_BYTES >> 10} KiB")
    text = decode(name, data)
    try:
        content = yaml.load(text, _Loader)
    except Exception as error:  # Tagged values and dates raise whatever their constructors do.
        mark = getattr(error, "problem_mark", None)
        reason = clip(getattr(error, "problem", None) or str(error).partition("\n")[0], 200)
        remedy = "Indent with spaces, and put quotes around text that holds a colon."
        refuse(name, f"not valid YAML: {reason}", remedy, mark.line + 1 if mark else None)
    if content is None:
        refuse(name, f"empty, expected {_MAPPING}")
    return Section(content, name, "", [])


class Section:
    """A mapping at some path. A getter that meets a mistake notes it and returns an empty value."""

    def __init__(self, content: object, file: str, path: str, problems: list[Problem]) -> None:
        self.file, self.path, self.problems = file, path, problems
        self.content = {str(k): v for k, v in content.items()} if isinstance(content, dict) else {}
        if not isinstance(content, dict):
            self.complain("", f"expected {_MAPPING}")

    def complain(self, key: str, message: str, remedy: str = "") -> None:
        place = self._path_of(key)
        self.problems.append(Problem(self.file, f"{place}: {message}" if place else message, remedy=remedy))

    def allow(self, *keys: str) -> None:
        for key in self.content:
            if key not in keys:
                self.complain(key, "unknown key", suggestion(key, keys))

    def get(self, key: str, kind: type, expected: str, default: Any = None) -> Any:
        if key not in self.content:
            if default is not None:
                return default
            self.complain(key, "this key is missing")
        elif self.content[key] in (None, "", [], {}):
            self.complain(key, f"empty, expected {expected}")
        elif type(self.content[key]) is not kind:
            self.complain(key, f"expected {expected}")
        else:
            return self.content[key]
        return kind()

    def text(self, key: str, default: str | None = None, pattern: str = "", limit: int = 0) -> str:
        value: str = self.get(key, str, "text (put it in quotes)", default)
        if value and pattern and not re.fullmatch(pattern, value):
            self.complain(key, f"{quote(value)} does not match the pattern {pattern}")
        if limit and len(value) > limit:
            self.complain(key, f"{len(value)} characters, over the limit of {limit}")
        return value

    def choice(self, key: str, options: Collection[str], default: str | None = None) -> str:
        value = self.text(key, default)
        if value and value not in options:
            self.complain(key, f"unknown value {quote(value)}", suggestion(value, options))
        return value if value in options else default or ""

    def integer(self, key: str, default: int | None = None, least: int = 1) -> int:
        value: int = self.get(key, int, "a whole number", default)
        if value < least and self.content.get(key) is value:
            self.complain(key, f"{value} is less than {least}")
        return value

    def flag(self, key: str) -> bool:
        return bool(self.get(key, bool, "true or false", False))

    def section(self, key: str, optional: bool = False) -> Section:
        content = self.get(key, dict, _MAPPING, {} if optional else None)
        # What a missing section lacks goes without saying.
        return Section(content, self.file, self._path_of(key), self.problems if content else [])

    def sections(self, key: str) -> list[Section]:
        listed = enumerate(self.get(key, list, "a list"))
        return [Section(entry, self.file, f"{self._path_of(key)}[{n}]", self.problems) for n, entry in listed]

    def _path_of(self, key: str) -> str:
        return ".".join(filter(None, [self.path, clip(key)]))


def suggestion(word: str, options: Collection[str]) -> str:
    close = difflib.get_close_matches(word.lower(), list(options), n=1)
    return f"Did you mean {close[0]}?" if close else f"Use one of: {', '.join(sorted(options))}."
