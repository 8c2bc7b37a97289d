"""A word that only became rarer has not changed."""

import numpy as np
import pytest

import lexscore
from lexscore.stats.cutting import cut_in_order
from tests.change.support import bag_of_words, write_drifting
from tests.support import lines, spelled, topic_sentences, write


def rarer(folder):
    """Two samples of one language, with 100 target words that are four times rarer in the later one."""
    random, texts = np.random.RandomState(0), {}
    for year, share in ((1900, 1), (1950, 0.25)):
        rows = [row.split()[:-1] for row in topic_sentences(12_000, year)]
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
    assert np.mean(change.p <= 0.05) <= 0.12
    assert np.mean(change.p) == pytest.approx(0.5, abs=0.12)


def test_a_model_that_is_fitted_anew_gives_no_verdict_on_a_word_whose_frequency_shifted(package, tmp_path):
    package("gensim")
    folder, words = rarer(tmp_path)
    change = lexscore.measure_change(folder, [words[0], "aaa"], model="sgns", controls=2)
    assert [row["p"] is None for row in change.rows()] == [True, False]
    assert "cannot keep each word's counts" in change.notes[0]


def test_a_label_does_not_depend_on_the_other_words(tmp_path):
    write_drifting(tmp_path)
    ends = [tmp_path / "1900.txt", tmp_path / "1970.txt"]
    words = ["drifter", "stayer", *map(spelled, range(8))]
    together = lexscore.measure_change(ends, words).rows()
    assert [row["changed"] for row in together[:2]] == [1, 0]
    for word, row in zip(words[:4], together):
        assert lexscore.measure_change(ends, [word]).rows() == [pytest.approx(row)]


def test_a_cut_keeps_the_shares_and_leaves_no_bin_empty():
    sizes = np.array([[1, 1, 1, 1, 1, 1], [9, 0, 1, 1, 0, 0], [0, 2, 0, 2, 2, 0], [0, 0, 0, 0, 0, 0]])
    shares = np.array([[1, 2, 3], [3, 4, 4], [0, 4, 2], [0, 0, 0]])
    expected = [[0, 1, 1, 2, 2, 2], [0, 0, 1, 2, 0, 0], [0, 1, 0, 1, 2, 0], [0, 0, 0, 0, 0, 0]]
    assert cut_in_order(sizes, shares).tolist() == expected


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
    write(tmp_path, {"a": "a grey mouse\nsome bread", "b": "click mouse\nmore bread"})
    assert lexscore.measure_change(tmp_path, ["mouse"]).change.tolist() == [[0]]
