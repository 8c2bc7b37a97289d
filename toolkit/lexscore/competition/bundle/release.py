"""The dataset for posterity: tables for people to read, in a reference folder that `score` takes."""

from __future__ import annotations

import hashlib
from pathlib import Path
from string import Template

import numpy as np

from lexscore.competition import records
from lexscore.competition.opening import Competition
from lexscore.competition.parts import LIVE_FILE, Parts, live_file
from lexscore.competition.reference_files import code_files, data_files, dump_yaml, ratings_files
from lexscore.kit.packing import tab_separated
from lexscore.reports.formats import markdown_text
from lexscore.tables import statistics

_KEY_COLUMNS = {"pair": ["word1", "word2"], "word": ["word"], "item": ["id"]}


_REVISED = (
    "The gold was corrected, and this is revision {}. Where only an item's gold was corrected, its single "
    "ratings are left out. The number of ratings and the raters' agreement are then those from before.\n\n"
)


def release_files(competition: Competition) -> dict[str, bytes]:
    """Written from parsed data, so that no rater's name or stray file of the organiser's can slip in."""
    evaluation = competition.evaluation
    splits = {phase.split: phase.gold for phase in competition.phases_on(evaluation.source)}
    task = evaluation.gold.whole.public.task
    files: dict[str, bytes] = {}
    for parts in splits.values():
        files.update(
            {**data_files(parts.whole), **ratings_files(parts.whole), **code_files(task), **_tables(parts)}
        )
    live = evaluation.gold.live
    if live:
        lists = live.public.lists
        files[LIVE_FILE] = live_file({c: [lists[c][p] for p in gold.places] for c, gold in live.gold.items()})
    described = statistics.read_statistics(evaluation.gold.folder)
    files.update(statistics.statistics_files(described) if described else {})

    prints = {s: {code: gold.fingerprint for code, gold in p.final.gold.items()} for s, p in splits.items()}
    definition = {key: value for key, value in task.definition.items() if key != "needs"}
    needs = {"needs": [LIVE_FILE]} if live else {}
    files["task.yaml"] = dump_yaml({**definition, **needs, "release": {"fingerprints": prints}})
    readme = Template(Path(__file__).with_name("release_readme.md").read_text(encoding="utf-8"))
    files["README.md"] = readme.substitute(
        title=markdown_text(task.title),
        name=task.name,
        revision=_REVISED.format(task.revision) if task.revision else "",
    ).encode()
    sums = "".join(f"{hashlib.sha256(data).hexdigest()}  {name}\n" for name, data in sorted(files.items()))
    return {**dict(sorted(files.items())), "SHA256SUMS": sums.encode()}


def _tables(parts: Parts) -> dict[str, bytes]:
    public, files = parts.whole.public, {}
    keys = _KEY_COLUMNS[public.task.unit]
    for code, contexts in parts.contexts().items():
        files[records.contexts_name(code, public.split)] = records.contexts_file(public.lists[code], contexts)
    for code, gold in parts.whole.gold.items():
        values, places = gold.values, gold.places
        items, stem = public.lists[code], f"tables/{code}.{public.split}"
        columns = {"gold": values.tolist()}
        if parts.live:
            columns["part"] = np.where(
                np.isin(places, parts.live.gold[code].places), "live", "final"
            ).tolist()
        if gold.groups is not None:
            columns["group"] = gold.groups.tolist()
        rows = ([*items[place], *cells] for place, *cells in zip(places, *columns.values()))
        files[f"{stem}.tsv"] = tab_separated([[*keys, *columns], *rows])

        if gold.ratings is not None:
            row_of, rater_of = np.nonzero(np.isfinite(gold.ratings))
            single = zip(
                places[row_of].tolist(), (rater_of + 1).tolist(), gold.ratings[row_of, rater_of].tolist()
            )
            rows = ([*items[place], rater, value] for place, rater, value in single)
            files[f"{stem}.ratings.tsv"] = tab_separated([[*keys, "rater", "rating"], *rows])
    return files
