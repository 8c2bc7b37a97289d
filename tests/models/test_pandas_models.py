"""Models and benchmarks in pandas objects give SciPy's number, or are refused."""

import numpy as np
import pytest
from scipy import stats
from scipy.spatial import distance

import lexscore
from tests.support import spelled

WORDS = [spelled(n) for n in np.random.RandomState(0).permutation(40)]
MATRIX = np.random.RandomState(1).normal(size=(40, 50))
COSINES = [1 - distance.cosine(*MATRIX[n : n + 2]) for n in range(0, 40, 2)]
GOLD = (np.array(COSINES) * 9 + np.random.RandomState(2).normal(5, 1, 20)).round(2)
EXPECTED = pytest.approx(stats.spearmanr(GOLD, COSINES)[0])


@pytest.fixture
def pandas(package):
    return package("pandas")


@pytest.fixture
def pairs(pandas):
    return pandas.DataFrame({"word1": WORDS[::2], "word2": WORDS[1::2], "score": GOLD})


def score_of(model, on, **options):
    return lexscore.compare({"m": model}, on, **options).rows()[0]["score"]


def test_words_and_their_vectors_go_by_position(pandas, pairs):
    frame = pandas.DataFrame({"word": WORDS, "vector": list(MATRIX)}).sort_values("word")
    assert score_of((frame.word, frame.vector), pairs) == EXPECTED
    assert score_of((WORDS, pandas.DataFrame(MATRIX)), pairs) == EXPECTED
    for words in (set(WORDS), pandas.Series(range(40), WORDS)):
        with pytest.raises(lexscore.LexscoreError, match="no model"):
            score_of((words, MATRIX), pairs)


def test_rows_whose_index_is_in_another_order_are_refused(pandas, pairs):
    vectors = pandas.DataFrame(MATRIX, WORDS)
    scores = pandas.Series(COSINES, pandas.MultiIndex.from_frame(pairs[["word1", "word2"]]))
    assert score_of(lambda terms: vectors.loc[terms], pairs) == EXPECTED
    assert score_of(lexscore.PairScorer(lambda asked: scores.loc[asked]), pairs) == EXPECTED
    firsts = lexscore.PairScorer(lambda asked: scores.loc[asked].droplevel(1))
    assert score_of(firsts, pairs) == EXPECTED
    for model in (
        (WORDS, vectors.sort_index()),
        lambda terms: vectors.loc[terms].sort_index(),
        lexscore.PairScorer(lambda asked: scores.sort_values()),
    ):
        with pytest.raises(lexscore.LexscoreError, match="not in the order"):
            score_of(model, pairs)
    with pytest.raises(lexscore.LexscoreError, match="each pair in turn"):
        score_of(lexscore.PairScorer(lambda asked: dict(enumerate(COSINES))), pairs)


@pytest.mark.parametrize("names", [["cue", "target"], ["w1", "w2"], ["word1", "word2"]])
def test_the_header_of_an_unnamed_series_is_no_pair(pairs, tmp_path, names):
    gold = pairs.set_index(["word1", "word2"]).score.rename(None).rename_axis(names)
    assert score_of((WORDS, MATRIX), gold) == EXPECTED
    gold.to_csv(tmp_path / "gold.csv")
    with pytest.raises(lexscore.LexscoreError, match="may be a header"):
        score_of((WORDS, MATRIX), tmp_path / "gold.csv")


def test_row_numbers_in_a_table_of_scores_are_no_ids(pairs, tmp_path):
    items = pairs.assign(id=range(1, 21), answer=COSINES)
    model, benchmark = f"scores:{tmp_path / 's.csv'}", items.drop(columns="answer")
    options = {"id": "id", "texts": ["word1", "word2"]}
    items[["id", "answer"]].to_csv(tmp_path / "s.csv")
    assert score_of(model, benchmark, **options) == EXPECTED
    for answers in (items.answer, items.answer.sort_values()):
        answers.to_csv(tmp_path / "s.csv")
        with pytest.raises(lexscore.LexscoreError, match="counts the rows"):
            score_of(model, benchmark, **options)


def test_a_first_pair_that_pandas_took_for_a_header_counts(pandas, pairs, tmp_path):
    pairs.to_csv(tmp_path / "gold.csv", header=False, index=False)
    assert score_of((WORDS, MATRIX), pandas.read_csv(tmp_path / "gold.csv")) == EXPECTED
