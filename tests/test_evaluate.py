"""evaluate.py as the platforms run it. .ci/run repeats this file under each image's libraries."""

import os
import re
import shutil
from pathlib import Path

import numpy as np
import pytest

from lexscore_scorer import scoring
from lexscore_scorer.reading.folder import Folder
from lexscore_scorer.reading.public import read_public
from tests.support import (
    DEMO,
    LANGUAGE_PAIRS,
    LANGUAGES,
    PROGRAM,
    SAMPLES,
    demo_gold,
    harmonic,
    lines,
    noisy,
    noisy_files,
    python,
    read,
    write,
)

ALL = LANGUAGES + LANGUAGE_PAIRS


def with_gold(make):
    return {**read(DEMO), **{f"test/{code}.test.gold.txt": lines(make(code)) for code in ALL}}


@pytest.mark.parametrize(("sample", "status"), [("full", 0), ("partial", 0), ("broken", 1)])
def test_samples_give_their_expected_output(tmp_path, sample, status):
    shutil.copytree(DEMO, tmp_path / "ref")
    shutil.copytree(SAMPLES / sample / "run", tmp_path / "res")
    write(tmp_path / "out", {"scores.txt": "stale: 1\n"})
    done = python(PROGRAM / "evaluate.py", tmp_path, tmp_path / "out", path="")
    output = read(tmp_path / "out")
    assert done.returncode == status
    assert output.pop("html/scores.html") == output["scores.html"]
    if done.stderr:
        output["stderr.txt"] = done.stderr.encode()
    if os.environ.get("LEXSCORE_UPDATE_SAMPLES"):
        write(SAMPLES / sample / "expected", output)
    assert output == read(SAMPLES / sample / "expected")


def test_the_expected_scores_of_the_full_sample_are_scipys():
    text = (SAMPLES / "full" / "expected" / "scores.txt").read_text()
    stored = {key: float(value) for key, value in (line.split(": ") for line in text.splitlines())}
    for number, codes, best in ((1, LANGUAGES, 4), (2, LANGUAGE_PAIRS, 6)):
        runs = [np.loadtxt(str(SAMPLES / "full" / "run" / f"{code}.output.txt")) for code in codes]
        scores = [harmonic(demo_gold(code), run) for code, run in zip(codes, runs)]
        assert [stored[f"{code.replace('-', '_')}_score"] for code in codes] == pytest.approx(
            scores, abs=1e-6
        )
        assert stored[f"subtask{number}_global"] == pytest.approx(np.mean(sorted(scores)[-best:]), abs=1e-6)


@pytest.mark.parametrize(("number", "codes", "best"), [(1, LANGUAGES, 4), (2, LANGUAGE_PAIRS, 6)])
def test_a_global_score_is_the_mean_of_the_best_and_needs_that_many(evaluate, number, codes, best):
    for entered in (best, best + 1):
        scores = evaluate(noisy_files(codes[:entered])).scores
        expected = np.mean(sorted(harmonic(demo_gold(code), noisy(code)) for code in codes[:entered])[-best:])
        assert scores[f"subtask{number}_global"] == pytest.approx(expected, abs=1e-6)
        assert scores[f"subtask{number}_rank_key"] == scores[f"subtask{number}_global"]
    short = evaluate(noisy_files(codes[: best - 1]))
    assert f"subtask{number}_global" not in short.scores
    assert short.scores[f"subtask{number}_rank_key"] == -2
    assert "needs 1 more dataset" in short.page
    assert "do not accumulate" in short.page


@pytest.mark.parametrize("sample", ["full", "partial", "broken"])
def test_blind_output_is_the_same_for_any_gold(evaluate, sample):
    run = read(SAMPLES / sample / "run")
    golds = [demo_gold, lambda code: -noisy(code), lambda code: 0 * demo_gold(code)]
    first, *others = [evaluate(run, with_gold(make), "feedback: blind") for make in golds]
    assert others == [first, first]
    no_gold = {name: content for name, content in read(DEMO).items() if ".gold." not in name}
    assert evaluate(run, no_gold, "feedback: blind") == first
    assert set(first.scores.values()) <= {-2}


def test_default_output_holds_no_gold(evaluate):
    def secret(code):
        return [f"{value + 7000:.5f}" for value in noisy(code, seed=9)]

    outcome = evaluate(noisy_files(ALL), with_gold(secret))
    text = outcome.out + outcome.err + "".join(data.decode() for data in outcome.files.values())
    assert outcome.scores["en_score"] > 0
    assert not re.search(r"(699|700)\d\.", text)
    assert "Gold" not in text
    assert "dots main" not in text
    full = evaluate(noisy_files(ALL), with_gold(secret), "feedback: full").page
    assert "Gold rank" in full
    assert "dots main" in full


def test_the_hash_of_a_guessable_gold_is_withheld(evaluate):
    ref = {
        "task.yaml": "name: t\nunit: word\nsubtasks: [{metric: accuracy, datasets: {x: {lines: {test: 3}}}}]",
        "x.test.gold.txt": "a 1\nb 0\nc 1\n",
    }
    assert "gold:withheld" in evaluate({"x.output.txt": "a 1\nb 1\nc 1\n"}, ref).page
    assert re.search(r"gold:[0-9a-f]{8}\|official:no", evaluate(noisy_files(["en"])).page)


