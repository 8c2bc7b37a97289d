"""A step has its own controls, and a word that only became rarer has not changed."""

import dataclasses
import shutil

import numpy as np
import pytest

import lexscore
from lexscore.change.method import MODELS
from lexscore.change.runs import answer
from lexscore.stats import cut_in_order
from lexscore_scorer.items import LABEL
from tests.change.support import bag_of_words, write_drifting
from tests.support import lines, spelled, topic_sentences, write


def rarer(folder, sentences=8000):
    """Two samples of one language, with 100 target words that are four times rarer in the later one."""
    random, texts = np.random.RandomState(0), {}
    for year, share in ((1900, 1), (1950, 0.25)):
        rows = [row.split()[:-1] for row in topic_sentences(sentences, year)]
        for row in rows:
            if random.rand() < share:
                row.insert(5, f"target{spelled(random.randint(10))[-1]}{row[0][-1]}")
        texts.update({f"{year}/{n}.txt": lines(map(" ".join, rows[n::40])) for n in range(40)})
    return write(folder, texts), [f"target{a}{b}" for a in "abcdefghij" for b in "abcdefghij"]


@pytest.mark.parametrize("model", ["ppmi", "ppmi-tr", "svd", "svd-tr", bag_of_words])
def test_rarity_is_no_change(tmp_path, model):
    folder, words = rarer(tmp_path)
    change = lexscore.measure_change(
        folder, words, model=model, controls=19, distance="prototype" if callable(model) else None
    )
    assert np.median(change.count_before / change.count_after) == pytest.approx(4, rel=0.15)
    assert np.isfinite(change.p).sum() >= 95
    assert np.mean(change.p <= 0.05) <= 0.12
    assert np.nanmean(change.p) == pytest.approx(0.5, abs=0.12)


def test_a_model_that_is_fitted_anew_gives_no_verdict_on_a_word_whose_frequency_shifted(package, tmp_path):
    package("gensim")
    rows = topic_sentences(400)
    texts = {
        "a": [f"stays falls {row}" for row in rows[:200]],
        "b": [f"stays {'falls' * (n % 4 == 0)} {row}" for n, row in enumerate(rows[200:])],
    }
    change = lexscore.measure_change(
        write(tmp_path, {name: lines(text) for name, text in texts.items()}),
        ["falls", "stays"],
        model="sgns",
        controls=2,
    )
    assert [row["p"] is None for row in change.rows()] == [True, False]
    assert "cannot keep each word's counts" in " ".join(change.notes)


def test_a_label_does_not_depend_on_the_other_words(tmp_path):
    write_drifting(tmp_path)
    ends = [tmp_path / "1900.txt", tmp_path / "1970.txt"]
    words = ["drifter", "stayer", *map(spelled, range(8))]
    together = lexscore.measure_change(ends, words).rows()
    assert [row["changed"] for row in together[:2]] == [1, 0]
    for word, row in zip(words[:4], together):
        assert lexscore.measure_change(ends, [word]).rows() == [pytest.approx(row)]


@pytest.mark.parametrize(
    ("sizes", "shares", "expected"),
    [
        ([1, 1, 1, 1, 1, 1], [1, 2, 3], [0, 1, 1, 2, 2, 2]),
        ([9, 1, 1], [3, 4, 4], [0, 1, 2]),
        ([1, 1, 1, 9], [1, 1, 1], [0, 0, 1, 2]),
    ],
)
def test_a_cut_keeps_the_shares_and_leaves_no_bin_empty(sizes, shares, expected):
    assert cut_in_order(np.array(sizes), np.array(shares)).tolist() == expected


def test_a_text_on_one_line_can_be_shuffled(tmp_path):
    texts = write_drifting(tmp_path / "lines")
    write(tmp_path / "one", {name: texts[name].replace("\n", " ") for name in ("1900.txt", "1970.txt")})
    [row] = lexscore.measure_change(tmp_path / "one", ["drifter"]).rows()
    assert (row["count"], row["p"], row["changed"]) == (105, pytest.approx(0.005), 1)


