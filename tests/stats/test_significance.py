import numpy as np
import pytest
from scipy import stats

from lexscore.stats.agreement import agreement
from lexscore.stats.significance import compare, rank_ranges


def test_the_p_value_counts_the_smaller_tail():
    differences = np.array([-1.0] * 3 + [0] + [1] * 195)
    compared = compare(np.array([1.0, 0]), np.array([differences, 0 * differences]))
    assert compared.p.tolist() == [[1, 2 * 5 / 200], [2 * 5 / 200, 1]]
    assert (compared.low[0, 1], compared.high[0, 1]) == (1, 1)


def test_ranges_follow_from_who_beats_whom():
    scores = np.array([10, 5.1, 5, 0])
    compared = compare(scores, scores[:, None] + np.random.RandomState(0).normal(0, 0.5, (4, 2000)))
    assert rank_ranges(compared.beats) == [(1, 1), (2, 3), (2, 3), (4, 4)]


def test_max_t_is_tukeys_test_for_independent_normal_scores():
    # The 5% point of the studentised range of ten means, with known variance, is 4.474.
    noise = np.random.RandomState(0).normal(size=(10, 20_000))
    for lead, wins in ((4.3, 0), (4.65, 9)):
        scores = np.array([lead] + [0] * 9)
        compared = compare(scores, scores[:, None] + noise)
        assert compared.p[0, 1] < 0.01
        assert compared.beats.sum() == wins


def test_agreement_with_missing_ratings_is_scipys():
    random = np.random.RandomState(0)
    ratings = (random.normal(size=(30, 1)) + random.normal(size=(30, 3))).round()
    ratings[0, 0] = ratings[1, 2] = np.nan

    def rho(first, second):
        return stats.spearmanr(first, second, nan_policy="omit")[0]

    pairwise = [rho(ratings[:, a], ratings[:, b]) for a, b in ((0, 1), (0, 2), (1, 2))]
    rest = [rho(ratings[:, a], np.nanmean(np.delete(ratings, a, 1), 1)) for a in range(3)]
    measured = agreement(ratings)
    assert measured["Pairwise"]["spearman"] == pytest.approx(np.mean(pairwise))
    assert measured["Each against the rest"]["spearman"] == pytest.approx(np.mean(rest))
