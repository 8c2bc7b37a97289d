"""What the user states about tables, and which table each statement is for."""

from __future__ import annotations

from typing import Any, Collection, Mapping, NamedTuple, Sequence

from lexscore_scorer.problems import LexscoreError, some

FILTERS = ("keep", "drop")
BY_ROW, NO_GROUPS = "row", "none"
# For each field of TableOptions, the words after each time that its option was given.
OptionsAsTyped = Mapping[str, Sequence[Sequence[str]]]


class TableOptions(NamedTuple):
    """The options that hold for one table. Each is empty if it was not given."""

    columns: Sequence[str] = ()  # The words, then the ratings to average.
    separate: Sequence[str] = ()  # The words, then the gold of one dataset each.
    rater: Sequence[str] = ()
    missing: Sequence[str] = ()
    scale: Sequence[str] = ()
    reverse: Sequence[str] = ()
    swapped: Sequence[str] = ()  # Whether a pair in the other order is the `same` item or a `different` one.
    sheet: Sequence[str] = ()
    keep: Sequence[str] = ()  # Each is COLUMN=VALUE.
    drop: Sequence[str] = ()
    group_by: Sequence[str] = ()
    id: Sequence[str] = ()
    context: Sequence[str] = ()


def options_from(keywords: Mapping[str, Any]) -> OptionsAsTyped:
    """From Python, where an option is a value, a list, or a mapping of codes to those."""
    unknown = sorted(set(keywords) - set(TableOptions._fields))
    if unknown:
        raise LexscoreError(
            f"Unknown options: {some(unknown)}. Tables take {some(TableOptions._fields, 20)}."
        )
    typed: dict[str, list[list[str]]] = {}
    for name, given in keywords.items():
        for code, value in given.items() if isinstance(given, Mapping) else [("", given)]:
            prefix = f"{code}=" if code else ""
            words = [str(word) for word in (value if isinstance(value, (list, tuple, range)) else [value])]
            groups = [[word] for word in words] if name in FILTERS else [words]
            if value is not None and words:
                typed.setdefault(name, []).extend([prefix + first, *rest] for first, *rest in groups)
    return typed


def options_of(code: str, split: str, codes: Sequence[str], typed: OptionsAsTyped) -> TableOptions:
    """An option holds for all tables, for each in turn if it is repeated, or for those that it names.

    It names them by `en=`, `trial=` or `en.trial=`, and the narrowest wins. Filters add up.
    """
    splits = [name for name in ("test", "dev", "trial") if name not in codes]
    targets = {*codes, *splits, *(f"{c}.{s}" for c in codes for s in ("test", "dev", "trial"))}
    own = ["", *([split] if split in splits else []), code, f"{code}.{split}"]
    fields = {}
    for name, groups in typed.items():
        by_target = _by_target(name, groups, targets)
        if name not in FILTERS:
            by_target[""] = _in_turn(name, by_target.get("", []), code, codes)
        chosen = [words for target in own for words in by_target.get(target, [])]
        if chosen:
            fields[name] = [words[0] for words in chosen] if name in FILTERS else chosen[-1]
    return TableOptions(**fields)


def _by_target(
    name: str, groups: Sequence[Sequence[str]], targets: Collection[str]
) -> dict[str, list[list[str]]]:
    by_target: dict[str, list[list[str]]] = {}
    for first, *rest in groups:
        target, equals, value = first.partition("=")
        if not (equals and target in targets and ("=" in value or name not in FILTERS)):
            target, value = "", first
        by_target.setdefault(target, []).append([value, *rest])
    return by_target


def _in_turn(name: str, groups: list[list[str]], code: str, codes: Sequence[str]) -> list[list[str]]:
    if len(groups) <= 1:
        return groups
    if len(groups) != len(codes):
        option = f"--{name.replace('_', '-')}"
        raise LexscoreError(
            f"Give {option} once, once for each table, or after a code, as in {option} {codes[0]}=..."
        )
    return [groups[codes.index(code)]]
