"""The report's section on single words: a panel for each word and bin."""

from __future__ import annotations

import math
from typing import Sequence

from lexscore.change.report.portraits import LEAST_TOGETHER, Example, Portrait, Portraits
from lexscore.change.report.study import Report, WordStep
from lexscore.change.words import LEAST_PER_BIN
from lexscore.reports.formats import without_empty_columns
from lexscore.reports.shown import as_figure, folded
from lexscore_scorer.problems import clip, plural
from lexscore_scorer.reports.html import Html, aside, tag
from lexscore_scorer.reports.tables import Cell, Table

_WIDTH, _HEIGHT, _LETTER_WIDTH = 320, 210, 8
_LEGEND = (
    "Unless --words names them, these are the words that change measure puts first. Around a word are its "
    "strongest contexts, each with the number of times that the two stand together, which is at least "
    f"{LEAST_TOGETHER}. A darker line joins contexts that often stand together too. A context in "
    "colour was not "
    "among those of the bin before. Neighbours are the words with the most similar contexts, among those "
    f"that occur {LEAST_PER_BIN} times in the bin."
)


def word_panels(report: Report) -> list[Html]:
    views, bins = report.views, report.bins
    if not views.periods:
        return [aside("Name the words to show with --words.")]
    parts = [aside(_LEGEND)]
    for index, (word, periods) in enumerate(views.periods.items()):
        panels = map(_panel, [word] * len(bins), bins, periods, [periods[0], *periods])
        steps = _steps_table([step for step in report.words if step.word == word])
        parts.append(
            folded(
                word,
                as_figure(without_empty_columns(steps)),
                tag("div", *panels, class_="panels"),
                open="open" if index == 0 else "",
            )
        )
    if views.across:
        parts.append(folded("The same words across time", as_figure(_across_table(views, bins))))
    return parts


def _steps_table(steps: Sequence[WordStep]) -> Table:
    rows: list[list[Cell]] = [
        [
            own.step,
            *(value if math.isfinite(value) else None for value in (own.distance, own.noise, own.change)),
        ]
        for own in steps
    ]
    return Table("", ["Step", "Distance", "Noise", "Change"], rows)


def _across_table(views: Portraits, bins: Sequence[str]) -> Table:
    rows = [
        [word, plain, aware, "yes" if is_noise else "no"] for word, plain, aware, is_noise in views.across
    ]
    legend = (
        f"The word of {bins[-1]} that is nearest to each word of {bins[0]}, after the two spaces are "
        "aligned. "
        f"Noise-aware alignment leaves out the words that do not fit it, here {views.noise_share:.0%} of all."
    )
    return Table("", ["Word", "Plain alignment", "Noise-aware", "Left out of the alignment"], rows, legend)


def _panel(word: str, label: str, portrait: Portrait, before: Portrait) -> Html:
    count = portrait.occurrences
    parts = [tag("h4", label if count is None else f"{label}: {plural(count, 'occurrence')}")]
    if portrait.nodes:
        parts.append(_network(word, label, portrait, before))
    if portrait.neighbours:
        parts.append(tag("p", "Neighbours: ", tag("bdi", ", ".join(portrait.neighbours))))
    elif count != 0:
        parts.append(tag("p", "Too little evidence for neighbours."))
    return tag("div", *parts, *map(_example, portrait.examples))


def _example(example: Example) -> Html:
    text, start, end, source, year = example
    sentence = tag("bdi", "“", text[:start], tag("b", text[start:end]), text[end:], "”")
    return tag("p", sentence, " (", tag("bdi", source), f", {year})" if year else ")", class_="aside")


def _network(word: str, label: str, portrait: Portrait, before: Portrait) -> Html:
    """The word in the middle and its contexts around it, with linked ones side by side."""
    order = list(
        dict.fromkeys([*(node for link in portrait.links for node in link), *range(len(portrait.nodes))])
    )
    angles = {node: 2 * math.pi * place / len(order) for place, node in enumerate(order)}
    at = {
        node: (round(_WIDTH / 2 + 108 * math.sin(a)), round(_HEIGHT / 2 - 92 * math.cos(a)))
        for node, a in angles.items()
    }
    centre = f"{_WIDTH // 2} {_HEIGHT // 2}"
    spokes = tag("path", d="".join(f"M{centre}L{x} {y}" for x, y in at.values()), class_="grid")
    links = tag(
        "path", d="".join("M{} {}L{} {}".format(*at[a], *at[b]) for a, b in portrait.links), class_="edge"
    )

    def name(node: int) -> Html:
        context = portrait.nodes[node]
        is_new = bool(before.nodes) and context not in before.nodes
        return _label(
            f"{clip(context, 13)} {portrait.together[node]}",
            *at[node],
            class_="node new" if is_new else "node",
        )

    own = _label(clip(word, 13), _WIDTH // 2, _HEIGHT // 2, class_="node", font_weight="700")
    about = f"Contexts of {word} in {label}"
    return tag(
        "svg",
        spokes,
        links,
        *map(name, at),
        own,
        viewBox=f"0 0 {_WIDTH} {_HEIGHT}",
        role="img",
        aria_label=about,
    )


def _label(text: str, x: int, y: int, **style: str) -> Html:
    half = _LETTER_WIDTH * len(text) // 2
    x = min(max(x, half), _WIDTH - half)
    return tag("text", text, x=x, y=y + 4, text_anchor="middle", **style)
