import gzip
from collections import Counter

import pytest

from lexscore import LexscoreError
from lexscore.change import corpus
from lexscore.change.corpus import open_corpus
from lexscore.change.source import open_source
from tests.support import lines, read, topic_sentences, write


def sentences(*paths, **cut):
    return [(index, " ".join(words)) for index, words in open_corpus(paths, **cut).sentences("")]


def labels(folder, **cut):
    return [period.label for period in open_corpus([folder], **cut).bins]


def test_running_text_in_any_spaced_script(tmp_path):
    text = "It’s well-known—really. “Attack_nn!” Then?\r\nहिन्दी भाषा। यह\nاو می\u200cرود؟ Cafe\u0301"
    expected = ["it's well-known really", "attack_nn", "then", "हिन्दी भाषा", "यह", "او می\u200cرود", "café"]
    forms = {
        "a.txt": text,
        "b.txt.gz": gzip.compress(text.encode("utf-8-sig")),
        "c.txt": text.encode("utf-16"),
    }
    assert sentences(write(tmp_path, forms)) == [(index, line) for index in range(3) for line in expected]


def test_no_word_is_cut_between_chunks(tmp_path, monkeypatch):
    monkeypatch.setattr(corpus, "_CHUNK", 16)
    words = [f"word{n}" for n in range(99)]
    assert " ".join(text for _, text in sentences(write(tmp_path, {"a": " ".join(words)}))).split() == words


def test_a_file_or_folder_for_each_bin(tmp_path):
    write(tmp_path, {"t10/a.txt": "c", "t10/b/c.txt": "d", "t2.txt": "b", "README.md": "x", ".DS_Store": "x"})
    assert sentences(tmp_path) == [(0, "b"), (1, "c"), (1, "d")]
    assert sentences(tmp_path / "t10", tmp_path / "t2.txt") == [(0, "c"), (0, "d"), (1, "b")]


def test_an_id_after_the_year_is_no_period_and_a_date_is_no_vector(tmp_path):
    write(
        tmp_path, {f"{1790 + n}_{1900 + 99 * n}.txt": "January 8 1790\nFellow citizens\n" for n in range(30)}
    )
    source = open_source([tmp_path], None, 10, False)
    assert [period.label for period in source.bins] == ["1790-1799", "1800-1809", "1810-1819"]


def test_dated_files_are_cut_into_bins(tmp_path):
    write(tmp_path, {f"{year}-speech.txt": "words" for year in range(1900, 1928)})
    assert labels(tmp_path) == [f"{year}-{year + 3}" for year in range(1900, 1928, 4)]
    assert labels(tmp_path, years=10) == ["1900-1909", "1910-1919", "1920-1927"]
    write(tmp_path, {"1900-huge.txt": "words " * 999})
    assert len(labels(tmp_path, bins=5)) == 5
    with pytest.raises(LexscoreError, match="does not start with a year"):
        labels(write(tmp_path, {"undated.txt": "x"}))


@pytest.mark.parametrize(
    ("content", "phrase"),
    [(b"caf\xe9 ", "UTF-8"), (gzip.compress(b"x" * 99)[:-9], "cut short"), (b"PK\3\4", "archive")],
)
def test_an_unreadable_text_is_named(tmp_path, content, phrase):
    with pytest.raises(LexscoreError, match=f"bad: .*{phrase}"):
        sentences(write(tmp_path, {"bad": content}))


@pytest.fixture
def periods(tmp_path):
    text = topic_sentences(3000)
    return read(write(tmp_path / "texts", {"1900.txt": lines(text[:500]), "1950.txt": lines(text[500:])}))


def test_a_shuffle_keeps_every_sentence_and_the_bin_sizes(cli, periods, tmp_path):
    assert cli("change", "control", "texts", "--out", "control").status == 0
    before, after = (
        {name: data.splitlines() for name, data in files.items()}
        for files in (periods, read(tmp_path / "control"))
    )
    assert {name: len(rows) for name, rows in after.items()} == {"1900.txt": 500, "1950.txt": 2500}
    assert sorted(after["1900.txt"] + after["1950.txt"]) == sorted(before["1900.txt"] + before["1950.txt"])
    assert len(set(after["1900.txt"]) & set(before["1900.txt"])) == pytest.approx(500 / 6, abs=30)
    assert cli("change", "control", "texts", "--out", "control").status == 2


def test_a_subsample_draws_every_bin_from_one_period(cli, periods, tmp_path):
    assert cli("change", "control", "texts", "--subsample", "1950", "--out", "control").status == 0
    bins = [data.splitlines() for data in read(tmp_path / "control").values()]
    assert Counter(bins[0] + bins[1]) == Counter(periods["1950.txt"].splitlines())
    assert len(bins[0]) == pytest.approx(2500 / 6, abs=1)
    assert "1900, 1950" in cli("change", "control", "texts", "--subsample", "1800", "--out", "other").err
