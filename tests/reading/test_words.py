"""Answers keyed by single words, in the layout of SemEval-2020 Task 1, on made-up gold."""

import pytest

import lexscore
from tests.support import lines, write

SIZES = {"english": 37, "german": 48, "latin": 40, "swedish": 31}
LABELS = {f"answer/task1/{name}.txt": [f"w{n}\t{n % 2}" for n in range(size)] for name, size in SIZES.items()}
GRADES = {f"answer/task2/{name}.txt": [f"w{n}\t{n / 7}" for n in range(size)] for name, size in SIZES.items()}
REF = {name.replace("answer", "truth"): lines(rows) for name, rows in {**LABELS, **GRADES}.items()}
REF["phase.yaml"] = "task: semeval2020"
ENGLISH = LABELS["answer/task1/english.txt"]


def test_either_subtask_alone_in_any_order(evaluate):
    graded = evaluate({name: lines(rows[::-1]) for name, rows in GRADES.items()}, REF).scores
    assert (graded["subtask1_rank_key"], graded["subtask2_global"]) == (-2, 1)
    outcome = evaluate({"task1/english.txt": lines(f"w{n} 1" for n in range(37))}, REF)
    assert outcome.scores["task1_english_accuracy"] == round(18 / 37, 6)
    assert outcome.scores["task1_english_f1"] == round(2 * 18 / (18 + 37), 6)
    assert "Majority&#x27;s accuracy" in outcome.page


@pytest.mark.parametrize(
    ("name", "rows", "phrase"),
    [
        ("task1/english.txt", ENGLISH[1:], 'no row for 1 of the 37 words: "w0"'),
        ("task1/english.txt", [*ENGLISH, "w3\t0"], "a repeated word"),
        ("task1/english.txt", ["w0\t2", *ENGLISH[1:]], 'found "2", expected 0 or 1'),
        ("task1/english.txt", ["w0\t0.5", *ENGLISH[1:]], "expected 0 or 1"),
        ("task1/english.txt", [0] * 37, "expected a word and 0 or 1"),
        ("english.txt", ENGLISH, "nearest valid name is answer/task"),
        ("task1/englisch.txt", ENGLISH, "nearest valid name is answer/task1/english.txt"),
    ],
)
def test_is_rejected_with_the_cause(evaluate, name, rows, phrase):
    outcome = evaluate({name: lines(rows)}, REF)
    assert outcome.status == 1
    assert phrase in outcome.err


def test_the_order_of_the_gold_file_stays_secret(evaluate):
    run = {"task1/english.txt": lines(ENGLISH[:9])}
    reordered = {**REF, "truth/task1/english.txt": lines(ENGLISH[::-1])}
    assert evaluate(run, REF) == evaluate(run, reordered)


def test_from_python_words_come_with_their_values(tmp_path):
    grades = {f"w{n}": n for n in range(40)}
    assert lexscore.score({"task2-latin": grades}, write(tmp_path, REF)).scores["task2_latin_score"] == 1
    with pytest.raises(lexscore.Rejected, match="no fixed order"):
        lexscore.score({"task2-latin": list(grades.values())}, tmp_path)


def test_four_differing_labels_are_no_significant_difference(tmp_path):
    right = {f"w{n}": n % 2 for n in range(37)}
    runs = {
        "right": {"task1-english": right},
        "wrong": {"task1-english": {**right, "w0": 1, "w1": 0, "w2": 1, "w3": 0}},
    }
    [pair] = lexscore.rank(runs, write(tmp_path, REF)).rankings["task1-english"].pairs
    assert (pair.p, pair.significant) == (pytest.approx(2 / 2**4), False)


def test_ranks_like_any_task(tmp_path):
    write(tmp_path / "runs" / "right", {name: lines(rows) for name, rows in LABELS.items()})
    write(
        tmp_path / "runs" / "zeros",
        {name: lines(rows).replace("\t1", "\t0") for name, rows in LABELS.items()},
    )
    ref = write(tmp_path / "ref", REF)
    [pair] = lexscore.rank(tmp_path / "runs", ref).rankings["subtask1_global"].pairs
    assert (pair.first, pair.significant) == ("right", True)
    assert pair.difference.value == pytest.approx((18 / 37 + 1 / 2 + 1 / 2 + 15 / 31) / 4)
    assert lexscore.rank(tmp_path / "runs" / "right", ref).rankings["task1-latin"].standings[0].run == "right"
