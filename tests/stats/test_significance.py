import numpy as np
import pytest

import lexscore
from lexscore.stats.significance import compare, rank_ranges
from tests.support import DEMO, noisy, write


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


@pytest.mark.parametrize("resamples", [40, 41, 1000, 1001, 10_000])
def test_the_interval_of_a_difference_is_numpys_percentiles(resamples):
    resampled = np.random.RandomState(resamples).normal(size=(20, resamples))
    compared = compare(resampled.mean(axis=1), resampled)
    expected = np.quantile(resampled[:, None] - resampled, [0.025, 0.975], axis=-1)
    assert np.array([compared.low, compared.high]) == pytest.approx(expected, abs=1e-5)


def test_a_pair_that_fails_its_own_test_is_not_significant():
    """The difference is 3.7 standard errors, yet 4% of the resamples are reversed."""
    lead = np.repeat([1.0, -0.3], [9600, 400])
    compared = compare(np.array([lead.mean(), 0]), np.array([lead, lead * 0]))
    assert (compared.p[0, 1], compared.beats[0, 1]) == (pytest.approx(0.08, abs=0.001), False)


def test_a_baseline_moves_no_rank_range(tmp_path):
    runs = {name: {"en": noisy("en", noise)} for name, noise in (("top", 0.01), ("good", 0.4), ("same", 0.4))}
    teams = write(tmp_path, {"teams.csv": "account,status\ntop,baseline\n"}) / "teams.csv"
    standings = lexscore.rank(runs, DEMO, teams=teams).rankings["en"].standings
    assert [(s.run, s.rank_range) for s in standings] == [("top", None), ("good", (1, 2)), ("same", (1, 2))]