def test_one_sentence_in_each_bin_gets_no_verdict(tmp_path):
    [row] = lexscore.measure_change(
        write(tmp_path, {"a": "a grey mouse", "b": "click mouse"}), ["mouse"]
    ).rows()
    assert (row["distance"], row["noise"], row["p"]) == (1, None, None)


def test_no_room_above_the_noise_is_no_change(tmp_path):
    write(tmp_path, {name: lines(f"mouse {name}{spelled(n)}" for n in range(12)) for name in "ab"})
    assert lexscore.measure_change(tmp_path, ["mouse"]).change.tolist() == [[0]]


@pytest.mark.parametrize("model", [*MODELS, bag_of_words])
def test_a_steps_figures_depend_on_its_two_bins_alone(package, tmp_path, model):
    if "sgns" in str(model):
        package("gensim")
    for number, name in enumerate("abc"):
        rows = [row.rsplit(" ", 1)[0] for row in topic_sentences(150 + 50 * number, number)]
        # The first bin has another language, and no documents to shuffle.
        rows, files = ([row.replace("a ", "z ") for row in rows], 1) if name == "a" else (rows, 5)
        write(
            tmp_path,
            {f"{name}/{n}.txt": lines(f"mouse {row}" for row in rows[n::files]) for n in range(files)},
        )
    options = {"words": ["mouse", "aab", "aac"], "model": model, "controls": 2}
    alone = lexscore.measure_change([tmp_path / "b", tmp_path / "c"], **options).rows()
    assert alone[0]["p"] is not None
    assert lexscore.measure_change(tmp_path, **options).rows()[1::2] == alone
    assert lexscore.measure_change(tmp_path, periods=(2, 3), **options).rows() == alone


def test_the_commonest_words_noise_is_below_their_real_change(data, tmp_path):
    """Shares of contexts from other speeches than the word's own once gave "the" a noise of 0.4 to 0.7."""
    shutil.unpack_archive(data / "change" / "sotu.tar.xz", tmp_path, filter="data")
    change = lexscore.measure_change(tmp_path, ["the", "of", "and"], bins=3, controls=19)
    assert change.noise[0].max() < 0.15
    assert (change.p <= 0.05).all()


@pytest.mark.parametrize(
    ("documents", "reason"),
    [
        ([1], "used under 10 times"),
        ([3, 2, 2, 2], "used under 10 times"),
        ([10, 10, 10], "in under 4 documents"),
        ([3, 3, 2, 2], ""),
    ],
)
def test_no_figure_without_evidence(cli, tmp_path, documents, reason):
    rows = topic_sentences(240)
    for number, count in enumerate([*documents, *[0] * (6 - len(documents)), *[3] * 6]):
        text = [f"{'mouse' * (n < count)} {row}" for n, row in enumerate(rows[number::12])]
        write(tmp_path / "texts", {f"{'ab'[number // 6]}/{number}.txt": lines(text)})
    change = lexscore.measure_change(tmp_path / "texts", ["mouse"])
    [row] = change.rows()
    assert (row["count_before"], row["count_after"], row["reason"]) == (sum(documents), 18, reason)
    assert 0 < row["distance"] <= 1
    assert [row[name] is None for name in ("noise", "change", "p")] == [bool(reason)] * 3
    assert (f"{reason}: mouse" in change.notes[-1]) == bool(reason)


def test_a_label_over_several_steps_shares_the_level_between_them(tmp_path):
    change = lexscore.measure_change(
        write(tmp_path, dict.fromkeys("abc", "a b\nb c")), ["a", "b", "c"], raw=True
    )
    p = np.array([[0.02, 0.5], [0.03, 0.5], [0.01, 0.01]])
    change = dataclasses.replace(change, p=p, changed=np.array([[1.0, 0], [1, 0], [0, 0]]))
    assert answer(change, LABEL, False).tolist() == [1, 0, 0]
