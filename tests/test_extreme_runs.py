"""Every valid run gets its scores and its whole page, however odd its values."""

import numpy as np
import pytest
from scipy import stats

from tests.support import harmonic, lines, read, write

RUNS = {
    "perfect": lambda gold, random: gold,
    "identical": lambda gold, random: gold.copy(),
    "rescaled": lambda gold, random: 0.37 * gold + 5,
    "reversed": lambda gold, random: -gold,
    "constant": lambda gold, random: 0 * gold + 0.1,
    "zeros": lambda gold, random: 0 * gold,
    "tied": lambda gold, random: 1.0 * (gold > gold.min()),
    "one differs": lambda gold, random: 1.0 * (np.arange(len(gold)) == random.randint(len(gold))),
    "tiny": lambda gold, random: gold * 1e-310,
    "huge": lambda gold, random: (gold - 2) * 8e307,
    "nearly perfect": lambda gold, random: gold + random.normal(0, 1e-9, len(gold)),
    "last bits": lambda gold, random: 1 + 2.0**-52 * stats.rankdata(gold, "dense"),
}
UNDONE = {"tiny": "perfect", "huge": "perfect"}  # SciPy itself fails on these.


def task(metric, size, unit="pair"):
    datasets = f"{{x: {{lines: {{test: {size}}}}}, y: {{lines: {{test: {size}}}}}}}"
    return f"name: t\nunit: {unit}\nsubtasks: [{{metric: {metric}, best: 1, datasets: {datasets}}}]"


def both(ending, text):
    return {f"{code}.{ending}.txt": text for code in "xy"}


def assert_whole(evaluate, cli, folder, ref, runs, expected):
    for name, run in runs.items():
        for feedback in ("blind", "scores", "full"):
            outcome = evaluate(run, ref, f"feedback: {feedback}")
            assert (outcome.status, "could not be drawn" in outcome.page) == (0, False), name
            assert "nan" not in outcome.page
            score = -2 if feedback == "blind" else expected[name]
            assert outcome.scores["subtask1_rank_key"] == pytest.approx(score, abs=2e-6), name
        write(folder / "runs" / name, run)
    for chosen in (["runs"], ["runs/perfect"], ["runs/perfect", "runs/identical"], ["runs/constant"]):
        assert cli("rank", *chosen, "--ref", write(folder / "ref", ref), "--out", "out").status == 0
        assert b"could not be drawn" not in read(folder / "out")["index.html"]


@pytest.mark.slow
@pytest.mark.parametrize(("seed", "size"), list(enumerate([3, 4, 18, 73, 500])))
def test_scores(evaluate, cli, tmp_path, seed, size):
    random = np.random.RandomState(seed)
    gold = random.permutation(np.linspace(0, 4, size).round(seed % 3))
    values = {name: make(gold, random) for name, make in RUNS.items()}
    plain = {
        **values,
        **{name: values[like] for name, like in UNDONE.items()},
        "last bits": stats.rankdata(gold, "dense"),
    }
    expected = {name: harmonic(gold, run) if np.ptp(run) else 0 for name, run in plain.items()}
    ref = {"task.yaml": task("harmonic", size), **both("test.gold", lines(gold))}
    runs = {name: both("output", lines(run)) for name, run in values.items()}
    assert_whole(evaluate, cli, tmp_path, ref, runs, expected)


@pytest.mark.parametrize(
    ("metric", "scale"), [("accuracy", 1), ("peak", 1), ("peak", 1e308), ("peak", 1e-320)]
)
def test_labels_and_curves(evaluate, cli, tmp_path, metric, scale):
    gold = np.array([1, 0, 0, 1, 0])

    def table(labels, as_curves):
        cells = [" ".join(map(str, scale * np.eye(6)[label])) if as_curves else label for label in labels]
        return lines(f"w{n} {cell}" for n, cell in enumerate(cells))

    labels = {"perfect": gold, "identical": gold, "reversed": 1 - gold, "constant": 0 * gold}
    ref = {"task.yaml": task(metric, 5, "word"), **both("test.gold", table(gold, False))}
    runs = {name: both("output", table(run, metric == "peak")) for name, run in labels.items()}
    expected = {"perfect": 1, "identical": 1, "reversed": 0, "constant": 0.6}
    assert_whole(evaluate, cli, tmp_path, ref, runs, expected)
