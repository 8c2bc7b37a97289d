"""Answers, tables and settings in the plain form in which lexscore writes them."""

from __future__ import annotations

import csv
import io
from typing import Any, Iterable, Mapping, Sequence

import yaml

from lexscore.kit.output import zip_bytes
from lexscore_scorer.items import Array, Item, Kind
from lexscore_scorer.reading.public import Public


def run_zip(answers: Mapping[str, Array], public: Public) -> bytes:
    files = {}
    for code, values in answers.items():
        dataset, words = (
            public.datasets[code],
            public.lists[code].ids if public.task.unit != "pair" else None,
        )
        files[dataset.answer_file] = value_lines(values, words, dataset.metric.kind)
    return zip_bytes(files)


def value_lines(values: Array, items: Sequence[Item] | None, kind: Kind) -> bytes:
    rows = values.astype(int if kind.takes_labels else float).reshape(len(values), -1).tolist()
    return tab_separated([*item, *row] for item, row in zip(items or [()] * len(rows), rows))


def tab_separated(rows: Iterable[Sequence[object]]) -> bytes:
    buffer = io.StringIO()
    csv.writer(buffer, delimiter="\t", lineterminator="\n").writerows(rows)
    return buffer.getvalue().encode()


def dump_yaml(content: Mapping[str, Any]) -> bytes:
    text: str = yaml.safe_dump(content, sort_keys=False, allow_unicode=True, width=110)
    return text.encode()
