"""Tables and options as numpy and pandas hold them."""

import numpy as np
import pytest

import lexscore
from tests.support import ROOT, lines, scored, spelled, text_vectors, write

RATINGS = np.random.RandomState(0).randint(1, 4, (30, 1)) + np.random.RandomState(1).randint(0, 3, (30, 4))
PAIRS = [(spelled(n), spelled(100 + n)) for n in range(30)]
TEXTS = ROOT / "examples" / "texts.csv"


@pytest.fixture
def pivot(package):
    pandas = package("pandas")
    return pandas.DataFrame(
        RATINGS, pandas.MultiIndex.from_tuples(PAIRS, names=["word1", "word2"]), range(101, 105)
    )


def gold_of(folder):
    data = folder / "reference_data"
    pairs = (tuple(line.split("\t")) for line in (data / "en.test.data.txt").read_text().splitlines())
    by_pair = dict(zip(pairs, np.loadtxt(data / "en.test.gold.txt")))
    return [by_pair[pair] for pair in PAIRS]


@pytest.mark.parametrize("missing", [[1], {1}, np.array([1]), np.int64(1)])
def test_an_option_in_any_container(pivot, tmp_path, missing):
    pivot[101] = 3
    lexscore.new(tmp_path / "t", {"en": pivot}, columns=[1, 2, "3-6"], missing=missing)
    assert gold_of(tmp_path / "t") == pytest.approx(pivot.where(pivot != 1).mean(axis=1).tolist())


def test_numbered_raters_keep_their_names(pivot, tmp_path):
    lexscore.new(tmp_path / "t", {"en": pivot}, columns=[1, 2, "3-6"])
    lexscore.revise(tmp_path / "t", {"en": pivot[[103, 104]][:1] * 0}, absent="keep", columns=[1, 2, 3, 4])
    assert gold_of(tmp_path / "t")[0] == pytest.approx(RATINGS[0, :2].sum() / 4)


def test_long_arrays_of_ratings_count_whole_or_are_refused(pivot, tmp_path):
    frame = pivot[[]].assign(ratings=list(np.tile(RATINGS, 3))).reset_index()
    with np.printoptions(threshold=5):
        lexscore.new(tmp_path / "t", {"en": frame})
        frame.to_csv(tmp_path / "cut.csv", index=False)
    assert gold_of(tmp_path / "t") == pytest.approx(RATINGS.mean(axis=1))
    with pytest.raises(lexscore.LexscoreError, match=r"\.\.\."):
        lexscore.new(tmp_path / "cut", tmp_path / "cut.csv", columns=[1, 2, 3])


def test_none_is_the_default_and_numpys_numbers_are_numbers(pivot, tmp_path):
    options = {"run_limit": np.int64(3), "fillers": None, "best": None}
    lexscore.new(tmp_path / "t", {"en": pivot}, columns=[1, 2, "3-6"], **options)
    assert "subtask1_global" in lexscore.score({"en": range(30)}, tmp_path / "t").scores
    change = lexscore.measure_change(TEXTS, ["mouse"], bins=np.int64(2), seed=None, language=None)
    assert change.rows() == lexscore.measure_change(TEXTS, ["mouse"], bins=2).rows()


@pytest.mark.parametrize(
    ("options", "phrase"), [({"bins": -3}, "bins: expected a whole number"), ({"order": "x"}, "dates, given")]
)
def test_python_checks_an_option_as_the_command_line_does(options, phrase):
    with pytest.raises(lexscore.LexscoreError, match=phrase):
        lexscore.measure_change(TEXTS, ["mouse"], **options)


def test_a_repeated_word_among_ratings_of_change_is_refused(tmp_path):
    write(tmp_path, {"r.csv": lines(["word,score", "mouse,3", "bread,1", "river,2", "mouse,1"])})
    with pytest.raises(lexscore.LexscoreError, match="each rated word one row"):
        lexscore.report_change(TEXTS, ["mouse"], bins=2, ratings=tmp_path / "r.csv")


def test_a_word_that_vector_files_lack_is_named(tmp_path):
    write(tmp_path, {f"{year}.vec": text_vectors({"a": [1, 0], "b": [0, 1]}) for year in (1900, 1950)})
    change = lexscore.measure_change(tmp_path, ["a", "b", "zzz"], aligned=True)
    assert change.notes[-1].endswith("without a vector in one of the bins: zzz.")


def test_a_series_of_gold_by_word_is_a_table(tmp_path, package):
    gold = {f"w{letter}": number % 7 / 2 for number, letter in enumerate("abcdefghijklmnop")}
    lexscore.new(tmp_path / "t", {"en": package("pandas").Series(gold)})
    assert scored(tmp_path / "t", "en") == {(word,): value for word, value in gold.items()}
