"""`change report`: which words changed most, when, and with what evidence."""

from __future__ import annotations

from dataclasses import dataclass
from itertools import compress
from typing import Any, Iterable, Iterator, Mapping, Sequence

import numpy as np

from lexscore.change.controls import Tested, tested
from lexscore.change.evaluations import Finding, WordLists, evaluate, tidy_table
from lexscore.change.measure import SHOWN_ROWS, WELL_ATTESTED, Change, measure_words, vocabulary
from lexscore.change.method import Method
from lexscore.change.planting import DATASET, DONOR_SHARES, FUNCTION_WORDS, PLANTED_WORDS, plant, planted_task
from lexscore.change.portraits import LEGEND, Portrait, panel, portraits
from lexscore.change.runs import answer
from lexscore.corpora.corpus import Corpus
from lexscore.reports.formats import Block, as_json
from lexscore.reports.shown import Shown, as_figure, folded, report_page
from lexscore.reports.standings import pairs_table
from lexscore.stats import mean
from lexscore.stats.standings import Entrant, rank_entrants
from lexscore.tables.answers import load_run
from lexscore_scorer.bootstrap import Estimate
from lexscore_scorer.items import CURVE, Array
from lexscore_scorer.kernel import ratio
from lexscore_scorer.metrics import Metric, ranks
from lexscore_scorer.problems import LexscoreError, plural
from lexscore_scorer.reports.html import Cell, Html, Table, aside, curve_chart, join, section, tag
from lexscore_scorer.scoring import score_datasets

CURVE_WORDS = 200
CONTEXTUAL_CURVE_WORDS = 30  # Each costs the encoding of its uses.
PORTRAYED = 5
_NAMED_IN_HEADLINE = 3
_PLANTED_USES = 20  # For each word and bin, which makes 18,000 to encode.


@dataclass(frozen=True, repr=False)
class ChangeReport(Shown):
    FILES = ("index.html", "change.json")

    lead: Sequence[str]  # The headline first.
    words: list[dict[str, Any]]  # The rows from the first bin to the last, and then those of each step.
    models: Mapping[str, Mapping[str, Any]]  # Each one's mean curve, and its findings.
    portraits: Mapping[str, Sequence[Portrait]]
    sections: Mapping[str, Sequence[Block]]  # By title. What is already Html is only for the page.
    signature: str

    def rows(self) -> list[dict[str, Any]]:
        return self.words

    def gist(self) -> Sequence[str]:
        return self.lead[:1]

    def content(self) -> Any:
        return {**vars(self), "sections": self.blocks()}

    def blocks(self) -> list[Block]:
        blocks = [block for part in self.sections.values() for block in part if not isinstance(block, Html)]
        return [*self.lead, *(block for block in blocks if block not in self.lead), self.signature]

    def files(self, figures: bool) -> Mapping[str, str]:
        headline, *others = self.lead
        header = tag(
            "header", tag("h1", "Semantic change"), tag("p", tag("strong", headline)), *map(_html, others)
        )
        sections = (section(title, *map(_html, part)) for title, part in self.sections.items())
        page = report_page("Semantic change", header, *sections, signature=self.signature)
        return dict(zip(self.FILES, (page, as_json(self.content()))))


def _html(block: Block) -> Html:
    if isinstance(block, Table):
        return join(tag("h3", block.title), as_figure(block))
    return block if isinstance(block, Html) else tag("p", block)


def investigate(
    methods: Sequence[Method],
    words: Sequence[str],
    lists: WordLists,
    with_contest: bool,
    notes: Sequence[str],
) -> ChangeReport:
    """Unless `words` are listed, the first model chooses them."""
    first, bins = methods[0], [label for label, _ in methods[0].bins]
    overall, searched = _first_to_last(first, words)
    top, leading = overall.take(slice(len(words) or SHOWN_ROWS)), []
    models: dict[str, Any] = {}
    when: list[Block] = []
    checks: list[Block] = []
    for method in methods:
        frequent, name = _frequent(method), method.model.description
        measured = measure_words(method, [*top.words, *frequent], labels=False)
        curve, table = mean_curve(measured.take(list(map(measured.words.index, frequent))))
        findings = evaluate(method, frequent if bins[2:] else [], lists)
        models[name] = {"curve": curve, **findings}
        when += [table._replace(title=f"Frequent words, by {name}"), *_chart(curve, bins[1:])]
        checks += _blocks(findings.values(), f"By {name}: " if methods[1:] else "")
        if method is first:
            by_step = measured.take(slice(len(top.words))) if bins[2:] else None
            leading = [finding.sentence for finding in findings.values() if finding.leads]

    lead = [*_lead(overall, by_step, bins, searched), *leading]
    views, across = portraits(first, top.words[: len(words) or PORTRAYED])
    sections: dict[str, Sequence[Block]] = {
        "Which words changed most": [_most_changed(top, by_step)],
        "When the words changed": when,
        "The words in each bin": [aside(LEGEND), *_panels(views, by_step, bins), *map(_html, across)],
        "Checks on all bins together": checks,
        "Which model to choose": contest(methods) if with_contest else [],
        "What was read": list(map(aside, notes)),
    }
    signature = "|".join([overall.signature, *(method.model.signature for method in methods[1:])])
    return ChangeReport(
        lead, top.rows() + (by_step.rows() if by_step else []), models, views, sections, signature
    )