def test_no_markup_reaches_the_page_or_stderr(evaluate):
    attack = "<img src=x onerror=alert(1)>\x1b[2J"
    rejected = evaluate({"en.output.txt": f"1\n{attack}\n" + "1\n" * 38, "<b>.output.txt": ""})
    scored = evaluate({**noisy_files(["en"]), f"{attack}.pdf": ""})
    for text in (rejected.err, rejected.page, scored.page):
        assert "&lt;img" in text
        assert not re.search("<img|<b>|\x1b", text)


def test_an_interval_does_not_depend_on_what_else_was_entered(evaluate):
    def row(codes):
        return re.search(r"<td>de-es.*?</td>(.*?)<svg", evaluate(noisy_files(codes)).page)[1]

    assert row(["de-es"]) == row(ALL)


def test_a_blind_phase_and_check_open_no_gold_file(evaluate, cli, tmp_path, monkeypatch):
    faulty = {**read(DEMO), "test/fa.test.gold.txt": "1\n", "test/de.test.gold.txt": b"\xff"}
    opened, path_open = [], Path.open
    monkeypatch.setattr(
        Path,
        "open",
        lambda path, mode="r", *a, **k: opened.append((path.name, mode)) or path_open(path, mode, *a, **k),
    )
    assert evaluate(noisy_files(ALL), faulty, "feedback: blind").status == 0
    assert cli("check", SAMPLES / "full" / "run", "--ref", write(tmp_path / "ref", faulty)).status == 0
    names = [name for name, mode in opened if "r" in mode]
    assert "fa.test.data.txt" in names
    assert not [name for name in names if "gold" in name]
    assert evaluate(noisy_files(ALL), faulty).status == 2


def test_without_lists_a_blind_phase_still_ignores_faulty_gold(evaluate):
    gold_only = {name: content for name, content in read(DEMO).items() if ".data." not in name}
    sound = evaluate(noisy_files(ALL), gold_only, "feedback: blind")
    assert sound.status == 0
    for fault in ("1\n", b"\xff", "a\tb\t1\n"):
        assert (
            evaluate(noisy_files(ALL), {**gold_only, "test/fa.test.gold.txt": fault}, "feedback: blind")
            == sound
        )


def test_a_fault_in_the_page_costs_no_score(evaluate, monkeypatch):
    sound = evaluate(noisy_files(["en"]), phase="feedback: full")
    monkeypatch.setattr("lexscore_scorer.reports.page.scatter_plot", lambda *arguments: 1 / 0)
    outcome = evaluate(noisy_files(["en"]), phase="feedback: full")
    assert (outcome.status, outcome.scores) == (0, sound.scores)
    assert "ZeroDivisionError" in outcome.page
    assert f"en_score: {sound.scores['en_score']:.6f}" in outcome.page


def test_the_kernel_does_not_reach_scores_txt(evaluate, monkeypatch):
    sound = evaluate(noisy_files(ALL))
    monkeypatch.setattr(scoring, "resample_scores", lambda samples, *rest: [np.zeros((1, 9))] * len(samples))
    outcome = evaluate(noisy_files(ALL))
    assert outcome.files["scores.txt"] == sound.files["scores.txt"]
    assert outcome.page != sound.page


def test_bad_usage():
    done = python(PROGRAM / "evaluate.py")
    assert (done.returncode, done.stderr[:6]) == (2, "usage:")


def test_a_fault_in_the_intervals_costs_no_score(evaluate, monkeypatch):
    sound = evaluate(noisy_files(ALL))
    monkeypatch.setattr(scoring, "resample_scores", lambda *arguments: bytes(1 << 60))
    outcome = evaluate(noisy_files(ALL))
    assert (outcome.status, outcome.files["scores.txt"]) == (0, sound.files["scores.txt"])
    assert "intervals could not be computed (MemoryError)" in outcome.page
    assert "nan" not in outcome.page


def test_without_threads_the_output_is_the_same(evaluate, monkeypatch):
    def refuse(thread):
        raise RuntimeError("can't start new thread")

    sound = evaluate(noisy_files(ALL))
    monkeypatch.setattr("threading.Thread.start", refuse)
    assert evaluate(noisy_files(ALL)) == sound


def test_a_negative_correlation_of_change_asks_for_distances(evaluate):
    ref = {
        "task.yaml": "name: t\nunit: word\nsubtasks: [{metric: spearman, datasets: {x: {lines: {test: 3}}}}]",
        "x.test.gold.txt": "a 1\nb 2\nc 3\n",
    }
    assert "distances, not similarities" in evaluate({"x.output.txt": "a 3\nb 2\nc 1\n"}, ref).page


def test_a_list_that_comes_from_gold_does_not_keep_its_order(tmp_path):
    task = "name: t\nunit: word\nsubtasks: [{metric: spearman, datasets: {x: {lines: {test: 3}}}}]"
    write(tmp_path, {"task.yaml": task, "x.test.gold.txt": "c 1\na 2\nb 3\n"})
    assert read_public(Folder(tmp_path)).lists["x"].ids == [("a",), ("b",), ("c",)]
