from itertools import combinations

import numpy as np
import pytest
from scipy import stats

from lexscore.stats.agreement import agreement


def simulated(seed, items=30, raters=4, missing=0.0):
    random = np.random.RandomState(seed)
    ratings = (random.normal(size=(items, 1)) + random.normal(size=(items, raters))).round()
    ratings[:, 2:][random.uniform(size=(items, raters - 2)) < missing] = np.nan
    return ratings


def values(ratings):
    return {name: estimate.value for name, estimate in agreement(ratings).items()}


@pytest.mark.parametrize("missing", [0, 0.3])
@pytest.mark.parametrize(("name", "function"), [("Pearson", stats.pearsonr), ("Spearman", stats.spearmanr)])
def test_correlations_are_scipys(missing, name, function):
    def correlation(first, second):
        both = np.isfinite(first + second)
        return function(first[both], second[both])[0]

    ratings = simulated(0, missing=missing)
    pairwise = [correlation(*pair) for pair in combinations(ratings.T, 2)]
    rest = [correlation(ratings[:, a], np.nanmean(np.delete(ratings, a, 1), 1)) for a in range(4)]
    assert values(ratings)[f"Pairwise, {name}"] == pytest.approx(np.mean(pairwise))
    assert values(ratings)[f"Each against the rest, {name}"] == pytest.approx(np.mean(rest))


@pytest.mark.parametrize("missing", [0, 0.3])
@pytest.mark.parametrize("level", ["interval", "ordinal"])
def test_alpha_is_that_of_the_krippendorff_package(package, missing, level):
    ratings = simulated(1, missing=missing)
    ratings[0, 1:] = np.nan
    expected = package("krippendorff").alpha(ratings.T, level_of_measurement=level)
    assert values(ratings)[f"Krippendorff's alpha, {level}"] == pytest.approx(expected)


def test_the_two_way_icc_of_shrout_and_fleiss_table_2():
    found = values(
        np.array([[9, 2, 5, 8], [6, 1, 3, 2], [8, 4, 6, 8], [7, 1, 2, 6], [10, 5, 6, 9], [6, 2, 4, 7.0]])
    )
    assert (round(found["ICC(2,1), one rater"], 2), round(found["ICC(2,k), their mean"], 2)) == (0.29, 0.62)


def test_the_one_way_icc_follows_from_scipys_f():
    ratings = simulated(2, raters=3)
    f = stats.f_oneway(*ratings)[0]
    spread = np.array([np.insert(row, n % 4, np.nan) for n, row in enumerate(ratings)])
    assert values(spread)["ICC(1,1), one rater"] == pytest.approx((f - 1) / (f + 2))
    assert values(spread)["ICC(1,k), their mean"] == pytest.approx(1 - 1 / f)


def test_split_half_is_the_mean_over_all_splits():
    ratings = simulated(3)
    halves = [(ratings[:, [0, n]].mean(1), np.delete(ratings, [0, n], 1).mean(1)) for n in (1, 2, 3)]
    r = np.mean([stats.pearsonr(*pair)[0] for pair in halves])
    assert values(ratings)["Split-half reliability"] == pytest.approx(2 * r / (1 + r), abs=0.005)


@pytest.mark.slow
def test_intervals_cover_the_value_on_many_items():
    true = values(simulated(999, items=20_000, missing=0.2))
    trials = [agreement(simulated(seed, items=60, missing=0.2)) for seed in range(150)]
    for name, value in true.items():
        assert 0.9 <= np.mean([trial[name].low <= value <= trial[name].high for trial in trials]) <= 0.99, (
            name
        )