def _blocks(findings: Iterable[Finding], prefix: str) -> Iterator[Block]:
    for sentence, _, table, _ in findings:
        yield prefix + sentence
        if table:
            yield table if table.rows else table.legend


def _panels(
    views: Mapping[str, Sequence[Portrait]], by_step: Change | None, bins: Sequence[str]
) -> Iterator[Html]:
    for row, (word, in_bins) in enumerate(views.items()):
        steps = as_figure(by_step.take([row]).table()._replace(legend="")) if by_step else ""
        yield folded(
            word, steps, tag("div", *map(panel, bins, in_bins), class_="panels"), open="" if row else "open"
        )


def _first_to_last(method: Method, words: Sequence[str]) -> tuple[Change, str]:
    """The words that changed beyond chance come first. Also says how the words were chosen."""
    ends, searched = method.on((0, len(method.bins) - 1)), ""
    if not words and not vocabulary(ends):
        words, searched = _frequent(ends), " Only a sample of the frequent words was measured."
    elif not words and not ends.targets:
        searched = f" The search was of the commonest words that occur {WELL_ATTESTED} times in both bins."
    change = measure_words(ends, words or None, labels=False, as_many=True)
    order = change.most_changed_first()
    return change.take(order[np.argsort(~change.differs[order, 0], kind="stable")]), searched


def _lead(overall: Change, by_step: Change | None, bins: Sequence[str], searched: str) -> list[str]:
    """The headline, and what a reader must know beside it."""
    span, count = f"Between {bins[0]} and {bins[-1]}", int(np.isfinite(overall.p).sum())
    changed = [f"“{word}”" for word in compress(overall.words, overall.differs)]
    if not count and by_step and np.isfinite(by_step.p).any():
        return [f"{span}, no word could be tested, but the table shows the steps at which some could."]
    if not count:
        return [f"{span}, no word could be tested, so the distances below may be noise."]
    allowance = f"That allows for the number of words: chance gives one in twenty a p of 0.05.{searched}"
    if not changed:
        return [f"{span}, no word of the {count:,} that could be tested changed beyond chance.", allowance]
    named = " and ".join(", ".join(changed[:_NAMED_IN_HEADLINE]).rsplit(", ", 1))
    return [
        f"{span}, the contexts of {named} changed most.",
        f"Of the {plural(count, 'word')} that could be tested, {len(changed):,} changed beyond chance, and "
        f"only such words are named above. {allowance}",
        "A new topic or style changes a word's contexts as a new meaning does, so read its examples below.",
    ]


def _most_changed(top: Change, by_step: Change | None) -> Table:
    largest: list[Sequence[Cell]] = [[None] * 3] * len(top.words)
    if by_step:
        for row in np.flatnonzero(np.isfinite(by_step.change).any(axis=1)):
            step = int(np.nanargmax(by_step.change[row]))
            largest[row] = [by_step.steps[step], by_step.change[row, step], by_step.p[row, step]]
    names = ["word", "count_before", "count_after", "distance", "change", "p"]
    verdicts = np.select([top.differs.all(), top.differs, np.isfinite(top.p)], ["", "yes", "no"], "")[
        :, 0
    ].tolist()
    rows = [
        [*map(row.get, names), verdict, *cells, row["reason"]]
        for row, verdict, cells in zip(top.rows(), verdicts, largest)
    ]
    columns = ["Word", "Uses at first", "Uses at last", "Distance", "Change", "p", "Beyond chance"]
    columns += ["Largest step", "Its change", "Its p", "No verdict"]
    legend = (
        "Distance compares a word's contexts in the first bin and in the last. Change is 0 if they are "
        "only as far apart as when the texts are shuffled, and 1 if they have nothing in common. "
        "p tells how often a shuffle puts them as far apart. Words that changed beyond chance come first. "
        f"{top.legend}"
    )
    return tidy_table(f"From {top.steps[0]}", columns, rows, legend)


def _frequent(method: Method) -> Sequence[str]:
    """An even sample of the frequent words, without the function words if there are enough others."""
    common = method.commonest(1000, WELL_ATTESTED) or method.commonest(1000)
    common = common[FUNCTION_WORDS:] if len(common) > 2 * FUNCTION_WORDS else common
    wanted = CONTEXTUAL_CURVE_WORDS if method.model.contextual else CURVE_WORDS
    return method.targets or common[:: len(common) // wanted + 1]


def mean_curve(change: Change) -> tuple[list[Tested], Table]:
    """The mean distance at each step, of the words that have a verdict, if any do."""
    distances = np.concatenate([change.distance[None], change.in_controls])
    has_verdict = np.isfinite(change.p)
    # A control that lacks a word in a bin takes the word's usual distance.
    distances = np.where(np.isnan(distances), change.noise, distances)
    means = mean(np.where(has_verdict | ~has_verdict.any(axis=0), distances, np.nan), axis=1)
    curve, rows = [], []
    for step, unit, values, differs, judged in zip(
        change.steps, change.units, means.T, change.differs.T, has_verdict.T
    ):
        # Runs of sentences take their text's topic for change, which adds up over many words.
        figure = tested(values, values if judged.any() and "sentences" not in unit else values * np.nan)
        curve.append(figure)
        rows.append([step, f"{differs.sum()} of {judged.sum()}", figure.value, figure.control, figure.p])
    legend = (
        "Of the words that could be tested, one differs if its p is 0.05 or less, as one in twenty would by "
        f"chance. The mean distance gets a p only where whole documents are shuffled. {change.legend}"
    )
    return curve, tidy_table(
        "", ["Step", "Words that differ", "Mean distance", "Shuffled", "p"], rows, legend
    )


def _chart(curve: Sequence[Tested], later_bins: Sequence[str]) -> list[Html]:
    curves = {
        "Real texts": [Estimate(*[step.value] * 3) for step in curve],
        "Shuffled (95%)": [Estimate(*step[1:4]) for step in curve],
    }
    curves = {name: points for name, points in curves.items() if np.isfinite(points).all()}
    if not curves or len(curve) == 1:
        return []
    return [curve_chart("The mean distance from the bin before", later_bins, curves)]


def area_under_roc(gold: Array, system: Array) -> float:
    """How often a changed word scores above a stable one."""
    changed = gold.sum()
    return float(ratio(ranks(system) @ gold - changed * (changed + 1) / 2, changed * (len(gold) - changed)))


def contest(methods: Sequence[Method]) -> list[Block]:
    """The steps of `synth`, `measure` and `rank`."""
    first, code = methods[0], DATASET
    if first.vectors or first.targets or not first.corpus:
        return ["Change can be planted only in running text."]
    try:
        planted, plants = plant(first.corpus, PLANTED_WORDS, first.options.seed)
    except LexscoreError:
        return [f"The corpus is too small to plant change in {PLANTED_WORDS} words."]
    task = planted_task(plants, code)
    words, dataset = task.public.lists[code].fields["word"], task.public.datasets[code]
    by_area = task.public._replace(
        datasets={code: dataset._replace(metric=Metric("auc", "AUC", "", area_under_roc))}
    )
    halves = Corpus(planted.text, planted.bins[:2], np.append(DONOR_SHARES >= 0.5, -1)[planted.bin_of])
    entrants, peaks = [], {}
    for method in methods:
        name, contextual = method.model.description, method.model.contextual
        if contextual:
            contextual.uses = min(contextual.uses, _PLANTED_USES)
        method = method._replace(given_controls=(), corpus=planted, bins=planted.bins)
        curves = answer(measure_words(method._replace(controls=0), words), CURVE, True)
        peaks[name] = score_datasets(task, load_run(curves, task.public, code))[code].statistics
        change = measure_words(
            method.in_brief()._replace(corpus=halves, bins=halves.bins), words, labels=False
        )
        entrants.append(Entrant(name, load_run(np.nan_to_num(change.change[:, 0]), by_area, code)))
    ranking = rank_entrants(task._replace(public=by_area), entrants, with_global=False)[code]
    rows: list[list[Cell]] = [
        [name, area.value, area, peaks[name]["accuracy"], peaks[name]["f1"]]
        for name, _, _, area, *_ in ranking.standings
    ]
    legend = (
        f"A new sense was planted in {PLANTED_WORDS} words. AUC is how often the model gives such a word "
        "more change than a stable one: 1 is perfect, and 0.5 is chance. The literature's peak figures "
        "cannot tell good models apart. A perfect model gets an accuracy of about 0.667, and calling every "
        "word changed gets an accuracy of 0.500 and an F1 of 0.667."
    )
    table = Table(
        "Planted change", ["Model", "AUC", "95% interval", "Peak accuracy", "Peak F1"], rows, legend
    )
    return [table, pairs_table(ranking._replace(title="AUC"))] if methods[1:] else [table]
